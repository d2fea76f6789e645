"""Columns that add nothing: constant, duplicate or collinear ones."""

from collections.abc import Iterable
from typing import NoReturn

import numpy as np

from core.data.missing.completion import Completions
from core.data.moments.covariance import covariance, standardise
from core.data.moments.rounding import rounding_steps
from core.data.narrow import Deferred
from core.data.rows import Rows
from core.models.errors import InvalidInput, quoted
from core.runtime.arrays import Bools, Floats, Ints
from core.runtime.context import Context

# Shares of a column's variance that the others leave unexplained. Below the first, only
# floating-point error is left. Below the second, it may be only the rounding of the input.
EXACT = 2e-12
SUSPECT = 2e-3
JITTER = 1e-13
# A residual needs these degrees of freedom before its size says anything.
FEWEST_SPARE_ROWS = 5
# The rows that show how a column was rounded, and those that show whether a residual is bounded.
GLIMPSE = 16
MOST_ROWS_INSPECTED = 2000
_MANY_COLUMNS = 500


def refuse_constant(names: list[str], constant: Iterable[int]) -> None:
    if faulty := [names[v] for v in constant]:
        message = f"These columns are constant: {quoted(faulty)}. Name them in `exclude`."
        raise InvalidInput("constant_columns", message, faulty)


def refuse_collinear(names: list[str], involved: Iterable[int]) -> NoReturn:
    faulty = [names[v] for v in sorted(involved)]
    message = (
        f"These columns are collinear, exactly or up to rounding: {quoted(faulty)}. "
        "Name those that are made from the others in `exclude`."
    )
    raise InvalidInput("collinear_columns", message, faulty)


def _refuse_duplicates(names: list[str], copies: Iterable[int]) -> None:
    if faulty := [names[v] for v in sorted(copies)]:
        message = (
            f"These columns are duplicates, apart from their units: {quoted(faulty)}. "
            "Keep one of each kind, and name the rest in `exclude`."
        )
        raise InvalidInput("duplicate_columns", message, faulty)


def check_rows(rows: Rows) -> None:
    # The first rows show that most columns vary.
    head = rows.values[:, :32]
    unsure = np.flatnonzero(~(np.fmax.reduce(head, axis=1) > np.fmin.reduce(head, axis=1)))
    inspected = sorted({*unsure.tolist(), *rows.plausible})
    refuse_constant(rows.names, (v for v in inspected if _is_constant(rows.draws(v))))


def _is_constant(draws: Floats) -> bool:
    return bool((np.nanmin(draws, axis=1) == np.nanmax(draws, axis=1)).any())


def check_numbers(rows: Rows, completions: Completions, ranks: bool, context: Context) -> None:
    """Check the measurements. Others may determine a variable with levels."""
    columns, variances = completions.columns, completions.covariance.diagonal()
    blocks = columns.blocks
    if not (usable := (variances > 1e-280) & (variances < 1e280)).all():
        names = [rows.names[v] for v in np.unique(blocks.owners[~usable])]
        message = f"These columns vary too much or too little to compute with: {quoted(names)}."
        raise InvalidInput("extreme_values", message, names)
    correlation, scale = completions.standardised
    names, values = rows.names, columns.values if ranks else rows.values
    if set(rows.types) != {"continuous"} or len(correlation) > len(names):
        measured = [v for v, kind in enumerate(rows.types) if kind == "continuous"]
        chosen = blocks.offsets[measured]
        correlation, scale = correlation[np.ix_(chosen, chosen)], scale[chosen]
        names, values = [names[v] for v in measured], values[chosen if ranks else measured]
    if len(names) > 1 and rows.missing_cells:
        _check_incomplete_measurements(np.asarray(values), correlation, names, context)
    elif len(names) > 1:
        _check_measurements(values, correlation, scale, names)


def check_duplicates(correlation: Floats, names: list[str]) -> None:
    perfect = (correlation > 1 - EXACT) | (correlation < EXACT - 1)
    _refuse_duplicates(names, np.flatnonzero(np.count_nonzero(perfect, axis=1) > 1))


def smallest_pivot(correlation: Floats) -> float:
    """The least variance that a column has left given the earlier ones; 0 if there is none."""
    try:
        return float(np.linalg.cholesky(correlation.T).diagonal().min() ** 2)
    except np.linalg.LinAlgError:
        return 0.0


def _rough_pivot(correlation: Floats) -> float:
    """In single precision, which is quicker for a large matrix even though scipy must load."""
    from scipy.linalg.lapack import spotrf

    root, failure = spotrf(correlation.T, lower=1, clean=0)
    return 0.0 if failure else float(root.diagonal().min() ** 2)


def check_exact_collinearity(correlation: Floats, names: list[str]) -> Floats:
    """Returns the precision matrix of columns that pass."""
    precision = _precision(correlation)
    unexplained = 1 / np.abs(precision.diagonal())
    if unexplained.min() < EXACT:
        check_duplicates(correlation, names)
        # Only the jitter keeps these columns' precision finite, so more of it lowers that.
        lowered = _precision(correlation, 100 * JITTER).diagonal() * unexplained < 0.5
        refuse_collinear(names, np.flatnonzero(lowered | (unexplained < EXACT)))
    return precision


def _check_measurements(
    values: Floats | Deferred, correlation: Floats, scale: Floats, names: list[str]
) -> None:
    """Refuse duplicate and collinear columns among complete (columns, rows)."""
    p, n = values.shape
    if n <= p:
        check_duplicates(correlation, names)
        return
    # A pivot can exceed what all other columns leave unexplained, hence the margins.
    if p > _MANY_COLUMNS and _rough_pivot(correlation) > 10 * SUSPECT:
        return
    if (pivot := smallest_pivot(correlation)) > 10 * SUSPECT:
        return
    steps = rounding_steps(values[:, :: max(n // GLIMPSE, 1)]).max(axis=1) / scale
    if pivot > 1e3 * max(EXACT, steps.max() ** 2):
        return
    precision = check_exact_collinearity(correlation, names)
    if n - p >= FEWEST_SPARE_ROWS:
        _check_rounded_collinearity(values, precision, scale, steps, names)


def _check_incomplete_measurements(
    values: Floats, correlation: Floats, names: list[str], context: Context
) -> None:
    """With missing cells, check the best explained columns on the rows where all are observed."""
    observed = ~np.isnan(values)
    if len(values) >= values.shape[1]:
        unexplained = 1 - np.square(correlation - np.eye(len(values))).max(axis=1)
    else:
        unexplained = 1 / np.abs(_precision(correlation).diagonal())
    kept = np.ones(values.shape[1], np.bool_)
    suspects: list[int] = []
    for v in np.argsort(unexplained)[: np.count_nonzero(unexplained < 0.2)]:
        if np.count_nonzero(kept & observed[v]) > 2 * (len(suspects) + FEWEST_SPARE_ROWS):
            kept &= observed[v]
            suspects.append(v)
    if len(suspects) > 1:
        part = values[np.ix_(np.sort(suspects), np.flatnonzero(kept))]
        correlation, scale = standardise(covariance(part - part[:, :1], None, context))
        scale[scale == 0] = np.inf
        _check_measurements(part, correlation, scale, [names[v] for v in sorted(suspects)])


def _precision(correlation: Floats, jitter: float = JITTER) -> Floats:
    return np.asarray(np.linalg.inv(correlation + jitter * np.eye(len(correlation))), np.float64)


def _check_rounded_collinearity(
    values: Floats | Deferred, precision: Floats, scale: Floats, steps: Floats, names: list[str]
) -> None:
    """A small residual alone proves nothing: honest data can be very highly correlated.

    It must also be no larger, in variance and in every row, than rounding could have made it.
    """
    p, n = values.shape
    diagonal = precision.diagonal()
    unexplained = n / (n - p) / diagonal
    suspects = np.flatnonzero(unexplained < SUSPECT)
    # Each suspect's residual is this combination of the standardised columns.
    combinations = precision[suspects] / diagonal[suspects, None]
    plausible = unexplained[suspects] < np.square(combinations) @ np.square(steps)
    part = values[:, :: 1 + n // MOST_ROWS_INSPECTED]
    standardised = (part - part.mean(axis=1, keepdims=True)) / scale[:, None]
    involved: set[int] = set()
    for v, combination in zip(suspects[plausible], combinations[plausible], strict=True):
        # The columns whose coefficients are clearly not zero.
        partial = precision[v] ** 2 / (diagonal[v] * diagonal)
        terms: Ints = np.flatnonzero(partial > min(20 / (n - p), 0.8))
        if len(terms) < 2 or involved.issuperset(terms):
            continue
        errors = rounding_steps(part[terms]) * np.abs(combination / scale)[terms, None] / 2
        variances = np.square(errors).mean(axis=1) / 3
        # A column whose rounding would alone exceed the residual, such as a count, is exact.
        # So is an indicator, which is nothing but rounding.
        rounded = (variances < 4 * unexplained[v]) & ~_are_indicators(part[terms])
        if unexplained[v] > (1.5 + 3 / np.sqrt(n - p)) * variances[rounded].sum():
            continue
        # The slack is for the error in the fitted coefficients.
        slack = 5 * np.sqrt(unexplained[v] * p / n)
        if (np.abs(combination @ standardised) <= errors[rounded].sum(axis=0) + slack).all():
            involved.update(terms)
    if involved:
        refuse_collinear(names, involved)


def _are_indicators(values: Floats) -> Bools:
    ends = values.min(axis=1, keepdims=True), values.max(axis=1, keepdims=True)
    return np.asarray(((values == ends[0]) | (values == ends[1])).all(axis=1))
