"""Each series' own level.

A short series' mean holds some of its noise. Taking all of it out would make every step look like
a reaction to the others (Nickell, 1981), so as much of the means is left in as noise explains.
"""

import numpy as np

from core.data.prepare.time.steps import Steps
from core.runtime.arrays import Floats, Ints

# In shorter series, a level cannot be told from memory.
SHORTEST = 3
_SERIES_FOR_TIME = 10
# Of the autoregression that says how much noise a mean holds.
_MOST_ORDER, _STEPS_FOR_LAG = 3, 4
_ROUNDS, _HORIZON = 40, 40


def group_means(values: Floats, groups: Ints) -> Floats:
    """(variables, groups); 0 for a group with no row."""
    sums = np.array([np.bincount(groups, row) for row in values])
    return np.asarray(sums / np.bincount(groups).clip(1))


def series_levels(values: Floats, steps: Steps) -> Floats:
    """(variables, series), from centred `values`."""
    means, sizes = group_means(values, steps.series), np.bincount(steps.series)
    length = sizes.mean()
    # With few series for their length, that bias is well within the sampling error.
    if len(sizes) < max(2 * len(values), length / 4):
        return means
    roots, vectors = np.linalg.eigh((means * sizes) @ means.T / sizes.sum())
    is_real = roots > 1e-9 * roots[-1]
    widen, whiten = (vectors[:, is_real] * roots[is_real] ** power for power in (0.5, -0.5))
    within = values - means[:, steps.series]
    # A trend or a cycle that all the series share would pass for memory.
    times = np.unique(steps.clock.round(), return_inverse=True)[1]
    if (times.max() + 1) * _SERIES_FOR_TIME <= len(times):
        within -= group_means(within, times)[:, times]
    order = int(np.clip(length // _STEPS_FOR_LAG, 1, _MOST_ORDER))
    ends = [np.flatnonzero(steps.history >= lag) for lag in range(order + 1)]
    seen = [within[:, at] @ within[:, at - k].T / max(len(at), 1) for k, at in enumerate(ends)]
    noise = np.zeros_like(seen[0])
    for _ in range(_ROUNDS):
        implied = _variance_of_mean([covariance + noise for covariance in seen], length)
        shares, turn = np.linalg.eigh(whiten.T @ implied @ whiten)
        root = widen @ turn * np.sqrt(shares.clip(0, 1))
        noise = root @ root.T
    levels: Floats = means - root @ turn.T @ whiten.T @ means
    return levels


def _variance_of_mean(autocovariances: list[Floats], length: float) -> Floats:
    """Of so many steps of the autoregression that has these first autocovariances."""
    known, order = list(autocovariances), len(autocovariances) - 1
    among = np.block(
        [[known[j - i] if j >= i else known[i - j].T for j in range(order)] for i in range(order)]
    )
    slopes = np.hstack(known[1:]) @ np.linalg.pinv(among, 1e-9, hermitian=True)
    total = known[0] * length
    for lag in range(1, min(int(length) + 1, _HORIZON)):
        if lag > order:
            known.append(slopes @ np.vstack(known[: -order - 1 : -1]))
        total += (length - lag) * (known[lag] + known[lag].T)
    return total / length**2
