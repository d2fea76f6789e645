"""How many lags the series need: the fewest that leave their innovations unrelated over time."""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from core.runtime.arrays import Floats, Ints

MOST_AUTO_LAGS = 12
# The chance of going deeper for no reason.
_ALPHA = 0.01
# In a long real series some fainter correlation shows at any depth.
_MATERIAL = 0.08
_ROWS_FOR_REGRESSOR = 3
_STEPS_FOR_LAG = 20
# Deeper lags cost the rows after each gap. This share of those that one lag leaves must stay.
_LEAST_KEPT = 0.4


def choose_lags(values: Floats, history: Ints, most: int) -> int:
    """`values` is (variables, steps), centred, with no missing cell."""
    usable = np.array([np.count_nonzero(history >= k) for k in range(1, MOST_AUTO_LAGS + 1)])
    most = min(most, usable[0] // _STEPS_FOR_LAG, np.sum(usable >= _LEAST_KEPT * usable[0]))
    if most <= 1:
        return 1
    spread = values.std(axis=1, keepdims=True)
    values = values / np.where(spread > 0, spread, 1)
    critical = -NormalDist().inv_cdf(_ALPHA / (2 * most * len(values) ** 2))
    lags = 1
    while lags < most:
        innovations = _innovations(values, history, lags)
        deeper = (k for k in range(lags + 1, most + 1))
        found = next((k for k in deeper if _echo(innovations, history - lags, k) > critical), None)
        if found is None:
            break
        lags = found
    return lags


def _innovations(values: Floats, history: Ints, lags: int) -> NDArray[np.float32]:
    """What the last `lags` steps do not predict, at unit variance; 0 where they are not known."""
    p, at = len(values), np.flatnonzero(history >= lags)
    now = values.take(at, axis=1)
    past = np.stack([values.take(at - k, axis=1) for k in range(1, lags + 1)], axis=1)
    # With too few rows for all the series' pasts, each is predicted from its own.
    groups = 1 if _ROWS_FOR_REGRESSOR * p * lags <= len(at) else p
    past, now = past.reshape(groups, -1, len(at)), now.reshape(groups, -1, len(at))
    products = past @ past.mT + 1e-9 * len(at) * np.eye(past.shape[1])
    left = (now - np.linalg.solve(products, past @ now.mT).mT @ past).reshape(p, -1)
    innovations = np.zeros(values.shape, np.float32)
    innovations[:, at] = left / (left.std(axis=1, keepdims=True) + 1e-4)
    return innovations


def _echo(innovations: NDArray[np.float32], history: Ints, k: int) -> float:
    """The largest z of one innovation with another k steps earlier."""
    late, early = innovations[:, k:] * (history[k:] >= k), innovations[:, :-k]
    sums = np.abs(late @ early.T)
    # Each series' best partner is tested with its own variance, so that spikes decide nothing.
    terms = late * early[sums.argmax(axis=1)]
    z = sums.max(axis=1) / np.sqrt(np.square(terms).sum(axis=1) + 1e-9)
    return float(z.max(initial=0, where=sums.max(axis=1) > _MATERIAL * np.sum(history[k:] >= k)))
