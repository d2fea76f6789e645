"""A data set in memory: rows of data, or a matrix that a file held."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from core.arrays import Floats
from core.errors import InvalidInput
from core.models.inputs import TableInput

ColumnKind = Literal["number", "boolean", "text", "date"]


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


Dataset = Table | MatrixFile


def table_from_rows(source: TableInput) -> Table:
    width = len(source.columns)
    for index, row in enumerate(source.rows):
        if len(row) != width:
            message = f"input.rows[{index}] has {len(row)} cells, but there are {width} columns."
            raise InvalidInput("ragged_rows", message)
    return Table.from_numbers(source.columns, np.array(source.rows, np.float64).reshape(-1, width))
