"""The BIC of an additive model: each parent acts through a line, or a curve if that pays.

A curve fits one direction better than the other, so equivalent graphs can differ in score.
"""

import math
from typing import NamedTuple

import numpy as np

from core.data.moments.matrix import Moments
from core.runtime.arrays import Floats, Ints
from core.runtime.cholesky import SINGULAR
from core.runtime.jit import implements, inlined, inner
from core.stats.bound import cost_once
from core.stats.interface import additions, cost, removals
from core.stats.pooled.bic import RIDGE, log_determinants, surcharges
from core.stats.pooled.residuals import EMPTY
from core.stats.pooled.vectors import add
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
    swept: Floats
    # The log determinant of the child's residuals, and the cost.
    outcome: Floats


class SplineBic(NamedTuple):
    model: Model
    fit: Fit
    places: Ints
    small: Floats
    # The places in `swept` of the columns in use.
    used: Ints
    # Each residual of the child: its covariance with every column.
    covariances: Floats
    # A candidate's coefficients on the columns in use, and the covariance of its residuals and
    # the child's.
    coefficients: Floats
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
        swept=np.empty((room, room)),
        outcome=np.empty(2),
    )
    return SplineBic(
        model,
        fit,
        places=np.empty(2 * widest, np.int64),
        small=np.empty((2 * widest, 2 * widest)),
        used=np.empty(room, np.int64),
        covariances=np.empty((widest, q)),
        coefficients=np.empty((2, room)),
        joint=np.empty((2 * widest, 2 * widest)),
        overlaps=np.empty(p),
    )


def _overlap(moments: Moments) -> Floats:
    squares, starts = np.square(moments.correlation), moments.offsets[:-1]
    np.fill_diagonal(squares, 0.0)
    overlap = np.add.reduceat(np.add.reduceat(squares, starts, axis=1), starts, axis=0)
    np.fill_diagonal(overlap, np.sqrt(overlap.diagonal()))
    return overlap


@inlined
def _price(model: Model, v: int, u: int, width: int) -> float:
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
def _fit(score: SplineBic, v: int, parents: Ints) -> float:
    """Start with every curve, and straighten the one that pays least until all pay."""
    model, fit, size = score.model, score.fit, len(parents)
    if _is_fitted(fit, v, parents):
        return float(fit.outcome[1])
    fit.outcome[1], members = np.inf, fit.family[PARENTS : PARENTS + size]
    count = _regress(model, fit, v, members)
    if count < 0:
        return np.inf
    while True:
        misfit = _misfit_without(score, v, size, EMPTY)
        worst, most = -1, 0.0
        for i, u in enumerate(members):
            if fit.widths[i] > model.leading[u]:
                saving = _price(model, v, u, fit.widths[i] - model.leading[u])
                saving -= model.n * (_misfit_without(score, v, i, model.leading[u]) - misfit)
                if saving > most:
                    worst, most = i, saving
        if worst < 0:
            break
        line = model.leading[members[worst]]
        for k in range(line, fit.widths[worst]):
            sweep(fit.swept, count, fit.starts[worst] + k)
        fit.widths[worst] = line
    total = model.n * (misfit - model.own[v])
    for i, u in enumerate(members):
        total += _price(model, v, u, fit.widths[i])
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
        for j in range(count):
            fit.swept[i, j] = model.correlation[fit.columns[i], fit.columns[j]]
    for k in range(fit.starts[size]):
        if fit.swept[k, k] <= SINGULAR:
            return -1
        sweep(fit.swept, count, k)
    return count


@inlined
def _misfit_without(score: SplineBic, v: int, i: int, kept: int) -> float:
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
    return _fit(score, v, parents)


@implements(removals, SplineBic)
def _removals(score: SplineBic, v: int, parents: Ints, out: Floats) -> None:
    """Here and in `additions`, the other parents keep their shapes."""
    model, fit = score.model, score.fit
    is_defined = _fit(score, v, parents) < np.inf
    for at, u in enumerate(parents):
        i = EMPTY
        while fit.family[PARENTS + i] != u:
            i += 1
        out[at] = 0.0
        if is_defined:
            loss = model.n * (_misfit_without(score, v, i, EMPTY) - fit.outcome[0])
            out[at] = _price(model, v, u, fit.widths[i]) - loss


@implements(additions, SplineBic)
def _additions(score: SplineBic, v: int, parents: Ints, out: Floats) -> None:
    _gains(score, v, parents, out)


@inner
def _gains(score: SplineBic, v: int, parents: Ints, out: Floats) -> None:
    model, fit, size = score.model, score.fit, len(parents)
    out[:] = 0.0
    if _fit(score, v, parents) == np.inf or model.leading[v] == 0:
        return
    count = _list_used(score, v, size)
    stretch, variance = _bound_overlaps(score, parents, count), math.exp(fit.outcome[0])
    for u in range(len(out)):
        width = model.shaped[u]
        if model.leading[v] == 1:
            # The parents leave u's columns at least this much variance in every direction.
            left = 1 - model.overlap[u, u] - stretch * score.overlaps[u]
            width = _widest_worth_trying(model, score.covariances[0], v, u, left * variance)
        for member in parents:
            width *= member != u
        if width > 0 and u != v:
            out[u] = _gain(score, v, u, width, count)


@inlined
def _widest_worth_trying(model: Model, covariances: Floats, v: int, u: int, room: float) -> int:
    """Columns explain no more of v than their squared covariances over `room`.

    That spares most candidates from being fitted at all, and most others from a curve.
    """
    squares, first, widest = 0.0, model.offsets[u], 0
    for width in range(1, model.shaped[u] + 1):
        squares += covariances[first + width - 1] ** 2
        is_shape = width in (model.leading[u], model.shaped[u])
        if is_shape and model.n * squares >= _price(model, v, u, width) * (room - squares):
            widest = width
    return widest


@inlined
def _list_used(score: SplineBic, v: int, size: int) -> int:
    """Fill `used` and `covariances`, and return the number of columns in use."""
    correlation, fit, count = score.model.correlation, score.fit, 0
    for i in range(size):
        for k in range(fit.widths[i]):
            score.used[count] = fit.starts[i] + k
            count += 1
    for r in range(score.model.leading[v]):
        row, response = score.covariances[r], fit.starts[size] + r
        source = correlation[fit.columns[response]]
        for column in range(len(row)):
            row[column] = source[column]
        for place in score.used[:count]:
            add(row, -fit.swept[place, response], correlation[fit.columns[place]])
    return count


@inlined
def _bound_overlaps(score: SplineBic, parents: Ints, count: int) -> float:
    """Fill `overlaps`, and return Gershgorin's bound on the inverse covariance's eigenvalues."""
    score.overlaps[:] = 0.0
    for u in parents:
        add(score.overlaps, 1.0, score.model.overlap[u])
    stretch = 0.0
    for a in score.used[:count]:
        total = 0.0
        for b in score.used[:count]:
            total += abs(score.fit.swept[a, b])
        stretch = max(stretch, total)
    return stretch


@inner
def _gain(score: SplineBic, v: int, u: int, width: int, count: int) -> float:
    """The fall in cost when u joins, as a line or with `width` columns."""
    model, fit, joint, used = score.model, score.fit, score.joint, score.used
    first, responses = model.offsets[u], model.leading[v]
    start, loadings, coefficients = (
        fit.starts[fit.family[SIZE]],
        score.coefficients[0],
        score.coefficients[1],
    )
    for i in range(width):
        for s in range(count):
            loadings[s] = model.correlation[fit.columns[used[s]], first + i]
        for s in range(count):
            total = 0.0
            for t in range(count):
                total += fit.swept[used[s], used[t]] * loadings[t]
            coefficients[s] = total
        for j in range(i + 1):
            total = model.correlation[first + i, first + j]
            for s in range(count):
                total += coefficients[s] * model.correlation[fit.columns[used[s]], first + j]
            joint[i, j] = total
    for r in range(responses):
        for i in range(width):
            joint[width + r, i] = score.covariances[r, first + i]
        for s in range(r + 1):
            joint[width + r, width + s] = fit.swept[start + r, start + s]
    best = 0.0
    for tried in range(model.leading[u], width + 1, max(width - model.leading[u], 1)):
        if start + tried + responses <= model.most_columns:
            for k in range(tried + responses):
                score.places[k] = k if k < tried else width + k - tried
            misfit = log_residual(joint, score.places[: tried + responses], responses, score.small)
            best = max(best, model.n * (fit.outcome[0] - misfit) - _price(model, v, u, tried))
    return best


def columns_in_use(score: SplineBic, v: int, parents: Ints) -> Ints:
    """The columns that v is regressed on, once each parent's shape is chosen."""
    if cost_once(score, v, parents) == np.inf:
        return np.arange(0)
    starts, widths = score.model.offsets[np.sort(parents)], score.fit.widths[: len(parents)]
    return np.concatenate([np.arange(0), *map(np.arange, starts, starts + widths)])
