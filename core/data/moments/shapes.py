"""What the moments beyond the second say about how far a test can be trusted."""

from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from core.data.missing.completion import Completions
from core.data.moments.encoding import Columns
from core.data.moments.lookup import LookedUp, grouped
from core.data.moments.matrix import MATERIAL_SPARSENESS, Profile
from core.data.rows import Rows
from core.runtime.arrays import Bools, Floats

# A test at 1% rejects 2% once its variance is 1.22 times the assumed one: 1.1 for each end.
MATERIAL_VARIANCE_RATIO = 1.1
# In standard errors. Chance alone should not take an analysis away from Kish's size.
CLEAR_EVIDENCE = 4.0
PROFILE_ROWS = 512
CELLS_AT_ONCE = 2**17


class Shapes(NamedTuple):
    """Of each variable's squared distance from its centre, in its leading columns."""

    # Its variance beyond the normal's, for each column and as it counts with missing cells.
    kurtosis: Floats
    # Whether the weights clearly depend on the variable, and enough to make Kish's size wrong.
    informs_weights: Bools
    # As in `Profile`.
    slopes: Floats


def shapes(rows: Rows, columns: Columns) -> Shapes:
    p, q = len(rows.names), len(columns.values)
    is_looked_up = isinstance(columns.values, LookedUp)
    step = 1 if is_looked_up else max(CELLS_AT_ONCE * p // (q * rows.n), 1)
    weights, shares = rows.row_weights, rows.row_weights / rows.n
    # Kish's size assumes that heavy rows are no more and no less extreme than light ones, so
    # that a variable's spread is the same under the weights and under their squares.
    tilt = weights**2 / (weights @ weights) - shares
    threshold = CLEAR_EVIDENCE * float(np.sqrt(tilt @ tilt))
    parts = [
        _shapes(columns, first, min(first + step, p), shares, tilt, threshold)
        for first in range(0, p, step)
    ]
    return Shapes(*map(np.concatenate, zip(*parts, strict=True)))


def _shapes(
    columns: Columns, first: int, last: int, shares: Floats, tilt: Floats, threshold: float
) -> Shapes:
    """Those of the variables first:last."""
    blocks = columns.blocks
    span = slice(blocks.offsets[first], blocks.offsets[last])
    starts, owners = blocks.offsets[first:last] - span.start, blocks.owners[span] - first
    leads = np.arange(len(owners)) - starts[owners] < blocks.leading[first:last][owners]
    group = grouped(columns.values, span)
    shares, tilt = group.totals(shares), group.totals(tilt)
    scores, excess, observed = _standard_scores(group.values, shares)
    excess[~leads] = 0.0
    if len(starts) < len(owners):
        excess = (owners == np.arange(len(starts))[:, None]) @ excess
    levels = blocks.is_level[span]
    slopes = np.zeros(len(owners))
    slopes[levels] = scores[levels] * excess[owners[levels]] @ shares / observed[levels]
    observed, widths = observed[starts], np.maximum(blocks.leading[first:last], 1)
    variance = np.square(excess) @ shares
    kurtosis = np.maximum(variance / observed / widths - 2, 0) / observed

    change = excess @ tilt
    ratio = 1 + change / widths / observed
    is_material = (ratio > MATERIAL_VARIANCE_RATIO) | (ratio < 1 / MATERIAL_VARIANCE_RATIO)
    is_spread = np.abs(change) > threshold * np.sqrt(variance)
    is_shifted = np.logical_or.reduceat(leads & (np.abs(scores @ tilt) > threshold), starts)
    return Shapes(kurtosis, is_material & (is_spread | is_shifted), slopes)


def _standard_scores(values: Floats, shares: Floats) -> tuple[Floats, Floats, Floats]:
    """Scores and their squares less 1, both 0 where missing, and each column's observed share."""
    missing, observed = np.isnan(values), np.ones(len(values))
    if has_gaps := missing.any():
        values, observed = np.where(missing, 0.0, values), ~missing @ shares
    scores = values - (values @ shares / observed)[:, None]
    if has_gaps:
        scores[missing] = 0.0
    excess = np.square(scores)
    precision = (observed / (excess @ shares))[:, None]
    scores *= np.sqrt(precision)
    excess *= precision
    excess -= ~missing if has_gaps else 1.0
    return scores, excess, observed


def sparseness(kurtosis: Floats, has_levels: Bools, n_eff: float) -> Floats | None:
    """Under independence, n times the summed squares of d correlations has a variance of about
    2 d + k k' / n, where k and k' are the two variables' multivariate excess kurtoses.

    The second term is what lets two rare levels that meet by chance look like an edge.
    """
    ratios = 1 + np.outer(kurtosis, kurtosis / (2 * n_eff)) * (has_levels[:, None] | has_levels)
    np.fill_diagonal(ratios, 1.0)
    return ratios if ratios.max() > MATERIAL_SPARSENESS else None


def profile(rows: Rows, completions: Completions, slopes: Floats) -> Profile:
    """Rows taken evenly from the most ordinary to the most extreme, whatever their order."""
    shares, (_, scale) = rows.row_weights / rows.n, completions.standardised
    values = completions.values(0, 0) if completions.is_imputed else completions.columns.values
    centre, distances = np.empty(len(values)), np.zeros(rows.n)
    for span in starmap(slice, pairwise([*completions.columns.blocks.offsets, len(values)])):
        group = grouped(values, span)
        centre[span] = group.values @ group.totals(shares)
        scores = (group.values - centre[span, None]) / scale[span, None]
        distances += group.by_row(np.square(scores).sum(axis=0))
    # In single precision, rows that differ only by rounding error keep their order.
    order = np.argsort(distances.astype(np.float32), kind="stable")
    count = min(rows.n, PROFILE_ROWS)
    # The offset is irrational, so that no mark falls just between two rows.
    taken = order[np.searchsorted(np.cumsum(shares[order]), (np.arange(count) + 1 / np.pi) / count)]
    return Profile(
        (np.ascontiguousarray(values[:, taken]) - centre[:, None]) / scale[:, None], slopes
    )
