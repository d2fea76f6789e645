"""A variable's parents as the columns of a regression."""

import math
from typing import NamedTuple

import numpy as np

from core.runtime.arrays import Bools, Floats, Ints

_MOST_CELLS = 32
_KNOTS = np.array([0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99])
_ROWS_FOR_COLUMN = 15
_CURVE_ALPHA = 0.01


class Regressors(NamedTuple):
    # (columns, rows): a constant, then the parents' slopes, then any curves.
    columns: Floats
    # How many come before the curves.
    straight: int


def normal_scores(values: Floats) -> Floats:
    from scipy.special import ndtri

    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    scores: Floats = ndtri((np.cumsum(counts) - counts / 2) / len(values))[codes]
    return scores


def indicators(codes: Floats | Ints) -> Floats:
    """One row for each level but the first."""
    return np.asarray(np.unique(codes)[1:, None] == codes, np.float64)


def residuals(targets: Floats, columns: Floats, weights: Floats) -> Floats:
    return targets - slopes(targets, columns, weights) @ columns


def slopes(targets: Floats, columns: Floats, weights: Floats) -> Floats:
    weighted = columns * weights
    fitted: Floats = targets @ weighted.T @ np.linalg.pinv(weighted @ columns.T, 1e-11, True)
    return fitted


def straight_columns(parents: Floats, is_category: Bools) -> Floats:
    """A constant, the measurements, and the categories: as one, while their cells are few."""
    measured, categories = parents[~is_category], parents[is_category]
    measured = measured - measured.mean(axis=1, keepdims=True)
    measured /= measured.std(axis=1, keepdims=True) + 1e-300
    sizes = categories.max(axis=1).astype(np.int64) + 1
    if len(sizes) > 1 and math.prod(sizes.tolist()) <= _MOST_CELLS:
        categories = (np.cumprod([1, *sizes[:-1]]) @ categories)[None]
    return np.vstack((np.ones(parents.shape[1]), measured, *map(indicators, categories)))


def regressors(
    targets: Floats, parents: Floats, is_category: Bools, contexts: Floats, weights: Floats
) -> Regressors:
    """A curve is kept where it shows: a line through it would differ wherever its parent moved.

    `contexts` are indicators.
    """
    from scipy.special import fdtrc

    columns = straight_columns(parents, is_category)
    straight, n = len(columns), len(weights)
    measured = columns[1 : 1 + np.count_nonzero(~is_category)]
    known = np.vstack((columns, contexts))
    left = residuals(targets, known, weights)
    for parent in measured:
        room = n // _ROWS_FOR_COLUMN - len(columns)
        if room < 1:
            break
        knots = np.unique(np.quantile(parent[:: 1 + n // 2000], _KNOTS))
        curve = np.vstack((parent**2, np.maximum(parent - knots[:, None], 0)))
        curve = curve if room >= len(curve) else curve[:1]
        rest = residuals(left, residuals(curve, known, weights), weights)
        freedom = max(n - len(known) - len(curve), 1)
        gain = np.max((left**2 @ weights + 1e-300) / (rest**2 @ weights + 1e-300)) - 1
        if fdtrc(len(curve), freedom, max(gain, 0) * freedom / len(curve)) < _CURVE_ALPHA:
            columns, known, left = np.vstack((columns, curve)), np.vstack((known, curve)), rest
    return Regressors(columns, straight)
