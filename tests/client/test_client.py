import re
import subprocess
import sys
from itertools import count, islice
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.client.relay import relay_to
from tests.ingest.tunes import MELODY, band, notes_of
from topline.client import Client, Conflict, Invalid, JobFailed, NotFound, connection
from topline.client import client as client_module
from topline.client.options import ComposeOptions, ContinueOptions, RewriteOptions, SearchOptions
from topline.music import request
from topline.music.search import Search

SHORT = "chorus:2"


@pytest.fixture(params=["embedded", "deployed"])
def anywhere(request):
    with Client(request.getfixturevalue(request.param).url) as client:
        yield client


@pytest.fixture
def topline(embedded):
    with Client(embedded.url) as client:
        yield client


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr(client_module, "_BATCH", 5)
    monkeypatch.setattr(connection, "PAGE", 2)


def seed_of(made):
    return made.song.origin["request"]["seed"]


def test_a_song_is_written_changed_scored_and_deleted(anywhere):
    made = anywhere.compose(seed=7, key="A minor", form="verse:4", chords=["Am", "F G"])
    assert (made.song.key, made.song.chords[1].symbol) == ("A minor", "F")
    rewritten = anywhere.rewrite(made, bars="3-4", seed=1)
    assert (rewritten.parent, rewritten.song.chords) == (made.id, made.song.chords)
    assert rewritten.song.melody != made.song.melody
    assert anywhere.continue_(made.song, form="chorus:4").song.melody[0] == made.song.melody[0]
    assert anywhere.harmonize(made.id).song.melody == made.song.melody
    assert 0 < anywhere.score(made).notes <= len(made.song.melody)
    assert anywhere.store(replace(made.song, title="Mine"), parent=made).song.title == "Mine"
    with pytest.raises(Conflict, match="too late"):
        anywhere.cancel(made)
    anywhere.delete(made)
    with pytest.raises(NotFound):
        anywhere.get(made)


def test_files_go_both_ways(topline, tmp_path):
    (tmp_path / "Für dich.mid").write_bytes(band())
    uploaded = topline.upload(tmp_path / "Für dich.mid")
    assert (uploaded.song.title, notes_of(uploaded.song)) == ("Für dich", MELODY)
    topline.save(uploaded, tmp_path / "back.MusicXML")
    assert topline.upload(tmp_path / "back.MusicXML").song.melody == uploaded.song.melody
    (tmp_path / "cut.mid").write_bytes(band()[:60])
    with pytest.raises(JobFailed, match="damaged"):
        topline.upload(tmp_path / "cut.mid")


def test_a_refusal_names_the_field(topline):
    with pytest.raises(Invalid, match="not a key") as refusal:
        topline.compose(key="H")
    assert (refusal.value.field, refusal.value.status) == ("key", 422)
    assert refusal.value.request_id


def test_many_songs_come_in_order_across_batches_and_pages(anywhere, small_steps):
    many = list(anywhere.compose_many(12, seed=40, form=SHORT))
    assert [seed_of(made) for made in many] == list(range(40, 52))
    assert many[7].song.melody == anywhere.compose(seed=47, form=SHORT).song.melody
    assert {made.id for made in islice(anywhere.songs(), 1, 13)} == {made.id for made in many}


def test_an_endless_order_is_read_only_a_batch_ahead(topline, small_steps):
    seeds = count()
    many = topline.compose_many(({"seed": seed} for seed in seeds), form=SHORT)
    assert [seed_of(made) for made in islice(many, 6)] == list(range(6))
    many.close()
    assert next(seeds) == 15
    assert {batch.status for batch in islice(topline.batches, 3)} == {"done"}


def test_songs_ordered_before_a_bad_option_are_still_delivered(topline, small_steps):
    many = topline.compose_many([{"key": "C"}] * 5 + [{"key": "H"}], form=SHORT)
    assert len(list(islice(many, 5))) == 5
    with pytest.raises(Invalid):
        next(many)


def test_a_search_ends_in_a_song_with_the_chosen_hook(topline):
    first = topline.searches.start(seed=3, chords="C G")
    second = topline.searches.choose(first, first.candidates[2], exploration=1)
    assert [c.melody for c in second.candidates if c.favourite] == [first.candidates[2].melody]
    assert topline.searches.current(first.id) == second
    assert topline.searches.back(first).candidates == first.candidates
    grown = topline.searches.grow(first, first.candidates[2], form=SHORT)
    assert grown.song.melody == first.candidates[2].melody
    assert topline.searches.history(first.id)["songs"][0]["id"] == grown.id
    assert next(iter(topline.searches)).id == first.id
    topline.searches.delete(first.id)
    assert first.id not in [entry.id for entry in topline.searches]


def test_a_lost_reply_makes_no_second_song_and_no_error(embedded):
    with relay_to(embedded.url) as relay, Client(relay.url) as topline:
        before = topline.compose(form=SHORT)
        relay.lose_reply_to("POST /v1/songs")
        made = topline.compose(form=SHORT)
        assert [song.id for song in islice(topline.songs(), 2)] == [made.id, before.id]
        relay.lose_reply_to("DELETE")
        topline.delete(made)
        assert relay.lost == 2
        with pytest.raises(NotFound):
            topline.delete(made)


def test_progress_goes_on_after_its_stream_is_cut(embedded):
    title = "a line\u2028separator"
    with relay_to(embedded.url) as relay, Client(relay.url) as topline:
        relay.lose_reply_to("GET /v1/songs/", at="event: end")
        states = list(topline.progress(topline.submit(form=SHORT, title=title)))
    assert relay.lost == 1
    assert [state.status for state in states].count("done") == 1
    assert states[-1].song.title == title


@pytest.mark.parametrize(
    ("typed", "checked"),
    [
        (ComposeOptions, request.Compose),
        (ContinueOptions, request.Continue),
        (RewriteOptions, request.Rewrite),
        (SearchOptions, Search),
    ],
)
def test_the_typed_options_are_the_servers(typed, checked):
    assert set(typed.__annotations__) == set(checked.model_fields) - {"task"}


def test_the_manuals_examples_run_and_load_no_heavy_library(embedded, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/client.md").read_text(encoding="utf-8")
    program = "\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL))
    program = program.replace("http://127.0.0.1:8000", embedded.url).replace("1000", "3")
    program += "\nimport sys; assert not {'numpy', 'pydantic', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert len(list(tmp_path.glob("*.mid"))) == 4
