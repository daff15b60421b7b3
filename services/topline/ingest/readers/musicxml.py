"""MusicXML, plain or zipped as .mxl, with its repeats played out and its ties joined."""

import io
from collections import Counter
from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element

from topline.errors import InputError, counted, quoted
from topline.ingest.readers.measures import Measure, PartReader
from topline.ingest.readers.playing import play
from topline.ingest.readers.repeats import playing_order
from topline.ingest.score import Score
from topline.intake.archive import open_archive, unpack
from topline.intake.limits import MAX_XML_TAGS, check_bars, check_notes, check_tracks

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
    score = Score("musicxml", title)
    score.by_topline = root.findtext("identification/encoding/software", "").startswith("Topline")
    left_out: Counter[str] = Counter()
    bars = _measures(root, left_out)
    score.remarks += [f"{counted(count, kind)} left out" for kind, count in left_out.items()]
    order = playing_order([bar.route for bar in bars])
    sizes = [len(bar.notes) + len(bar.harmonies) + len(bar.markers) for bar in bars]
    check_notes(sum(sizes[index] for index in order))
    check_tracks(len({note.voice for bar in bars for note in bar.notes}))
    names = {p.get("id", ""): p.findtext("part-name", "").strip() for p in root.iter("score-part")}
    play(score, bars, order, names)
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
