"""Tables in which a row is not one case: frequency tables and stacked imputations."""

import re
from dataclasses import replace

import numpy as np

from core.data.narrow import rows_of
from core.data.prepare.column_types import default_types, has_few_whole_values
from core.data.table import Table
from core.models.base import Notice
from core.models.errors import InvalidInput, quoted
from core.models.inputs import RowOptions
from core.runtime.arrays import Floats
from core.runtime.limits import Limits

_COUNT_NAME = re.compile(
    r"[_.]?(n|f|fw|fweight|freq(uenc(y|ies))?|counts?|cnt|cases|tally|num|number|total|anzahl)_?"
    r"|n[_. ]?(obs|cases|rows|people|persons)|(cell|case|row)[_. ]?counts?",
    re.IGNORECASE,
)
# As mice, SPSS, SAS and Stata call it.
_IMPUTATION_NAME = re.compile(
    r"[_.]?(imp|implicate|imput(ation|ed)?|mi_m|mj|mi)[_. ]?(id|no|nr|num|number|index|set)?_?",
    re.IGNORECASE,
)


def check_rows_are_cases(table: Table, options: RowOptions, spoken_for: set[str]) -> None:
    """Refuse a table that needs `counts` or `imputation`, unless the column has another role."""
    for j, column in enumerate(table.columns):
        name = column.name
        is_free = name not in spoken_for and column.kind == "number"
        is_suspect = name == options.weights or (is_free and _COUNT_NAME.fullmatch(name))
        if is_suspect and not options.counts and _counts_cells(table, j):
            message = (
                f"This looks like a frequency table: no two rows are alike, and {name!r} says how "
                f"many cases each stands for. Set `counts` to {name!r}"
            )
            message += (
                ", in place of `weights`."
                if name == options.weights
                else "; if it is a measurement, name it in `types` or `variables`."
            )
            raise InvalidInput("frequency_table", message, [name])
        is_suspect = is_free and _IMPUTATION_NAME.fullmatch(name)
        if is_suspect and not options.imputation and _numbers_copies(table.values[j]):
            message = (
                f"This looks like stacked imputations, numbered by {name!r}: as plain rows, each "
                f"case would count several times. Set `imputation` to {name!r}; if it is a "
                "variable, name it in `types` or `variables`."
            )
            raise InvalidInput("stacked_imputations", message, [name])


def _are_counts(values: Floats) -> bool:
    return bool((np.isfinite(values) & (values >= 0) & (np.floor(values) == values)).all())


def _counts_cells(table: Table, j: int) -> bool:
    """Whether the other columns list each combination once, where cases would repeat some."""
    n = table.n_rows
    if not _are_counts(table.values[j]) or table.values[j].max(initial=0) < 2:
        return False
    is_named = bool(_COUNT_NAME.fullmatch(table.columns[j].name))
    # How many pairs of rows would be alike if these were cases.
    alike, keys, others, are_levels = n * (n - 1) / 2, [], 0, is_named
    for k in (k for k in range(len(table.columns)) if k != j):
        sizes = np.unique(table.values[k], return_counts=True)[1]
        if len(sizes) > n * 0.6:
            # Row numbers and percentages may stand beside the counts.
            others += 1
        else:
            keys.append(k)
            alike *= np.square(sizes / n).sum()
            are_levels &= table.columns[k].kind != "number" or has_few_whole_values(table.values, k)
        if others > 2 * is_named or not (are_levels or alike >= (1 if is_named else 3)):
            return False
    cells = np.nan_to_num(table.values[keys], nan=np.inf)
    return len(keys) > 1 and np.unique(cells, axis=1).shape[1] == n


def _numbers_copies(values: Floats) -> bool:
    numbers, sizes = np.unique(values[values > 0], return_counts=True)
    # A 0 marks the data before imputation.
    is_run = _are_counts(values) and len(numbers) > 1 and numbers[-1] == len(numbers)
    return bool(is_run and sizes.min() == sizes.max() > 1)


def expand_counts(table: Table, name: str, limits: Limits) -> Table:
    """Each row as many times as its count says."""
    j = table.names.index(name)
    counts = table.values[j]
    if not table.columns[j].is_numeric or not _are_counts(counts):
        message = (
            f"Counts must be whole numbers from 0 up, with no cell missing; see {name!r}. "
            "For survey weights, use `weights`."
        )
        raise InvalidInput("invalid_counts", message, [name])
    if counts.sum() > (most := limits.max_upload_bytes // (4 * len(table.columns))):
        message = (
            f"The counts in {name!r} add up to {counts.sum():,.0f} cases; with "
            f"{len(table.columns):,} columns the limit is {most:,}."
        )
        raise InvalidInput("too_many_cases", message, [name])
    cases = np.repeat(np.arange(table.n_rows), counts.astype(np.int64))
    return replace(table, values=rows_of(table.values, cases))


def unstack(table: Table, name: str, fixed: set[str], warnings: list[Notice]) -> Table:
    """The first imputation, holding every imputation of the columns in which they differ.

    The columns in `fixed`, such as weights, may not differ.
    """
    j = table.names.index(name)
    numbers = table.values[j]
    labels, sizes = np.unique(numbers, return_counts=True)
    is_original = numbers == 0
    if table.columns[j].is_numeric and np.isnan(table.values[:, is_original]).any():
        labels, sizes = labels[labels != 0], sizes[labels != 0]
        message = f"The rows in which {name!r} is 0 are the data before imputation, and not used."
        warnings.append(Notice(code="rows_dropped", message=message, variables=[name]))
    if np.isnan(labels).any() or not len(sizes) or sizes.min() < sizes.max():
        message = (
            f"{name!r} must give every row's imputation, and each imputation must hold every "
            f"case, but their sizes are {', '.join(map(str, sizes[:8]))}."
        )
        raise InvalidInput("invalid_imputations", message, [name])
    rows = np.array([np.flatnonzero(numbers == label) for label in labels])
    first = replace(table, values=rows_of(table.values, rows[0]))
    for k, kind in enumerate(default_types(first)):
        # Cases are matched by an identifier that all imputations share, or else by their order.
        cases = table.values[k][rows]
        if kind == "identifier" and (np.sort(cases) == np.sort(cases[0])).all():
            places = np.argsort(np.argsort(cases[0], kind="stable"))
            rows = np.take_along_axis(rows, np.argsort(cases, kind="stable")[:, places], axis=1)
            break
    imputed = {}
    for k, column in enumerate(table.columns):
        draws = table.values[k][rows]
        if k != j and not np.array_equal(draws[1:], draws[:-1], equal_nan=True):
            imputed[column.name] = draws
    if moving := sorted(fixed & imputed.keys()):
        message = f"These columns must be the same in every imputation: {quoted(moving)}."
        raise InvalidInput("invalid_imputations", message, moving)
    return replace(first, imputed=imputed)
