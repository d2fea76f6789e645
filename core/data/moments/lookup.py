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
        self._columns, self.shape = columns, (len(columns), n)

    def only(self, chosen: Ints) -> "LookedUp":
        return LookedUp([self._columns[j] for j in chosen], self.shape[1])

    def __getitem__(self, key: Any) -> Floats:
        columns, rows = key if isinstance(key, tuple) else (key, slice(None))
        chosen = np.arange(len(self))[columns]
        values = np.empty((chosen.size, len(np.broadcast_to(0, self.shape[1])[rows])))
        for out, j in zip(values, chosen.ravel().tolist(), strict=True):
            _read(self._columns[j], rows, out)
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


def _read(column: Lookup | Floats, rows: Any, out: Floats) -> None:
    if isinstance(column, Lookup):
        # The default mode would write through a buffer.
        column.table.take(column.codes[rows], out=out, mode="clip")
    else:
        out[:] = column[rows]
