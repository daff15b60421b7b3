"""The Creativity Support Index (Cherry and Latulipe 2014), as Zhou et al. 2021 use it."""

from topline.study.statistics.clustered import Floats


def support_index(scores: Floats, counts: Floats) -> Floats:
    """From 0 to 100. Both are (..., 6): sums of two 0–10 items, and wins in 15 pairwise choices."""
    index: Floats = (scores * counts).sum(-1) / 3
    return index
