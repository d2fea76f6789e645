"""Columns of small whole numbers, as categories are, held in a byte for each cell.

`Narrow` is indexed like the (columns, rows) array of floats that it stands for, and gives floats
back. So code that takes a column or a few rows at a time serves both, and never widens the whole.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np

from core.runtime.arrays import Bools, Bytes, Floats, Ints

MISSING_BYTE = 255
# Up to so many cells, what needs them as floats widens them once and keeps them, which is quicker.
MOST_KEPT_CELLS = 2**24
# With fewer such columns, bytes would save too little to repay their widening.
_NARROW_SHARE = 0.75
_GLIMPSE = 16
_FEW_VALUES = 10
# So many cells at a time stay in the processor's cache.
_BLOCK_CELLS = 2**16


class Deferred(ABC):
    """Stands for a (columns, rows) array of floats, and makes only the part that is indexed."""

    shape: tuple[int, int]

    @abstractmethod
    def __getitem__(self, key: Any) -> Floats:
        """A copy. The key is some columns, and perhaps the same rows of each."""

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def T(self) -> Floats:
        return self[:].T

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Floats]:
        return (self[j] for j in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return self[:]


class Narrow(Deferred):
    """A change must be assigned, a column at a time: `values[j] = column`."""

    def __init__(self, octets: Bytes, wide: dict[int, Floats] | None = None) -> None:
        self.octets, self.shape = octets, (len(octets), octets.shape[1])
        # The columns that do not fit, such as weights. Their rows of `octets` mean nothing.
        self.wide = wide or {}
        self._tallies: dict[int, dict[int, int]] = {}

    def __getitem__(self, key: Any) -> Floats:
        octets = self.octets[key]
        values = np.array(octets, np.float64)
        values[octets == MISSING_BYTE] = np.nan
        if self.wide:
            columns, rows = key if isinstance(key, tuple) else (key, slice(None))
            chosen = np.arange(len(self))[columns]
            for place, j in enumerate(chosen.ravel().tolist()):
                if j in self.wide:
                    values[place if chosen.ndim else ()] = self.wide[j][rows]
        return values

    def __setitem__(self, j: int, column: Floats) -> None:
        self.octets[j], fits = as_bytes(column[None])
        self._tallies.pop(j, None)
        self.wide.pop(j, None)
        if not fits[0]:
            self.wide[j] = column.copy()

    def translate(self, j: int, octets: dict[int, int]) -> None:
        """Give some values of a column that is not wide other values, all different."""
        sizes = self.tally(j)
        self.octets[j] = translated(self.octets[j], octets)
        self._tallies[j] = dict(sorted((octets.get(at, at), size) for at, size in sizes.items()))

    def copy(self) -> "Narrow":
        copy = Narrow(self.octets.copy(), dict(self.wide))
        copy._tallies = dict(self._tallies)
        return copy

    def tally(self, j: int) -> dict[int, int]:
        """How often each byte occurs in a column that is not wide, in ascending order."""
        if j not in self._tallies:
            self._tallies[j] = {octet: size for octet, size in _sizes(self.octets[j]) if size}
        return self._tallies[j]


def _sizes(octets: Bytes) -> list[tuple[int, int]]:
    """A pass for each of a few values is several times quicker than `bincount`."""
    sizes, left = [], len(octets)
    for octet in (MISSING_BYTE, *range(_FEW_VALUES)):
        sizes.append((octet, size := int(np.count_nonzero(octets == octet))))
        if not (left := left - size):
            return sorted(sizes)
    return list(enumerate(np.bincount(octets).tolist()))


Values = Floats | Narrow


def as_bytes(cells: Floats) -> tuple[Bytes, Bools]:
    """A byte for each cell, and the columns in which all cells fit theirs."""
    with np.errstate(invalid="ignore"):
        octets = cells.astype(np.uint8)
    fits = (octets == cells) & (octets != MISSING_BYTE)
    if fits.all():
        return octets, np.ones(len(cells), np.bool_)
    gaps = np.isnan(cells)
    octets[gaps] = MISSING_BYTE
    return octets, np.asarray((fits | gaps).all(axis=1))


def translated(cells: Bytes, octets: dict[int, int]) -> Bytes:
    """`bytes` does this several times quicker than numpy, which widens every index."""
    table = bytes.maketrans(bytes(octets), bytes(octets.values()))
    return np.frombuffer(cells.tobytes().translate(table), np.uint8)


def new_values(first: Floats, n_rows: int) -> Values:
    """Room for `put_rows` to fill, in the form that suits the first rows."""
    shape = len(first), n_rows
    return Narrow(np.zeros(shape, np.uint8)) if _look_narrow(first) else np.empty(shape)


def put_rows(values: Values, start: int, cells: Floats) -> None:
    """Add rows after those that are there."""
    rows = slice(start, start + cells.shape[1])
    if not isinstance(values, Narrow):
        values[:, rows] = cells
        return
    values.octets[:, rows], fits = as_bytes(cells)
    for j in {*np.flatnonzero(~fits).tolist()} - values.wide.keys():
        column = np.empty(values.shape[1])
        column[:start] = values[j, :start]
        values.wide[j] = column
    for j, column in values.wide.items():
        column[rows] = cells[j]


def narrowed(values: Values) -> Values:
    """The same cells, in the form that suits them."""
    if not isinstance(values, Narrow):
        if not _look_narrow(values[:, :_GLIMPSE]):
            return values
        p, n = values.shape
        cells, values = values, Narrow(np.zeros((p, n), np.uint8))
        for start in range(0, n, step := max(_BLOCK_CELLS // p, _GLIMPSE)):
            put_rows(values, start, cells[:, start : start + step])
    return values if len(values.wide) <= (1 - _NARROW_SHARE) * len(values) else values[:]


def _look_narrow(cells: Floats) -> bool:
    fits = as_bytes(cells)[1]
    return cells.size > 0 and bool(np.count_nonzero(fits) >= _NARROW_SHARE * len(cells))


def columns_of(values: Values, columns: list[int]) -> Values:
    """A copy of some columns, as narrow as they were."""
    if not isinstance(values, Narrow):
        return values[columns]
    wide = {place: values.wide[j] for place, j in enumerate(columns) if j in values.wide}
    return Narrow(values.octets[columns], wide)


def rows_of(values: Values, rows: Ints | slice) -> Values:
    """Some rows, as narrow as they were. A slice shares their memory."""
    cells = values.octets if isinstance(values, Narrow) else values
    part: Any = cells[:, rows] if isinstance(rows, slice) else cells.take(rows, axis=1)
    if isinstance(values, Narrow):
        return Narrow(part, {j: column[rows] for j, column in values.wide.items()})
    return np.asarray(part)


def bytes_in(values: Values, j: int) -> list[int] | None:
    """The values that occur in a column, ascending, if it is held in bytes."""
    if isinstance(values, Narrow) and j not in values.wide:
        return [octet for octet in values.tally(j) if octet != MISSING_BYTE]
    return None


def gaps_in(values: Values) -> Bools:
    if not isinstance(values, Narrow):
        return np.isnan(values)
    gaps: Bools = values.octets == MISSING_BYTE
    for j, column in values.wide.items():
        gaps[j] = np.isnan(column)
    return gaps
