import json

import click

from topline.cli import options
from topline.cli.services import database


@click.group()
def command() -> None:
    """Choose the songs of the public game, "human or machine?"."""


@command.command()
@click.argument("corpus")
@click.argument("songs", nargs=-1)
@options.model
def clear(corpus: str, songs: tuple[str, ...], model: str | None) -> None:
    """Declare that these songs, or the whole corpus, may be played to the public.

    Up to 100 of them are used, each with a model's melody over the same chords.
    """
    from topline.cli.studies.preparing import make_clips
    from topline.music.request import DEFAULT_MODEL
    from topline.study.design import Clips
    from topline.study.game import clear_songs

    db = database()
    with db.write() as connection:
        deck_id = clear_songs(connection, corpus, songs, model or DEFAULT_MODEL, Clips())
    make_clips(db, deck_id, with_models=True)
    click.echo("The game is at /game.")


@command.command()
@click.argument("corpus")
def remove(corpus: str) -> None:
    """Take a corpus's songs out of the game."""
    from topline.study.game import take_back

    with database().write() as connection:
        take_back(connection, corpus)


@command.command("list")
def list_() -> None:
    """Show what has been cleared, and how players have done."""
    from topline.store.game import all_decks

    with database().read() as connection:
        decks = all_decks(connection)
    for deck in decks:
        songs = f"{len(json.loads(deck.songs))} songs" if deck.songs else deck.error or "preparing"
        score = f"{deck.correct} of {deck.guesses} guesses right"
        click.echo(f"{deck.corpus} against {deck.model}: {songs}; {score}")
    if not decks:
        click.echo("No songs are cleared, so the game is hidden.")
