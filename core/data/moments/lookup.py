"""Columns that are functions of a few levels, and are made only as they are read.

A five-level item becomes four columns of doubles, which is 32 times the room of its cells.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.data.narrow import MOST_KEPT_CELLS, Deferred
from core.runtime.arrays import Floats, Ints

Codes = NDArray[np.unsignedinteger[Any]]


class Lookup(NamedTuple):
    """The column `table[codes]`."""

    table: Floats
    codes: Codes


class LookedUp(Deferred):
    def __init__(self, columns: list[Lookup | Floats], n: int) -> None:
        self.columns, self.shape = columns, (len(columns), n)

    def only(self, chosen: Ints) -> "LookedUp":
        return LookedUp([self.columns[j] for j in chosen], self.shape[1])

    def __getitem__(self, key: Any) -> Floats:
        columns, rows = key if isinstance(key, tuple) else (key, slice(None))
        chosen = np.arange(len(self))[columns]
        values = np.empty((chosen.size, len(np.broadcast_to(0, self.shape[1])[rows])))
        for out, j in zip(values, chosen.ravel().tolist(), strict=True):
            _read(self.columns[j], rows, out)
        return values if chosen.ndim else values.reshape(-1)


def assembled(columns: list[Lookup | Floats], n: int, may_wait: bool) -> Floats | LookedUp:
    """It takes over the list. Without `may_wait`, the columns are all made now."""
    lookups = sum(isinstance(column, Lookup) for column in columns)
    if may_wait and lookups * n > MOST_KEPT_CELLS:
        return LookedUp(columns, n)
    values = np.empty((len(columns), n))
    # Each column is let go once copied, so the data is never held twice.
    for out in values[::-1]:
        _read(columns.pop(), slice(None), out)
    return values


class Grouped(NamedTuple):
    """One variable's columns, with a cell for each level or, if there are no `codes`, each row."""

    values: Floats
    codes: Codes | None

    def totals(self, by_row: Floats) -> Floats:
        if self.codes is None:
            return by_row
        return np.asarray(np.bincount(self.codes, by_row, self.values.shape[1]), np.float64)

    def by_row(self, cells: Floats) -> Floats:
        return cells if self.codes is None else cells.take(self.codes)


def grouped(values: Floats | LookedUp, span: slice) -> Grouped:
    """Sums over many rows are much quicker as sums over their levels."""
    columns = values.columns[span] if isinstance(values, LookedUp) else []
    if lookups := [column for column in columns if isinstance(column, Lookup)]:
        # No row has the level that stands for a missing cell.
        return Grouped(np.nan_to_num([own.table for own in lookups]), lookups[0].codes)
    return Grouped(values[span], None)


def _read(column: Lookup | Floats, rows: Any, out: Floats) -> None:
    if isinstance(column, Lookup):
        # The default mode would write through a buffer.
        column.table.take(column.codes[rows], out=out, mode="clip")
    else:
        out[:] = column[rows]
