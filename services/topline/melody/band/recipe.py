"""From people's arrangements to a trained band."""

from collections.abc import Sequence
from pathlib import Path

import torch

from topline.melody.band.course import BandCourse, Repertoire
from topline.melody.band.manner import may_lend
from topline.melody.band.network import Network
from topline.melody.exact import snap_weights
from topline.melody.training import Schedule, train
from topline.music.song import Song

EPOCHS = 10


def trained(
    songs: Sequence[Song],
    validation: Sequence[Song],
    apart: bool = False,
    epochs: int = EPOCHS,
    checkpoint: Path | None = None,
) -> tuple[Network, list[float]]:
    """The network, and its nats a note after each epoch. `apart`, a track sees no other."""
    torch.manual_seed(0)
    repertoire = Repertoire(songs, apart)
    lenders = [torch.from_numpy(manners) for manners in repertoire.manners if may_lend(manners)]
    network = Network(len(lenders))
    torch.stack(lenders, out=network.lenders)
    schedule = Schedule(epochs, 0.005, weight_decay=0.4, anneal=True)
    course = BandCourse(repertoire, Repertoire(validation, apart))
    exams = train(network, course, schedule, checkpoint)
    snap_weights(network)
    return network, exams
