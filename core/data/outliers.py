"""Cells far beyond what a column's own tail leads one to expect."""

import math

import numpy as np

from core.runtime.arrays import Bools, Floats

# A normal column's bounds are about 9 standard deviations out, and a log-normal one's far further.
_REACH = 2.5
_ROWS_FOR_QUANTILES = 20_000


def gross_outliers(values: Floats) -> Bools:
    """Each tail is extended from its 75% and 95% points, on a scale that turns logarithmic."""
    some = values[:: math.ceil(len(values) / _ROWS_FOR_QUANTILES)]
    if np.isnan(some).all():
        return np.zeros(len(values), np.bool_)
    points = np.quantile(some[~np.isnan(some)], [0.05, 0.25, 0.5, 0.75, 0.95])
    if not (np.diff(points) > 0).all():
        return np.zeros(len(values), np.bool_)
    centre, scale = points[2], (points[3] - points[1]) / 1.35
    bent = np.arcsinh((points - centre) / scale)
    outer, inner = bent[[0, 4]], bent[[1, 3]]
    low, high = centre + scale * np.sinh(outer + _REACH * (outer - inner))
    return np.asarray((values < low) | (values > high))


def without_outliers(values: Floats) -> Floats:
    """(variables, rows), with those cells missing."""
    return np.array([np.where(gross_outliers(own), np.nan, own) for own in values]).reshape(
        values.shape
    )
