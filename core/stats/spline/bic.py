"""The BIC of an additive model: each parent acts through a line, or a curve if that pays.

A curve fits one direction better than the other, so equivalent graphs can differ in score.
"""

import math
from typing import NamedTuple

import numpy as np

from core.data.moments.matrix import Moments
from core.runtime.arrays import LANES, Floats, Ints, vector_rows
from core.runtime.cholesky import SINGULAR
from core.runtime.jit import expect_short_loops, implements, inlined, inner
from core.runtime.lanes import filled, store
from core.stats.bound import cost_once
from core.stats.interface import cost
from core.stats.pooled.bic import RIDGE, log_determinants, surcharges
from core.stats.pooled.residuals import EMPTY
from core.stats.spline.sweeps import log_residual, sweep

# No family has more columns.
MOST_COLUMNS = 1024
CHILD, SIZE, PARENTS = range(3)


class Model(NamedTuple):
    # As in `Blocks` and `BlockBic`.
    correlation: Floats
    offsets: Ints
    leading: Ints
    shaped: Ints
    own: Floats
    n: float
    per_parameter: float
    surcharge: Floats
    most_columns: int
    # The summed squared correlations between two variables' columns. The diagonal bounds how far
    # a variable's own columns are from uncorrelated.
    overlap: Floats


class Fit(NamedTuple):
    """The family last fitted."""

    # Its child, its size, and its parents in ascending order.
    family: Ints
    # Where each parent's columns start in `swept`, and how many are in use. The child's follow.
    starts: Ints
    widths: Ints
    columns: Ints
    # The places in `swept` of the columns in use, and then of the child's.
    live: Ints
    swept: Floats
    factors: Floats
    # The log determinant of the child's residuals, and the cost.
    outcome: Floats


class SplineBic(NamedTuple):
    model: Model
    fit: Fit
    places: Ints
    small: Floats
    # Each residual of the child: its covariance with every column.
    covariances: Floats
    # For a window of candidates' columns: their correlations with the columns in use, and minus
    # their coefficients on those. Rows go by the places in `swept`.
    window: Floats
    coefficients: Floats
    # The covariance of one candidate's residuals and the child's.
    joint: Floats
    overlaps: Floats


def spline_bic(moments: Moments, penalty: float) -> SplineBic:
    blocks, n = moments.blocks, float(moments.n_score)
    p, q, widest = len(blocks.leading), len(moments.correlation), int(blocks.shaped.max()) + 1
    correlation = moments.correlation.copy()
    correlation.flat[:: q + 1] += RIDGE * (blocks.is_level | (blocks.places > 0))
    most = int(min(n - 1, q, MOST_COLUMNS))
    room = max(most, widest)
    model = Model(
        correlation=correlation,
        offsets=blocks.offsets,
        leading=blocks.leading,
        shaped=blocks.shaped,
        own=log_determinants(correlation, blocks.offsets, blocks.leading),
        n=n,
        per_parameter=penalty * math.log(n),
        surcharge=surcharges(moments),
        most_columns=most,
        overlap=_overlap(moments),
    )
    starts, widths = np.empty((2, p + 1), np.int64)
    fit = Fit(
        np.full(PARENTS + p, -1),
        starts,
        widths,
        columns=np.empty(room, np.int64),
        live=np.empty(room, np.int64),
        # Rows an even number of runs long would crowd into a few sets of the processor's cache.
        swept=vector_rows(room, (-(-room // LANES) | 1) * LANES),
        factors=np.empty(room),
        outcome=np.empty(2),
    )
    window = vector_rows(room, widest + LANES)
    window[:] = 0.0
    return SplineBic(
        model,
        fit,
        places=np.empty(2 * widest, np.int64),
        small=np.empty((2 * widest, 2 * widest)),
        covariances=vector_rows(widest, q),
        window=window,
        coefficients=vector_rows(room, widest),
        joint=vector_rows(2 * widest, 2 * widest),
        overlaps=vector_rows(1, p)[0],
    )


def _overlap(moments: Moments) -> Floats:
    squares, starts = np.square(moments.correlation), moments.offsets[:-1]
    np.fill_diagonal(squares, 0.0)
    overlap = np.add.reduceat(np.add.reduceat(squares, starts, axis=1), starts, axis=0)
    np.fill_diagonal(overlap, np.sqrt(overlap.diagonal()))
    return overlap


@inlined
def price(model: Model, v: int, u: int, width: int) -> float:
    surcharge: float = model.surcharge[v, u] if len(model.surcharge) else 1.0
    return float(model.per_parameter * model.leading[v] * width * surcharge)


@inlined
def _is_fitted(fit: Fit, v: int, parents: Ints) -> bool:
    """If it is not, make it the family to fit. Sorted, a family has one rounding error."""
    members = fit.family[PARENTS:]
    is_same = fit.family[CHILD] == v and fit.family[SIZE] == len(parents)
    for i in range(len(parents)):
        is_same = is_same and members[i] == parents[i]
    fit.family[CHILD], fit.family[SIZE] = v, len(parents)
    for i in range(EMPTY if is_same else len(parents)):
        at = i
        while at > 0 and members[at - 1] > parents[i]:
            members[at] = members[at - 1]
            at -= 1
        members[at] = parents[i]
    return bool(is_same)


@inner
def fit_family(score: SplineBic, v: int, parents: Ints) -> float:
    """Start with every curve, and straighten the one that pays least until all pay."""
    expect_short_loops()
    model, fit, size = score.model, score.fit, len(parents)
    if _is_fitted(fit, v, parents):
        return float(fit.outcome[1])
    fit.outcome[1], members = np.inf, fit.family[PARENTS : PARENTS + size]
    count = _regress(model, fit, v, members)
    if count < 0:
        return np.inf
    while True:
        misfit = misfit_without(score, v, size, EMPTY)
        worst, most = -1, 0.0
        for i, u in enumerate(members):
            if fit.widths[i] > model.leading[u]:
                saving = price(model, v, u, fit.widths[i] - model.leading[u])
                saving -= model.n * (misfit_without(score, v, i, model.leading[u]) - misfit)
                if saving > most:
                    worst, most = i, saving
        if worst < 0:
            break
        start, line = fit.starts[worst], model.leading[members[worst]]
        end, fit.widths[worst] = start + fit.widths[worst], line
        live = fit.live[: list_live(model, fit)]
        sweep(fit.swept, count, start + line, end, live, fit.factors)
    total = model.n * (misfit - model.own[v])
    for i, u in enumerate(members):
        total += price(model, v, u, fit.widths[i])
    fit.outcome[0], fit.outcome[1] = misfit, total
    return float(total)


@inlined
def _regress(model: Model, fit: Fit, v: int, parents: Ints) -> int:
    """Regress v on all its parents' columns. Returns the size of `swept`, or -1 on failure."""
    lines = curves = model.leading[v]
    for u in parents:
        lines, curves = lines + model.leading[u], curves + model.shaped[u]
    if len(parents) > 0 and lines > model.most_columns:
        return -1
    count, size = 0, len(parents)
    for i in range(size + 1):
        u = parents[i] if i < size else v
        width = model.shaped[u] if i < size and curves <= model.most_columns else model.leading[u]
        fit.starts[i], fit.widths[i] = count, width
        for k in range(width):
            fit.columns[count + k] = model.offsets[u] + k
        count += width
    fit.widths[size] = 0
    for i in range(count):
        row, source = fit.swept[i], model.correlation[fit.columns[i]]
        store(row, (count - 1) // LANES * LANES, filled(0.0))
        for j in range(count):
            row[j] = source[np.uint64(fit.columns[j])]
    live = fit.live[: list_live(model, fit)]
    for i in range(size):
        least = sweep(fit.swept, count, fit.starts[i], fit.starts[i + 1], live, fit.factors)
        if not least > SINGULAR:
            return -1
    return count


@inlined
def list_live(model: Model, fit: Fit) -> int:
    """Fill `live`, and return its length."""
    size, count = fit.family[SIZE], 0
    for i in range(size + 1):
        for k in range(fit.widths[i] if i < size else model.leading[fit.family[CHILD]]):
            fit.live[count] = fit.starts[i] + k
            count += 1
    return count


@inlined
def misfit_without(score: SplineBic, v: int, i: int, kept: int) -> float:
    """The log determinant of v's residuals, if its i-th parent kept only so many columns."""
    fit, places, responses = score.fit, score.places, score.model.leading[v]
    dropped = fit.widths[i] - kept
    for k in range(dropped):
        places[k] = fit.starts[i] + kept + k
    for k in range(responses):
        places[dropped + k] = fit.starts[fit.family[SIZE]] + k
    return log_residual(fit.swept, places[: dropped + responses], responses, score.small)


@implements(cost, SplineBic)
def _cost(score: SplineBic, v: int, parents: Ints) -> float:
    return fit_family(score, v, parents)


def columns_in_use(score: SplineBic, v: int, parents: Ints) -> Ints:
    """The columns that v is regressed on, once each parent's shape is chosen."""
    if cost_once(score, v, parents) == np.inf:
        return np.arange(0)
    starts, widths = score.model.offsets[np.sort(parents)], score.fit.widths[: len(parents)]
    return np.concatenate([np.arange(0), *map(np.arange, starts, starts + widths)])
