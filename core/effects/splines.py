"""The ways in which a cubic spline departs from a straight line."""

from collections.abc import Callable

import numpy as np

from core.data.moments.whitening import whitening
from core.runtime.arrays import Floats

MOST_BENDS = 10
# All the splines of one regression get at most a column for this many rows.
ROWS_FOR_BEND = 5
# The outer knots, as normal scores. Skewed variables do their bending in the tails.
OUTER_KNOT = 1.5
MOST_ROWS_FOR_KNOTS = 20_000
_ROUNDING = 1e-9


def bends_allowed(n: float, variables: int) -> int:
    """A spline's columns beside its line. They grow with n, so that its bias keeps shrinking."""
    room = n / ROWS_FOR_BEND / max(variables, 1)
    return max(int(min(2.5 + n ** (1 / 3) / 2, room, MOST_BENDS)), 1)


def bends_of(values: Floats, most: int) -> Callable[[Floats], Floats]:
    """A function from any values to (bends, *their shape); a missing value stays missing.

    On `values`, the bends have unit variance and are uncorrelated with each other and the line.
    A variable with few values has fewer bends, and one with two has none.
    """
    from scipy.interpolate import BSpline
    from scipy.special import ndtr

    ordered = np.sort(values[~np.isnan(values)])
    low, high = ordered[0], ordered[-1]
    seen = ordered[
        np.linspace(0, len(ordered) - 1, min(len(ordered), MOST_ROWS_FOR_KNOTS), dtype=int)
    ]
    degree = min(most + 1, 3)
    count = most + 1 - degree
    places = np.linspace(-OUTER_KNOT, OUTER_KNOT, count) if count > 1 else np.zeros(count)
    inner = np.unique(np.quantile(seen, ndtr(places)))
    knots = np.r_[
        [low] * (degree + 1), inner[(inner > low) & (inner < high)], [high] * (degree + 1)
    ]
    size = len(knots) - degree - 1
    if low == high:
        return lambda new: np.empty((0, *new.shape))
    # These coefficients make a B-spline the line itself (Greville's abscissae).
    line = np.convolve(knots[1:-1], np.full(degree, 1 / degree), "valid")
    flat = np.column_stack((np.ones(size), (line - seen.mean()) / (high - low)))
    basis = BSpline(knots, np.eye(size), degree)(seen)
    gram = basis.T @ basis / len(seen)
    curved = np.eye(size) - flat @ np.linalg.solve(flat.T @ gram @ flat, flat.T @ gram)
    if not len(bends := whitening(curved.T @ gram @ curved, _ROUNDING)):
        return lambda new: np.empty((0, *new.shape))
    spline = BSpline(knots, curved @ bends.T, degree)
    return lambda new: np.moveaxis(spline(new), -1, 0)
