"""Weighted covariances and correlations of columns."""

import numpy as np

from core.runtime.arrays import Floats
from core.runtime.context import Context

# Products are cut into tiles of this many columns, whatever the number of cores.
TILE = 512
# A variance this small beside the mean square is rounding error.
CONSTANT = 1e-13

_ONE_CORE = Context().nested()


def covariance(values: Floats, weights: Floats | None, context: Context = _ONE_CORE) -> Floats:
    """The covariance of (columns, rows) that lie near zero. A constant column gets variance 0."""
    n = values.shape[1]
    shares = np.full(n, 1 / n) if weights is None else weights / weights.sum()
    mean = values @ shares
    result = products(values if weights is None else values * np.sqrt(shares), context)
    if weights is None:
        result /= n
    result -= np.outer(mean, mean)
    constant = np.flatnonzero(result.diagonal() <= CONSTANT * mean**2)
    result[constant] = result[:, constant] = 0.0
    return result


def products(values: Floats, context: Context) -> Floats:
    """values @ values.T, exactly symmetric."""
    q = len(values)
    if q <= TILE:
        return values @ values.T
    result = np.empty((q, q))
    parts = [slice(start, start + TILE) for start in range(0, q, TILE)]
    tiles = [(a, b) for i, a in enumerate(parts) for b in parts[:i]] + [(a, a) for a in parts]

    def multiply(index: int) -> None:
        context.progress("correlations", index, len(tiles))
        a, b = tiles[index]
        np.matmul(values[a], values[b].T, out=result[a, b])
        if a != b:
            result[b, a] = result[a, b].T

    context.map(multiply, range(len(tiles)))
    return result


def standardise(covariance: Floats) -> tuple[Floats, Floats]:
    """The correlation and the scale. A constant column is uncorrelated with all others."""
    scale = np.sqrt(np.maximum(covariance.diagonal(), 0))
    inverse = 1 / np.where(scale > 0, scale, np.inf)
    correlation = np.outer(inverse, inverse)
    correlation *= covariance
    np.fill_diagonal(correlation, 1.0)
    return correlation, scale
