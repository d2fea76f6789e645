"""The columns that let a measurement act through a curve."""

from functools import cache
from statistics import NormalDist

import numpy as np

from core.runtime.arrays import Floats

# A column with less than this share of its size left is the others, up to rounding error.
_NEGLIGIBLE = 1e-11


def spline_width(n: float) -> int:
    """A spline's columns, its line included. They grow as smoothing theory advises."""
    return int(np.clip(round(1.4 * n**0.2), 3, 8))


def curve_columns(draws: Floats, weights: Floats, width: int) -> Floats:
    """(columns, draws, rows) that span, with the line, a natural cubic spline.

    They are uncorrelated with each other and with the line. A variable with few values has fewer.
    """
    observed = ~np.isnan(draws)
    values, shares = draws[observed], np.broadcast_to(weights, draws.shape)[observed]
    places = (_knot_quantiles(width) * (len(values) - 1)).round().astype(np.int64)
    knots = np.unique(np.sort(values)[places])
    if len(knots) < 3:
        return np.empty((0, *draws.shape))
    scaled, knots = ((x - knots[0]) / (knots[-1] - knots[0]) for x in (values, knots))
    # The truncated powers of Hastie, Tibshirani and Friedman's equations 5.4 and 5.5.
    beyond = np.maximum(scaled - knots[:-1, None], 0.0)
    cubes = beyond * beyond * beyond / (1 - knots[:-1, None])
    basis = np.vstack((np.ones(len(values)), scaled, cubes[:-1] - cubes[-1]))
    triangle = np.asarray(np.linalg.qr((basis * np.sqrt(shares / shares.sum())).T, mode="r"))
    is_new = np.abs(triangle.diagonal()) > _NEGLIGIBLE * np.linalg.norm(triangle, axis=0)
    size = max(int(np.cumprod(is_new).sum()), 2)
    columns = np.full((size - 2, *draws.shape), np.nan)
    columns[:, observed] = np.linalg.inv(triangle[:size, :size]).T[2:] @ basis[:size]
    return columns


@cache
def _knot_quantiles(width: int) -> Floats:
    """Evenly spaced for a normal variable. Even quantiles would leave its tails with no knot."""
    deviates = np.linspace(-1, 1, width - 1) * 0.35 * (width - 1)
    return np.array([0, *map(NormalDist().cdf, deviates), 1])
