"""What the moments beyond the second say about how far a test can be trusted."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.data.completion import Completions
from core.data.encoding import Columns
from core.data.moments import MATERIAL_SPARSENESS, Profile
from core.data.rows import Rows

# A test at 1% rejects 2% once its variance is 1.22 times the assumed one: 1.1 for each end.
MATERIAL_VARIANCE_RATIO = 1.1
# In standard errors. Chance alone should not take an analysis away from Kish's size.
CLEAR_EVIDENCE = 4.0
PROFILE_ROWS = 512


class Distances(NamedTuple):
    """How far each row lies from the centre, for the variables that have leading columns."""

    variables: Ints
    # (leading columns, rows), standardised. A missing cell is 0.
    scores: Floats
    # (variables, rows): the summed squares of a variable's scores, less their mean.
    excess: Floats
    # Each variable's share of observed rows.
    observed: Floats


def distances(rows: Rows, columns: Columns) -> Distances:
    layout, shares = columns.layout, rows.row_weights / rows.n
    variables = np.flatnonzero(layout.leading)
    starts = np.cumsum(layout.leading[variables]) - layout.leading[variables]
    scores = columns.values[layout.leading_columns]
    missing = np.nonzero(np.isnan(scores) if rows.missing_cells else scores[:0])
    observed = 1 - np.bincount(missing[0], shares[missing[1]], len(scores))
    scores[missing] = 0.0
    scores -= (scores @ shares / observed)[:, None]
    scores[missing] = 0.0
    excess = np.square(scores)
    precisions = (observed / (excess @ shares))[:, None]
    scores *= np.sqrt(precisions)
    excess *= precisions
    excess -= 1
    excess[missing] = 0.0
    if len(starts) < len(excess):
        excess = np.array([block.sum(axis=0) for block in np.split(excess, starts[1:])])
    return Distances(variables, scores, excess, observed[starts])


def informed_variables(rows: Rows, columns: Columns, distances: Distances) -> list[str]:
    """The variables that the weights clearly depend on, and enough to make Kish's size wrong.

    It assumes that heavy rows are no more and no less extreme than light ones, so that a
    variable's spread is the same under the weights and under their squares.
    """
    weights, layout = rows.row_weights, columns.layout
    shares = weights / rows.n
    tilt = weights**2 / (weights @ weights) - shares
    threshold = CLEAR_EVIDENCE * np.sqrt(tilt @ tilt)
    change = distances.excess @ tilt
    is_spread = np.abs(change) > threshold * np.sqrt(np.square(distances.excess) @ shares)
    shifted = layout.owners[layout.leading_columns][np.abs(distances.scores @ tilt) > threshold]
    ratio = 1 + change / layout.leading[distances.variables] / distances.observed
    material = (ratio > MATERIAL_VARIANCE_RATIO) | (ratio < 1 / MATERIAL_VARIANCE_RATIO)
    informed = material & (is_spread | np.isin(distances.variables, shifted))
    return [rows.names[v] for v in distances.variables[informed]]


def sparseness(rows: Rows, columns: Columns, distances: Distances) -> Floats | None:
    """Under independence, n times the summed squares of d correlations has a variance of about
    2 d + k k' / n, where k and k' are the two variables' multivariate excess kurtoses.

    The second term is what lets two rare levels that meet by chance look like an edge.
    """
    has_levels, widths = columns.layout.has_levels, columns.layout.leading[distances.variables]
    variances = np.square(distances.excess) @ rows.row_weights / rows.n / distances.observed
    kurtosis = np.zeros(len(rows.names))
    kurtosis[distances.variables] = np.maximum(variances / widths - 2, 0) / distances.observed
    ratios = np.outer(kurtosis, kurtosis) * (has_levels[:, None] | has_levels)
    ratios = 1 + ratios / (2 * rows.n_eff)
    np.fill_diagonal(ratios, 1.0)
    return ratios if ratios.max() > MATERIAL_SPARSENESS else None


def profile(rows: Rows, completions: Completions, distances: Distances) -> Profile:
    """Rows taken evenly from the most ordinary to the most extreme, whatever their order."""
    layout, shares = completions.columns.layout, rows.row_weights / rows.n
    values, (_, scale) = completions.values(0, 0), completions.standardised
    scores = values - (values @ shares)[:, None]
    scores /= scale[:, None]
    slopes = np.zeros(len(values))
    for i, v in enumerate(distances.variables):
        if layout.has_levels[v]:
            block = slice(layout.offsets[v], layout.offsets[v + 1])
            slopes[block] = scores[block] @ (distances.excess[i] * shares) / distances.observed[i]
    order = np.argsort(np.einsum("cn,cn->n", scores, scores).round(6), kind="stable")
    count = min(rows.n, PROFILE_ROWS)
    taken = order[np.searchsorted(np.cumsum(shares[order]), (np.arange(count) + 0.5) / count)]
    return Profile(scores.take(taken, axis=1), slopes)
