"""An input reduced to checked sufficient statistics."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from core.context import Context
from core.data.completion import Completions, complete
from core.data.counts import HANDFUL, count
from core.data.encoding import encode
from core.data.estimate import estimate
from core.data.matrices import chosen_matrix, matrix_moments, matrix_of
from core.data.moments import Moments
from core.data.redundancy import check_numbers, check_rows
from core.data.resampling import (
    Resampler,
    Statistics,
    choose_scheme,
    row_resampler,
    wishart_resampler,
)
from core.data.roles import Reading, assign_roles
from core.data.rows import Rows
from core.data.selection import select_rows
from core.data.stack import FEWEST_GROUPS, MOST_CLUSTERS, check_stack_size
from core.data.table import ColumnKind, Dataset, MatrixFile, Table, table_from_rows
from core.errors import InvalidInput, quoted
from core.models.base import Notice
from core.models.inputs import DataInput, DatasetInput, MatrixInput, RowOptions, TableInput
from core.models.sample import SampleSummary
from core.models.stability import Scheme

__all__ = [
    "Reading",
    "Resampler",
    "Sample",
    "Statistics",
    "as_matrix_input",
    "check_input",
    "check_scheme",
    "many_levelled",
    "reduce",
    "resampler",
]

# What `check_input` takes on before a job exists: some milliseconds of each.
QUICK_CELLS = 2_000_000
QUICK_MULTIPLICATIONS = 5 * 10**7
QUICK_MATRIX = 400
# Replicate weights made for counts stay within this many cells, if FEWEST_GROUPS allows.
REPLICATE_CELLS = 2**24
EM = "em_and_multiple_imputation"


@dataclass(frozen=True)
class Sample:
    names: list[str]
    reading: Reading
    statistics: Statistics
    summary: SampleSummary
    warnings: list[Notice]
    # The rest is None for a matrix.
    options: RowOptions | None = None
    rows: Rows | None = None
    # What the moments were made from.
    completions: Completions | None = None
    # The same with every number in the input's units, made when first asked for.
    in_input_units: Callable[[], Completions] | None = None


def reduce(source: DataInput, reading: Reading, context: Context) -> Sample:
    dataset = _load(source, context)
    if isinstance(dataset, MatrixFile):
        return _reduce_matrix(chosen_matrix(dataset, source, reading), source)
    assert not isinstance(source, MatrixInput)
    warnings: list[Notice] = []
    roles = assign_roles(dataset, source, reading, warnings)
    rows = select_rows(dataset, roles, source, warnings)
    check_rows(rows)
    statistics: Statistics
    if roles.reading == "categories":
        completions, statistics = None, count(_with_replicates(rows))
        _warn_of_rare_levels(rows, statistics.rare, warnings)
    else:
        completions = _checked_completions(rows, roles.reading, warnings, context)
        statistics = estimate(rows, completions, warnings, context)

    def in_input_units() -> Completions:
        if completions and roles.reading != "ranks" and "ordinal" not in rows.types:
            return completions
        plain = replace(rows, types=[t if t == "categorical" else "continuous" for t in rows.types])
        return complete(encode(plain), plain, context)

    summary = _summarise(dataset, source, rows, statistics)
    return Sample(
        rows.names,
        roles.reading,
        statistics,
        summary,
        warnings,
        source,
        rows,
        completions,
        cache(in_input_units),
    )


def check_input(source: DataInput, reading: Reading, context: Context) -> list[str]:
    """Raise whatever fault can be found quickly, and return the variables' names."""
    dataset = _load(source, context)
    if isinstance(dataset, MatrixFile):
        matrix = chosen_matrix(dataset, source, reading)
        if len(matrix.names) <= QUICK_MATRIX:
            _reduce_matrix(matrix, source)
        return matrix.names
    assert not isinstance(source, MatrixInput)
    roles = assign_roles(dataset, source, reading, [])
    if dataset.values.size > QUICK_CELLS:
        return roles.names
    rows = select_rows(dataset, roles, source, [])
    check_rows(rows)
    if roles.reading != "categories":
        q = len(rows.names) + sum(max(len(levels) - 2, 0) for levels in rows.levels.values())
        check_stack_size(rows, q)
        # Imputation makes about a hundred passes, each slower than a product.
        passes = 1000 if rows.missing_cells else max(map(len, rows.plausible.values()), default=1)
        if passes * q * q * (rows.n + q) <= QUICK_MULTIPLICATIONS:
            _checked_completions(rows, roles.reading, [], context)
    return rows.names


def many_levelled(source: DataInput, names: list[str], context: Context) -> dict[str, ColumnKind]:
    """Those of `names` that are categories with over two levels, and what their cells hold."""
    if isinstance(source, MatrixInput) or not isinstance(table := _load(source, context), Table):
        return {}
    roles = assign_roles(table, source.model_copy(update={"variables": names}), "auto", [])
    return {
        name: table.columns[j].kind
        for name, kind, j in zip(roles.names, roles.types, roles.columns, strict=True)
        if kind == "categorical" and np.isfinite(np.unique(table.values[j])).sum() > 2
    }


def check_scheme(source: DataInput, scheme: Scheme | Literal["auto"], context: Context) -> None:
    is_file = isinstance(source, DatasetInput) and isinstance(_load(source, context), MatrixFile)
    choose_scheme(None if is_file or isinstance(source, MatrixInput) else source, scheme)


def resampler(sample: Sample, requested: Scheme | Literal["auto"]) -> Resampler:
    scheme = choose_scheme(sample.options, requested)
    if isinstance(sample.statistics, Moments) and scheme == "parametric":
        return wishart_resampler(sample.statistics, sample.names)
    assert sample.rows
    return row_resampler(sample.statistics, sample.rows, sample.completions, scheme)


def as_matrix_input(sample: Sample) -> MatrixInput | None:
    """The correlation matrix, unless some variable needs more than one column."""
    moments = sample.statistics
    if not isinstance(moments, Moments) or (moments.leading > 1).any():
        return None
    columns = moments.offsets[:-1]
    is_plain = moments.n_score == sample.summary.n and moments.n_score.is_integer()
    return MatrixInput.model_construct(
        type="correlation",
        variables=sample.names,
        matrix=moments.correlation[np.ix_(columns, columns)].tolist(),
        n=moments.n_score if is_plain else None,
        n_eff=None if is_plain else moments.n_score,
    )


def _load(source: DataInput, context: Context) -> Dataset:
    if isinstance(source, MatrixInput):
        return MatrixFile(source.variables, matrix_of(source), None)
    if isinstance(source, TableInput):
        return table_from_rows(source)
    dataset = context.datasets.load(source.id)
    if isinstance(dataset, Table) and (source.n or source.n_eff):
        message = "`n` and `n_eff` are for a matrix, but this data set holds rows."
        raise InvalidInput("option_not_applicable", message)
    return dataset


def _reduce_matrix(chosen: MatrixFile, source: DataInput) -> Sample:
    assert chosen.n
    n = float(chosen.n)
    warnings: list[Notice] = []
    moments = matrix_moments(chosen.matrix, chosen.names, n, warnings)
    types = dict.fromkeys(chosen.names, "continuous")
    summary = SampleSummary(n=int(n) if n.is_integer() else n, n_eff=n, types=types)
    return Sample(chosen.names, "continuous", moments, summary, warnings)


def _with_replicates(rows: Rows) -> Rows:
    if rows.replicates or not rows.design:
        return rows
    most = int(np.clip(REPLICATE_CELLS // rows.n, FEWEST_GROUPS, MOST_CLUSTERS))
    return replace(rows, replicates=rows.design.replicates(rows.row_weights, most))


def _checked_completions(
    rows: Rows, reading: Reading, warnings: list[Notice], context: Context
) -> Completions:
    columns = encode(rows, ranks=reading == "ranks")
    check_stack_size(rows, len(columns.values))
    # Overflow is reported by the check, with the columns' names.
    with np.errstate(over="ignore", invalid="ignore"):
        completions = complete(columns, rows, context)
    check_numbers(rows, completions, reading == "ranks", context)
    _warn_of_rare_levels(rows, columns.rare, warnings)
    if not completions.converged:
        message = "So much is missing that some correlations are poorly determined."
        warnings.append(Notice(code="imputation_not_converged", message=message))
    return completions


def _warn_of_rare_levels(rows: Rows, variables: list[int], warnings: list[Notice]) -> None:
    if rare := [rows.names[v] for v in variables]:
        message = f"Levels with {HANDFUL} rows or fewer give no evidence for edges: {quoted(rare)}."
        warnings.append(Notice(code="rare_levels", message=message, variables=rare))


def _summarise(
    table: Table, options: RowOptions, rows: Rows, statistics: Statistics
) -> SampleSummary:
    method = None
    if rows.missing_cells:
        method = EM if isinstance(statistics, Moments) else statistics.missing_method
    elif options.missing == "complete_cases" and rows.n < table.n_rows:
        method = "complete_cases"
    return SampleSummary(
        n=rows.n,
        n_eff=statistics.n_score if rows.has_design else rows.n_eff,
        rows_dropped=table.n_rows - rows.n,
        types=dict(zip(rows.names, rows.types, strict=True)),
        missing_cells=rows.missing_cells,
        missing_method=method,
        design_effect=rows.n / statistics.n_score if rows.has_design else None,
    )
