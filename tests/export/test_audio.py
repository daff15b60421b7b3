import io
import random
import struct

import numpy as np
import pyloudnorm
import pytest
import soundfile

from tests.export.songs import pop_song
from topline.errors import InputError
from topline.export import export
from topline.export.audio import RATE, encode, loudness, mp3, render, render_song, render_track
from topline.export.audio.loudness import normalise
from topline.export.audio.mix import balanced_track
from topline.export.installed import default_soundfont
from topline.music.arrange import STYLES, PlayedNote, Track, arrange
from topline.music.arrange.styles import Drum

ORGAN = 16  # a program that holds its level


def decoded(content):
    sound, rate = soundfile.read(io.BytesIO(content))
    assert rate == RATE
    return sound


def lufs(sound):
    return pyloudnorm.Meter(RATE).integrated_loudness(sound)


def solo(*notes, program=ORGAN, drum=False, soundfont=None):
    """At tempo 60, so 24 ticks are a second."""
    track = Track("Solo", program, drum, [PlayedNote(*note) for note in notes])
    return render_track(track, 60, soundfont)


def level(sound, start, end):
    return sound[int(start * RATE) : int(end * RATE)].std()


def frequency(sound):
    return np.abs(np.fft.rfft(sound[:RATE] * np.hanning(RATE))).argmax()


def sine_font():
    """One looped sine of 441 Hz on key 69, which a global zone raises by an octave."""

    def chunk(name, body):
        return name + struct.pack("<I", len(body)) + body

    def table(name, form, *rows):
        return chunk(name, b"".join(struct.pack(form, *row) for row in rows))

    sine = (20000 * np.sin(np.arange(200) * 2 * np.pi / 100)).astype("<i2")
    tables = (
        table(b"phdr", "<20xHHH12x", (ORGAN, 0, 0), (0, 0, 1)),
        table(b"pbag", "<H2x", (0,), (1,)),
        table(b"pgen", "<Hh", (41, 0), (0, 0)),
        table(b"inst", "<20xH", (0,), (2,)),
        table(b"ibag", "<H2x", (0,), (1,), (3,)),
        table(b"igen", "<Hh", (51, 12), (54, 1), (53, 0), (0, 0)),
        table(b"shdr", "<20x5IBb2xH", (0, 200, 0, 100, RATE, 69, 0, 1), (0,) * 8),
    )
    samples = chunk(b"LIST", b"sdta" + chunk(b"smpl", sine.tobytes()))
    return chunk(b"RIFF", b"sfbk" + samples + chunk(b"LIST", b"pdta" + b"".join(tables)))


@pytest.mark.parametrize("style", STYLES)
def test_every_style_is_as_loud_and_does_not_clip(style):
    song = pop_song("verse:2 chorus:3", style=style)
    for format, target in (("wav", -16), ("mp3", -16.4)):
        sound = decoded(export(song, format))
        assert sound.shape == (pytest.approx((song.seconds + 2) * RATE, abs=3000), 2)
        assert lufs(sound) == pytest.approx(target, abs=0.3)
        assert np.abs(sound).max() < 0.9


@pytest.mark.parametrize("style", STYLES)
def test_the_melody_is_on_top_in_verse_and_chorus(style):
    song = pop_song("verse:4 chorus:4", style=style)
    melody, *band = (balanced_track(track, song.tempo, seconds=16) for track in arrange(song))
    verse, chorus = slice(8 * RATE), slice(8 * RATE, None)
    for stem in band:
        assert lufs(melody[verse]) - lufs(stem[verse]) > 2
        assert 2 < lufs(melody[chorus]) - lufs(stem[chorus]) < 8


def test_loudness_gives_the_standards_figure_for_its_test_tone():
    tone = np.sin(2 * np.pi * 997 * np.arange(3 * RATE) / RATE).astype(np.float32)
    assert loudness(tone) == pytest.approx(-3.01, abs=0.05)
    assert loudness(0 * tone) == -np.inf


def test_the_limiter_holds_peaks_and_still_reaches_the_target():
    samples = np.random.default_rng(0).normal(0, 300, (7 * RATE + 13, 2)).astype(np.int16)
    samples[[0, 12345, 5 * RATE, -1]] = -32768
    normalise(samples, -16)
    assert np.abs(samples.astype(int)).max() <= 32767 * 10 ** (-2 / 20) + 1
    assert lufs(samples / 32767) == pytest.approx(-16, abs=0.2)


@pytest.mark.parametrize(
    ("pitch", "program", "hertz"), [(69, 0, 440), (81, 11, 880), (45, 33, 110)]
)
def test_notes_are_in_tune(pitch, program, hertz):
    sound = solo((pitch, 0, 24, 100), program=program)
    assert frequency(sound) == pytest.approx(hertz, rel=0.005)


def test_a_note_starts_on_time_holds_and_dies_away():
    sound = solo((60, 24, 96, 100))
    assert not sound[:RATE].any()
    assert level(sound, 1, 1.02) > 0
    assert level(sound, 4.5, 5) > level(sound, 1.5, 2) / 2
    assert level(sound, 4.5, 5) > level(sound, 5.02, 5.06) > 0
    assert not sound[6 * RATE :].any()


def test_half_the_velocity_is_twelve_decibels_softer():
    loud, soft = (solo((60, 0, 24, velocity)).std() for velocity in (100, 50))
    assert loud / soft == pytest.approx(4, rel=0.01)


def test_closing_the_hi_hat_stops_it_ringing():
    opened, closed = (Drum.OPEN_HAT, 0, 24, 100), (Drum.HAT, 6, 1, 1)
    ringing, stopped = (
        solo(*notes, program=0, drum=True) for notes in ([opened], [opened, closed])
    )
    assert level(stopped, 0.3, 0.5) < level(ringing, 0.3, 0.5) / 100


def test_clips_of_one_length_are_alike_in_size_and_loudness():
    clips = [
        render(arrange(pop_song(style=s))[:n], 100, seconds=6) for s, n in [("pop", 4), ("rock", 2)]
    ]
    assert [len(clip) for clip in clips] == [6 * RATE] * 2
    assert [loudness(clip) for clip in clips] == pytest.approx([-16, -16], abs=0.1)
    assert not any(clip[-1].any() for clip in clips)
    assert len({len(encode(clip, "mp3")) for clip in clips}) == 1


def test_a_mono_track_can_be_encoded():
    sound = solo((69, 0, 24, 100))
    assert decoded(encode(sound, "wav")) == pytest.approx(sound, abs=1e-4)
    assert frequency(decoded(encode(sound, "mp3"))) == frequency(sound)


@pytest.mark.parametrize("channels", [1, 2])
def test_an_mp3_coded_in_pieces_has_no_audible_seam(channels, monkeypatch):
    song = render_song(pop_song("verse:16 chorus:24"))[: 65 * RATE]
    assert len(song) == 65 * RATE
    samples = np.ascontiguousarray(song[:, :channels])
    whole, lengths, coded = bytes(mp3._coded(samples)), [], mp3._coded
    monkeypatch.setattr(mp3, "_coded", lambda piece: lengths.append(len(piece)) or coded(piece))
    joined = encode(samples, "mp3")
    assert len(lengths) == 4
    assert max(lengths) < 22 * RATE
    assert len(joined) == len(whole)

    def noise(file):
        heard = decoded(file).reshape(-1, channels)[1105:][: len(samples)]  # the codec's delay
        frames = (heard - samples / 32767)[: 2400 * 1152].reshape(2400, -1)
        return 10 * np.log10(np.square(frames).mean(axis=1) + 1e-9)

    assert np.median(noise(whole)) < 20 * np.log10(samples.std() / 32767) - 15
    assert (noise(joined) - noise(whole)).max() < 6


def test_an_mp3_without_a_seam_is_coded_whole(monkeypatch):
    samples = render_song(pop_song())[: 25 * RATE]
    monkeypatch.setattr(mp3, "_SEAMS", range(0))
    assert encode(samples, "mp3") == mp3._coded(samples)


def test_too_long_a_song_is_refused():
    with pytest.raises(InputError, match=r"lasts 68\.3 minutes, and the limit for audio is 30"):
        export(pop_song("verse:512", tempo=30), "mp3")


def test_another_soundfont_is_played_with_its_loops_and_global_zone(tmp_path):
    (font := tmp_path / "sine.sf2").write_bytes(sine_font())
    assert frequency(solo((69, 0, 48, 100), soundfont=font)) == 882


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (None, "cannot be read"),
        (b"", "is damaged or is not a SoundFont"),
        (b"MThd" * 9, "is damaged or is not a SoundFont"),
        (default_soundfont().read_bytes()[:100_000], "is damaged or is not a SoundFont"),
        (sine_font(), "has no General MIDI program 0"),
        (sine_font()[:-2] + b"\x11\0", "is compressed"),
    ],
    ids=["missing", "empty", "midi", "cut short", "one instrument", "sf3"],
)
def test_a_bad_soundfont_is_named_with_its_fault(tmp_path, content, fault):
    font = tmp_path / "font.sf2"
    if content is not None:
        font.write_bytes(content)
    with pytest.raises(InputError, match=f"soundfont: 'font.sf2' {fault}"):
        export(pop_song("verse:1"), "wav", font)


def test_a_corrupted_soundfont_plays_or_is_refused(tmp_path):
    rng, font, outcomes = random.Random(0), tmp_path / "font.sf2", set()
    for _ in range(300):
        content = bytearray(sine_font())
        for _ in range(4):
            content[rng.randrange(430, len(content))] = rng.randrange(256)
        font.write_bytes(content)
        try:
            outcomes.add(bool(np.isfinite(solo((69, 0, 2, 100), soundfont=font)).all()))
        except InputError as error:
            outcomes.add(error.field)
    assert outcomes == {True, "soundfont"}
