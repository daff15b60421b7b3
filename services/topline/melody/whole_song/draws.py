"""Turning the network's logits into choices, within what the brief and the copy guard allow.

Each function serves a whole batch: row n belongs to the lane `lanes[n]`.
"""

from typing import Any, NamedTuple

import numpy as np

from topline.melody.chance import pick, uniform
from topline.melody.kernel import inner, kernel
from topline.melody.whole_song.cues import FAR, LATER, LEAP, Cues
from topline.melody.whole_song.cues.length import cue_length
from topline.melody.whole_song.cues.onset import cue_onset
from topline.melody.whole_song.cues.pitch import cue_pitch
from topline.melody.whole_song.memory import Memory, sing
from topline.melody.whole_song.sheet import Records, record
from topline.melody.whole_song.trace import next_given, pitch_option
from topline.music.guard import COPY_RUN, match_length
from topline.music.song import SIXTEENTH

TAKE = np.dtype(
    record("seed", "stream", "draws", kind=np.int64)
    + record("temperature", "fit", kind=np.float64)  # fit: log-likelihood of the given notes
    + record("low", "high", "begin", "end", kind=np.int32)  # the slots over which fit is taken
    + record("resting", kind=np.int32)  # whether this step has no note
)


class Takes(NamedTuple):
    """For each lane, the song being written."""

    settings: Records  # TAKE (lanes,)
    pitches: Any  # (lanes, slots): sounding
    starts: Any  # (lanes, slots): in ticks, as the guard's index has them
    copies: Any  # the guard's index


@inner
def _chance(take: Records) -> float:
    take.draws += 1
    return uniform(take.seed, take.stream, take.draws)


@inner
def _weigh(logits: Any, temperature: float) -> None:
    """Logits become probabilities, in place."""
    top, total = max(logits), np.float32(0)
    for option in range(len(logits)):
        logits[option] = np.exp((logits[option] - top) / np.float32(temperature))
        total += logits[option]
    for option in range(len(logits)):
        logits[option] /= total


@inner
def _judge(take: Records, slot: int, probability: float) -> None:
    if slot >= take.begin:
        take.fit += np.log(probability + 1e-12)


@kernel
def cue_onsets(memory: Memory, lanes: Any, cues: Cues) -> None:
    for row, lane in enumerate(lanes):
        cue_onset(memory, lane, cues, row)


@kernel
def draw_onsets(memory: Memory, takes: Takes, lanes: Any, logits: Any, cues: Cues) -> None:
    for row, lane in enumerate(lanes):
        slots, now, take = memory.slots[lane], memory.progress[lane], takes.settings[lane]
        weights, reach = logits[row], min(LATER, slots[now.cursor].section_end - now.cursor)
        _weigh(weights, take.temperature)
        given = next_given(slots, now.cursor, reach)
        if not slots[now.cursor + min(given, reach) - (given > 0)].free or given < LATER:
            _judge(take, now.cursor, weights[given])
        for wait in range(LATER + 1):  # a wait that may not be written in means no new note
            if wait != given and (wait > given or not slots[now.cursor + wait].free):
                weights[given] += weights[wait]
                weights[wait] = 0
        wait = pick(weights, _chance(take))
        take.resting = wait == LATER
        if take.resting:
            now.cursor += reach
        else:
            now.onset = now.cursor + wait
            cue_pitch(memory, lane, cues, row)


@kernel
def draw_pitches(memory: Memory, takes: Takes, lanes: Any, logits: Any, cues: Cues) -> None:
    for row, lane in enumerate(lanes):
        now, take, weights = memory.progress[lane], takes.settings[lane], logits[row]
        if take.resting:
            continue
        here, last = memory.slots[lane, now.onset], memory.notes[lane, now.notes - 1].pitch
        pitches, starts, note = takes.pitches[lane], takes.starts[lane], now.notes - 1
        starts[note] = now.onset * SIXTEENTH
        if here.given_length:
            _weigh(weights, take.temperature)
            _judge(take, now.onset, weights[pitch_option(here.given_pitch, last)])
            pitches[note] = here.given_pitch + here.shift
        else:
            lowest = last - LEAP + here.shift
            for option in range(FAR + 1):
                if option == FAR or not take.low <= lowest + option <= take.high:
                    weights[option] = -np.inf
            pitches[note] = min(max(lowest + LEAP, take.low), take.high)
            if max(weights) > -np.inf:  # or a given note was too far outside the range
                _weigh(weights, take.temperature)
                for _ in range(FAR):
                    option = pick(weights, _chance(take))
                    if option < 0:  # all are copies; `composing` has the passage written again
                        break
                    pitches[note] = lowest + option
                    if not match_length(takes.copies, pitches, starts, note, COPY_RUN):
                        break
                    weights[option] = 0
        now.pitch = pitches[note] - here.shift
        cue_length(memory, lane, cues, row)


@kernel
def draw_lengths(memory: Memory, takes: Takes, lanes: Any, logits: Any, over: Any) -> None:
    """Marks in `over` the rows whose song has ended."""
    for row, lane in enumerate(lanes):
        slots, now, take = memory.slots[lane], memory.progress[lane], takes.settings[lane]
        if not take.resting:
            weights, length = logits[row], slots[now.onset].given_length + 0
            _weigh(weights, take.temperature)
            if length:
                _judge(take, now.onset, weights[length - 1])
            else:
                wanted, length = pick(weights, _chance(take)) + 1, 1
                while length < wanted and slots[now.onset + length].free:
                    length += 1
            sing(memory, lane, length)
        over[row] = now.cursor >= take.end
