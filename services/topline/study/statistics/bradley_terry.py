"""Bradley–Terry strengths: system i beats j with log-odds strength[i] − strength[j]."""

import numpy as np
from scipy.special import expit

from topline.study.statistics.clustered import (
    Clusters,
    Codes,
    Estimate,
    standard_error,
    t_estimate,
)


def strengths(
    winners: Codes, losers: Codes, systems: int, clusters: Clusters, alpha: float
) -> list[Estimate]:
    """Maximum likelihood, centred on 0, with sandwich errors over whole raters and songs."""
    if len(np.union1d(winners, losers)) < systems:
        return [Estimate(0)] * systems
    wins = np.bincount(winners * systems + losers, minlength=systems**2).reshape(systems, -1) * 1.0
    others = 1 - np.eye(systems)
    if np.any(wins < others):  # a clean sweep can make a strength infinite
        wins += others / 2
    strength = np.zeros(systems)
    for _ in range(100):
        chance = expit(strength[:, None] - strength)
        weights = (wins + wins.T) * chance * chance.T
        # The information is singular along "all stronger alike"; this inverse keeps the centre.
        inverse = np.linalg.inv(np.diag(weights.sum(1)) - weights + 1 / systems) - 1 / systems
        step = inverse @ (wins - (wins + wins.T) * chance).sum(1)
        strength += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-10:
            break
    surprise = chance[losers, winners]
    return [
        t_estimate(
            int(np.sum((winners == system) | (losers == system))),
            strength[system],
            *standard_error(surprise * (row[winners] - row[losers]), clusters),
            alpha,
        )
        for system, row in enumerate(inverse)
    ]
