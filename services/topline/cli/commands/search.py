from pathlib import Path

import click

from topline.cli.services import database
from topline.errors import InputError, quoted
from topline.files import write_whole


@click.group()
def command() -> None:
    """Train a space for melody searches, and export their histories."""


@command.command()
@click.argument("name", required=False)
@click.option("--corpus", "corpora", multiple=True, required=True)
@click.option("--steps", type=click.IntRange(50, 10**7), default=12_000, show_default=True)
@click.option("--seed", type=click.IntRange(0, 2**53), default=0)
@click.option(
    "-o",
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the weights and their card, in place of NAME.",
)
def train(
    name: str | None, corpora: tuple[str, ...], steps: int, seed: int, out: Path | None
) -> None:
    """Train the two VAEs on your corpora, as a space called NAME. It takes a few minutes."""
    import json

    from topline.ingest.datasets import DATASETS
    from topline.music.guard import CopyIndex
    from topline.music.song import single_line
    from topline.store.corpora import songs_of
    from topline.store.models import check_new_name
    from topline.store.search_spaces import TrainedSpace, add_space

    if name:
        check_new_name(name)
    elif not out:
        raise InputError("name", "give the space a name, or a folder with -o")
    db = database()
    with db.read() as connection:
        members = [member for corpus in corpora for member in songs_of(connection, corpus)]
    if out:
        out.mkdir(parents=True, exist_ok=True)

    from topline.preference import training
    from topline.preference.grid import is_usable
    from topline.preference.networks import SHIPPED

    songs, validation = (
        [member.song for member in members if member.split == split and is_usable(member.song)]
        for split in ("train", "validation")
    )
    networks = training.train(songs, steps, seed)
    data = {c: DATASETS[c].credit if c in DATASETS else "the user's own" for c in corpora}
    card = training.card_of(networks, validation, data, songs=len(songs), steps=steps, seed=seed)
    text, weights = json.dumps(card, indent=2) + "\n", networks.to_bytes()
    if out:
        write_whole(out / SHIPPED.name, weights)
        write_whole(out / f"{SHIPPED.stem}.json", text.encode())
    if name:
        index = CopyIndex.of(single_line(song.melody) for song in songs).to_bytes()
        with db.write() as connection:
            add_space(connection, name, TrainedSpace(text, weights, index))
    click.echo(f"Trained on {len(songs)} songs.")
    if recall := card["validation"].get("note_recall"):
        click.echo(f"{recall:.1%} of validation notes are reconstructed.")
    click.echo(f'Start a search with "space": "{name}".' if name else f"It is in {out}.")


@command.command()
@click.argument("ids", nargs=-1)
@click.option("-o", "--out", type=click.Path(dir_okay=False, path_type=Path), required=True)
def export(ids: tuple[str, ...], out: Path) -> None:
    """Write the rounds of some searches, or of all, to a .jsonl or .csv file."""
    from topline.store.search_history import HISTORY_FORMATS, history
    from topline.store.searches import find_search, search_ids

    ending = out.suffix.lower().lstrip(".")
    if ending not in HISTORY_FORMATS:
        raise InputError("out", f"{quoted(out.name)} must end in .jsonl or .csv")
    write, _ = HISTORY_FORMATS[ending]
    with database().read() as connection:
        for search_id in ids:
            if not find_search(connection, search_id):
                raise InputError("id", f"there is no search {quoted(search_id)}")
        chosen = ids or search_ids(connection)
        content = write(record for each in chosen for record in history(connection, each))
    write_whole(out, content)
    click.echo(f"{out}: {len(chosen)} search{'' if len(chosen) == 1 else 'es'}")
