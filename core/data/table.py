"""A data set in memory: rows of data, or a matrix that a file held."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.data.cells import Cells, Vocabulary, settle
from core.data.cells import ColumnKind as ColumnKind
from core.data.spelling import Spelling
from core.errors import InvalidInput
from core.models.inputs import TableInput


class Column(NamedTuple):
    name: str
    kind: ColumnKind = "number"
    # What the codes 0, 1, ... of a text column stand for, sorted. Empty if there are too many
    # to be a category's levels.
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    # One row of this array for each column. NaN is missing; text and dates are coded 0, 1, ...
    values: Floats

    @classmethod
    def from_numbers(cls, names: Sequence[str], rows: Floats) -> "Table":
        return cls(tuple(map(Column, names)), rows.T)

    @classmethod
    def from_cells(cls, cells: Cells, spelling: Spelling) -> "Table":
        """Takes over the cells' array."""
        settled = zip(cells.names, settle(cells, spelling), strict=True)
        return cls(tuple(Column(name, *column) for name, column in settled), cells.values)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def n_rows(self) -> int:
        return int(self.values.shape[1])


@dataclass(frozen=True)
class MatrixFile:
    """A covariance or correlation matrix, not yet checked."""

    names: list[str]
    matrix: Floats
    n: float | None

    @property
    def n_rows(self) -> int:
        return len(self.names)


Dataset = Table | MatrixFile


def table_from_rows(source: TableInput) -> Table:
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
    return Table.from_cells(cells, Spelling())
