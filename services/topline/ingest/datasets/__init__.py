"""The public data sets that Topline can fetch and read, each in its upstream folder layout."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from topline.errors import InputError, quoted
from topline.music.corpus import CorpusSong


@dataclass(frozen=True)
class Dataset:
    name: str
    repository: str  # on GitHub
    commit: str
    files: tuple[str, ...]  # patterns for what the reader needs; the first identifies the layout
    credit: str

    def read(self, folder: Path) -> Iterator[CorpusSong]:
        reader = import_module(f"{__name__}.{self.name.replace('-', '_')}")
        songs: Iterator[CorpusSong] = reader.read(folder)
        return songs


DATASETS = {
    dataset.name: dataset
    for dataset in (
        Dataset(
            "neuralmelody",
            "mil-tokyo/NeuralMelody",
            "f5ac26c8acb01d167e602deefb65d464f94850b8",
            ("data/music/data.json", "data/music/data.mat"),
            "Shin et al. 2017; BSD",
        ),
        Dataset(
            "pop909-structure",
            "Dsqvival/hierarchical-structure-analysis",
            "3a8d0d096e8dd2f62e38e48500bf0b230eeca585",
            ("POP909/*/finalized_chord.txt", "POP909/*/*.txt", "LICENSE"),
            "Dai et al. 2020, on POP909 by Wang et al. 2020; MIT, which does not cover the "
            "compositions",
        ),
        Dataset(
            "billboard",
            "boomerr1/The-McGill-Billboard-Project",
            "2234489f96e3cc69d4c000572011c7a717ed1ac5",
            ("billboard-2.0-salami_chords/*/salami_chords.txt",),
            "Burgoyne, Wild and Fujinaga 2011; CC0",
        ),
        Dataset(
            "openewld",
            "00sapo/OpenEWLD",
            "ec03cbd809ca5296ee708591b970d0423dcbe31c",
            # Anyone might keep scores in that layout, and they must not pass for public ones.
            ("dataset/*/Guilty/Guilty.mxl", "dataset/*/*/*.mxl"),
            "Wikifonia's users, collected by Simonetta 2018; said to be public domain, though "
            "some songs date from after 1930",
        ),
    )
}

# What the ingestion's networks learn from. These are not corpora, and have no reader here.
LABEL_SETS = (
    Dataset(
        "pop909",
        "music-x-lab/POP909-Dataset",
        "d83e6edba6872a704f5d3b8b32f5cb540088dae6",
        ("POP909/*/*.mid", "POP909/*/*.txt", "LICENSE"),
        "Wang et al. 2020; MIT",
    ),
    Dataset(
        "pop909-cl",
        "AndyWeasley2004/POP909-CL-Dataset",
        "be9094392903c471a930519e1c0bacf8b6be5d62",
        ("POP909_processed/*.mid", "LICENSE"),
        "the authors of BACHI; MIT",
    ),
)


def dataset_named(name: str) -> Dataset:
    if name not in DATASETS:
        raise InputError("corpus", f"{quoted(name)} is unknown; choose from {', '.join(DATASETS)}")
    return DATASETS[name]


def dataset_in(folder: Path) -> Dataset | None:
    """The data set whose layout `folder` has, if any."""
    return next((d for d in DATASETS.values() if any(folder.glob(d.files[0]))), None)
