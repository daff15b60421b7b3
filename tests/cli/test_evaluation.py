import numpy as np

from topline.cli.evaluation.judges import ON_STATISTICS, cross_validated, verdict
from topline.cli.evaluation.report import measure, table
from topline.cli.writer import ready_model, write_songs
from topline.music.request import Compose


def test_a_judge_cannot_win_by_recognising_a_song():
    rng = np.random.default_rng(0)
    songs = np.arange(60).repeat(4)
    machine, traits = songs % 2 == 0, rng.normal(size=(60, 20))[songs]
    auc, low, high = verdict(
        cross_validated(ON_STATISTICS["forest"], traits, machine, songs), machine, songs
    )
    assert low < 0.5 < high
    assert low < auc < high


def test_the_judges_tell_the_papers_model_from_whole_songs():
    form = "verse:8 chorus:8 verse:8 chorus:8"
    songs = list(write_songs((Compose(seed=seed, form=form), None) for seed in range(15)))
    measured = measure(ready_model("word-lstm"), songs, seed=0)
    assert all(v.auc > 0.85 for judges in measured["auc"].values() for v in judges.values())
    assert measured["nats"][1] < measured["nats"][0] < measured["nats"][2]
    assert sum(line.startswith("AUC") for line in table([measured])) == 8
