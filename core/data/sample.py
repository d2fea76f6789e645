"""The second stage: from prepared rows, or a matrix, to checked sufficient statistics."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from core.data.counts import summarise_counts
from core.data.form import Form
from core.data.givens import Givens
from core.data.moments.estimate import check_moments, summarise_moments
from core.data.moments.given import matrix_moments
from core.data.prepare import Prepared, prepare
from core.data.prepare.roles import assign_roles
from core.data.reading import Reading
from core.data.resampling import choose_scheme
from core.data.rows import Rows
from core.data.statistics import Draw, Statistics
from core.data.table import Dataset, MatrixFile, Table
from core.models.base import Notice
from core.models.inputs import DataInput, DatasetInput, MatrixInput, RowOptions
from core.models.sample import SampleSummary
from core.models.stability import Scheme
from core.runtime.context import Context

# What `check_dataset` takes on before a job exists: some milliseconds of each.
QUICK_CELLS = 2_000_000
QUICK_MATRIX = 400


class Summariser(NamedTuple):
    summarise: Callable[[Rows, Reading, list[Notice], Context], Statistics]
    # Raises those of its faults that can be found quickly.
    check: Callable[[Rows, Reading, Context], None] = lambda *_: None


_MOMENTS = Summariser(summarise_moments, check_moments)
SUMMARISERS: dict[Reading, Summariser] = {
    "continuous": _MOMENTS,
    "ranks": _MOMENTS,
    "mixed": _MOMENTS,
    "curves": _MOMENTS,
    "categories": Summariser(summarise_counts),
}


@dataclass(frozen=True)
class Sample:
    names: list[str]
    reading: Reading
    statistics: Statistics
    summary: SampleSummary
    warnings: list[Notice]
    # None for a matrix.
    options: RowOptions | None = None
    rows: Rows | None = None

    @property
    def givens(self) -> Givens | None:
        return self.rows.givens if self.rows else None

    @cached_property
    def piloted(self) -> dict[Hashable, tuple[Form, float]]:
        """The forms and inflations that pilot searches found, for other methods on this sample."""
        return {}


class Resampler(NamedTuple):
    scheme: Scheme
    draw: Draw


def summarise(prepared: Prepared | MatrixFile, context: Context) -> Sample:
    if isinstance(prepared, MatrixFile):
        return _summarise_matrix(prepared)
    rows, reading, warnings = prepared.rows, prepared.reading, list(prepared.warnings)
    statistics = SUMMARISERS[reading].summarise(rows, reading, warnings, context)
    summary = _describe(prepared, statistics)
    return Sample(rows.names, reading, statistics, summary, warnings, prepared.options, rows)


def check_dataset(
    dataset: Dataset, source: DataInput, reading: Reading, context: Context
) -> list[str]:
    """Raise whatever fault can be found quickly, and return the variables' names."""
    if not (isinstance(dataset, Table) and isinstance(source, DatasetInput)):
        return _check(dataset, source, reading, context)
    question = source.model_dump_json(), reading, context.limits
    if (names := dataset.passed.get(question)) is None:
        names = _check(dataset, source, reading, context)
        dataset.passed.clear()
        dataset.passed[question] = names
    return list(names)


def _check(dataset: Dataset, source: DataInput, reading: Reading, context: Context) -> list[str]:
    if isinstance(dataset, Table):
        assert not isinstance(source, MatrixInput)
        if dataset.values.size > QUICK_CELLS or source.counts:
            return assign_roles(dataset, source, reading, [], context.limits).names
    prepared = prepare(dataset, source, reading, context)
    if isinstance(prepared, MatrixFile):
        if len(prepared.names) <= QUICK_MATRIX:
            _summarise_matrix(prepared)
        return prepared.names
    SUMMARISERS[prepared.reading].check(prepared.rows, prepared.reading, context)
    return prepared.rows.variables


def resampler(sample: Sample, requested: Scheme | Literal["auto"]) -> Resampler:
    scheme = choose_scheme(sample.options, requested)
    return Resampler(scheme, sample.statistics.resampler(sample.names, sample.rows, scheme))


def as_matrix_input(sample: Sample) -> MatrixInput | None:
    """The correlation matrix, unless some variable needs more than one column."""
    correlations, n = sample.statistics.correlations, sample.statistics.n_score
    if correlations is None or (correlations.blocks.leading > 1).any():
        return None
    columns = correlations.blocks.offsets[:-1]
    is_plain = n == sample.summary.n and n.is_integer()
    return MatrixInput.model_construct(
        type="correlation",
        variables=sample.names,
        matrix=correlations.matrix[np.ix_(columns, columns)].tolist(),
        n=n if is_plain else None,
        n_eff=None if is_plain else n,
    )


def _summarise_matrix(chosen: MatrixFile) -> Sample:
    assert chosen.n
    n = float(chosen.n)
    warnings: list[Notice] = []
    moments = matrix_moments(chosen.matrix, chosen.names, n, warnings)
    types = dict.fromkeys(chosen.names, "continuous")
    summary = SampleSummary(n=int(n) if n.is_integer() else n, n_eff=n, types=types)
    return Sample(chosen.names, "continuous", moments, summary, warnings)


def _describe(prepared: Prepared, statistics: Statistics) -> SampleSummary:
    rows, method = prepared.rows, statistics.missing_method
    if prepared.options.missing == "complete_cases" and prepared.rows_dropped:
        method = "complete_cases"
    return SampleSummary(
        n=rows.n,
        n_eff=statistics.n_score if rows.has_design else rows.n_eff,
        rows_dropped=prepared.rows_dropped,
        types=dict(zip(rows.variables, rows.types, strict=False)),
        missing_cells=rows.missing_cells,
        missing_method=method,
        design_effect=rows.n / statistics.n_score if rows.has_design else None,
    )
