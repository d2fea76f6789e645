"""Quick rankings of the parents that a family could gain or lose, from its last fit."""

import math

import numpy as np

from core.runtime.arrays import Floats, Ints
from core.runtime.jit import implements, inlined, inner
from core.stats.interface import additions, removals
from core.stats.pooled.residuals import EMPTY
from core.stats.pooled.vectors import add
from core.stats.spline.bic import PARENTS, SIZE, Model, SplineBic, fit_family, misfit_without, price
from core.stats.spline.sweeps import log_residual


@implements(removals, SplineBic)
def _removals(score: SplineBic, v: int, parents: Ints, out: Floats) -> None:
    """Here and in `additions`, the other parents keep their shapes."""
    model, fit = score.model, score.fit
    is_defined = fit_family(score, v, parents) < np.inf
    for at, u in enumerate(parents):
        i = EMPTY
        while fit.family[PARENTS + i] != u:
            i += 1
        out[at] = 0.0
        if is_defined:
            loss = model.n * (misfit_without(score, v, i, EMPTY) - fit.outcome[0])
            out[at] = price(model, v, u, fit.widths[i]) - loss


@implements(additions, SplineBic)
def _additions(score: SplineBic, v: int, parents: Ints, out: Floats) -> None:
    _gains(score, v, parents, out)


@inner
def _gains(score: SplineBic, v: int, parents: Ints, out: Floats) -> None:
    model, fit, size = score.model, score.fit, len(parents)
    out[:] = 0.0
    if fit_family(score, v, parents) == np.inf or model.leading[v] == 0:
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
        if is_shape and model.n * squares >= price(model, v, u, width) * (room - squares):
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
            best = max(best, model.n * (fit.outcome[0] - misfit) - price(model, v, u, tried))
    return best
