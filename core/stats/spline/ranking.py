"""Quick rankings of the parents that a family could gain or lose, from its last fit."""

import math

import numpy as np

from core.runtime.arrays import LANES, Floats, Ints
from core.runtime.jit import expect_short_loops, implements, inlined, inner
from core.runtime.lanes import filled, load, load_ragged, store
from core.stats.interface import additions, removals
from core.stats.pooled.residuals import EMPTY
from core.stats.spline.bic import (
    PARENTS,
    SIZE,
    Model,
    SplineBic,
    fit_family,
    list_live,
    misfit_without,
    price,
)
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
    expect_short_loops()
    model, fit = score.model, score.fit
    out[:] = 0.0
    if fit_family(score, v, parents) == np.inf or model.leading[v] == 0:
        return
    live = fit.live[: list_live(model, fit)]
    used, responses = live[: -model.leading[v]], live[-model.leading[v] :]
    _fill_covariances(score, used, responses)
    stretch, variance = _bound_overlaps(score, parents, used), math.exp(fit.outcome[0])
    opened = closed = 0
    for u in range(len(out)):
        width = model.shaped[u]
        if model.leading[v] == 1:
            # The parents leave u's columns at least this much variance in every direction.
            left = 1 - model.overlap[u, u] - stretch * score.overlaps[u]
            width = _widest_worth_trying(model, score.covariances[0], v, u, left * variance)
        for member in parents:
            width *= member != u
        if width > 0 and u != v:
            first = model.offsets[u]
            if first + width > closed:
                opened, closed = first, _open_window(score, used, first, width)
            out[u] = _gain(score, v, u, width, used, first - opened)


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
def _fill_covariances(score: SplineBic, used: Ints, responses: Ints) -> None:
    correlation, fit = score.model.correlation, score.fit
    for r, response in enumerate(responses):
        row, slopes = score.covariances[r], fit.swept[response]
        for start in range(0, len(correlation), LANES):
            total = load_ragged(correlation[fit.columns[response]], start)
            for place in used:
                total -= load_ragged(correlation[fit.columns[place]], start) * slopes[place]
            store(row, start, total)


@inlined
def _bound_overlaps(score: SplineBic, parents: Ints, used: Ints) -> float:
    """Fill `overlaps`, and return Gershgorin's bound on the inverse covariance's eigenvalues."""
    for start in range(0, len(score.overlaps), LANES):
        overlaps = filled(0.0)
        for u in parents:
            overlaps += load_ragged(score.model.overlap[u], start)
        store(score.overlaps, start, overlaps)
    stretch = 0.0
    for a in used:
        total = 0.0
        for b in used:
            total += abs(score.fit.swept[a, b])
        stretch = max(stretch, total)
    return stretch


@inlined
def _open_window(score: SplineBic, used: Ints, first: int, width: int) -> int:
    """Regress at least `width` columns from `first` on those in use. Return where they end."""
    fit, window = score.fit, score.window
    for start in range(0, width, LANES):
        for s in used:
            lanes = load_ragged(score.model.correlation[fit.columns[s]], first + start)
            store(window[s], start, lanes)
        for s in used:
            total, inverse = filled(0.0), fit.swept[s]
            for t in used:
                total += load(window[t], start) * inverse[t]
            store(score.coefficients[s], start, total)
    return first + start + LANES


@inlined
def _gain(score: SplineBic, v: int, u: int, width: int, used: Ints, at: int) -> float:
    """The fall in cost when u joins, as a line or with `width` columns, from `at` in the window."""
    model, fit, joint = score.model, score.fit, score.joint
    first, responses, start = model.offsets[u], model.leading[v], fit.starts[fit.family[SIZE]]
    for i in range(width):
        for j in range(0, i + 1, LANES):
            total = load_ragged(model.correlation[first + i], first + j)
            for s in used:
                total += load(score.window[s], at + j) * score.coefficients[s, at + i]
            store(joint[i], j, total)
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
