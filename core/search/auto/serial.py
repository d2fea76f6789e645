"""Whether rows depend on those before them, and what that does to the error of a correlation."""

import math

import numpy as np

from core.data.moments.encoding import normal_scores_of
from core.data.prepare.time.levels import group_means
from core.data.rows import Rows
from core.runtime.arrays import Bools, Floats, Ints

_MOST_LAGS = 200
# The most persistent variables are enough to tell, and so are the first rows.
_MOST_VARIABLES, _MOST_ROWS = 40, 100_000
# Rows with equal sort keys count as a group while a group has this many on average.
_GROUP_ROWS = 3
_GLIMPSE = 512


def standardised(values: Floats) -> Floats:
    """A missing cell becomes 0."""
    seen = ~np.isnan(values)
    centred: Floats = np.where(seen, values, 0.0)
    centred -= (centred.sum(axis=1) / np.maximum(np.count_nonzero(seen, axis=1), 1))[:, None]
    centred *= seen
    centred /= np.maximum(np.sqrt(np.vecdot(centred, centred) / values.shape[1]), 1e-150)[:, None]
    return centred


def bartlett_factors(scores: Floats) -> Floats:
    """For each pair, the variance of a chance correlation over that in independent rows."""
    n = scores.shape[1]
    lags = min(max(n // 10, 1), _MOST_LAGS)
    power = np.abs(np.fft.rfft(scores, 1 << (n + lags).bit_length())) ** 2
    autocorrelations = np.fft.irfft(power)[:, 1 : lags + 1] / n
    factors: Floats = 1 + 2 * autocorrelations @ autocorrelations.T
    return factors[np.triu_indices(len(scores), 1)]


def serial_factor(rows: Rows, autocorrelation: Floats, n: int) -> float:
    """Bartlett's factor for the pairs that suffer most; 1 unless two variables clearly persist.

    The autocorrelations are those of n rows.
    """
    from scipy.special import ndtr

    clear = math.sqrt(2 * math.log(len(rows.names))) + 1.2
    strength = np.abs(autocorrelation) * math.sqrt(n)
    if np.count_nonzero(strength > clear) < 2:
        return 1.0
    keys, starts = _sort_keys(rows)
    strength[keys] = strength[len(rows.variables) :] = 0.0
    chosen = np.argsort(-strength)[: min(np.count_nonzero(strength > clear), _MOST_VARIABLES)]
    if len(chosen) < 2:
        return 1.0
    scores = standardised(
        np.array([normal_scores_of(row[None], None)[0] for row in rows.values[chosen, :_MOST_ROWS]])
    )
    if rows.givens and rows.givens.contexts:
        # A period with a level of its own is no series.
        periods = rows.values[-1, :_MOST_ROWS].astype(np.int64)
        scores = standardised(scores - group_means(scores, periods)[:, periods])
    if starts is not None:
        seen = ~np.isnan(rows.values[chosen, :_MOST_ROWS])
        groups = np.cumsum(starts[:_MOST_ROWS]) - 1
        # Normal scores take long steps in their tails, which would drown the others.
        scores = scores[_roughness_z(ndtr(scores), seen, starts[:_MOST_ROWS]) > clear]
        for row in scores:
            row -= group_means(row[None], groups)[0, groups]
        scores = standardised(scores)
    return float(np.quantile(bartlett_factors(scores), 0.9)) if len(scores) > 1 else 1.0


def _roughness_z(scores: Floats, seen: Bools, starts: Bools) -> Floats:
    """Sorting gives the sort key's relatives a smooth trend, which their differences do not show.

    Successive differences of independent rows correlate at -1/2, and those of a series do not.
    """
    inside = seen[:, 2:] & seen[:, 1:-1] & seen[:, :-2] & ~starts[2:] & ~starts[1:-1]
    steps = np.diff(scores)
    before, after = steps[:, :-1] * inside, steps[:, 1:] * inside
    excess = before * after + (before**2 + after**2) / 4
    z: Floats = excess.sum(axis=1) / np.sqrt(np.maximum(np.square(excess).sum(axis=1), 1e-300))
    return z


def _sort_keys(rows: Rows) -> tuple[list[int], Bools | None]:
    """The variables that the rows are sorted by, one within another, and where each group starts.

    That is None if the rows are not sorted, by a variable or by their weights.
    """
    p = len(rows.names)

    def column(v: int) -> Floats:
        return rows.values[v] if v < p else rows.row_weights

    keys: list[int] = []
    starts = np.arange(rows.n) == 0
    while True:
        others = (v for v in range(p + (rows.weights is not None)) if v not in keys)
        key = next((v for v in others if _is_sorted(column(v), starts, v in rows.levels)), None)
        if key is None:
            break
        keys.append(key)
        finer = starts | _changes(column(key))
        if _GROUP_ROWS * np.count_nonzero(finer) > rows.n:
            break
        starts = finer
    return [v for v in keys if v < p], starts if keys else None


def _changes(values: Floats) -> Bools:
    filled = np.nan_to_num(values, nan=-1e300)
    return np.asarray(np.diff(filled, prepend=filled[0]) != 0)


def _is_sorted(values: Floats, starts: Bools, is_category: bool) -> bool:
    """Within each group. A category's levels may come in any order, each in one run."""
    # The first rows settle most columns.
    if len(values) > _GLIMPSE and not _is_sorted(values[:_GLIMPSE], starts[:_GLIMPSE], is_category):
        return False
    if is_category:
        runs: Ints = np.flatnonzero(starts | _changes(values))
        pairs = np.cumsum(starts)[runs] + 1j * np.nan_to_num(values[runs], nan=-1)
        return len(np.unique(pairs)) == len(runs)
    steps = np.diff(values)[~starts[1:]]
    return not ((steps > 0).any() and (steps < 0).any())
