"""The replicates that measure the error of a correlation matrix."""

import math
from collections.abc import Callable

import numpy as np

from core.data.missing.completion import FEWEST_IMPUTATIONS, Completions
from core.data.missing.rubin import VarianceSource, around_em, between_draws
from core.data.moments.covariance import covariance
from core.data.moments.matrix import MatrixReplicates
from core.data.rows import Rows
from core.data.survey.design import FEWEST_GROUPS, GROUPS, MOST_CLUSTERS, Design, WeightReplicates
from core.models.errors import InvalidInput
from core.runtime.arrays import Floats, Ints
from core.runtime.context import Context
from core.runtime.limits import MB, Limits

CELLS_AT_ONCE = 2**18


def check_replicates_size(
    rows: Rows, q: int, limits: Limits, imputations: int = FEWEST_IMPUTATIONS
) -> int:
    """Refuse replicates past the limit. Returns how many there is room for in the design."""
    draws = max(map(len, rows.plausible.values()), default=0)
    others = draws + (imputations if rows.missing_cells else 0)
    fewest = min(rows.design.n_clusters, FEWEST_GROUPS) if rows.design else 0
    members = others + (len(rows.replicates.weights) if rows.replicates else fewest)
    each, most = 4 * q * (q + 1), limits.max_stack_bytes
    if members * each > most:
        message = (
            f"The design, plausible values and missing cells need {members} matrices of {q:,} "
            f"columns, {members * each / MB:,.0f} MB; the limit is {most / MB:,.0f} MB. "
            "Choose fewer `variables`."
        )
        raise InvalidInput("stack_too_large", message)
    return most // each - others


def replicate_matrix(
    rows: Rows, completions: Completions, scale: Floats, context: Context
) -> MatrixReplicates | None:
    if not (rows.has_design or rows.plausible or rows.missing_cells):
        return None
    q, imputations = len(scale), completions.draws * completions.imputations
    room = check_replicates_size(rows, q, context.limits, imputations)

    def imputed(draw: int, imputation: int) -> Floats:
        return covariance(completions.values(draw, imputation), rows.weights)

    sampling, design = _sampling(rows, completions, room)
    sources = [
        sampling,
        between_draws(completions.covariances),
        around_em(completions, completions.covariances, imputed),
    ]
    bounds = np.cumsum([0, *(source.count for source in sources)])
    members = [(s.deviation, index) for s in sources if s.deviation for index in range(s.count)]
    i, j = np.tril_indices(q)
    cells, units = i * q + j, 1 / (scale[i] * scale[j])
    deviations = np.empty((len(cells), len(members)))

    def fill(start: int) -> None:
        # Eight members at a time fill whole cache lines.
        context.progress("variances", start, len(members))
        batch = [member(index).take(cells) * units for member, index in members[start : start + 8]]
        deviations[:, start : start + 8] = np.transpose(batch)

    context.map(fill, range(0, len(members), 8))
    if design:
        for start in range(0, len(cells), step := CELLS_AT_ONCE // design.n_clusters):
            totals = deviations[start : start + step, : design.n_clusters]
            totals[:] = design.deviations(totals)
    freedom = np.array([source.degrees_of_freedom for source in sources])
    return MatrixReplicates(deviations, np.ones(q), bounds, freedom)


def _sampling(
    rows: Rows, completions: Completions, room: int
) -> tuple[VarianceSource, Design | None]:
    """The design's variance, in the first complete version of the data.

    The design comes too if the deviations are clusters' totals, to be centred within its strata.
    """
    if rows.replicates:
        return _replicated(completions.values(0, 0), rows.weights, rows.replicates), None
    if not rows.design:
        return VarianceSource(), None
    values, shares = completions.values(0, 0), rows.row_weights / rows.n
    if rows.design.n_clusters <= min(room, MOST_CLUSTERS):
        count, freedom = rows.design.n_clusters, rows.design.degrees_of_freedom
        totals = _group_totals(values, shares, shares, rows.design.clusters)
        return VarianceSource(count, freedom, totals), rows.design
    contrasts = rows.design.contrasts(min(room, GROUPS))
    totals = _group_totals(values, shares, shares * contrasts.factors, contrasts.groups)
    return VarianceSource(contrasts.count, contrasts.degrees_of_freedom, totals), None


def _replicated(
    values: Floats, weights: Floats | None, replicates: WeightReplicates
) -> VarianceSource:
    full = covariance(values, weights)

    def member(index: int) -> Floats:
        change = covariance(values, replicates.weights[index]) - full
        return change * math.sqrt(replicates.coefficients[index])

    return VarianceSource(len(replicates.weights), replicates.degrees_of_freedom, member)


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
