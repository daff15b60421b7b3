"""MusicXML, plain or zipped as .mxl, with its repeats played out and its ties joined."""

import io
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest

import numpy as np
from lxml import etree
from lxml.etree import _Element as Element

from topline.errors import InputError, quoted
from topline.ingest.readers.measures import Measure, PartReader, Voice
from topline.ingest.readers.meter import set_meter
from topline.ingest.readers.repeats import playing_order
from topline.ingest.score import END, Harmony, Marker, Score, Track, counted, in_order
from topline.intake.archive import open_archive, unpack
from topline.intake.limits import MAX_XML_TAGS, check_bars, check_notes, check_tracks
from topline.music.song import BAR

_VELOCITY = 80
_CONTAINER = "META-INF/container.xml"


def read_mxl(content: bytes) -> Score:
    with open_archive(io.BytesIO(content)) as archive:
        names = archive.namelist()
        scores = [n for n in names if n.lower().endswith("xml") and n != _CONTAINER]
        # The container is read only when needed, as music21 writes apostrophes in it unescaped.
        if len(scores) != 1 and _CONTAINER in names:
            listed = _parse(unpack(archive, archive.getinfo(_CONTAINER))).iter("{*}rootfile")
            scores = [n for root in listed if (n := root.get("full-path", "")) in names] or scores
        elif len(scores) > 1:
            raise InputError("file", "it is an archive of several files; unpack it and name one")
        if not scores:
            raise InputError("file", "it is an archive with no MusicXML score in it; unpack it")
        return read_musicxml(unpack(archive, archive.getinfo(scores[0])))


def read_musicxml(content: bytes) -> Score:
    root = _parse(content)
    title = root.findtext("work/work-title") or root.findtext("movement-title") or ""
    score = Score("musicxml", title.strip())
    score.by_topline = root.findtext("identification/encoding/software", "").startswith("Topline")
    left_out: Counter[str] = Counter()
    bars = _measures(root, left_out)
    score.remarks += [f"{counted(count, kind)} left out" for kind, count in left_out.items()]
    order = playing_order([bar.route for bar in bars])
    sizes = [len(bar.notes) + len(bar.harmonies) + len(bar.markers) for bar in bars]
    check_notes(sum(sizes[index] for index in order))
    check_tracks(len({note.voice for bar in bars for note in bar.notes}))
    names = {p.get("id", ""): p.findtext("part-name", "").strip() for p in root.iter("score-part")}
    _play(score, bars, order, names)
    check_bars(score.end / score.bar_ticks)
    return score


def _parse(content: bytes) -> Element:
    if content.count(b"<") > MAX_XML_TAGS:
        raise InputError(
            "file", f"it has more than the limit of {MAX_XML_TAGS:,} XML tags; remove some parts"
        )
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_blank_text=True
    )
    try:
        root = etree.fromstring(content.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError("file", f"its XML is damaged ({error.msg}); export it again") from None
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and any(True for _ in declared.iterentities()):
        raise InputError("file", "it declares XML entities, which are not read; export it again")
    return root


def _written(root: Element) -> Iterator[tuple[str, int, Element]]:
    """Each part's id, with the index and the content of each of its bars."""
    if root.tag == "score-partwise":
        for part in root.iterfind("part"):
            for index, measure in enumerate(part.iterfind("measure")):
                yield part.get("id", ""), index, measure
    elif root.tag == "score-timewise":
        for index, measure in enumerate(root.iterfind("measure")):
            for part in measure.iterfind("part"):
                yield part.get("id", ""), index, part
    else:
        raise InputError(
            "file", f"it is XML of the kind {quoted(root.tag)}, not a score; export it as MusicXML"
        )


def _measures(root: Element, left_out: Counter[str]) -> list[Measure]:
    bars: list[Measure] = []
    readers: dict[str, PartReader] = {}
    for part, index, written in _written(root):
        if index == len(bars):
            check_bars(index / 2)
            bars.append(Measure())
        if part not in readers:
            readers[part] = PartReader(part, left_out)
        try:
            readers[part].read(written, bars[index])
        except (ValueError, KeyError, ArithmeticError):
            raise InputError(
                "file",
                f"bar {index + 1} of part {quoted(part)} has a missing or impossible pitch, length "
                "or signature; mend it in a notation program",
            ) from None
    return bars


def _lay_out(score: Score, bars: list[Measure], order: list[int]) -> list[float]:
    """When each played bar starts. Short bars are joined where they add up, and else filled."""
    starts: list[float] = []
    ticks_in: Counter[tuple[int, int]] = Counter()
    completes = False
    for index, following in zip_longest(order, order[1:]):
        bar = bars[index]
        count, unit = meter = bar.meter or (4, 4)
        full, length = BAR * count / unit, round(bar.length)
        opens = following is not None and length + round(bars[following].length) == full
        taken = length
        if not completes and length < full and not (opens and starts):
            taken = round(full)
        upbeat = 0 < length < taken and following is not None and (index == 0 or bar.implicit)
        starts.append(score.end + (taken - length if upbeat else 0))
        score.pickup |= upbeat and len(starts) == 1
        completes = not completes and taken < full
        score.end += taken
        ticks_in[meter] += taken
    if len(order) > 1 and (first := bars[0].meter) and first != bars[order[1]].meter:
        count, unit = bars[order[1]].meter or (4, 4)
        written = BAR * first[0] // first[1]
        if (missing := BAR * count // unit - written) > 0 and ticks_in[first] == written:
            del ticks_in[first]  # a pickup, written as a bar in a metre of its own
            starts = [start + missing for start in starts]
            score.end += missing
            score.pickup = True
    set_meter(score, ticks_in)
    return starts


def _play(score: Score, bars: list[Measure], order: list[int], names: dict[str, str]) -> None:
    voices: dict[Voice, list[list[float]]] = {}
    syllables: Counter[Voice] = Counter()
    tied: dict[tuple[str, int], list[float]] = {}
    tempos: Counter[float] = Counter()
    tempo, previous = None, -1
    for index, start in zip(order, _lay_out(score, bars, order), strict=True):
        bar = bars[index]
        for note in bar.notes:
            held = tied.pop((note.voice.part, note.pitch), None)
            if held and abs(held[END] - start - note.start) < 0.5:
                held[END] = start + note.end
            else:
                held = [start + note.start, start + note.end, note.pitch, _VELOCITY]
                voices.setdefault(note.voice, []).append(held)
                syllables[note.voice] += note.sung
            if note.tied_on:
                tied[note.voice.part, note.pitch] = held
        score.harmonies += [Harmony(start + at, chord) for at, chord in bar.harmonies]
        score.markers += [Marker(start + at, text) for at, text in bar.markers]
        if bar.signature and (
            not score.signatures or score.signatures[-1][1:] != bar.signature[1:]
        ):
            score.signatures.append(bar.signature._replace(start=start))
        if index <= previous or bar.route.opens or (index and bars[previous].double_bar):
            score.double_bars.append(start)
        if tempo := bar.tempo or tempo:
            tempos[tempo] += 1
        previous = index
    score.tempo = max(tempos, key=tempos.__getitem__, default=None)
    parts = list(names)
    for voice in sorted(voices, key=lambda v: (v.part in parts and parts.index(v.part), v)):
        name = names.get(voice.part, "")
        name += f", staff {voice.staff}" * (voice.staff > 1)
        name += f", line {voice.rank + 1}" * (voice.rank > 0)
        score.tracks.append(Track(name, in_order(np.array(voices[voice])), syllables[voice]))
