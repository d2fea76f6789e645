"""Pilot searches: one quick search in each form, and how likely each makes the data."""

import math
from typing import NamedTuple

import numpy as np

from core.data.form import Form
from core.data.givens import Givens
from core.data.missing.completion import complete
from core.data.moments.encoding import Columns, encode
from core.data.moments.innovations import filtered
from core.data.moments.matrix import Moments
from core.data.narrow import Deferred
from core.data.rows import Rows
from core.data.sample import Sample
from core.data.statistics import Statistics
from core.graph.knowledge.constraints import constraints_from
from core.models.knowledge import Knowledge
from core.runtime.arrays import Floats, Ints
from core.runtime.context import Context
from core.search.boss.climber import Climber
from core.search.boss.families import arrows
from core.search.definition import extended_penalty
from core.search.space import SearchSpace
from core.stats.registry import bind_score
from core.stats.spline.bic import columns_in_use

MOST_ROWS, MOST_VARIABLES, MOST_PARENTS = 20_000, 100, 10
_ENOUGH_ROWS = 100
# A large table is read in parts, so that it is never copied whole.
_PART_ROWS = 2**13


class Pilot(NamedTuple):
    form: Form
    # -2 log likelihood, with noise of any shape, plus the penalty; relative to the empty graph.
    cost: float
    # The same with Gaussian noise, up to a constant.
    gaussian_cost: float
    # (measurements, rows). NaN where a member of the family is missing.
    residuals: Floats
    # The edges that need a curve.
    curves: int


def design_share(sample: Sample) -> float:
    """The share of the rows' effective number that a design leaves."""
    assert sample.rows
    return sample.statistics.n_score / sample.rows.n_eff


def _relatedness(statistics: Statistics, p: int) -> Floats:
    """Each variable's largest correlation with another, if some must be left out."""
    if p <= MOST_VARIABLES or (correlations := statistics.correlations) is None:
        return np.zeros(p)
    first = correlations.blocks.offsets[:-1]
    sizes = np.abs(correlations.matrix[np.ix_(first, first)])
    np.fill_diagonal(sizes, 0.0)
    return np.asarray(sizes.max(axis=1))


def pilot_rows(rows: Rows, statistics: Statistics, is_serial: bool) -> Rows:
    """The most related variables, in some of the rows, with no design.

    Unless they are a series, the rows are put in an order of their own, so that the file's order
    changes nothing.
    """
    by_name, relatedness = np.argsort(rows.names), _relatedness(statistics, len(rows.names))
    chosen = by_name[np.argsort(-relatedness[by_name].round(9), kind="stable")[:MOST_VARIABLES]]
    chosen = chosen[np.argsort(chosen >= len(rows.variables), kind="stable")]
    plain = _undisturbed(rows)
    taken = plain[:MOST_ROWS]
    if not is_serial:
        mixture = np.sqrt(np.arange(len(chosen)) + 2.5)
        parts = (rows.values[chosen, at : at + _PART_ROWS] for at in range(0, rows.n, _PART_ROWS))
        keys = np.concatenate([mixture @ np.nan_to_num(part, copy=False) for part in parts])
        order = plain[np.argsort(keys[plain])]
        taken = order[np.arange(len(taken)) * len(plain) // len(taken)]
    values, weights = rows.values[np.ix_(chosen, taken)], rows.row_weights[taken]
    varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    chosen, values = chosen[varies], values[varies]
    variables = [rows.names[v] for v in chosen if v < len(rows.variables)]
    return Rows(
        [rows.names[v] for v in chosen],
        [rows.types[v] for v in chosen],
        values,
        weights=None if rows.weights is None else weights / weights.mean(),
        missing_cells=int(np.isnan(values).sum()),
        givens=rows.givens and Givens(variables),
    )


def _undisturbed(rows: Rows) -> Ints:
    """The contexts with no intervention, or else the largest. Pooled, cut edges look curved."""
    if not (rows.givens and (contexts := rows.givens.contexts)):
        return np.arange(rows.n)
    codes = rows.values[-1].astype(np.int64)
    plain = np.flatnonzero(contexts.targets.sum(axis=1)[codes] == 0)
    largest = np.flatnonzero(codes == np.bincount(codes).argmax())
    return plain if len(plain) >= min(len(largest), _ENOUGH_ROWS) else largest


def pilot_parents(rows: Rows, score: str, statistics: Statistics, context: Context) -> list[Ints]:
    """Each variable's parents after one climb of the order search."""
    names, given = rows.names, rows.names[len(rows.variables) :]
    known = Knowledge(tiers=[given, rows.variables], forbid_within_tiers=[0]) if given else None
    bound = bind_score(score, statistics, extended_penalty(len(names), statistics.n_score))
    space = SearchSpace(names, constraints_from(known, names))
    climber = Climber(space, bound.build(), MOST_PARENTS, bound.tolerance, context)
    climber.start()
    climber.climb()
    parent, child = arrows(climber.families)
    return [parent[child == v] for v in range(len(rows.variables))]


def pilot_moments(rows: Rows, columns: Columns, share: float, context: Context) -> Moments:
    correlation, scale = complete(columns, rows, context, impute=False).standardised
    n = max(rows.n_eff * share, 4.0)
    return Moments(correlation, scale, columns.blocks, n, n)


def residuals_of(
    moments: Moments, values: Floats | Deferred, column: int, regressors: Ints
) -> Floats:
    correlation, scale = moments.correlation, np.maximum(moments.scale, 1e-150)
    among = correlation[np.ix_(regressors, regressors)] + 1e-10 * np.eye(len(regressors))
    slopes = np.linalg.solve(among, correlation[regressors, column]) / scale[regressors]
    residuals: Floats = values[column] - scale[column] * slopes @ values[regressors]
    return residuals


def run_pilot(rows: Rows, form: Form, share: float, context: Context) -> Pilot:
    raw = encode(rows, form)
    columns = filtered(raw) if form.serial else raw
    moments = pilot_moments(rows, columns, share, context)
    n, blocks = moments.n_score, columns.blocks
    penalty = extended_penalty(len(rows.names), n)
    score = bind_score("spline", moments, penalty)
    built, costs, residuals, curves = score.build(), np.zeros(2), [], 0
    for v, parents in enumerate(pilot_parents(rows, "spline", moments, context)):
        used = columns_in_use(built, v, parents)
        curves += len(set(blocks.owners[np.setdiff1d(used, blocks.leading_columns)]))
        if rows.types[v] != "continuous":
            costs += score(v, parents.tolist()) - score(v)
            continue
        residuals.append(residuals_of(moments, columns.values, blocks.offsets[v], used))
        if len(used) or form.serial or form.curves:
            changes = _entropy_changes(raw.values[blocks.offsets[v]], residuals[-1], form.ranks)
            costs += 2 * n * changes * (bool(len(used) or form.serial), 1)
        costs += penalty * math.log(n) * len(used)
    return Pilot(form, costs[0], costs[1], np.reshape(residuals, (-1, rows.n)), curves)


def _entropy_changes(values: Floats, residuals: Floats, are_ranks: bool) -> Floats:
    """From a variable to its residuals: as they are, and as if they were Gaussian.

    The variable's own entropy stands for the Jacobian, so the changes compare across scales.
    """
    seen = ~np.isnan(residuals)
    if np.count_nonzero(seen) < 10:
        return np.zeros(2)
    kept = np.count_nonzero(seen) / np.count_nonzero(~np.isnan(values))
    values, residuals = values[seen], residuals[seen]
    # A tied value stands for any nearer to it than to its neighbours. Ties have no density.
    distinct, ties = np.unique(values, return_counts=True)
    dither = np.zeros(len(values))
    if 1 < len(distinct) < len(values):
        codes = np.unique(values, return_inverse=True)[1]
        gaps = np.pad(np.diff(distinct), 1, mode="edge") / 2
        shares = np.random.default_rng(0).random(len(values))
        dither = shares * gaps[codes + 1] - (1 - shares) * gaps[codes]
    window = max(round(len(values) ** (1 / 3)), 2)
    before, residuals = _entropy(values + dither, window), residuals + dither
    if are_ranks:
        # Ranks are evenly spaced, so they lack the bias that random spacings give the estimate.
        before -= kept * float(ties[ties <= window].sum() / len(values)) / (4 * window)
    after = _entropy(residuals, window), math.log(residuals.std() + 1e-300)
    return np.array([after[0] - before, after[1] - before])


def _entropy(values: Floats, window: int) -> float:
    """Vasicek's estimate, less a constant that depends only on the number of values."""
    ordered = np.pad(np.sort(values), window, mode="edge")
    return float(np.log(ordered[2 * window :] - ordered[: -2 * window] + 1e-300).mean())
