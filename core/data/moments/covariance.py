"""Weighted covariances and correlations of columns."""

import numpy as np

from core.runtime.arrays import Floats
from core.runtime.context import Context
from core.runtime.jit import kernel

# Products are cut into tiles of this many columns, whatever the number of cores.
TILE = 512
# A variance this small beside the mean square is rounding error.
CONSTANT = 1e-13

# With no more columns, BLAS spends longer on weighting and packing them than on their products.
_FEW_COLUMNS, _ROWS_AT_ONCE = 32, 512

_ONE_CORE = Context().nested()


def covariance(values: Floats, weights: Floats | None, context: Context = _ONE_CORE) -> Floats:
    """The covariance of (columns, rows) that lie near zero. A constant column gets variance 0."""
    (q, n), shares = values.shape, None if weights is None else weights / weights.sum()
    if shares is None:
        mean, result = values @ np.full(n, 1 / n), products(values, context)
        result /= n
    elif q > _FEW_COLUMNS:
        mean, result = values @ shares, products(values * np.sqrt(shares), context)
    else:
        mean, result, values = np.zeros(q), np.zeros((q, q)), np.require(values, None, ("C", "W"))
        _add_weighted(values, shares, np.empty(_ROWS_AT_ONCE), mean, result)
    result -= mean[:, None] * mean
    constant = np.flatnonzero(result.diagonal() <= CONSTANT * mean**2)
    result[constant] = result[:, constant] = 0.0
    return result


@kernel
def _add_weighted(values: Floats, shares: Floats, row: Floats, mean: Floats, out: Floats) -> None:
    for start in range(0, len(shares), len(row)):
        end = start + len(row)
        weights = shares[start:end]
        for a in range(len(values)):
            column, total = values[a, start:end], 0.0
            for i in range(len(weights)):
                row[i] = weighted = column[i] * weights[i]
                total += weighted
            mean[a] += total
            for b in range(a + 1):
                column, total = values[b, start:end], 0.0
                for i in range(len(weights)):
                    total += row[i] * column[i]
                out[a, b] = out[b, a] = out[a, b] + total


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
    correlation = inverse[:, None] * inverse
    correlation *= covariance
    np.fill_diagonal(correlation, 1.0)
    return correlation, scale
