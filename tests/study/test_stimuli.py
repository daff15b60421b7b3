import io

import numpy as np
import pytest
import soundfile
from msgspec.structs import replace
from sqlalchemy import select

from benchmarks.study_crowd import study_file, tune
from topline.errors import InputError
from topline.export.audio import loudness
from topline.jobs.rows import claim, complete
from topline.jobs.stage import work_batch
from topline.music.corpus import CorpusSong
from topline.music.song import BAR, Note, Section
from topline.store.clips import clips
from topline.store.corpora import add_songs
from topline.store.models import add_model
from topline.store.shipped import Card, Model
from topline.store.songs import end_songs, finish_songs
from topline.study import lifecycle, tasks
from topline.study.design import Clips, System
from topline.study.outlook import check
from topline.study.stimuli.casting import cast
from topline.study.stimuli.excerpts import openings, plain_clip
from topline.study.stimuli.sounds import check_sound, clip_sound
from topline.study.stimuli.sources import OLD_STANDARDS

HUMAN = System(name="h", folder="h", human=True)
MODEL = System(name="m", model="topline")
LEARNT = """
    title = "t"\ndesign = "turing"\nparticipants = 9\ntrials = 2\nclips = { seconds = 2 }
    texts = { consent = "c", debrief = "d" }
    systems = [{ name = "h", corpus = "own", human = true }, { name = "m", model = "mine" }]
"""


def decoded(mp3):
    return soundfile.read(io.BytesIO(mp3), dtype="float32")[0]


def test_a_clip_starts_where_material_is_first_heard_and_singing_goes_on():
    form = [
        ("intro", "i", 2),
        ("verse", "A", 4),
        ("chorus", "B", 4),
        ("verse", "A", 4),
        ("outro", "o", 2),
    ]
    song = replace(tune("x"), sections=[Section(*section) for section in form])
    assert openings(song, 8, None) == [2, 6]
    assert openings(song, 8, "chorus") == [6]
    assert openings(song, 20, None) == [2]
    assert openings(replace(song, melody=[]), 8, None) == []


def test_a_loosely_played_take_in_another_octave_gives_the_very_same_clip():
    song = tune("x")
    loose = [
        Note(n.pitch + 24, n.start + i % 3, n.duration - i % 2) for i, n in enumerate(song.melody)
    ]
    loose += [Note(40, BAR, 12)]  # under the tune
    other = replace(
        song, title="Mine", style="rock", sections=[Section("chorus", "Z", 16)], melody=loose
    )
    assert plain_clip(other, 1, 6, "plain") == plain_clip(song, 1, 6, "plain")


def test_clips_have_one_size_and_one_loudness_whatever_their_music():
    sparse = replace(tune("b", 70), melody=tune("b").melody[::4])
    sounds = [
        clip_sound(plain_clip(song, 0, 6, backing), 6, backing, None)
        for song, backing in ((tune("a", 170), "plain"), (sparse, "plain"), (sparse, "none"))
    ]
    assert len(set(sounds)) == 3
    assert len({len(sound) for sound in sounds}) == 1
    assert not any(sound.startswith(b"ID3") or sound[-128:].startswith(b"TAG") for sound in sounds)
    assert np.ptp([loudness(decoded(sound)) for sound in sounds]) < 0.3


def test_loudspeakers_pick_another_quietest_tone_than_headphones():
    sound = decoded(check_sound("tones-3"))  # plain, quiet, opposite
    tones = [sound[round((0.4 + 1.3 * place) * 44100) :][:20000] for place in range(3)]
    assert np.argmin([np.square(tone).mean() for tone in tones]) == 1
    assert np.argmin([np.square(tone.sum(1)).mean() for tone in tones]) == 2


def test_a_model_gets_the_chords_form_key_and_tempo_but_no_note():
    waltz = replace(tune("waltz"), meter="3/4")
    [(human, machine)] = cast([HUMAN, MODEL], Clips(), {0: [("a", tune("a", 97)), ("w", waltz)]}, 1)
    assert machine.song == replace(human.song, title="", melody=[])
    assert (machine.first_bar, machine.request.task) == (human.first_bar, "rewrite")


def test_files_of_one_name_count_as_one_song():
    ours, theirs = ([(name, tune(name)) for name in names] for names in ("abcde", "edcxy"))
    rows = cast([HUMAN, HUMAN], Clips(), {0: ours, 1: theirs}, 1)
    pairs = {one.name + other.name for one, other in rows}
    assert len(pairs) == 5
    assert pairs > {"cc", "dd", "ee"}


def test_songs_without_chords_are_refused_with_the_mend():
    bare = {0: [("a", replace(tune("a"), chords=[]))]}
    with pytest.raises(InputError, match='backing = "none"'):
        cast([HUMAN, MODEL], Clips(), bare, 1)
    assert len(cast([HUMAN, MODEL], Clips(backing="none"), bare, 1)) == 1


@pytest.fixture
def learnt(sqlite):
    """A corpus with six held-out songs, and a model that has learnt from the rest."""
    splits = ["train"] * 3 + ["test"] * 6 + ["reserved"]
    songs = [replace(tune(str(n)), origin={"source": "openewld"}) for n in range(10)]
    card = Card(
        name="mine",
        version="1",
        architecture="topline",
        sizes={},
        parameters=0,
        data={"own": ""},
        training={},
        metrics={},
    )
    with sqlite.write() as connection:
        add_songs(connection, "own", map(CorpusSong, "0123456789", splits, songs))
        add_model(connection, Model(card, b"", b""))
    return sqlite


def test_only_held_out_songs_are_used_and_their_faults_are_named(learnt):
    with learnt.read() as connection:
        _, sources, outlook = check(connection, LEARNT, {})
        leaky = check(
            connection,
            LEARNT.replace("human = true", 'human = true, splits = ["train", "test"]'),
            {},
        )
    assert sorted(row[0].name for row in sources) == list("345678")
    assert OLD_STANDARDS in outlook.warnings
    assert any("only 6 distinct songs" in warning for warning in outlook.warnings)
    assert any("not held out" in warning for warning in leaky.outlook.warnings)


@pytest.mark.parametrize(("failures", "state"), [(1, "ready"), (2, "failed")])
def test_a_song_that_a_model_fails_on_is_left_out_for_all(learnt, failures, state):
    with learnt.write() as connection:
        study_id = lifecycle.create(connection, LEARNT, check(connection, LEARNT, {}))
        orders = [job.subject for job in claim(connection, "melody", 99, "lease", 60)]
        complete(connection, "lease")
        end_songs(connection, orders[:failures], "failed", "no luck")
        finish_songs(connection, {order: tune(order) for order in orders[failures:]})
    while work_batch(learnt, tasks.stages(learnt)[1]):
        pass
    with learnt.read() as connection:
        study = lifecycle.study_named(connection, study_id)
        assert (
            connection.scalars(select(clips.c.error).filter_by(song=0, system=1)).one() == "no luck"
        )
    assert lifecycle.state_of(study) == state
    assert study.songs == "[1, 2, 3, 4, 5]" or study.error == "only 4 songs could be made: no luck"


def test_too_few_songs_are_refused_before_anything_is_made(sqlite):
    folders = {name: [("a", tune("a"))] for name in ("Human", "Alpha")}
    with sqlite.read() as connection, pytest.raises(InputError, match="only 1 songs"):
        check(connection, study_file("turing", 2, "participants = 9"), folders)
