"""One small song, and many ways to save it."""

import io
import random
import struct
import zipfile

import mido

from topline.ingest.files import song_from_bytes

# (pitch, length) in ticks; 0 is a rest. Eight bars each, in G major.
VERSE = [
    (67, 24), (69, 12), (71, 12), (74, 24), (71, 24), (72, 36), (71, 12), (69, 24), (0, 24),
    (69, 8), (71, 8), (72, 8), (74, 24), (69, 24), (66, 24), (67, 72), (0, 24),
    (67, 24), (71, 18), (69, 6), (67, 24), (71, 24), (72, 24), (76, 48), (72, 24),
    (74, 24), (72, 12), (71, 12), (69, 24), (66, 24), (67, 72), (0, 24),
]  # fmt: skip
CHORUS = [
    (76, 48), (79, 48), (74, 36), (71, 12), (74, 48), (76, 24), (76, 12), (74, 12), (72, 24),
    (76, 24), (74, 72), (0, 24), (76, 48), (79, 48), (74, 36), (71, 12), (67, 48),
    (69, 24), (71, 12), (72, 12), (74, 24), (66, 24), (67, 96),
]  # fmt: skip
CHART = ("G C D G G C D G C G C D C G D G " * 2).split()
_VOICINGS = {"G": (43, 50, 55, 59), "C": (48, 52, 55, 60), "D": (50, 54, 57, 62)}


def placed(tune, start=0):
    """As (pitch, start, length)."""
    notes = []
    for pitch, length in tune:
        notes += [(pitch, start, length)] if pitch else []
        start += length
    return notes


MELODY = placed((VERSE + CHORUS) * 2)
BACKING = [(pitch, 96 * bar, 96) for bar, name in enumerate(CHART) for pitch in _VOICINGS[name]]


def events(notes, channel=0, off="note_off"):
    """As (tick, message)."""
    return [
        (tick, mido.Message(kind, channel=channel, note=pitch, velocity=velocity))
        for pitch, start, length in notes
        for tick, kind, velocity in ((start, "note_on", 80), (start + length, off, 0))
    ]


def meta(kind, tick=0, **fields):
    return [(tick, mido.MetaMessage(kind, **fields))]


def midi(*tracks, resolution=480, kind=1, charset="utf-8"):
    file = mido.MidiFile(type=kind, ticks_per_beat=resolution, charset=charset)
    for timed in tracks:
        track, now = file.add_track(), 0
        for tick, message in sorted(timed, key=lambda e: (e[0], getattr(e[1], "velocity", 0))):
            at = round(tick * resolution / 24)
            track.append(message.copy(time=at - now))
            now = at
    saved = io.BytesIO()
    file.save(file=saved)
    return saved.getvalue()


def raw_midi(*tracks, resolution=24):
    """From each track's bytes, in hexadecimal."""
    bodies = [bytes.fromhex(track + "00ff2f00") for track in tracks]
    header = b"MThd" + struct.pack(">IHHH", 6, 1, len(bodies), resolution)
    return header + b"".join(b"MTrk" + len(body).to_bytes(4) + body for body in bodies)


def band(semitones=0):
    melody, backing = ([(p + semitones, *time) for p, *time in part] for part in (MELODY, BACKING))
    return midi(events(melody), events(backing, 1))


def random_tune(seed, bars=16):
    chance = random.Random(seed)
    tune = [(chance.choice((60, 62, 64, 65, 67, 69, 72)), 24) for _ in range(4 * bars)]
    return midi(events(placed(tune)))


def zipped(files):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return saved.getvalue()


def read(content):
    return song_from_bytes(content, "tune.mid")


def notes_of(song):
    return [(note.pitch, note.start, note.duration) for note in song.melody]


def music_of(song):
    return song.key, song.meter, song.sections, song.chords, song.melody
