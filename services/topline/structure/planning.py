"""From a request to a draft: key, tempo, form and chords, with the notes that the user gave."""

from functools import cache
from itertools import count
from random import Random

import numpy as np
from msgspec.structs import replace

from topline.errors import InputError
from topline.music.draft import finished
from topline.music.form import labelled, parse_form, takes_a_hook
from topline.music.key import Key
from topline.music.progression import (
    Bar,
    Progressions,
    bars_of,
    chord_spans,
    parse_progressions,
    repeated,
    transposed,
)
from topline.music.request import Compose, Continue, Harmonize, Planning, Request, hook_notes
from topline.music.song import BAR, MAX_BARS, Note, Section, Song, merged_chords, normalised
from topline.structure.arrays import Floats, shipped_arrays
from topline.structure.chords import ChordModel
from topline.structure.forms import FormModel
from topline.structure.harmonising import fit_of_triads, harmonised, sung_classes
from topline.structure.keys import choose_key


@cache
def _forms() -> FormModel:
    return FormModel(shipped_arrays())


@cache
def _chords(minor: bool) -> ChordModel:
    return ChordModel(shipped_arrays(), minor)


def plan(request: Request, song: Song | None) -> Song:
    """The draft for the melody stage; or, when asked to harmonise, the finished song."""
    if isinstance(request, Compose):
        return _new_draft(request)
    assert song
    if isinstance(request, Harmonize):
        return finished(harmonised(shipped_arrays(), song), request)
    return _continued_draft(request, song) if isinstance(request, Continue) else song


def _stream(request: Planning, purpose: str) -> Random:
    """Each choice has its own randomness, so that fixing one leaves the others as they were."""
    return Random(f"{request.seed} {purpose}")


def _new_draft(request: Compose) -> Song:
    typed = parse_progressions(request.chords) if request.chords else {}
    hook = hook_notes(request.hook or [])
    chords = [chord for bars in typed.values() for bar in bars for chord in bar if chord]
    key = choose_key(request.key, chords, hook, _stream(request, "key"))
    tempo = request.tempo or round(_stream(request, "tempo").triangular(68, 128, 88))
    sections = _form(request, tempo)
    draft = Song(title=f"Song {request.seed}", key=str(key), tempo=tempo, sections=sections)
    melody = [
        replace(note, start=start + note.start)
        for section, start, _ in draft.spans()
        if takes_a_hook(section)
        for note in hook
    ]
    bars = _harmony(request, sections, key, tempo, typed, {}, hook)
    return replace(draft, chords=chord_spans(bars, key), melody=melody)


def _form(request: Planning, tempo: float) -> list[Section]:
    if request.form:
        return parse_form(request.form)
    return labelled(_forms().draw(tempo, _stream(request, "form")))


def _continued_draft(request: Continue, opening: Song) -> Song:
    """Keep the opening's bars, round its last section off, and add the rest of a song."""
    typed = parse_progressions(request.chords) if request.chords else {}
    if not opening.chords:
        opening = harmonised(shipped_arrays(), opening)
    sung_until = max(note.end for note in opening.melody)
    room = sum(s.bars for s, start, _ in opening.spans() if s.sung and start >= sung_until)
    if room >= 4 and not (request.form or typed):  # the rest is laid out, and only lacks a melody
        return opening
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

    last = kept.pop()
    whole = replace(last, bars=max(8, last.bars + -last.bars % 4)) if last.sung else last
    rest = _rest_of_form(request, [*kept, whole], opening.tempo * BAR / opening.bar_ticks)
    if (length := sum(section.bars for section in (*kept, whole, *rest))) > MAX_BARS:
        raise InputError("form", f"the song would have {length} bars, and the limit is {MAX_BARS}")
    bars = _harmony(request, [whole, *rest], key, opening.tempo, typed, known, [])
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
            label, bars = model.label, section.bars if request.form else model.bars
        else:
            label = next(name for n in count() if (name := section.label + "'" * n) not in taken)
            bars = section.bars
        rest.append(Section(section.part, label, bars, opening[-1].key))
    return rest


def _harmony(
    request: Planning,
    sections: list[Section],
    key: Key,
    tempo: float,
    typed: Progressions,
    known: dict[str, list[Bar]],
    hook: list[Note],
) -> list[Bar]:
    """Each bar's chords. A label keeps its chords; singing and song both end on a cadence."""
    model, rng = _chords(key.minor), _stream(request, "chords")
    write = model.decode if request.decoding == "viterbi" else model.sample
    last_sung = next((section for section in reversed(sections) if section.sung), sections[-1])
    written: dict[str, tuple[list[Bar], int]] = {}  # with the state on which each label ends
    bars: list[Bar] = []
    state = None
    for section in sections:
        if own := typed.get(section.part) or typed.get(None):
            # One progression for the whole song runs on across sections if it is that long.
            through = section.part not in typed and len(own) > max(s.bars for s in sections)
            bars += (
                repeated(own, len(bars) + section.bars)[len(bars) :]
                if through
                else repeated(own, section.bars)
            )
            continue
        if section.label in known:
            bars += transposed(repeated(known[section.label], section.bars), key.shift)
            continue
        if section.label not in written:
            length = max(s.bars for s in sections if s.label == section.label)
            closing = section.label in (last_sung.label, sections[-1].label)
            opening = _hook_weights(model, hook, key) if hook and section.part == "chorus" else None
            states = write(
                section.part,
                length,
                state,
                closing and (opening is None or length > 2),
                opening,
                rng,
            )
            sampled = rng if request.decoding == "sample" else None
            own = model.with_passing_chords(model.triads(states), tempo, sampled)
            if opening is not None:  # passing chords know nothing of the hook
                own[:2] = [(bar[0],) * 4 for bar in own[:2]]
            written[section.label] = transposed(own, key.shift), states[-1]
        own, state = written[section.label]
        bars += own[: max(section.bars - 2, 0)] + own[-min(section.bars, 2) :]  # keep the cadence
    return bars


def _hook_weights(model: ChordModel, hook: list[Note], key: Key) -> Floats:
    at_home = [replace(note, pitch=note.pitch - key.shift) for note in hook]
    first, second = fit_of_triads(shipped_arrays(), sung_classes(at_home, 2, BAR))
    fit = first[model.pairs[:, 0]] + second[model.pairs[:, 1]]
    weights: Floats = np.exp(fit - fit.max())
    return weights
