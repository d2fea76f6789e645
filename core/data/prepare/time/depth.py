"""How many lags the series need: the fewest that leave their innovations unrelated over time."""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from core.runtime.arrays import Floats, Ints

MOST_AUTO_LAGS = 12
# The chance of going one step deeper for no reason, which costs little; and of going further.
_ALPHA_OF_NEXT, _ALPHA = 0.05, 0.01
# In a long real series some fainter correlation shows at any depth.
_MATERIAL = 0.08
# In mean absolute deviations, so that wild stretches do not drown the rest.
_CLIPPED = 2.5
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
    near, far = (
        -NormalDist().inv_cdf(alpha / (2 * len(values) ** 2))
        for alpha in (_ALPHA_OF_NEXT, _ALPHA / most)
    )
    lags = 1
    while lags < most:
        # With too few rows for all the series' pasts, each is predicted from its own.
        is_joint = _ROWS_FOR_REGRESSOR * len(values) * lags <= usable[lags - 1]
        innovations = _innovations(values, history, lags, is_joint)
        # A persistent series stands in for its own last step, and so echoes one step too early.
        for k in range(lags if is_joint else lags + 1, most + 1):
            if _echo(innovations, history - lags, k) > (near if k <= lags + 1 else far):
                lags = max(k, lags + 1)
                break
        else:
            break
    return lags


def _innovations(values: Floats, history: Ints, lags: int, is_joint: bool) -> NDArray[np.float32]:
    """What the last `lags` steps do not predict, at unit variance; 0 where they are not known."""
    p, at = len(values), np.flatnonzero(history >= lags)
    now, past = values.take(at, axis=1), values.take(at - np.arange(1, lags + 1)[:, None], axis=1)
    groups = 1 if is_joint else p
    past, now = past.reshape(groups, -1, len(at)), now.reshape(groups, -1, len(at))
    products = past @ past.mT + 1e-9 * len(at) * np.eye(past.shape[1])
    slopes = np.linalg.solve(products, past @ now.mT).mT
    left = np.subtract(now, slopes @ past, out=now).reshape(p, -1).astype(np.float32)
    innovations = np.zeros(values.shape, np.float32)
    bound = _CLIPPED * np.abs(left).mean(axis=1, keepdims=True)
    left.clip(-bound, bound, out=left)
    left -= left.mean(axis=1, keepdims=True)
    left /= np.sqrt(np.vecdot(left, left) / len(at))[:, None] + 1e-4
    innovations[:, at] = left
    return innovations


def _echo(innovations: NDArray[np.float32], history: Ints, k: int) -> float:
    """The largest z of one innovation with another k steps earlier."""
    late, early = innovations[:, k:] * (history[k:] >= k), innovations[:, :-k]
    sums = np.abs(late @ early.T)
    material = sums.max(axis=1) > _MATERIAL * np.count_nonzero(history[k:] >= k)
    # Each series' best partner is tested with its own variance, so that spikes decide nothing.
    terms = late[material] * early[sums[material].argmax(axis=1)]
    z = sums[material].max(axis=1) / np.sqrt(np.vecdot(terms, terms) + 1e-9)
    return float(z.max(initial=0))
