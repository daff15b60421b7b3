"""The pipeline without a server: the same stages, called one after the other."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from topline.cli.outputs import destinations, save
from topline.cli.services import database
from topline.cores import cores, on_all_cores
from topline.errors import InputError
from topline.ingest.files import read_song
from topline.music.draft import check_source, needs_band
from topline.music.request import Arrange, Harmonize, Request, with_model
from topline.music.song import Song
from topline.store.shipped import Model, shipped_card, shipped_model

if TYPE_CHECKING:
    from topline.melody.models import MelodyModel

_BATCH = 512
_WORTH_A_CORE = 48  # songs; in a smaller batch the steps are mostly Python, which holds the GIL


def stored_model(reference: str) -> Model:
    """A shipped model needs no database."""
    if card := shipped_card(reference):
        return shipped_model(card)
    from topline.store.models import find_model

    with database().read() as connection:
        return find_model(connection, reference)


@cache
def ready_model(model: str) -> "MelodyModel":
    stored = stored_model(model)
    from topline.melody.models import for_writing
    from topline.settings import load_settings

    return for_writing(stored, load_settings())


def write_songs(orders: Iterable[tuple[Request, Song | None]]) -> Iterator[Song]:
    """The song for each order. All orders must be of one kind, for one model."""
    from topline.structure.planning import plan

    orders = iter(orders)
    while drafts := [(request, plan(request, song)) for request, song in islice(orders, _BATCH)]:
        first = drafts[0][0]
        if isinstance(first, Harmonize | Arrange):
            from topline.melody.accompanying import accompany

            yield from accompany(drafts)
            continue
        model = ready_model(first.model)
        from topline.melody.composing import fulfil

        version = model.card.reference, model.card.architecture
        settled = [(with_model(request, *version), song) for request, song in drafts]
        threads = cores(len(settled) // _WORTH_A_CORE) if model.on_cpu else 1
        share = -(-len(settled) // threads)
        shares = [settled[first : first + share] for first in range(0, len(settled), share)]
        yield from chain.from_iterable(on_all_cores(partial(fulfil, model), shares))


def readable(
    files: Sequence[Path], request: Request | None, refused: list[Path]
) -> Iterator[tuple[Path, Song]]:
    """The songs on which the request can be carried out. The rest get one line each."""
    for path in files:
        try:
            song = read_song(path)
            if request:
                check_source(song, request)
        except (InputError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            click.echo(" ".join(f"topline: {path}: {cause}".splitlines()), err=True)
            refused.append(path)
        else:
            yield path, song


def transform(files: Sequence[Path], request: Request | None, out: str, format_: str | None) -> int:
    """Carry out the request on each file, or just convert it. Returns the exit status."""
    targets = dict(zip(files, destinations(out, format_, [f.stem for f in files]), strict=True))
    for path, (target, _) in targets.items():
        if target.exists() and path.exists() and target.samefile(path):
            raise InputError(
                "out", f"{target} is the input, which would be lost; choose another name"
            )
    refused: list[Path] = []
    for path, song in carried_out(readable(files, request, refused), request):
        save(song, *targets[path])
        if needs_band(song):
            mend = "a ballad stands in where its band is missing or outdated; use `topline arrange`"
            click.echo(f"topline: {path}: {mend}", err=True)
    return 2 if refused else 0


def carried_out(
    sources: Iterator[tuple[Path, Song]], request: Request | None
) -> Iterator[tuple[Path, Song]]:
    while some := list(islice(sources, _BATCH)):
        songs = (
            write_songs((request, song) for _, song in some) if request else (s for _, s in some)
        )
        yield from zip((path for path, _ in some), songs, strict=True)
