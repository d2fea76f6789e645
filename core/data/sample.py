"""An input reduced to checked sufficient statistics."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.context import Context
from core.data.counts import Counts
from core.data.moments import Moments
from core.data.table import MatrixFile, table_from_rows
from core.models.base import Notice
from core.models.inputs import DataInput, MatrixInput, TableInput
from core.models.sample import SampleSummary
from core.models.stability import Scheme

# How a test or score wants the columns read. `auto` becomes one of the others.
Reading = Literal["auto", "continuous", "ranks", "categories", "mixed"]
Statistics = Moments | Counts


@dataclass(frozen=True)
class Sample:
    names: list[str]
    reading: Reading
    statistics: Statistics
    summary: SampleSummary
    warnings: list[Notice]


@dataclass(frozen=True)
class Resampler:
    scheme: Scheme
    # One resample's statistics; raises `InvalidInput` if they cannot be analysed.
    draw: Callable[[np.random.Generator], Statistics]


def reduce(source: DataInput, reading: Reading, context: Context) -> Sample:
    if isinstance(source, MatrixInput):
        names, covariance = source.variables, np.array(source.matrix)
        n = source.n or source.n_eff or 0.0
    else:
        inline = isinstance(source, TableInput)
        table = table_from_rows(source) if inline else context.datasets.load(source.id)
        assert not isinstance(table, MatrixFile)
        names, covariance, n = table.names, np.cov(table.values), table.n_rows
    scale = np.sqrt(covariance.diagonal())
    correlation = covariance / np.outer(scale, scale)
    moments = Moments(correlation, scale, np.arange(len(names) + 1), float(n), float(n))
    return Sample(names, "continuous", moments, SampleSummary(n=n, n_eff=n), [])
