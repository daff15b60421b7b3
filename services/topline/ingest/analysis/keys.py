"""The key of each bar. Scales place the key changes; a network then picks tonic and mode."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from topline.ingest.analysis.lead_sheet import DOMINANT, FRAMES, MINOR, SILENT, TRIADS, LeadSheet
from topline.ingest.analysis.network import Features, Network, from_each_root, softmax
from topline.ingest.analysis.path import steadiest_path
from topline.ingest.score import END, PITCH, START, Signature
from topline.music.key import Key

NETWORK = Network("keys", 32, (0,))
KEYS = [Key.on(tonic, minor) for tonic in range(12) for minor in (False, True)]
# How well each pitch class sits under the signature of C major and A minor.
_SCALE_FIT = np.array([1, -1, 0.9, -1, 1, 0.5, -0.7, 0.9, -0.3, 1, -0.7, 0.6])
_SCALES = np.array([np.roll(_SCALE_FIT, shift) for shift in range(12)]).T
_CHANGE = 4.0  # what a change of key costs, in the units of `_SCALE_FIT` times bars
_SHIFTS = [key.shift for key in KEYS]
_SCALE_WEIGHT = 30  # nats for a unit of fit in every bar
_WRITTEN_AS_MAJOR = 1.5  # nats


def find_keys(sheet: LeadSheet, signatures: list[Signature]) -> tuple[list[Key], float]:
    """Each bar's key, and the least probability of any. Signatures rule out the other keys."""
    counts, fits = bar_counts(sheet), _scale_fits(sheet)
    if signatures:
        stated = {max(round(s.start / sheet.bar), 0): s for s in signatures}
        firsts = [0, *sorted(bar for bar in stated if bar < sheet.bars)[1:]]
        fixed = [stated[bar] for bar in sorted(stated)]
        shifts = [Key(signature.sharps, False).shift for signature in fixed]
    else:
        path = steadiest_path(fits, _CHANGE * (1 if sheet.harmonies else 0.7))
        firsts = np.flatnonzero(np.diff(path, prepend=-1)).tolist()
        shifts = path[firsts].tolist()
    spans = list(pairwise([*firsts, sheet.bars]))
    # With all passages moved to one signature, the whole song speaks for each of them.
    moved = [
        np.roll(counts[first:after].sum(0), -shift, 1)
        for (first, after), shift in zip(spans, shifts, strict=False)
    ]
    whole, *own = NETWORK.logits(key_features(np.array([sum(moved), *moved])))
    keys: list[Key] = []
    sureness = 1.0
    for index, (first, after) in enumerate(spans):
        share = min((after - first) / 64, 0.5)
        logits = np.roll((1 - share) * whole + share * own[index], shifts[index], 0).ravel()
        logits += _SCALE_WEIGHT * fits[first:after].mean(0)[_SHIFTS]
        options = KEYS
        if signatures:
            _, sharps, minor = fixed[index]
            options = [Key(sharps, mode) for mode in (False, True) if minor in (None, mode)]
            logits = logits[[2 * key.tonic + key.minor for key in options]]
            logits[0] += _WRITTEN_AS_MAJOR
        keys += [options[logits.argmax()]] * (after - first)
        sureness = min(sureness, float(softmax(logits).max()))
    return keys, sureness


def _scale_fits(sheet: LeadSheet) -> NDArray[np.float64]:
    """(bars, 12): how well each signature fits, by its semitones above C major's."""
    heard = sheet.tune + TRIADS[sheet.chords] / 3
    return np.asarray(heard.reshape(sheet.bars, FRAMES, 12).mean(1) @ _SCALES)


def bar_counts(sheet: LeadSheet) -> NDArray[np.float64]:
    """(bars, channels, 12): how often each pitch class does each thing that a tonic might."""
    start, end, pitch = sheet.melody[:, (START, END, PITCH)].T
    at, sung = sheet.frame_of(start), pitch.astype(int) % 12
    wait = np.diff(start, append=start[-1] + 2 * sheet.bar)
    closing = np.minimum(wait / np.median(wait) / 4, 3) ** 2 * (wait >= 3 * np.median(wait))
    opening = np.roll(closing, 1)
    # A lead sheet's first and last notes say much. A whole arrangement's are often a fill.
    ends = not len(sheet.backing) or sheet.bars <= 32
    last, first = (ends * (np.arange(len(start)) == place) for place in (len(start) - 1, 0))
    roots, kinds = sheet.chords
    frames = np.arange(len(roots))
    played = np.flatnonzero(kinds != SILENT)
    changes = np.flatnonzero(np.diff(roots * 5 + kinds, prepend=roots[0] * 5 + kinds[0]))
    fall = (roots[changes - 1] - roots[changes]) % 12
    channels: list[np.ndarray] = []

    def count(places: NDArray[np.int_], classes: NDArray[np.int_], weight: np.ndarray) -> None:
        channels.append(np.bincount(places // FRAMES * 12 + classes, weight, sheet.bars * 12))

    for weight in (np.ones(len(start)), np.minimum(end - start, sheet.bar), closing, last, first):
        count(at, sung, weight)
    count(frames, roots, kinds == DOMINANT)
    for places, weight in (
        (frames, 1),
        (np.minimum(at + FRAMES // 4, frames[-1]), closing),
        (np.minimum(at + FRAMES // 2, frames[-1]), opening),
        (np.minimum(at[-1:] + FRAMES // 4, frames[-1]), ends),
        (np.minimum(at[:1] + FRAMES // 2, frames[-1]), ends),
        (played[:1], ends),
        (played[-1:], ends),
        (changes, (fall == 7) & (kinds[changes - 1] != MINOR)),
    ):
        for minor in (False, True):
            wanted = (kinds[places] != SILENT) & ((kinds[places] == MINOR) == minor)
            count(places, roots[places], weight * wanted)
    return np.stack(channels).reshape(len(channels), sheet.bars, 12).swapaxes(0, 1)


def key_features(counts: NDArray[np.float64]) -> Features:
    """From (passages, channels, 12) counts. Each major and minor pair shares one total."""
    totals = counts.sum(2, keepdims=True)
    totals[:, 6:] = np.repeat(totals[:, 6::2] + totals[:, 7::2], 2, axis=1)
    shares = np.sqrt(counts / np.maximum(totals, 1e-6)).astype(np.float32)
    has_chords = (totals[:, 6] > 0).astype(np.float32)
    return from_each_root(shares.reshape(len(counts), -1), has_chords)
