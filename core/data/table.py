"""A data set in memory: rows of data, or a matrix that a file held."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from core.data.narrow import Narrow, Values, bytes_in, columns_of, narrowed
from core.models.inputs import VariableType
from core.runtime.arrays import Floats, Ints

# The cells of an `other` column, such as lists, could not be read.
ColumnKind = Literal["number", "boolean", "text", "date", "other"]


def spelled(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def distinct_values(values: Floats) -> Floats:
    """The values that occur, ascending. Small whole numbers, as categories have, need no sort."""
    if (gaps := np.isnan(values)).any():
        values = values[~gaps]
    with np.errstate(invalid="ignore"):
        small = values.astype(np.int8)
    if not (small.size and (small == values).all()):
        return np.unique(values)
    possible = range(int(small.min()), int(small.max()) + 1)
    return np.array([value for value in possible if (small == value).any()], np.float64)


def distinct_in(values: Values, j: int) -> Floats:
    """The `distinct_values` of one column."""
    found = bytes_in(values, j)
    return distinct_values(values[j]) if found is None else np.array(found, np.float64)


def tallied(values: Values, j: int) -> tuple[Floats, Ints]:
    """Those, and how often each occurs."""
    if isinstance(values, Narrow) and (found := bytes_in(values, j)) is not None:
        return np.array(found, np.float64), np.array(
            [values.tally(j)[at] for at in found], np.int64
        )
    column = values[j]
    return np.unique(column[~np.isnan(column)], return_counts=True)


def number_levels(values: Values, j: int, levels: Floats) -> None:
    """Replace a column's values by their positions among its distinct ones."""
    if isinstance(values, Narrow) and j not in values.wide:
        values.translate(j, {int(level): place for place, level in enumerate(levels.tolist())})
    else:
        values[j] = places_among(levels, values[j])


def places_among(levels: Floats, values: Floats) -> Floats:
    """Each value's position among the distinct ones."""
    if levels[0] % 1 == 0 and (np.diff(levels) == 1).all():
        return values - float(levels[0])
    return np.where(np.isnan(values), np.nan, np.searchsorted(levels, values))


class Column(NamedTuple):
    name: str
    kind: ColumnKind = "number"
    # What the codes 0, 1, ... of a text column stand for. Empty if there are too many to be a
    # category's levels. In a column of numbers, what its `codes` stand for.
    labels: tuple[str, ...] = ()
    codes: tuple[float, ...] = ()
    # If those labels are stray words, whose codes are made up: where each first stands.
    places: tuple[str, ...] = ()
    # The type that the file declares.
    measure: VariableType | None = None

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "boolean") and not self.places

    def label(self, value: float) -> str:
        """What the user calls a cell's value."""
        if self.kind == "boolean":
            return "true" if value else "false"
        codes = self.codes or range(len(self.labels))
        return dict(zip(codes, self.labels, strict=True)).get(value) or spelled(value)

    def value(self, label: str) -> float:
        index = self.labels.index(label)
        return self.codes[index] if self.codes else index


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    # One row of this array for each column. NaN is missing, and text is coded 0, 1, ... Dates are
    # microseconds since 1970, or coded like text if they could not be read.
    values: Values
    # Once imputations are unstacked: the (imputations, rows) of each column in which they differ.
    imputed: dict[str, Floats] = field(default_factory=dict)
    # What `check_dataset` last passed, and its answer. A stored table is asked about many times.
    passed: dict[Hashable, list[str]] = field(default_factory=dict, init=False, compare=False)

    @classmethod
    def from_numbers(cls, names: Sequence[str], rows: Floats) -> "Table":
        values = narrowed(rows.T)
        values = values if isinstance(values, Narrow) else np.ascontiguousarray(values)
        return cls(tuple(map(Column, names)), values)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def n_rows(self) -> int:
        return int(self.values.shape[1])

    def draws(self, j: int) -> Floats:
        """(imputations, rows): a column's imputations, or else its only values."""
        name = self.columns[j].name
        return self.imputed[name] if name in self.imputed else self.values[j : j + 1]

    def ranges(self, columns: list[int]) -> tuple[list[float], list[float]]:
        """The least and the greatest value of some columns; NaN for an empty one."""
        if 4 * len(columns) < len(self.columns):
            lows, highs = _ranges(columns_of(self.values, columns))
        else:
            lows, highs = (ends[columns] for ends in self._all_ranges)
        return lows.tolist(), highs.tolist()

    @cached_property
    def _all_ranges(self) -> tuple[Floats, Floats]:
        return _ranges(self.values)


def _ranges(values: Values) -> tuple[Floats, Floats]:
    if isinstance(values, Narrow):
        ends = np.empty((2, len(values)))
        for j in range(len(values)):
            found = bytes_in(values, j)
            ends[:, j] = (found[0], found[-1]) if found else np.ravel(_ranges(values[j : j + 1]))
        return ends[0], ends[1]
    return np.fmin.reduce(values, 1, initial=np.nan), np.fmax.reduce(values, 1, initial=np.nan)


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
