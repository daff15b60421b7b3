"""Several tracks: how dissonant they are when written apart, and when each hears the others."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from itertools import islice

import numpy as np
from matplotlib.figure import Figure
from msgspec import UNSET
from msgspec.structs import replace

from topline.cli.evaluation.clashes import CLASH, Tally, tally
from topline.cli.experiments.apart.word_band import word_band
from topline.cli.experiments.lab.estimates import Estimate, percent, ratio
from topline.cli.experiments.lab.figures import bars, panels
from topline.cli.experiments.lab.frame import Outcome, Row, Setting
from topline.cli.writer import write_songs
from topline.ingest.datasets.pop909_tracks import SOURCES, arranged_songs
from topline.melody.band.arranger import AS_LEARNT, TEMPERATURES, Arranger, shipped_arranger
from topline.melody.band.card import shipped_band
from topline.melody.band.recipe import EPOCHS, trained
from topline.melody.sixteenths import BAR_SLOTS
from topline.music.arrange import LEARNED
from topline.music.arrange.stored import checksums
from topline.music.corpus import Split
from topline.music.guard import COPY_RUN, CopyIndex
from topline.music.request import Compose
from topline.music.song import Note, Song, single_line

_PEOPLE, _PAPER, _APART, _TOGETHER = "People", "Paper's, apart", "Apart", "Together"
_TRACKS = ("Bass", "Keys", "Counter")
_EXAMPLE = Compose(seed=4, form="intro:4 verse:8 chorus:8 outro:2", key="C major", tempo=76)
_WORD_EPOCHS = 8
_DRAWS = 2000


def run(setting: Setting) -> Outcome:
    for source in SOURCES:
        setting.dataset(source)
    splits: tuple[Split, ...] = "train", "validation", "test"
    songs, validation, test = (
        list(islice(arranged_songs(setting.data, split), 6 if setting.quick else None))
        for split in splits
    )
    epochs, word_epochs, takes = (2, 2, 1) if setting.quick else (EPOCHS, _WORD_EPOCHS, 3)
    run_id = hashlib.sha256(repr((songs, epochs, word_epochs)).encode()).hexdigest()[:12]
    weights = setting.folder.with_name("weights")
    apart, exams = trained(songs, validation, True, epochs, weights / f"band-{run_id}.safetensors")
    card, together = shipped_band()

    # The last song is the example, whose melody and chords are Topline's own.
    example = next(write_songs([(_EXAMPLE, None)]))
    bare = [replace(song, band=UNSET) for song in test] * takes + [example]
    orders = [(song, seed) for seed, song in enumerate(bare)]
    written = {
        _PAPER: word_band(songs, validation, bare, word_epochs, weights / f"word-band-{run_id}"),
        f"{_APART}, untempered": Arranger(apart.arrays(), "apart", AS_LEARNT, apart=True).arrange(
            orders
        ),
        f"{_TOGETHER}, untempered": Arranger(together, card.name, AS_LEARNT).arrange(orders),
        _APART: Arranger(apart.arrays(), "apart", TEMPERATURES, apart=True).arrange(orders),
        _TOGETHER: shipped_arranger().arrange(orders),
    }
    bands = {_PEOPLE: test} | {name: own[:-1] for name, own in written.items()}
    tallies = {name: _by_song(own, len(test)) for name, own in bands.items()}
    copies = CopyIndex.of(single_line(notes) for song in songs for notes in _tunes(song))
    nats = {_PEOPLE: "", _APART: min(exams), _TOGETHER: min(card.training["validation_by_epoch"])}
    tables: dict[str, list[Row]] = {
        f"Clashes in {len(test)} test songs, % of pairs": [
            _clashes(name, own, tallies[_PEOPLE]) for name, own in tallies.items()
        ],
        "Density in sung sections": [_density(name, own) for name, own in tallies.items()],
        "Learning and copying": [
            {"Band": name, "Validation nats": own, "Copied, %": _copied(bands[name], copies)}
            for name, own in nats.items()
        ],
    }
    stems = {"paper": _PAPER, "apart": _APART, "together": _TOGETHER}
    examples = {stem: _playable(written[name][-1]) for stem, name in stems.items()}
    return Outcome(tables, _figure(tallies), examples)


def _by_song(songs: Sequence[Song], count: int) -> Tally:
    """Each field gets a first axis of `count` songs, whose several takes are added up."""
    fields = map(np.array, zip(*map(tally, songs), strict=True))
    return Tally(*(field.reshape(-1, count, *field.shape[1:]).sum(0) for field in fields))


def _rate(pairs: np.ndarray) -> Estimate:
    return percent(pairs[:, CLASH], pairs.sum(1))


def _with_melody(own: Tally) -> Estimate:
    return _rate(own.with_melody.sum(1))


def _within_band(own: Tally) -> Estimate:
    return _rate(own.within_band)


def _notes_a_bar(own: Tally) -> Estimate:
    return ratio(own.notes.sum(1), own.sung_bars)


def _clashes(name: str, own: Tally, people: Tally) -> Row:
    return {
        "Band": name,
        "With the melody": _with_melody(own),
        "Excess over people": "" if own is people else _excess(own, people),
        **{track: _rate(own.with_melody[:, place]).value for place, track in enumerate(_TRACKS)},
        "Within the band": _within_band(own),
    }


def _excess(own: Tally, people: Tally) -> Estimate:
    """In points. Both rates are taken on each resampling of the songs."""
    songs = len(own.with_melody)
    draws = np.vstack([np.arange(songs), np.random.default_rng(0).choice(songs, (_DRAWS, songs))])
    ours, theirs = (band.with_melody.sum(1)[draws].sum(1) for band in (own, people))
    value, *others = 100 * (ours[:, CLASH] / ours.sum(1) - theirs[:, CLASH] / theirs.sum(1))
    return Estimate(float(value), *np.quantile(others, [0.025, 0.975]).tolist())


def _density(name: str, own: Tally) -> Row:
    by_track = own.notes.sum(0) / np.sum(own.sung_bars)
    return {
        "Band": name,
        "Notes a bar": _notes_a_bar(own),
        **dict(zip(_TRACKS, by_track.tolist(), strict=True)),
        "Notes sounding at once": ratio(own.sounding.sum(1), own.sung_bars, 1 / BAR_SLOTS),
    }


def _tunes(song: Song) -> tuple[list[Note], list[Note]]:
    assert song.band
    return song.melody, song.band.counter


def _copied(songs: Sequence[Song], index: CopyIndex) -> Estimate:
    """The share of the counter-melody's notes that end a run from a training song's tunes."""
    matches = [index.matches(single_line(_tunes(song)[1])) for song in songs]
    return percent([(own >= COPY_RUN).sum() for own in matches], [len(own) for own in matches])


def _playable(song: Song) -> Song:
    assert song.band
    return replace(song, style=LEARNED, band=replace(song.band, written_for=checksums(song)))


def _figure(tallies: Mapping[str, Tally]) -> Figure:
    measures: dict[str, Callable[[Tally], Estimate]] = {
        "Clashes with the melody, % of pairs": _with_melody,
        "Clashes within the band, % of pairs": _within_band,
        "Notes a sung bar": _notes_a_bar,
    }
    names = _PEOPLE, _PAPER, _APART, _TOGETHER
    figure, axes = panels(*measures)
    for panel, measure in zip(axes, measures.values(), strict=True):
        points = [measure(tallies[name]) for name in names]
        bars(panel, [name.replace(", ", ",\n") for name in names], points)
        panel.axhline(points[0].value, color="gray", linestyle=":")
    return figure
