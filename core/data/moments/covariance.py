"""Weighted covariances and correlations of columns.

BLAS would need a weighted copy of the data, and more passes for the means. One kernel that centres
and weights a panel of columns while it is in the cache is quicker, with few columns and with many.
"""

import numpy as np

from core.data.moments.lookup import LookedUp
from core.runtime.arrays import Floats, for_kernel, vector_rows
from core.runtime.context import Context
from core.runtime.jit import inlined, inner, kernel

# A variance this small beside the mean square is rounding error.
CONSTANT = 1e-13

# A panel's columns and rows, whatever the number of cores. It takes half a megabyte.
_PANEL, _ROWS_AT_ONCE = 120, 512

# Columns that are looked up are made a stretch of rows at a time.
_STRETCH_CELLS, _FEWEST_ROWS = 2**21, 2048

_ONE_CORE = Context().nested()

Three = tuple[float, float, float]


def covariance(
    values: Floats | LookedUp, weights: Floats | None, context: Context = _ONE_CORE
) -> Floats:
    """The covariance of (columns, rows) that lie near zero. A constant column gets variance 0."""
    if isinstance(values, LookedUp):
        mean, result = _by_stretches(values, weights, context)
    else:
        mean, result = _at_once(values, weights, context)
    if len(constant := (result.diagonal() <= CONSTANT * mean**2).nonzero()[0]):
        result[constant] = result[:, constant] = 0.0
    return result


def _by_stretches(
    values: LookedUp, weights: Floats | None, context: Context
) -> tuple[Floats, Floats]:
    """The covariance within the stretches of rows, plus that between their means."""
    q, n = values.shape
    shares = np.full(n, 1 / n) if weights is None else weights / weights.sum()
    step, within, means, sizes = max(_STRETCH_CELLS // q, _FEWEST_ROWS), np.zeros((q, q)), [], []
    for rows in (slice(start, start + step) for start in range(0, n, step)):
        if size := shares[rows].sum():
            mean, own = _at_once(values[:, rows], shares[rows], context)
            within += own * size
            means.append(mean)
            sizes.append(size)
    mean, between = _at_once(np.transpose(means), np.array(sizes), context)
    return mean, within + between


def _at_once(values: Floats, weights: Floats | None, context: Context) -> tuple[Floats, Floats]:
    """The mean and the covariance."""
    values, (q, n) = for_kernel(values), values.shape
    weights = np.ones(n) if weights is None else for_kernel(weights)
    mean, result = np.empty(q), np.zeros((q, q))

    def fill(first: int) -> None:
        context.progress("correlations", first, q)
        scratch = vector_rows(min(_PANEL, q - first) + 4, _ROWS_AT_ONCE + 8)
        _fill_panel(values, weights, first, scratch, mean, result)

    context.map(fill, range(0, q, _PANEL))
    return mean, result


@kernel
def _fill_panel(
    values: Floats, weights: Floats, first: int, scratch: Floats, mean: Floats, out: Floats
) -> None:
    """The covariances of the panel's columns with each other, and with all later ones."""
    panel = scratch[4:]
    (q, n), last, total = values.shape, first + len(panel), 0.0
    for i in range(n):
        total += weights[i]
    for b in range(first, last):
        weighted = 0.0
        for i in range(n):
            weighted += values[b, i] * weights[i]
        mean[b] = weighted / total
    for start in range(0, n, _ROWS_AT_ONCE):
        part = weights[start : start + _ROWS_AT_ONCE]
        for b in range(first, last):
            column, row, centre = values[b, start:], panel[b - first], mean[b]
            for i in range(len(part)):
                row[i] = (column[i] - centre) * part[i]
        _add_products(values, start, len(part), first, scratch, out)
    for a in range(first, q):
        for b in range(first, min(a + 1, last)):
            out[a, b] = out[b, a] = out[a, b] / total


@inner
def _add_products(
    values: Floats, start: int, count: int, first: int, scratch: Floats, out: Floats
) -> None:
    """Four columns meet three at once, which fills the sixteen vector registers of most processors.

    At an edge, the last column stands in for any beyond it.
    """
    panel = scratch[4:]
    q, width = len(values), len(panel)
    a0, a1, a2, a3 = scratch[0], scratch[1], scratch[2], scratch[3]
    for a in range(first, q, 4):
        for x in range(4):
            column, row = values[min(a + x, q - 1), start:], scratch[x]
            for i in range(count):
                row[i] = column[i]
        for b in range(0, min(width, a + 4 - first), 3):
            b0, b1, b2 = panel[b], panel[min(b + 1, width - 1)], panel[min(b + 2, width - 1)]
            s0 = s1 = s2 = s3 = (0.0, 0.0, 0.0)
            for i in range(count):
                three = b0[i], b1[i], b2[i]
                s0, s1 = _plus(s0, a0[i], three), _plus(s1, a1[i], three)
                s2, s3 = _plus(s2, a2[i], three), _plus(s3, a3[i], three)
            for x, sums in enumerate((s0, s1, s2, s3)):
                for y in range(3):
                    if a + x < q and b + y < width:
                        out[a + x, first + b + y] += sums[y]


@inlined
def _plus(sums: Three, factor: float, row: Three) -> Three:
    return sums[0] + factor * row[0], sums[1] + factor * row[1], sums[2] + factor * row[2]


def standardise(covariance: Floats) -> tuple[Floats, Floats]:
    """The correlation and the scale. A constant column is uncorrelated with all others."""
    covariance = for_kernel(covariance)
    correlation, scale = np.empty_like(covariance), np.empty(len(covariance))
    _standardise(covariance, correlation, scale)
    return correlation, scale


@kernel
def _standardise(covariance: Floats, correlation: Floats, scale: Floats) -> None:
    for a in range(len(scale)):
        scale[a] = np.sqrt(np.maximum(covariance[a, a], 0.0))
    for a in range(len(scale)):
        for b in range(len(scale)):
            # Three factors could be regrouped, and the result would not be exactly symmetric.
            product = scale[a] * scale[b]
            correlation[a, b] = covariance[a, b] / product if product > 0 else 0.0
        correlation[a, a] = 1.0
