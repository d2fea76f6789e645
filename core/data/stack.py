"""The stack of deviations that measures the error of a correlation matrix."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.context import Context
from core.data.completion import FEWEST_IMPUTATIONS, Completions
from core.data.design import Design, Replicates
from core.data.moments import Stack, covariance
from core.data.rows import Rows
from core.errors import InvalidInput
from core.limits import MB, limits

# Up to this many clusters each get a member. More are dealt into groups, for a quicker test.
MOST_CLUSTERS = 200
GROUPS = 128
FEWEST_GROUPS = 32
CELLS_AT_ONCE = 2**18


@dataclass(frozen=True)
class Source:
    """One source of variance, and how to make each of its deviations of the covariance."""

    count: int = 0
    degrees_of_freedom: float = math.inf
    member: Callable[[int], Floats] | None = None
    # Set if the members are clusters' totals, still to be centred within their strata.
    strata: Design | None = None


def check_stack_size(rows: Rows, q: int, imputations: int = FEWEST_IMPUTATIONS) -> int:
    """Refuse a stack past the limit. Returns how many members there is room for in the design."""
    draws = max(map(len, rows.plausible.values()), default=0)
    others = draws + (imputations if rows.missing_cells else 0)
    fewest = min(rows.design.n_clusters, FEWEST_GROUPS) if rows.design else 0
    members = others + (len(rows.replicates.weights) if rows.replicates else fewest)
    each, most = 4 * q * (q + 1), limits().max_stack_bytes
    if members * each > most:
        message = (
            f"The design, plausible values and missing cells need {members} matrices of {q:,} "
            f"columns, {members * each / MB:,.0f} MB; the limit is {most / MB:,.0f} MB. "
            "Choose fewer `variables`."
        )
        raise InvalidInput("stack_too_large", message)
    return most // each - others


def build_stack(
    rows: Rows, completions: Completions, scale: Floats, context: Context
) -> Stack | None:
    if not (rows.has_design or rows.plausible or rows.missing_cells):
        return None
    q, imputations = len(scale), completions.draws * completions.imputations
    sources = [
        _sampling(rows, completions, check_stack_size(rows, q, imputations)),
        _plausible_values(completions),
        _missing_cells(rows, completions),
    ]
    bounds = np.cumsum([0, *(source.count for source in sources)])
    members = [(s.member, index) for s in sources if s.member for index in range(s.count)]
    i, j = np.tril_indices(q)
    cells, units = i * q + j, 1 / (scale[i] * scale[j])
    deviations = np.empty((len(cells), len(members)))

    def fill(start: int) -> None:
        # Eight members at a time fill whole cache lines.
        context.progress("variances", start, len(members))
        batch = [member(index).take(cells) * units for member, index in members[start : start + 8]]
        deviations[:, start : start + 8] = np.transpose(batch)

    context.spread(fill, range(0, len(members), 8))
    if design := sources[0].strata:
        for start in range(0, len(cells), step := CELLS_AT_ONCE // design.n_clusters):
            totals = deviations[start : start + step, : design.n_clusters]
            totals[:] = design.deviations(totals)
    freedom = np.array([source.degrees_of_freedom for source in sources])
    return Stack(deviations, np.ones(q), bounds, freedom)


def _sampling(rows: Rows, completions: Completions, room: int) -> Source:
    """The design's variance, in the first complete version of the data."""
    if rows.replicates:
        return _replicated(completions.values(0, 0), rows.weights, rows.replicates)
    if not rows.design:
        return Source()
    values, shares = completions.values(0, 0), rows.row_weights / rows.n
    if rows.design.n_clusters <= min(room, MOST_CLUSTERS):
        count, freedom = rows.design.n_clusters, rows.design.degrees_of_freedom
        totals = _group_totals(values, shares, shares, rows.design.clusters)
        return Source(count, freedom, totals, rows.design)
    contrasts = rows.design.contrasts(min(room, GROUPS))
    totals = _group_totals(values, shares, shares * contrasts.factors, contrasts.groups)
    return Source(contrasts.count, contrasts.degrees_of_freedom, totals)


def _replicated(values: Floats, weights: Floats | None, replicates: Replicates) -> Source:
    full = covariance(values, weights)

    def member(index: int) -> Floats:
        change = covariance(values, replicates.weights[index]) - full
        return change * math.sqrt(replicates.coefficients[index])

    return Source(len(replicates.weights), replicates.degrees_of_freedom, member)


def _group_totals(
    values: Floats, shares: Floats, factors: Floats, groups: Ints
) -> Callable[[int], Floats]:
    """A group's total of factor * (a row's products - their mean over all rows)."""
    centre, mean = (values @ shares)[:, None], covariance(values, shares)
    members = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups)))

    def total(group: int) -> Floats:
        part, weights = values[:, members[group]] - centre, factors[members[group]]
        deviation: Floats = (part * weights) @ part.T - weights.sum() * mean
        return deviation

    return total


def _plausible_values(completions: Completions) -> Source:
    """Rubin's rule: (1 + 1 / M) times the variance between the M draws."""
    if (count := completions.draws) == 1:
        return Source()
    mean, factor = completions.covariance, math.sqrt((1 + 1 / count) / (count - 1))
    return Source(count, count - 1, lambda draw: (completions.covariances[draw] - mean) * factor)


def _missing_cells(rows: Rows, completions: Completions) -> Source:
    """The imputations' spread around EM's estimate, which has no simulation error of its own."""
    if not completions.is_imputed:
        return Source()
    count = completions.draws * completions.imputations

    def member(index: int) -> Floats:
        draw, imputation = divmod(index, completions.imputations)
        imputed = covariance(completions.values(draw, imputation), rows.weights)
        return (imputed - completions.covariances[draw]) / math.sqrt(count)

    return Source(count, count, member)
