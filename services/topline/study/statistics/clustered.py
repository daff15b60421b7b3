"""Estimates whose uncertainty allows for answers that share a rater or a song.

Variances are clustered both ways (Cameron, Gelbach and Miller 2011), and never taken as less than
either one-way variance. Tests and intervals use t, with one less than the smaller count of
clusters. What the data cannot tell is NaN.
"""

from collections.abc import Sequence
from math import nan, sqrt
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.special import ndtri, stdtr, stdtrit

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Codes = NDArray[np.integer[Any]]
_NO_SPREAD = 1e-20  # a variance that is only rounding


class Clusters(NamedTuple):
    """For each answer, small non-negative numbers that name its rater and its song."""

    raters: Codes
    songs: Codes

    def where(self, kept: Mask) -> "Clusters":
        return Clusters(self.raters[kept], self.songs[kept])


class Estimate(Struct, frozen=True):
    n: int
    value: float = nan
    se: float = nan
    df: float = nan
    low: float = nan
    high: float = nan
    p: float = nan  # two-sided: against one half for a share, otherwise against 0
    worth: float | None = None  # of a share: the number of independent answers that it equals

    def error_at(self, truth: float) -> float:
        """The standard error, were this the true value."""
        return sqrt(truth * (1 - truth) / self.worth) if self.worth else self.se

    def interval(self, alpha: float) -> tuple[float, float]:
        """The true values that a test at level `alpha` keeps. For a share this is Wilson's."""
        value, t = self.value, float(stdtrit(self.df, 1 - alpha / 2))
        if not self.worth:
            return value - t * self.se, value + t * self.se
        pull = t**2 / self.worth
        centre, reach = value + pull / 2, sqrt(pull * (value * (1 - value) + pull / 4))
        return max((centre - reach) / (1 + pull), 0), min((centre + reach) / (1 + pull), 1)


def influence_on_share(yes: Mask, among: Mask) -> Floats:
    """Each answer's part in the error of the share of yes `among` some of them."""
    count = max(among.sum(), 1)
    parts: Floats = among * (yes - yes[among].sum() / count) / count
    return parts


def standard_error(influence: Floats, clusters: Clusters) -> tuple[float, int]:
    """With its degrees of freedom. `influence` is each answer's part in the estimate's error."""
    (by_rater, by_song, by_both), fewest = _covariances([influence], clusters)
    if fewest < 2:
        return nan, 0
    variance = np.max([by_rater + by_song - by_both, by_rater, by_song])
    # Unanimous answers show no spread, which is not to be certain: one cluster might have differed.
    return sqrt(variance) if variance > _NO_SPREAD else 1 / fewest, fewest - 1


def correlation_root(influences: Sequence[Floats], clusters: Clusters) -> Floats:
    """R, with R @ R.T the correlation of some estimates. One with no spread is independent."""
    (by_rater, by_song, by_both), _ = _covariances(influences, clusters)
    sizes, directions = np.linalg.eigh(by_rater + by_song - by_both)
    root: Floats = directions * np.sqrt(sizes.clip(_NO_SPREAD))
    root /= np.linalg.norm(root, axis=1, keepdims=True)
    return root


def _covariances(influences: Sequence[Floats], clusters: Clusters) -> tuple[list[Floats], int]:
    """Clustered by rater, by song and by their pairs; and the smallest count of clusters."""
    raters, songs = clusters
    both = np.unique(raters * (songs.max(initial=0) + 1) + songs, return_inverse=True)[1]
    covariances, counts = [], []
    for codes in (raters, songs, both):
        sums = np.array([np.bincount(codes, influence) for influence in influences])
        counts.append(int(np.count_nonzero(np.bincount(codes))))
        covariances.append(sums @ sums.T * counts[-1] / max(counts[-1] - 1, 1))
    return covariances, min(counts)


def t_estimate(n: int, value: float, se: float, df: float, alpha: float) -> Estimate:
    if not se > 0:
        return Estimate(n, float(value))
    return _tested(Estimate(n, float(value), float(se), df), 0, alpha)


def _tested(estimate: Estimate, null: float, alpha: float) -> Estimate:
    low, high = estimate.interval(alpha)
    p = float(2 * stdtr(estimate.df, -abs(estimate.value - null) / estimate.error_at(null)))
    return replace(estimate, low=low, high=high, p=p)


def share(yes: Mask, clusters: Clusters, alpha: float) -> Estimate:
    """A proportion with Wilson's interval, on the number of independent answers it is worth."""
    n = len(yes)
    if not n:
        return Estimate(0)
    value = float(yes.mean())
    se, df = standard_error((yes - value) / n, clusters)
    if not df:
        return Estimate(n, value)
    worth = min(value * (1 - value) / se**2, n) or df + 1
    return _tested(Estimate(n, value, se, df, worth=worth), 0.5, alpha)


def difference(yes: Mask, first: Mask, second: Mask, clusters: Clusters, alpha: float) -> Estimate:
    """The share among the first answers, less that among the second."""
    if not (first.any() and second.any()):
        return Estimate(0)
    value = yes[first].mean() - yes[second].mean()
    return _of_two_shares(value, (1, -1), yes, (first, second), clusters, alpha)


def detection(
    yes: Mask, signal: Mask, noise: Mask, clusters: Clusters, alpha: float
) -> tuple[Estimate, Estimate]:
    """d′ and the criterion c, which is below 0 for a leaning to yes. Rates are log-linear."""
    if not (signal.any() and noise.any()):
        return Estimate(0), Estimate(0)
    z = ndtri([(yes[group].sum() + 0.5) / (group.sum() + 1) for group in (signal, noise)])
    slopes = np.sqrt(2 * np.pi) * np.exp(z**2 / 2)
    sensitivity, criterion = (
        _of_two_shares(z @ weights, tuple(slopes * weights), yes, (signal, noise), clusters, alpha)
        for weights in (np.array([1, -1]), np.array([-0.5, -0.5]))
    )
    if any(yes[group].all() or not yes[group].any() for group in (signal, noise)):
        # A rate of 0 or 1 has an infinite z, so nothing bounds the estimates.
        return Estimate(sensitivity.n, sensitivity.value), Estimate(criterion.n, criterion.value)
    return sensitivity, criterion


def _of_two_shares(
    value: float,
    slopes: tuple[float, ...],
    yes: Mask,
    groups: tuple[Mask, Mask],
    clusters: Clusters,
    alpha: float,
) -> Estimate:
    """The delta method, for a function of the shares in two groups."""
    influence = np.dot(slopes, [influence_on_share(yes, group) for group in groups])
    used = groups[0] | groups[1]
    n = int(used.sum())
    # A group heard by one rater, or on one song, hides that source of spread.
    if any(np.ptp(codes[group]) == 0 for codes in clusters for group in groups):
        return Estimate(n, float(value))
    return t_estimate(n, value, *standard_error(influence[used], clusters.where(used)), alpha)
