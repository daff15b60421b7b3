from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topline.ingest.datasets import DATASETS
from topline.music.chord import parse_chord
from topline.music.key import Key
from topline.music.pitch import Range
from topline.music.song import ChordSpan, Note
from topline.preference.grid import contour, grid_of, notes_of, phrases
from topline.preference.likeness import distances, sound_of
from topline.preference.networks import shipped
from topline.preference.space import Frame, Space
from topline.preference.training import reconstructed

TWINKLE = tuple(
    Note(pitch, 24 * beat, 48 if beat == 6 else 24)
    for beat, pitch in enumerate([60, 60, 67, 67, 69, 69, 67])
)


def random_points(count, dimensions=4):
    return np.random.default_rng(0).random((count, dimensions))


@settings(max_examples=40)
@given(
    st.integers(2, 16),
    st.builds(Key, st.integers(-7, 7), st.booleans()),
    st.integers(21, 101),
    st.integers(7, 40),
    st.sampled_from(["", "C", "F#m7b5", "Eaug", "Bb13"]),
    st.booleans(),
)
def test_every_point_is_a_melody_in_the_key_and_range(dimensions, key, low, span, chord, liked):
    voice = Range(low, min(low + span, 108))
    chords = (ChordSpan(chord, 0, 192),) if chord else ()
    space = Space(shipped(), Frame(dimensions, key, voice, chords, (TWINKLE,) * liked))
    points = random_points(40, dimensions)
    allowed = {*key.scale, *(parse_chord(chord).tones if chord else ())}
    for grid in space.decode(np.vstack([points, points.round()])).grids:
        notes = notes_of(grid)
        assert len(notes) >= 4
        assert all(voice.low <= n.pitch <= voice.high and n.pitch % 12 in allowed for n in notes)
        assert all(abs(a.pitch - b.pitch) <= 12 for a, b in pairwise(notes))


def test_near_points_sound_alike(optimiser):
    points = 0.95 * random_points(200)
    here, near = (optimiser.space.decode(p).sounds for p in (points, points + 0.01))
    assert np.diag(distances(here, near)).mean() < distances(here, here).mean() / 5


def test_the_space_spans_rhythms_and_contours(optimiser):
    grids = optimiser.space.decode(random_points(300)).grids
    assert len(np.unique(grids >= 0, axis=0)) > 150
    first, middle, last = contour(grids)[:, [0, 16, 31]].T.astype(int)
    shapes = set(
        zip(np.sign(middle - first).tolist(), np.sign(last - middle).tolist(), strict=True)
    )
    assert shapes == set(product((-1, 0, 1), repeat=2))


def test_downbeats_take_the_tones_of_named_chords(optimiser):
    def share_of_chord_tones(space):
        downbeats = space.decode(random_points(200)).grids[:, [0, 16]]
        return np.isin(downbeats[downbeats >= 0] % 12, parse_chord("Dm").tones).mean()

    named = Space(shipped(), Frame(chords=(ChordSpan("Dm", 0, 192),)))
    assert share_of_chord_tones(optimiser.space) < 0.5 < 0.75 < share_of_chord_tones(named)


@pytest.mark.parametrize("octave", [0, -24])
def test_a_fitted_space_holds_the_liked_melody_and_stays_near_it(optimiser, octave):
    typed = tuple(Note(n.pitch + octave, n.start, n.duration) for n in TWINKLE)
    fitted, liked = Space(shipped(), Frame(likes=(typed,))), grid_of(TWINKLE)[None]
    assert tuple(notes_of(fitted.decode(fitted.encode(liked)).grids[0])) == TWINKLE
    near, far = (
        distances(space.atlas.sounds, sound_of(liked)).mean() for space in (fitted, optimiser.space)
    )
    assert near < 0.6 * far


def test_the_space_bends_to_pass_through_an_edit(optimiser):
    edit = grid_of(TWINKLE)[None]
    home = optimiser.space.encode(edit)
    assert tuple(notes_of(optimiser.space.decode(home).grids[0])) != TWINKLE
    assert tuple(notes_of(optimiser.space.decode(home, edit).grids[0])) == TWINKLE


def test_the_full_latent_keeps_95_percent_of_test_notes(data):
    members = DATASETS["pop909-structure"].read(data / "pop909-structure")
    test = phrases(member.song for member in members if member.split == "test")
    assert min(reconstructed(shipped().melody, test)) >= 0.95
