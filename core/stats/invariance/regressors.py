"""A variable's parents as the columns of a regression."""

import math
from typing import NamedTuple

import numpy as np

from core.data.moments.whitening import whitening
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
    # All but the constant, centred within contexts.
    centred: Floats


class Strata:
    """Rows that are sorted by context. Centring within these stands for the contexts' indicators,
    whose cost would grow with the square of their number.
    """

    def __init__(self, contexts: Ints, weights: Floats) -> None:
        self.contexts, self.weights = contexts, weights
        self._starts = np.flatnonzero(np.diff(contexts, prepend=-1))
        self._sizes = np.diff(self._starts, append=len(contexts))
        self._shares = weights / np.repeat(np.add.reduceat(weights, self._starts), self._sizes)

    def __len__(self) -> int:
        return len(self._starts)

    def centred(self, values: Floats) -> Floats:
        means = np.add.reduceat(values * self._shares, self._starts, axis=-1)
        return np.asarray(values - np.repeat(means, self._sizes, axis=-1))


def indicators(codes: Floats | Ints) -> Floats:
    """One row for each level but the first."""
    return np.asarray(np.unique(codes)[1:, None] == codes, np.float64)


def residuals(targets: Floats, columns: Floats, weights: Floats) -> Floats:
    return targets - slopes(targets, columns, weights) @ columns


def slopes(targets: Floats, columns: Floats, weights: Floats) -> Floats:
    weighted = columns * weights
    return np.asarray(targets @ weighted.T @ pseudo_inverse(weighted @ columns.T, len(weights)))


def pseudo_inverse(products: Floats, n: int) -> Floats:
    """Of the products of n rows. Columns that centring left with only rounding error drop out."""
    root = whitening(products, 1e-11 * products.diagonal().max(initial=1e-9 * n))
    return root.T @ root


def straight_columns(parents: Floats, is_category: Bools) -> Floats:
    """A constant, the measurements, and the categories: as one, while their cells are few."""
    measured, categories = parents[~is_category], parents[is_category]
    measured = measured - measured.mean(axis=1, keepdims=True)
    measured /= measured.std(axis=1, keepdims=True) + 1e-300
    sizes = categories.max(axis=1).astype(np.int64) + 1
    if len(sizes) > 1 and math.prod(sizes.tolist()) <= _MOST_CELLS:
        categories = (np.cumprod([1, *sizes[:-1]]) @ categories)[None]
    return np.vstack((np.ones(parents.shape[1]), measured, *map(indicators, categories)))


def regressors(targets: Floats, parents: Floats, is_category: Bools, strata: Strata) -> Regressors:
    """A curve is kept where it shows: a line through it would differ wherever its parent moved."""
    from scipy.special import fdtrc

    columns, weights = straight_columns(parents, is_category), strata.weights
    straight, n = len(columns), len(weights)
    measured = columns[1 : 1 + np.count_nonzero(~is_category)]
    known = strata.centred(columns[1:])
    left = residuals(strata.centred(targets), known, weights)
    for parent in measured:
        room = n // _ROWS_FOR_COLUMN - len(columns)
        if room < 1:
            break
        some = np.sort(parent[:: 1 + n // 2000])
        knots = np.unique(some[(_KNOTS * len(some)).astype(np.int64)])
        curve = np.vstack((parent**2, np.maximum(parent - knots[:, None], 0)))
        curve = curve if room >= len(curve) else curve[:1]
        wider = np.vstack((known, strata.centred(curve)))
        rest = residuals(left, wider, weights)
        freedom = max(n - len(strata) - len(wider), 1)
        gain = np.max((left**2 @ weights + 1e-300) / (rest**2 @ weights + 1e-300)) - 1
        if fdtrc(len(curve), freedom, max(gain, 0) * freedom / len(curve)) < _CURVE_ALPHA:
            columns, known, left = np.vstack((columns, curve)), wider, rest
    return Regressors(columns, straight, known)
