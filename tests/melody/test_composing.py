from itertools import pairwise
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.songs import TUNE, song_of
from topline.cli.writer import ready_model, stored_model, write_songs
from topline.errors import InputError
from topline.melody.composing import fulfil
from topline.melody.models import MelodyModel, choose_device
from topline.music.guard import COPY_RUN, CopyIndex
from topline.music.key import parse_key
from topline.music.metrics import between, likeness, note_table, song_statistics
from topline.music.pitch import parse_range
from topline.music.request import Compose, Continue, Rewrite
from topline.music.song import Note, single_line, song_from_json, song_to_json

MODELS = ["topline", "word-lstm"]
SHORT = "intro:2 verse:8 chorus:8 verse:8 chorus:8 outro:2"


def compose(count=1, **options):
    return list(write_songs((Compose(seed=seed, **options), None) for seed in range(count)))


def rework(request, song):
    return next(write_songs([(request, song)]))


@pytest.fixture(scope="module")
def songs():
    return compose(48)


@pytest.mark.parametrize("model", MODELS)
def test_a_seed_gives_one_song_whatever_shares_its_batch(model):
    requests = [
        Compose(
            seed=seed, model=model, form=f"verse:{4 + seed % 9}", temperature=0.8 + seed % 3 / 10
        )
        for seed in range(150)
    ]
    together = list(write_songs((request, None) for request in requests))
    assert list(write_songs((request, None) for request in requests[::-7])) == together[::-7]
    assert [rework(request, None) for request in requests[::25]] == together[::25]
    assert len({tuple(song.melody) for song in together}) == 150


def test_songs_have_pickups_ties_breaths_returns_a_lift_and_an_ending(songs):
    figures = [song_statistics(song) for song in songs]

    def mean(name):
        return fmean(song[name] for song in figures)

    assert mean("unsung notes") > 0.5
    assert mean("over barlines") > 0.01
    assert mean("breaths a bar") > 0.15
    assert 0.6 < mean("repeats: same notes") < 0.98
    assert mean("others: same notes") < 0.25
    assert fmean(song["chorus lift"] > 0 for song in figures) > 0.85
    for song in songs:
        key, last = parse_key(song.key), song.melody[-1]
        assert (last.pitch - key.tonic) % 12 in (0, 4 - key.minor, 7)
        assert last.duration >= 24
        assert song.origin["longest_match"] < COPY_RUN


@settings(max_examples=20)
@given(
    model=st.sampled_from(MODELS),
    low=st.integers(21, 90),
    span=st.integers(7, 18),
    bars=st.integers(1, 9),
    chords=st.sampled_from(["C", "F#m7b5 B7b9 | Eaug", "N.C.", "Db Gb Ab Bbm | C/E"]),
    key=st.sampled_from(["C", "F#", "Ebm"]),
    temperature=st.sampled_from([0.1, 1, 2]),
)
def test_any_request_gives_a_valid_single_line_within_its_range(low, span, bars, **options):
    [song] = compose(range=f"{low}-{low + span}", form=f"verse:{bars} chorus:{bars}", **options)
    assert all(low <= note.pitch <= low + span for note in song.melody)
    assert all(note.start % 6 == note.duration % 6 == 0 for note in song.melody)
    assert single_line(song.melody) == song.melody
    assert song_from_json(song_to_json(song)) == song


@pytest.mark.parametrize("model", MODELS)
def test_a_named_voice_is_filled_and_never_left(model):
    pitches = [n.pitch for s in compose(8, range="bass", model=model, form=SHORT) for n in s.melody]
    low, high = parse_range("bass")
    assert len(pitches) > 600
    assert low <= min(pitches) < max(pitches) - 12 <= high - 12


def test_density_is_close_to_what_was_asked():
    def notes_a_bar(density):
        return fmean(len(s.melody) / 32 for s in compose(12, density=density, form=SHORT, tempo=90))

    assert notes_a_bar(3) == pytest.approx(3, abs=0.7)
    assert notes_a_bar(8) == pytest.approx(8, abs=1)
    assert notes_a_bar("sparse") + 0.7 < notes_a_bar("medium") < notes_a_bar("busy") - 0.7
    with pytest.raises(InputError, match="density"):
        compose(model="word-lstm", density=3)


@pytest.mark.parametrize("model", MODELS)
def test_a_lower_temperature_gives_likelier_notes(model):
    def nats(temperature):
        written = compose(8, model=model, form=SHORT, temperature=temperature)
        return fmean(ready_model(model).score(song).per_note for song in written)

    assert nats(0.7) < nats(1) < nats(1.4)


@pytest.mark.parametrize("model", MODELS)
def test_rewriting_a_whole_song_sees_only_the_height_of_its_notes(model, songs):
    request, old = Rewrite(seed=1, model=model), songs[0].melody
    rewritten = rework(request, songs[0])
    backwards = [replace(a, pitch=b.pitch) for a, b in zip(old, old[::-1], strict=True)]
    assert rewritten == rework(request, replace(songs[0], melody=backwards))
    assert (rewritten.chords, rewritten.sections) == (songs[0].chords, songs[0].sections)
    assert rewritten.melody != songs[0].melody


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("bars", [None, "1-8"])
def test_a_rewrite_stays_in_the_old_melodys_register(model, bars):
    def height(song):
        return fmean(note.pitch for note in song.melody)

    old = [song_of("verse:8", pitches=[p + move for p in TUNE * 2]) for move in (-24, -12, 0, 12)]
    orders = [(Rewrite(seed=seed, model=model, bars=bars), s) for s in old for seed in range(4)]
    moves = [
        height(new) - height(s) for new, (_, s) in zip(write_songs(orders), orders, strict=True)
    ]
    assert fmean(map(abs, moves)) < (3 if model == "topline" else 6)


@pytest.mark.parametrize("model", MODELS)
def test_rewriting_some_bars_changes_those_and_no_others(model):
    [song] = compose(form=SHORT)
    song = replace(
        song, melody=[replace(n, start=n.start + 1, duration=n.duration - 1) for n in song.melody]
    )
    rewritten = rework(Rewrite(seed=1, bars="21-24", model=model), song)
    start, end = 20 * 96, 24 * 96

    def outside(notes):
        return [note for note in notes if not start <= note.start < end]

    assert outside(rewritten.melody) == outside(song.melody)
    assert single_line(rewritten.melody) == rewritten.melody
    old, new = (between(note_table(version), start, end) for version in (song, rewritten))
    assert len(new) > 3
    assert likeness(old, new)["same notes"] < 0.6  # though the first verse still has the old tune


def test_rewritten_bars_lead_into_what_follows(songs, monkeypatch):
    def nats():
        orders = [
            (Rewrite(seed=1, bars="7-8"), replace(s, melody=s.melody[:70])) for s in songs[:12]
        ]
        return sum(ready_model("topline").score(song).nats for song in write_songs(orders))

    careful = nats()
    monkeypatch.setattr("topline.melody.whole_song.sampler._TRIES", 1)
    assert careful < nats()


def test_a_continued_song_keeps_its_opening_and_brings_it_back():
    opening = song_of("verse:8", pitches=TUNE * 2)
    returns = []
    for song in write_songs((Continue(seed=seed), opening) for seed in range(6)):
        assert song.melody[:32] == opening.melody
        verses = [between(note_table(song), a, b) for s, a, b in song.spans() if s.label == "A"]
        returns.append(likeness(verses[0], verses[-1])["same notes"])
    assert fmean(returns) > 0.5


@pytest.mark.parametrize("model", MODELS)
def test_every_chorus_opens_with_exactly_the_hook(model):
    hook = [Note(72, 8, 16), Note(76, 24, 48), Note(74, 120, 30)]
    asked = [{"pitch": n.pitch, "start": n.start, "duration": n.duration} for n in hook]
    [song] = compose(hook=asked, model=model, form=SHORT)
    for start in (10 * 96, 26 * 96):
        opening = [note for note in song.melody if note.end > start and note.start < start + 192]
        assert opening == [replace(note, start=note.start + start) for note in hook]


@pytest.mark.parametrize("model", MODELS)
def test_the_guard_keeps_a_model_from_writing_what_its_index_holds(model):
    [free] = compose(model=model, form=SHORT)
    index = CopyIndex.of([free.melody], also=stored_model(model).copy_index)
    guarded = MelodyModel(
        stored_model(model)._replace(copy_index=index.to_bytes()), choose_device("cpu")
    )
    [song] = fulfil(guarded, [(Compose(seed=0), replace(free, melody=[]))])
    assert index.longest_match(free.melody) >= COPY_RUN
    assert index.longest_match(song.melody) == song.origin["longest_match"] < COPY_RUN
    assert len(song.melody) > 0.6 * len(free.melody)
    [kept] = fulfil(guarded, [(Rewrite(seed=0, bars="33-34"), free)])
    assert kept.melody[:60] == free.melody[:60]  # the user's own notes are exempt
    assert kept.origin["longest_match"] < COPY_RUN


def test_an_unseen_chord_pair_gets_a_stated_stand_in():
    [song] = compose(model="word-lstm", key="C", form="verse:4", chords="C G Ebm Bm")
    assert list(song.origin["stand_ins"]) == ["D#m Bm"]
    assert any(note.start >= 192 for note in song.melody)


@pytest.mark.parametrize("model", MODELS)
def test_two_four_is_served_and_a_waltz_is_refused_by_name(model):
    march = rework(Rewrite(seed=1, model=model), song_of("verse:15", "", [], meter="2/4"))
    assert len(march.melody) > 10
    assert all(a.end <= b.start for a, b in pairwise(march.melody))
    assert march.melody[-1].end <= 15 * 48
    with pytest.raises(InputError, match="3/4"):
        rework(Rewrite(model=model), song_of("verse:8", meter="3/4"))
