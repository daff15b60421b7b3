from sqlalchemy import func, select

from benchmarks.study_crowd import tune
from tests.study.host import Host
from topline.jobs.rows import claim, complete
from topline.jobs.stage import work_batch
from topline.music.corpus import CorpusSong
from topline.store.corpora import add_songs
from topline.store.participants import answers
from topline.store.songs import finish_songs
from topline.study import tasks


def test_the_game_is_hidden_until_songs_are_cleared_and_plays_only_those(db, http):
    Host(db, http)
    with db.write() as connection:
        add_songs(connection, "own", (CorpusSong(n, "train", tune(n)) for n in ("free", "private")))

    def hidden():
        statuses = http.get("/game").status_code, http.post("/v1/game/rounds").status_code
        return statuses == (404, 404) and http.get("/v1/game").json() == {"available": False}

    assert hidden()
    clearing = {"corpus": "own", "songs": ["free"], "clips": {"seconds": 2}}
    assert http.post("/v1/game/songs", json=clearing | {"songs": ["fre"]}).status_code == 422
    assert http.post("/v1/game/songs", json=clearing).status_code == 202
    assert hidden()
    with db.write() as connection:
        [job] = claim(connection, "melody", 9, "lease", 60)
        complete(connection, "lease")
        finish_songs(connection, {job.subject: tune("by the model")})
    while work_batch(db, tasks.stages(db)[1]):
        pass
    assert http.get("/game").status_code == 200

    heard, right = {}, 0
    for _ in range(24):
        dealt = http.post("/v1/game/rounds").json()
        sound, guess = http.get(dealt["sound"]), f"/v1/game/rounds/{dealt['id']}/guess"
        truth = http.post(guess, json={"human": True}).json()
        assert http.post(guess, json={"human": False}).json() == truth
        del sound.headers["x-request-id"]  # drawn before the route runs
        heard[sound.content] = truth["human"], truth["credit"], tuple(sound.headers.items())
        right += truth["correct"]
    assert sorted(said[:2] for said in heard.values()) == [(False, "topline"), (True, "free")]
    assert len({said[2] for said in heard.values()}) == 1
    [deck] = http.get("/v1/game/songs").json()
    assert (deck["songs"], deck["guesses"], deck["correct"]) == (1, 24, right)
    with db.read() as connection:
        assert connection.scalar(select(func.count()).select_from(answers)) == 0

    assert http.delete("/v1/game/songs", params={"corpus": "own"}).status_code == 204
    assert hidden()
    assert http.get(dealt["sound"]).status_code == 404
