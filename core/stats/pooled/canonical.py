"""A test of the partial correlations between two blocks of columns. Its statistic is z.

For two single columns it is Fisher's z; for one and a block, Bartlett's form of Wilks's test.
Replicates give the statistic its variance, and rare levels widen its null distribution.
Between two variables with levels, it also allows for curvature and for heteroscedasticity.

With curves, a second test takes each variable's curve against the other's line, and the clearer of
the two decides. One test of all the correlations would have little power against a line.
"""

import math
from typing import NamedTuple

import numpy as np

from core.data.moments.blocks import BENDS
from core.data.moments.matrix import MATERIAL_SPARSENESS, Moments
from core.runtime.arrays import Bools, Floats, Ints
from core.runtime.cholesky import SINGULAR
from core.runtime.jit import implements, inlined, inner
from core.stats.interface import dependence, reference
from core.stats.pooled.heteroscedasticity import (
    Heteroscedasticity,
    fit_variances,
    heteroscedasticity,
    variance_ratio,
)
from core.stats.pooled.rao_scott import Pairing, RaoScott, combine, pool, project, rao_scott, span
from core.stats.pooled.residuals import EMPTY, Residuals, add_columns, residuals
from core.stats.tails import larger_of_two_z, recorded, recorded_f_z, resampling_bias


class CanonicalTest(NamedTuple):
    # As in `Moments`; `sparseness` is empty if it matters for no pair.
    n: float
    is_redrawn: bool
    offsets: Ints
    leading: Ints
    shaped: Ints
    has_levels: Bools
    # Each variable's first column of curvature, or 0 if it has none.
    bends: Ints
    sparseness: Floats
    # Those of the conditioning set, followed by x's and then by each target's in turn.
    residuals: Residuals
    # A copy of x's.
    x_columns: Ints
    x_coefficients: Floats
    # One of x's residuals' covariance with each of y's columns.
    covariances: Floats
    rao_scott: RaoScott
    heteroscedasticity: Heteroscedasticity
    last: Floats


def canonical_test(moments: Moments) -> CanonicalTest:
    q, widest = len(moments.correlation), moments.blocks.shaped.max()
    blocks, bends = moments.blocks, np.zeros_like(moments.leading)
    bends[blocks.curved] = blocks.offsets[-1] + BENDS * np.arange(len(blocks.curved))
    return CanonicalTest(
        n=float(moments.n_eff),
        is_redrawn=moments.is_redrawn,
        offsets=moments.offsets,
        leading=moments.leading,
        shaped=blocks.shaped,
        has_levels=blocks.has_levels,
        bends=bends,
        sparseness=np.empty((0, 0)) if moments.sparseness is None else moments.sparseness,
        residuals=residuals(moments),
        x_columns=np.empty(q, np.int64),
        x_coefficients=np.empty((widest, q)),
        covariances=np.empty(widest),
        rao_scott=rao_scott(moments),
        heteroscedasticity=heteroscedasticity(moments),
        last=np.empty(3),
    )


def budget(moments: Moments) -> int:
    """Fewer tests as each takes longer, with wider blocks and more members."""
    width = moments.offsets[-1] / len(moments.leading)
    members = moments.replicates.deviations.shape[1] if moments.replicates else 0
    return max(int(2**18 / width**2 / (1 + members / 64)), 2**13)


@implements(reference, CanonicalTest)
def _reference(test: CanonicalTest, z: float) -> tuple[float, float, float]:
    return recorded(test.last, z)


@implements(dependence, CanonicalTest)
def _dependence(test: CanonicalTest, x: int, given: Ints, targets: Ints, out: Floats) -> None:
    _test_targets(test, x, given, targets, out)


@inner
def _test_targets(test: CanonicalTest, x: int, given: Ints, targets: Ints, out: Floats) -> None:
    offsets, residuals = test.offsets, test.residuals
    start = EMPTY
    for v in given:
        start = add_columns(residuals, start, offsets[v], offsets[v + 1] - offsets[v])
    # Pairs in which both have levels come last, as they condition on curvature too.
    x_has_levels = test.has_levels[x] and len(given) > 0
    for both_levels in (False, True):
        x_lines = x_end = -1
        for index, y in enumerate(targets):
            if (x_has_levels and test.has_levels[y]) != both_levels:
                continue
            if x_end < 0:
                for v in given:
                    if both_levels and test.bends[v]:
                        start = add_columns(residuals, start, test.bends[v], EMPTY + BENDS)
                x_lines, x_end = _take_x(test, x, start)
                if both_levels:
                    _fit_variances(test, x, start, test.heteroscedasticity.x_variances)
            out[index] = _deviate(test, x, y, (start, x_lines, x_end), both_levels)


@inlined
def _add_variable(test: CanonicalTest, v: int, start: int) -> tuple[int, int]:
    """Returns where the residuals of its leading columns end, and where those of its curve do."""
    first, leading = test.offsets[v], test.leading[v]
    lines = add_columns(test.residuals, start, first, leading)
    return lines, add_columns(test.residuals, lines, first + leading, test.shaped[v] - leading)


@inlined
def _take_x(test: CanonicalTest, x: int, start: int) -> tuple[int, int]:
    """Work out all that depends only on x and the `start` columns conditioned on."""
    residuals = test.residuals
    x_lines, x_end = _add_variable(test, x, start)
    for t in range(x_end):
        test.x_columns[t] = residuals.columns[t]
        for i in range(max(t, start), x_end):
            test.x_coefficients[i - start, t] = residuals.coefficients[i, t]
    _project(test, start, x_end, EMPTY, start)
    return x_lines, x_end


@inlined
def _project(test: CanonicalTest, start: int, x_end: int, first: int, last: int) -> None:
    if len(test.rao_scott.deviations):
        x_columns, x_coefficients = test.x_columns[:x_end], test.x_coefficients[: x_end - start]
        project(test.rao_scott, x_columns, x_coefficients, test.residuals.columns, first, last)


@inlined
def _fit_variances(test: CanonicalTest, v: int, start: int, out: Floats) -> None:
    if len(out):
        first, last = test.offsets[v], test.offsets[v + 1]
        middle = first + test.leading[v]
        fit_variances(test.heteroscedasticity, test.residuals, start, first, middle, last, out)


@inlined
def _deviate(
    test: CanonicalTest, x: int, y: int, ends: tuple[int, int, int], both_levels: bool
) -> float:
    """`ends` are those of the residuals of the set, of x's leading columns and of x's curve."""
    if test.leading[x] == 0 or test.leading[y] == 0:
        # All its levels but one are rare, and those are no evidence for an edge.
        return 0.0
    start, x_lines, x_end = ends
    y_lines, y_end = _add_variable(test, y, start)
    if x_lines == start or y_lines == start or test.n <= x_end + y_end - start + 1:
        return np.inf
    _project(test, start, x_end, start, y_end)
    sparseness = test.sparseness[x, y] if len(test.sparseness) else 1.0
    ratio = 1.0
    if both_levels and len(test.heteroscedasticity.fitted):
        _fit_variances(test, y, start, test.heteroscedasticity.y_variances)
        ratio = max(variance_ratio(test.heteroscedasticity), _least_effect(sparseness))
    x_width, y_width = x_lines - start, y_lines - start
    has_curves, z = x_end > x_lines or y_end > y_lines, 0.0
    for part in range(1 + has_curves):
        cells = Pairing(x_width, y_width, x_end - start, y_end - start, part == 1)
        z = max(z, _deviate_of_cells(test, start, cells, sparseness, ratio))
    return recorded_f_z(test.last, larger_of_two_z(z) ** 2, 1.0, math.inf) if has_curves else z


@inlined
def _least_effect(sparseness: float) -> float:
    """Where two rare levels seldom meet, an estimated variance can come out far too small."""
    return 1.0 if sparseness > MATERIAL_SPARSENESS else SINGULAR


@inlined
def _deviate_of_cells(
    test: CanonicalTest, start: int, cells: Pairing, sparseness: float, variance_ratio: float
) -> float:
    squares, count = _squared_correlations(test, start, cells)
    effect, numerator, denominator = 1.0, float(count), math.inf
    if len(test.rao_scott.deviations):
        combine(test.rao_scott, test.residuals, start, cells)
        unit, least = (1 + squares / count) / test.n, _least_effect(sparseness)
        effect, numerator, denominator = pool(test.rao_scott, count, unit, least)
    narrow = min(cells.x_lines, cells.y_lines)
    statistic = _chi_squared(squares, narrow, count / narrow, test.n - start)
    statistic = statistic / (effect * variance_ratio) - resampling_bias(test.is_redrawn, count)
    return recorded_f_z(test.last, statistic / count, numerator / sparseness, denominator)


@inlined
def _squared_correlations(test: CanonicalTest, start: int, cells: Pairing) -> tuple[float, int]:
    """Their sum over the cells, and how many those are."""
    correlation, _, columns, coefficients = test.residuals
    total, count = 0.0, EMPTY
    for i in range(cells.x_width if cells.of_curves else cells.x_lines):
        first, last = span(cells, i)
        for j in range(start, start + last):
            covariance = 0.0
            for t in range(start + i + 1):
                covariance += test.x_coefficients[i, t] * correlation[test.x_columns[t], columns[j]]
            test.covariances[j - start] = covariance
            # x's residual is uncorrelated with the conditioning set, so only y's columns count.
            r = 0.0
            for s in range(start, j + 1):
                r += coefficients[j, s] * test.covariances[s - start]
            total += r * r if j >= start + first else 0.0
        count += last - first
    return total, count


@inlined
def _chi_squared(squares: float, narrow: int, wide: float, n: float) -> float:
    """`n` is less the columns conditioned on."""
    mean = min(squares / narrow, 1 - SINGULAR)
    if wide == 1:
        r = math.sqrt(mean)
        return (n - 3) * (0.5 * math.log((1 + r) / (1 - r))) ** 2
    return -narrow * (n - 2 - wide / 2) * math.log1p(-mean)
