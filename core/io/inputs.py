"""A request's input, as a data set in memory."""

from itertools import compress
from typing import Literal

import numpy as np

from core.data.moments.given import matrix_of
from core.data.prepare import prepare
from core.data.reading import Reading
from core.data.resampling import choose_scheme
from core.data.sample import Sample, check_dataset, summarise
from core.data.table import Dataset, MatrixFile, Table
from core.io.cells import Cells, Vocabulary, table_from_cells
from core.io.spelling import Spelling
from core.models.errors import InvalidInput
from core.models.inputs import DataInput, DatasetInput, MatrixInput, TableInput
from core.models.stability import Scheme
from core.runtime.context import Context
from core.runtime.limits import DEFAULT_LIMITS, Limits


def load(source: DataInput, context: Context) -> Dataset:
    if isinstance(source, MatrixInput):
        return MatrixFile(source.variables, matrix_of(source), None)
    if isinstance(source, TableInput):
        return table_from_rows(source, context.limits)
    dataset = context.datasets.load(source.id)
    if isinstance(dataset, Table) and (source.n or source.n_eff):
        message = "`n` and `n_eff` are for a matrix, but this data set holds rows."
        raise InvalidInput("option_not_applicable", message)
    return dataset


def sample_from(source: DataInput, reading: Reading, context: Context) -> Sample:
    """Load, prepare and summarise an input."""
    return summarise(prepare(load(source, context), source, reading, context), context)


def check_input(source: DataInput, reading: Reading, context: Context) -> list[str]:
    """Raise whatever fault can be found quickly, and return the variables' names."""
    return check_dataset(load(source, context), source, reading, context)


def at_depth(source: DataInput, lags: int) -> DataInput:
    """The input with just so many lags."""
    if isinstance(source, MatrixInput) or source.time is None:
        if lags:
            message = "A `lag`, or a graph with `lags`, needs rows with `input.time`."
            raise InvalidInput("needs_time", message)
        return source
    return source.model_copy(update={"time": source.time.model_copy(update={"lags": lags})})


def table_from_rows(source: TableInput, limits: Limits = DEFAULT_LIMITS) -> Table:
    width = len(source.columns)
    for index, row in enumerate(source.rows):
        if len(row) != width:
            message = f"input.rows[{index}] has {len(row)} cells, but there are {width} columns."
            raise InvalidInput("ragged_rows", message)
    values = np.empty((width, len(source.rows)))
    is_word = np.zeros(values.shape, np.bool_)
    vocabulary = Vocabulary()
    for index, column in enumerate(zip(*source.rows, strict=True)):
        if {str, bool}.isdisjoint(map(type, column)):
            values[index] = column
        else:
            is_word[index] = words = [isinstance(cell, str | bool) for cell in column]
            values[index, ~is_word[index]] = list(compress(column, ~is_word[index]))
            values[index, is_word[index]] = vocabulary.number(map(str, compress(column, words)))
    cells = Cells(source.columns, values, is_word, list(vocabulary), "input.rows[{}]".format)
    return table_from_cells(cells, Spelling(), limits)


def check_scheme(source: DataInput, scheme: Scheme | Literal["auto"], context: Context) -> None:
    is_file = isinstance(source, DatasetInput) and isinstance(load(source, context), MatrixFile)
    choose_scheme(None if is_file or isinstance(source, MatrixInput) else source, scheme)
