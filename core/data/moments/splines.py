"""The columns that let a measurement act through a curve."""

import math
from functools import cache
from statistics import NormalDist

import numpy as np

from core.runtime.arrays import Floats
from core.runtime.jit import inlined, kernel

# A column with less than this share of its size left is the others, up to rounding error.
_NEGLIGIBLE = 1e-11


def spline_width(n: float) -> int:
    """A spline's columns, its line included. They grow as smoothing theory advises."""
    return int(np.clip(round(1.4 * n**0.2), 3, 8))


def curve_columns(draws: Floats, weights: Floats, width: int) -> Floats:
    """(columns, draws, rows) that span, with the line, a natural cubic spline.

    They are uncorrelated with each other and with the line. A variable with few values has fewer.
    """
    missing = np.isnan(draws)
    ordered = np.sort(draws[~missing])
    places = (_knot_quantiles(width) * (len(ordered) - 1)).round().astype(np.int64)
    knots = np.unique(ordered[places])
    if len(knots) < 3:
        return np.empty((0, *draws.shape))
    scaled, knots = ((x - knots[0]) / (knots[-1] - knots[0]) for x in (draws, knots))
    scaled[missing], shares = 0.0, np.where(missing, 0.0, weights)
    basis = np.empty((len(knots), draws.size))
    size = _fill_basis(scaled.ravel(), knots, shares.ravel() / shares.sum(), basis)
    columns = basis[2:size].reshape(-1, *draws.shape)
    columns[:, missing] = np.nan
    return columns


@kernel
def _fill_basis(values: Floats, knots: Floats, shares: Floats, basis: Floats) -> int:
    """A constant, the line and the curves, made orthonormal. Returns how many are distinct."""
    for k in range(len(knots)):
        column, size = basis[k], 0.0
        knot, last = knots[k - 2], knots[-2]
        steep, steepest = 1 / (1 - knot) if k > 1 else 0.0, 1 / (1 - last)
        for i in range(len(values)):
            # The truncated powers of Hastie, Tibshirani and Friedman's equations 5.4 and 5.5.
            beyond, tail = max(values[i] - knot, 0.0), max(values[i] - last, 0.0)
            curve = beyond**3 * steep - tail**3 * steepest
            column[i] = cell = 1.0 if k == 0 else values[i] if k == 1 else curve
            size += shares[i] * cell * cell
        for j in range(k):
            earlier = basis[j]
            slope = _mean_product(column, earlier, shares)
            for i in range(len(values)):
                column[i] -= slope * earlier[i]
        left = _mean_product(column, column, shares)
        if left <= _NEGLIGIBLE**2 * size:
            return k
        scale = 1 / math.sqrt(left)
        for i in range(len(values)):
            column[i] *= scale
    return len(knots)


@inlined
def _mean_product(left: Floats, right: Floats, shares: Floats) -> float:
    total = 0.0
    for i in range(len(shares)):
        total += left[i] * right[i] * shares[i]
    return total


@cache
def _knot_quantiles(width: int) -> Floats:
    """Evenly spaced for a normal variable. Even quantiles would leave its tails with no knot."""
    deviates = np.linspace(-1, 1, width - 1) * 0.35 * (width - 1)
    return np.array([0, *map(NormalDist().cdf, deviates), 1])
