"""From complete versions of the data to their moments, and how far those can be trusted."""

from dataclasses import replace

import numpy as np

from core.data.counts import warn_of_rare_levels
from core.data.form import PLAIN, Form
from core.data.missing.completion import Completions, complete
from core.data.moments.encoding import encode
from core.data.moments.innovations import filtered, rows_spent
from core.data.moments.matrix import MATERIAL_NOISINESS, Moments
from core.data.moments.redundancy import check_numbers
from core.data.moments.replicates import check_replicates_size, replicate_matrix
from core.data.moments.shapes import profile, shapes, sparseness
from core.data.moments.splines import spline_width
from core.data.reading import Reading
from core.data.rows import FEWEST_ROWS, Rows
from core.data.survey.design import Design
from core.models.base import Notice
from core.models.errors import InvalidInput, quoted
from core.runtime.arrays import Floats
from core.runtime.context import Context

# Their correlation matrix takes about 300 MB.
MOST_SPLINE_COLUMNS = 6000
_QUICK_MULTIPLICATIONS = 5 * 10**7


def summarise_moments(
    rows: Rows, reading: Reading, warnings: list[Notice], context: Context, form: Form = PLAIN
) -> Moments:
    _check_width(rows, reading)
    completions = _checked(rows, _form_of(reading, form), warnings, context)
    moments = estimate(rows, completions, warnings, context)
    share = 1 / form.inflation
    if form.serial:
        share *= max(rows.n - rows_spent(len(moments.correlation), rows.n), 1) / rows.n
        # What is new in a level is no longer a level, whose spread would follow from its chance.
        moments = replace(moments, profile=None)
    return moments if share == 1 else moments.shrunk(share)


def _check_width(rows: Rows, reading: Reading) -> None:
    most = MOST_SPLINE_COLUMNS // spline_width(rows.n_eff)
    if reading == "curves" and len(rows.names) > most:
        message = f"With these rows `spline` takes {most:,} variables, not {len(rows.names):,}."
        raise InvalidInput("too_many_variables", message)


def _form_of(reading: Reading, form: Form) -> Form:
    return replace(form, ranks=form.ranks or reading == "ranks", curves=reading == "curves")


def check_moments(rows: Rows, reading: Reading, context: Context) -> None:
    """Raise whatever `summarise_moments` would, if that can be found in some milliseconds."""
    _check_width(rows, reading)
    q = len(rows.names) + sum(max(len(levels) - 2, 0) for levels in rows.levels.values())
    check_replicates_size(rows, q, context.limits)
    # EM makes up to some hundred passes, each slower than a product.
    passes = 1000 if rows.missing_cells else max(map(len, rows.plausible.values()), default=1)
    if passes * q * q * (rows.n + q) <= _QUICK_MULTIPLICATIONS:
        _checked(rows, Form(ranks=reading == "ranks"), [], context, impute=False)


def _checked(
    rows: Rows, form: Form, warnings: list[Notice], context: Context, impute: bool = True
) -> Completions:
    columns = encode(rows, form)
    if form.serial:
        columns = filtered(columns)
    check_replicates_size(rows, len(columns.values), context.limits)
    # Overflow is reported by the check, with the columns' names.
    with np.errstate(over="ignore", invalid="ignore"):
        completions = complete(columns, rows, context, impute)
    # The values were checked before they were filtered, and their rounding says nothing after.
    if form.ranks or not form.serial:
        check_numbers(rows, completions, form.ranks, context)
    warn_of_rare_levels(rows, columns.rare, warnings)
    if not completions.converged:
        message = "So much is missing that some correlations are poorly determined."
        warnings.append(Notice(code="imputation_not_converged", message=message))
    return completions


def estimate(
    rows: Rows, completions: Completions, warnings: list[Notice], context: Context
) -> Moments:
    columns, blocks = completions.columns, completions.columns.blocks
    correlation, scale = completions.standardised
    moments = Moments(correlation, scale, blocks, rows.n_eff, rows.n_eff, completions=completions)
    relies_on_kish = rows.weights is not None and not rows.has_design
    if relies_on_kish or blocks.has_levels.any():
        kurtosis, informs_weights, slopes = shapes(rows, columns)
        if relies_on_kish and informs_weights.any():
            rows = replace(rows, design=Design.of_single_rows(rows.n))
            informed = [rows.names[v] for v in np.flatnonzero(informs_weights)]
            warnings.append(_informative_weights(informed))
        if blocks.has_levels.any():
            moments = replace(
                moments, sparseness=sparseness(kurtosis, blocks.has_levels, rows.n_eff)
            )
        # A design's variance needs no help with uneven spreads.
        if blocks.has_levels.sum() > 1 and not rows.has_design:
            moments = replace(moments, profile=profile(rows, completions, slopes))
    replicates = replicate_matrix(rows, completions, scale, context)
    return (
        _with_score_size(replace(moments, replicates=replicates), rows.n) if replicates else moments
    )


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
    replicates, blocks = moments.replicates, moments.blocks
    assert replicates
    i, j = np.tril_indices(len(moments.correlation))
    squares = np.einsum("ck,ck->c", replicates.deviations, replicates.deviations)
    # In such a sample, the variance of a covariance is (1 + r ** 2) / n.
    packed = squares / (1 + moments.correlation[i, j] ** 2)
    variances = np.empty_like(moments.correlation)
    variances[i, j] = variances[j, i] = packed + (
        1 / moments.n_eff if replicates.bounds[1] == 0 else 0
    )
    parts = np.zeros(len(variances))
    parts[blocks.leading_columns] = 1 / blocks.leading[blocks.owners[blocks.leading_columns]]
    variances *= np.outer(parts, parts)
    for axis in (0, 1):
        variances = np.add.reduceat(variances, blocks.offsets[:-1], axis=axis)
    np.fill_diagonal(variances, 0.0)
    return variances
