"""A data set in memory: rows of data, or a matrix that a file held."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from core.runtime.arrays import Floats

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

    @property
    def n_rows(self) -> int:
        return len(self.names)


Dataset = Table | MatrixFile
