"""A lead sheet as a song: its top line, its chord symbols, and sections found by repetition."""

from itertools import pairwise

import numpy as np

from topline.errors import InputError
from topline.ingest.limits import check_bars
from topline.ingest.score import Score
from topline.music.chord import chord_symbol
from topline.music.form import name_parts
from topline.music.key import Key
from topline.music.song import ChordSpan, Note, Section, Song, merged_chords, single_line


def song_of(score: Score) -> Song:
    if not score.tracks:
        raise InputError("file", "it has no notes")
    bar = score.bar_ticks
    bars = -int(-score.end // bar)
    check_bars(bars)
    track = max(score.tracks, key=lambda track: track.lyrics)
    rows = track.notes.round().astype(int).tolist()
    melody = single_line(Note(pitch, start, max(end - start, 1)) for start, end, pitch, _ in rows)
    changes = {max(round(start), 0): chord for start, chord in score.harmonies}
    times = pairwise([*sorted(t for t in changes if t < bars * bar), bars * bar])
    held = [(chord, start, end) for start, end in times if (chord := changes[start])]

    roll, harmony = np.zeros((bars * bar, 12)), np.zeros((bars * bar, 12))
    for note in melody:
        roll[note.start : note.end, note.pitch % 12] = 1
    for chord, start, end in held:
        harmony[start:end, list(chord.tones[:3])] = 1

    def fit(key: Key, start: int, end: int) -> float:
        triad = [(key.tonic + step) % 12 for step in (0, 4 - key.minor, 7)]
        heard = (roll + harmony / 3)[start:end].mean(0)
        last = next((n.pitch % 12 for n in reversed(melody) if n.start < end), None)
        tonic = sum(
            min(b, end) - max(a, start)
            for c, a, b in held
            if a < end and b > start and c.tones[:3] == tuple(triad)
        )
        share = heard[list(key.scale)].sum() + heard[triad].sum() / 2 + tonic / (end - start)
        return float(share + 0.25 * (last == key.tonic) - 0.1 * key.minor)

    keys: list[Key] = []
    stated = [(int(s.start // bar), s.sharps) for s in score.signatures] or [(0, 0)]
    for (first, sharps), (after, _) in pairwise([(0, stated[0][1]), *stated[1:], (bars, 0)]):
        signatures = [sharps] if sharps and abs(sharps) <= 7 else range(-5, 7)
        options = [Key(s, minor) for s in signatures for minor in (False, True)]
        if after > first:
            keys += [max(options, key=lambda k: fit(k, first * bar, after * bar))] * (after - first)
    home = max(keys, key=keys.count)

    def likeness(frames: np.ndarray) -> np.ndarray:  # type: ignore[type-arg]
        flat = frames.reshape(bars, -1) + 1e-4
        flat /= np.linalg.norm(flat, axis=1, keepdims=True)
        return flat @ flat.T  # type: ignore[no-any-return]

    alike = 0.65 * likeness(roll) + 0.35 * likeness(harmony)
    along = np.zeros((bars + 1, bars + 1))
    for row in range(bars):
        along[row + 1, 1:] = along[row, :-1] + alike[row]
    opening = min((melody[0].start + bar * 5 // 8) // bar, bars - 1)
    if score.pickup:
        opening = min(max(opening, 1), bars - 1)
    seams = {round(tick / bar) for tick in score.double_bars}
    seams |= {b for b in range(1, bars) if keys[b] != keys[b - 1]}
    best: dict[int, tuple[float, list[int]]] = {opening: (0, [opening])}
    for end in range(opening + 1, bars + 1):
        plans = []
        for size in range(1, min(12, end - opening) + 1):
            sums = along[end, size:] - along[end - size, :-size]
            sums[max(end - 2 * size + 1, 0) : end] = 0
            usual = {8: 0, 4: -1.6, 6: -2, 10: -2, 12: -1.5}.get(size, -3)
            gain = 0.5 * sums.max() + usual + 1.2 * (end in seams)
            plans.append((best[end - size][0] + gain, [*best[end - size][1], end]))
        best[end] = max(plans)
    sections = [Section("intro", "i", opening)] if opening else []
    seen: list[tuple[int, int, str]] = []
    for first, after in pairwise(best[bars][1]):
        match, label = 0.6, chr(65 + len({name for *_, name in seen}) % 26)
        for other, size, name in seen:
            size = min(size, after - first)
            mean = (along[first + size, other + size] - along[first, other]) / size
            if mean > match:
                match, label = mean, name
        key = keys[(first + after) // 2]
        differs = None if key == home else str(key)
        if roll[first * bar : after * bar].any(1).mean() < 0.2:
            part = "outro" if after == bars else "interlude"
            sections.append(Section(part, part[0], after - first, differs))  # type: ignore[arg-type]
        else:
            seen.append((first, after - first, label))
            sections.append(Section("verse", label, after - first, differs))
    origin: dict[str, object] = {"source": score.source, "rule_labelled": ["sections", "mode"]}
    if not score.steady_meter:
        origin["doubtful"] = ["meter"]
    return Song(
        title=score.title[:200],
        key=str(home),
        tempo=min(max(round(score.tempo or 120), 30), 300),
        meter=score.meter,
        sections=name_parts(sections),
        chords=merged_chords(
            ChordSpan(chord_symbol(c, keys[a // bar]), a, b - a) for c, a, b in held
        ),
        melody=melody,
        origin=origin,
    )
