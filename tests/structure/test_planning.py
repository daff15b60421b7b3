import pytest
from msgspec.structs import replace

from tests.songs import song_of
from topline.music.chord import parse_chord
from topline.music.form import format_form
from topline.music.key import parse_key
from topline.music.progression import bars_of
from topline.music.request import Compose, Continue, Harmonize
from topline.music.song import Note, song_from_json, song_to_json
from topline.structure.planning import plan


def draft(**options):
    return plan(Compose(**{"seed": 1} | options), None)


def chords_by_section(song):
    bars = bars_of(song)
    return [(s, tuple(bars[a // song.bar_ticks : b // song.bar_ticks])) for s, a, b in song.spans()]


def symbols(song):
    return " ".join(span.symbol for span in song.chords)


@pytest.mark.parametrize("decoding", ["sample", "viterbi"])
def test_a_default_song_lasts_three_minutes_brings_its_chorus_back_and_ends_on_a_cadence(decoding):
    for seed in range(40):
        song = draft(seed=seed, decoding=decoding)
        choruses = [bars for section, bars in chords_by_section(song) if section.part == "chorus"]
        tonic = parse_key(song.key).tonic
        before, last = (bar[0].root for bar in bars_of(song)[-2:])
        assert 150 <= song.seconds <= 210
        assert (song.sections[0].part, song.sections[-1].part) == ("intro", "outro")
        assert len(choruses) >= 2
        assert len(set(choruses)) == 1
        assert last == tonic == choruses[0][-1][0].root
        assert (before - tonic) % 12 in (5, 7, 10)
        assert song_from_json(song_to_json(song)) == song


def test_sampling_varies_with_the_seed_and_viterbi_does_not():
    def distinct(decoding):
        options = {"key": "C", "tempo": 100, "form": "verse chorus", "decoding": decoding}
        return len({symbols(draft(seed=seed, **options)) for seed in range(10)})

    assert (distinct("sample"), distinct("viterbi")) == (10, 1)


def test_both_modes_are_written_and_either_can_be_asked_for():
    assert {draft(seed=seed).key[-5:] for seed in range(20)} == {"major", "minor"}
    assert {draft(seed=seed, key="minor").key[-5:] for seed in range(20)} == {"minor"}


@pytest.mark.parametrize("form", ["verse:1", "verse:3 chorus:5 verse:2", "chorus:512"])
def test_the_users_form_is_kept_and_filled_with_chords(form):
    song = draft(form=form)
    assert format_form(song.sections) == form
    assert all(all(bar) for bar in bars_of(song))


def test_the_users_chords_start_again_in_each_section():
    assert symbols(draft(form="intro:2 verse:6", chords="C G Am F")) == "C G C G Am F C G"


def test_chords_for_the_whole_song_run_through_it():
    assert symbols(draft(form="verse:2 chorus:2", chords="C G Am F")) == "C G Am F"


def test_chords_for_one_part_leave_the_others_to_the_model():
    song = draft(key="C", form="verse:4 chorus:4", chords={"chorus": "F#m7 B7"})
    (_, verse), (_, chorus) = chords_by_section(song)
    assert [bar[0] for bar in chorus] == list(map(parse_chord, ["F#m7", "B7"] * 2))
    assert not set(verse) & set(chorus)


@pytest.mark.parametrize(
    ("chords", "key"),
    [
        ("C G Am F", "C major"),
        ("Am F C G", "A minor"),
        ("Dm Gm A7 Dm", "D minor"),
        ("Fm7 Bb7 Ebmaj7", "Eb major"),
        ("Am G F E", "A minor"),
    ],
)
def test_the_key_follows_from_the_users_chords(chords, key):
    assert draft(chords=chords).key == key


def test_chords_are_fitted_to_a_hook():
    hook = [
        {"pitch": p, "start": 32 * n, "duration": 32}
        for n, p in enumerate([65, 69, 72, 67, 71, 74])
    ]
    for seed in range(5):
        song = draft(seed=seed, key="C", form="chorus:8", hook=hook)
        first, second = (set(bar[0].tones) for bar in bars_of(song)[:2])
        assert len(first & {5, 9, 0}) >= 2 <= len(second & {7, 11, 2})


def test_arpeggios_are_harmonised_with_their_own_chords():
    pitches = [62, 66, 69, 66, 67, 71, 74, 71, 69, 73, 76, 73, 74, 69, 66, 62]
    bare = song_of(chords="", pitches=pitches, key="D major")
    song = plan(Harmonize(), bare)
    assert (symbols(song), song.melody) == ("D G A D", bare.melody)


def test_a_waltz_changes_chord_only_at_barlines():
    song = plan(Harmonize(), song_of("verse:6", chords="", meter="3/4"))
    assert {span.start % 72 for span in song.chords} == {0}


@pytest.mark.parametrize("chords", ["Cmaj7 Am7 F G", ""])
def test_an_opening_is_kept_and_its_label_comes_back(chords):
    opening = song_of(chords=chords)
    song = plan(Continue(seed=3), opening)
    assert song.melody == opening.melody
    assert song.chords[: len(opening.chords)] == opening.chords
    assert song.seconds > 120
    assert sum(section.label == "A" for section in song.sections) >= 2
    assert all(all(bar) for bar in bars_of(song))


@pytest.mark.parametrize(("bars", "most"), [(80, 240), (480, 512)])
def test_a_long_opening_is_continued_within_the_limit(bars, most):
    opening = replace(song_of(f"verse:{bars}"), melody=[Note(60, 96 * bars - 24, 24)])
    for seed in range(20):
        song = plan(Continue(seed=seed), opening)
        assert song.sections[0] == opening.sections[0]
        assert bars < song.bars <= most


def test_a_song_that_is_laid_out_is_continued_as_it_stands():
    opening = replace(song_of("verse:4 chorus:8"), melody=[Note(60, 0, 24)])
    assert plan(Continue(seed=3), opening) == opening
