"""From a request to a draft: key, tempo, form and chords, with the notes that the user gave."""

from functools import cache
from itertools import count

from msgspec.structs import replace

from topline.errors import InputError
from topline.music.draft import finished
from topline.music.form import labelled, parse_form, takes_a_hook
from topline.music.progression import Bar, bars_of, chord_spans, parse_progressions
from topline.music.request import Compose, Continue, Harmonize, Planning, Request, hook_notes
from topline.music.song import BAR, MAX_BARS, Section, Song, merged_chords, normalised
from topline.structure.arrays import shipped_arrays
from topline.structure.forms import FormModel
from topline.structure.harmonising import harmonised
from topline.structure.harmony import harmony
from topline.structure.keys import choose_key

_LONGEST_RETURN = 32  # bars; a longer part of an opening comes back at a usual length


@cache
def _forms() -> FormModel:
    return FormModel(shipped_arrays())


def plan(request: Request, song: Song | None) -> Song:
    """The draft for the melody stage; or, when asked to harmonise, the finished song."""
    if isinstance(request, Compose):
        return _new_draft(request)
    assert song
    if isinstance(request, Harmonize):
        return finished(harmonised(shipped_arrays(), song), request)
    return _continued_draft(request, song) if isinstance(request, Continue) else song


def _new_draft(request: Compose) -> Song:
    typed = parse_progressions(request.chords) if request.chords else {}
    hook = hook_notes(request.hook or [])
    chords = [chord for bars in typed.values() for bar in bars for chord in bar if chord]
    key = choose_key(request.key, chords, hook, request.randomness("key"))
    tempo = request.tempo or round(request.randomness("tempo").triangular(68, 128, 88))
    sections = _form(request, tempo)
    draft = Song(title=f"Song {request.seed}", key=str(key), tempo=tempo, sections=sections)
    melody = [
        replace(note, start=start + note.start)
        for section, start, _ in draft.spans()
        if takes_a_hook(section)
        for note in hook
    ]
    bars = harmony(request, sections, key, tempo, {}, hook)
    return replace(draft, chords=chord_spans(bars, key), melody=melody)


def _form(request: Planning, tempo: float) -> list[Section]:
    if request.form:
        return parse_form(request.form)
    return labelled(_forms().draw(tempo, request.randomness("form")))


def _continued_draft(request: Continue, opening: Song) -> Song:
    """Keep the opening's bars, round its last section off, and add the rest of a song."""
    if not opening.chords:
        opening = harmonised(shipped_arrays(), opening)
    sung_until = max(note.end for note in opening.melody)
    room = sum(s.bars for s, start, _ in opening.spans() if s.sung and start >= sung_until)
    if room >= 4 and not (request.form or request.chords):
        return opening  # the rest is laid out, and only lacks a melody
    kept = [section for section, start, _ in opening.spans() if start < sung_until]
    kept_bars = sum(section.bars for section in kept)
    key = opening.key_of(kept[-1])
    known: dict[str, list[Bar]] = {}
    at_home = bars_of(normalised(opening))
    for section, start, end in opening.spans():
        if section in kept and section.sung:
            known.setdefault(
                section.label, at_home[start // opening.bar_ticks : end // opening.bar_ticks]
            )

    kept = [replace(s, part="interlude") if s.part == "outro" else s for s in kept]
    last = kept.pop()
    whole = replace(last, bars=max(8, last.bars + -last.bars % 4)) if last.sung else last
    rest = _rest_of_form(request, [*kept, whole], opening.tempo * BAR / opening.bar_ticks)
    if (length := sum(section.bars for section in (*kept, whole, *rest))) > MAX_BARS:
        raise InputError("form", f"the song would have {length} bars, and the limit is {MAX_BARS}")
    bars = harmony(request, [whole, *rest], key, opening.tempo, known)
    start = kept_bars * opening.bar_ticks
    old = [
        replace(c, duration=min(c.end, start) - c.start) for c in opening.chords if c.start < start
    ]
    new = chord_spans(bars[last.bars :], key, start, opening.bar_ticks)
    return replace(opening, sections=[*kept, whole, *rest], chords=merged_chords(old + new))


def _rest_of_form(request: Continue, opening: list[Section], tempo: float) -> list[Section]:
    """A part that the opening has comes back under its label, and so with its tune."""
    form = _form(request, tempo)
    if not request.form:
        form = form[1:]  # the intro
        for section in opening:
            if section.sung and form[0].part == section.part:
                form.pop(0)
    heard = {section.part: section for section in opening if section.sung}
    taken = {section.label for section in opening}
    rest = []
    for section in form:
        if model := heard.get(section.part):
            as_heard = not request.form and model.bars <= _LONGEST_RETURN
            label, bars = model.label, model.bars if as_heard else section.bars
        else:
            label = next(name for n in count() if (name := section.label + "'" * n) not in taken)
            bars = section.bars
        rest.append(Section(section.part, label, bars, opening[-1].key))
    while not request.form and len(rest) > 1 and sum(s.bars for s in opening + rest) > MAX_BARS:
        del rest[-2]  # the ending stays
    return rest
