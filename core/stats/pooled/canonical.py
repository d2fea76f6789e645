"""A test of the partial correlations between two blocks of columns. Its statistic is z.

For two single columns it is Fisher's z; for one and a block, Bartlett's form of Wilks's test.
A stack gives the statistic its variance, and rare levels widen its null distribution.
"""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.data.moments import MATERIAL_SPARSENESS, Moments
from core.jit import implements, inlined, inner
from core.stats.gaussian.cholesky import SINGULAR
from core.stats.interface import dependence
from core.stats.pooled.residuals import EMPTY, Residuals, extend, residuals
from core.stats.pooled.spread import Spread, combine, pool, project, spread
from core.stats.tails import f_z


class CanonicalTest(NamedTuple):
    # As in `Moments`; `sparseness` is empty if it matters for no pair.
    n: float
    offsets: Ints
    leading: Ints
    sparseness: Floats
    # Those of the conditioning set, followed by x's and then by each target's in turn.
    residuals: Residuals
    # A copy of x's.
    x_columns: Ints
    x_coefficients: Floats
    # One of x's residuals' covariance with each of y's columns.
    covariances: Floats
    spread: Spread


def canonical_test(moments: Moments) -> CanonicalTest:
    q, widest = len(moments.correlation), moments.leading.max()
    return CanonicalTest(
        float(moments.n_eff),
        moments.offsets,
        moments.leading,
        np.empty((0, 0)) if moments.sparseness is None else moments.sparseness,
        residuals(moments),
        np.empty(q, np.int64),
        np.empty((widest, q)),
        np.empty(widest),
        spread(moments),
    )


def budget(moments: Moments) -> int:
    """Fewer tests as each takes longer, with wider blocks and more members."""
    width = len(moments.correlation) / len(moments.leading)
    members = moments.stack.deviations.shape[1] if moments.stack else 0
    return max(int(2**20 / width**2 / (1 + members / 64)), 2**13)


@implements(dependence, CanonicalTest)
def _dependence(test: CanonicalTest, x: int, given: Ints, targets: Ints, out: Floats) -> None:
    _test_targets(test, x, given, targets, out)


@inner
def _test_targets(test: CanonicalTest, x: int, given: Ints, targets: Ints, out: Floats) -> None:
    offsets, leading, residuals = test.offsets, test.leading, test.residuals
    start = EMPTY
    for v in given:
        start = extend(residuals, start, offsets[v], offsets[v + 1] - offsets[v])
    x_end = extend(residuals, start, offsets[x], leading[x])
    for t in range(x_end):
        test.x_columns[t] = residuals.columns[t]
        for i in range(max(t, start), x_end):
            test.x_coefficients[i - start, t] = residuals.coefficients[i, t]
    x_columns, x_coefficients = test.x_columns[:x_end], test.x_coefficients[: x_end - start]
    has_stack = len(test.spread.deviations) > 0
    if has_stack:
        project(test.spread, x_columns, x_coefficients, residuals.columns, EMPTY, start)

    for index, y in enumerate(targets):
        y_end = extend(residuals, start, offsets[y], leading[y])
        x_width, y_width = x_end - start, y_end - start
        if leading[x] == 0 or leading[y] == 0:
            # All its levels but one are rare, and those are no evidence for an edge.
            out[index] = 0.0
        elif x_width == 0 or y_width == 0 or test.n <= start + x_width + y_width + 1:
            out[index] = np.inf
        else:
            squares = _squared_correlations(test, start, x_end, y_end)
            cells = x_width * y_width
            sparseness = test.sparseness[x, y] if len(test.sparseness) else 1.0
            effect, numerator, denominator = 1.0, float(cells), math.inf
            if has_stack:
                project(test.spread, x_columns, x_coefficients, residuals.columns, start, y_end)
                combine(test.spread, residuals, start, y_end, x_width)
                # Where two rare levels never meet, a design's variance comes out far too small.
                least = 1.0 if sparseness > MATERIAL_SPARSENESS else SINGULAR
                unit = (1 + squares / cells) / test.n
                effect, numerator, denominator = pool(test.spread, cells, unit, least)
            statistic = _chi_squared(squares, x_width, y_width, test.n - start)
            out[index] = f_z(statistic / (cells * effect), numerator / sparseness, denominator)


@inlined
def _squared_correlations(test: CanonicalTest, start: int, x_end: int, y_end: int) -> float:
    """The sum over x's and y's residuals, which is that of the squared canonical correlations."""
    correlation, _, columns, coefficients = test.residuals
    total = 0.0
    for i in range(x_end - start):
        for j in range(start, y_end):
            covariance = 0.0
            for t in range(start + i + 1):
                covariance += test.x_coefficients[i, t] * correlation[test.x_columns[t], columns[j]]
            test.covariances[j - start] = covariance
            # x's residual is uncorrelated with the conditioning set, so only y's columns count.
            r = 0.0
            for s in range(start, j + 1):
                r += coefficients[j, s] * test.covariances[s - start]
            total += r * r
    return total


@inlined
def _chi_squared(squares: float, x_width: int, y_width: int, n: float) -> float:
    """`n` is less the columns conditioned on."""
    narrow, wide = min(x_width, y_width), max(x_width, y_width)
    mean = min(squares / narrow, 1 - SINGULAR)
    if wide == 1:
        r = math.sqrt(mean)
        return (n - 3) * (0.5 * math.log((1 + r) / (1 - r))) ** 2
    return -narrow * (n - 2 - wide / 2) * math.log1p(-mean)
