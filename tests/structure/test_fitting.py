import numpy as np
import pytest

from tests.songs import song_of
from topline.ingest.datasets import DATASETS
from topline.structure.arrays import shipped_arrays
from topline.structure.evaluation import chord_nats
from topline.structure.fitting import fit


def test_the_hmm_learns_what_each_part_does_where_a_bigram_cannot():
    song = song_of("verse:4 chorus:4 verse:4 chorus:4", "C F C F C G C G", pitches=[])
    arrays = fit([song, song_of(key="A minor", chords="Am Dm")] * 10)
    hmm, bigram = chord_nats(arrays, [song])
    assert hmm < 0.6 * bigram
    assert np.isfinite(chord_nats(arrays, [song_of(chords="F#m Db Bbm E")])).all()


@pytest.mark.parametrize("name", ["pop909-structure", "billboard"])
def test_the_shipped_hmm_beats_a_bigram_on_songs_it_never_saw(data, name):
    songs = [song for _, split, song in DATASETS[name].read(data / name) if split == "validation"]
    hmm, bigram = chord_nats(shipped_arrays(), songs)
    assert hmm < bigram
