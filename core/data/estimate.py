"""From complete versions of the data to their moments, and how far those can be trusted."""

import numpy as np

from core.arrays import Floats
from core.context import Context
from core.data.completion import Completions
from core.data.encoding import Columns
from core.data.moments import MATERIAL_NOISINESS, MATERIAL_SPARSENESS, Moments, Stack
from core.data.rows import Rows
from core.data.selection import FEWEST_ROWS
from core.data.stack import build_stack


def estimate(rows: Rows, completions: Completions, context: Context) -> Moments:
    columns = completions.columns
    correlation, scale = completions.standardised
    n_eff = n_score = rows.n_eff
    noisiness = None
    stack = build_stack(rows, completions, scale, context)
    if stack and len(rows.names) > 1:
        variances = _pair_variances(stack, correlation, columns, n_eff)
        mean = variances[~np.eye(len(variances), dtype=np.bool_)].mean()
        n_score = float(np.clip(1 / mean, FEWEST_ROWS, rows.n))
        if variances.max() * n_score > MATERIAL_NOISINESS:
            noisiness = np.maximum(variances * n_score, 1.0)
    sparseness = _sparseness(rows, columns)
    return Moments(
        correlation,
        scale,
        columns.offsets,
        n_eff,
        n_score,
        columns.leading,
        columns.is_level,
        stack,
        sparseness,
        noisiness,
    )


def _pair_variances(stack: Stack, correlation: Floats, columns: Columns, n_eff: float) -> Floats:
    """The variance of two variables' correlation: 1 / n in a simple random sample."""
    i, j = np.tril_indices(len(correlation))
    # In such a sample, the variance of a covariance is (1 + r ** 2) / n.
    packed = np.einsum("ck,ck->c", stack.deviations, stack.deviations) / (
        1 + correlation[i, j] ** 2
    )
    variances = np.empty_like(correlation)
    variances[i, j] = variances[j, i] = packed + (1 / n_eff if stack.bounds[1] == 0 else 0)
    for axis in (0, 1):
        variances = np.add.reduceat(variances, columns.offsets[:-1], axis=axis)
    widths = np.diff(columns.offsets)
    variances /= np.outer(widths, widths)
    np.fill_diagonal(variances, 0.0)
    return variances


def _sparseness(rows: Rows, columns: Columns) -> Floats | None:
    """Under independence, n times the summed squares of d correlations has variance about
    2 d + k k' / n, where k and k' are the two variables' multivariate excess kurtoses.

    The second term is what lets two rare levels that meet by chance look like an edge.
    """
    has_levels = np.array(rows.types) != "continuous"
    if not has_levels.any():
        return None
    excess = np.zeros(len(rows.names))
    for v in np.flatnonzero(columns.leading):
        width = columns.leading[v]
        block = columns.values[columns.offsets[v] :][:width]
        observed = ~np.isnan(block[0])
        block, weights = block[:, observed], rows.row_weights[observed]
        shares = weights / weights.sum()
        squares = np.square(block - (block @ shares)[:, None])
        distances = (1 / (squares @ shares)) @ squares
        kurtosis = np.square(distances) @ shares - width * (width + 2)
        excess[v] = max(kurtosis, 0) / width / observed.mean()
    sparseness = 1 + np.outer(excess, excess) * (has_levels[:, None] | has_levels) / (
        2 * rows.n_eff
    )
    np.fill_diagonal(sparseness, 1.0)
    return sparseness if sparseness.max() > MATERIAL_SPARSENESS else None
