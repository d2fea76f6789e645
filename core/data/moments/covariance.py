"""Weighted covariances and correlations of columns."""

import numpy as np

from core.runtime.arrays import Floats
from core.runtime.context import Context
from core.runtime.jit import inlined, kernel

# Products are cut into tiles of this many columns, whatever the number of cores.
TILE = 512
# A variance this small beside the mean square is rounding error.
CONSTANT = 1e-13

# With no more columns, BLAS spends longer on weighting and packing them than on their products.
_FEW_COLUMNS, _ROWS_AT_ONCE = 64, 1024

Four = tuple[float, float, float, float]

_ONE_CORE = Context().nested()


def covariance(values: Floats, weights: Floats | None, context: Context = _ONE_CORE) -> Floats:
    """The covariance of (columns, rows) that lie near zero. A constant column gets variance 0."""
    q, n = values.shape
    shares = np.full(n, 1 / n) if weights is None else weights / weights.sum()
    if weights is None:
        result = products(values, context)
        result /= n
    elif q > _FEW_COLUMNS:
        result = products(values * np.sqrt(shares), context)
    else:
        result = np.zeros((q, q))
        _add_weighted(np.require(values, None, "CW"), shares, result)
    mean = values @ shares
    result -= mean[:, None] * mean
    if len(constant := (result.diagonal() <= CONSTANT * mean**2).nonzero()[0]):
        result[constant] = result[:, constant] = 0.0
    return result


@kernel
def _add_weighted(values: Floats, shares: Floats, out: Floats) -> None:
    """Four columns meet four others at once, so each number that is loaded serves four sums."""
    q = len(values)
    for start in range(0, len(shares), _ROWS_AT_ONCE):
        end = start + _ROWS_AT_ONCE
        weights = shares[start:end]
        for a in range(0, q, 4):
            a0, a1, a2, a3 = _four_columns(values, a, start, end)
            for b in range(0, a + 1, 4):
                b0, b1, b2, b3 = _four_columns(values, b, start, end)
                s0 = s1 = s2 = s3 = (0.0, 0.0, 0.0, 0.0)
                for i in range(len(weights)):
                    w = weights[i]
                    row = b0[i] * w, b1[i] * w, b2[i] * w, b3[i] * w
                    s0, s1 = _plus(s0, a0[i], row), _plus(s1, a1[i], row)
                    s2, s3 = _plus(s2, a2[i], row), _plus(s3, a3[i], row)
                for x in range(a, min(a + 4, q)):
                    for y in range(b, min(b + 4, x + 1)):
                        out[x, y] = out[y, x] = out[x, y] + (s0, s1, s2, s3)[x - a][y - b]


@inlined
def _four_columns(values: Floats, first: int, start: int, end: int) -> tuple[Floats, ...]:
    """The last column stands in for any beyond it."""
    last = len(values) - 1
    return (
        values[first, start:end],
        values[min(first + 1, last), start:end],
        values[min(first + 2, last), start:end],
        values[min(first + 3, last), start:end],
    )


@inlined
def _plus(sums: Four, factor: float, row: Four) -> Four:
    a, b, c, d = sums
    return a + factor * row[0], b + factor * row[1], c + factor * row[2], d + factor * row[3]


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
    correlation.flat[:: len(scale) + 1] = 1.0
    return correlation, scale
