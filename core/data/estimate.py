"""From complete versions of the data to their moments, and how far those can be trusted."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.context import Context
from core.data.completion import Completions
from core.data.design import Design
from core.data.moments import MATERIAL_NOISINESS, Moments
from core.data.rows import Rows
from core.data.selection import FEWEST_ROWS
from core.data.shapes import profile, shapes, sparseness
from core.data.stack import build_stack
from core.errors import quoted
from core.models.base import Notice


def estimate(
    rows: Rows, completions: Completions, warnings: list[Notice], context: Context
) -> Moments:
    columns, layout = completions.columns, completions.columns.layout
    correlation, scale = completions.standardised
    moments = Moments(correlation, scale, layout, rows.n_eff, rows.n_eff)
    relies_on_kish = rows.weights is not None and not rows.has_design
    if relies_on_kish or layout.has_levels.any():
        kurtosis, informs_weights, slopes = shapes(rows, columns)
        if relies_on_kish and informs_weights.any():
            rows = replace(rows, design=Design.of_single_rows(rows.n))
            informed = [rows.names[v] for v in np.flatnonzero(informs_weights)]
            warnings.append(_informative_weights(informed))
        if layout.has_levels.any():
            moments = replace(
                moments, sparseness=sparseness(kurtosis, layout.has_levels, rows.n_eff)
            )
        # A design's variance needs no help with uneven spreads.
        if layout.has_levels.sum() > 1 and not rows.has_design:
            moments = replace(moments, profile=profile(rows, completions, slopes))
    stack = build_stack(rows, completions, scale, context)
    return _with_score_size(replace(moments, stack=stack), rows.n) if stack else moments


def _informative_weights(informed: list[str]) -> Notice:
    message = (
        f"The weights depend so strongly on {quoted(informed)} that Kish's size would misstate "
        "the error. Tests use the variance of the weighted rows instead."
    )
    return Notice(code="informative_weights", message=message, variables=informed)


def _with_score_size(moments: Moments, n: int) -> Moments:
    variances = _pair_variances(moments)
    if not variances.any():
        return moments
    n_score = float(np.clip(1 / variances[variances > 0].mean(), FEWEST_ROWS, n))
    noisiness = np.maximum(variances * n_score, 1.0)
    is_material = noisiness.max() > MATERIAL_NOISINESS
    return replace(moments, n_score=n_score, noisiness=noisiness if is_material else None)


def _pair_variances(moments: Moments) -> Floats:
    """The variance of two variables' correlations, which a simple random sample makes 1 / n.

    It is 0 on the diagonal, and for a variable with no leading column.
    """
    stack, layout = moments.stack, moments.layout
    assert stack
    i, j = np.tril_indices(len(moments.correlation))
    squares = np.einsum("ck,ck->c", stack.deviations, stack.deviations)
    # In such a sample, the variance of a covariance is (1 + r ** 2) / n.
    packed = squares / (1 + moments.correlation[i, j] ** 2)
    variances = np.empty_like(moments.correlation)
    variances[i, j] = variances[j, i] = packed + (1 / moments.n_eff if stack.bounds[1] == 0 else 0)
    parts = np.zeros(len(variances))
    parts[layout.leading_columns] = 1 / layout.leading[layout.owners[layout.leading_columns]]
    variances *= np.outer(parts, parts)
    for axis in (0, 1):
        variances = np.add.reduceat(variances, layout.offsets[:-1], axis=axis)
    np.fill_diagonal(variances, 0.0)
    return variances
