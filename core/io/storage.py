"""The stored form of a data set.

The first chunk is a JSON header. The rest are the array's cells in C order: little-endian doubles
cut anywhere or, if all are small whole numbers, one byte each. Stored data sets outlive a release,
so a change to this layout needs a new `version`.
"""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np
from pydantic import BaseModel

from core.data.prepare.column_types import default_types
from core.data.prepare.faults import column_problems
from core.data.table import Column, Dataset, MatrixFile, Table
from core.models.datasets import ColumnInfo
from core.models.errors import SepsetError
from core.runtime.arrays import Bytes, Floats
from core.runtime.limits import MB

CHUNK_BYTES = 4 * MB
_DOUBLE = np.dtype("<f8")
_MISSING_BYTE = 255


class _Header(BaseModel):
    version: Literal[1]
    content: Literal["table", "matrix"]
    columns: tuple[Column, ...]
    n_rows: int
    n: float | None = None
    cell: Literal["double", "byte"] = "double"


def array_of(dataset: Dataset) -> Floats:
    return dataset.matrix if isinstance(dataset, MatrixFile) else dataset.values


def to_chunks(dataset: Dataset) -> Iterator[bytes]:
    if isinstance(dataset, MatrixFile):
        columns = tuple(map(Column, dataset.names))
        header = _Header(
            version=1, content="matrix", columns=columns, n_rows=dataset.n_rows, n=dataset.n
        )
    else:
        header = _Header(version=1, content="table", columns=dataset.columns, n_rows=dataset.n_rows)
    cells = np.ascontiguousarray(array_of(dataset), _DOUBLE).reshape(-1)
    octets = _as_bytes(cells)
    if octets is None:
        octets = cells.view(np.uint8)
    else:
        header.cell = "byte"
    yield header.model_dump_json().encode()
    for start in range(0, len(octets), CHUNK_BYTES):
        yield octets[start : start + CHUNK_BYTES].tobytes()


def _as_bytes(cells: Floats) -> Bytes | None:
    """Categories take an eighth of the room this way. None if some cell does not fit."""
    octets = np.empty(len(cells), np.uint8)
    for start in range(0, len(cells), step := 2**15):
        part, own = cells[start : start + step], octets[start : start + step]
        # `fmin` turns NaN into the other value.
        own[:] = np.fmax(np.fmin(part, _MISSING_BYTE), 0)
        if not np.where(own == _MISSING_BYTE, np.isnan(part), own == part).all():
            return None
    return octets


def from_chunks(chunks: Iterable[bytes]) -> Dataset:
    """Holds one chunk at a time, if `chunks` is lazy."""
    chunks = iter(chunks)
    header = _Header.model_validate_json(next(chunks))
    array = np.empty((len(header.columns), header.n_rows), _DOUBLE)
    target = array.reshape(-1) if header.cell == "byte" else array.reshape(-1).view(np.uint8)
    filled = 0
    for chunk in chunks:
        part, octets = target[filled : filled + len(chunk)], np.frombuffer(chunk, np.uint8)
        part[:] = octets
        if header.cell == "byte":
            part[octets == _MISSING_BYTE] = np.nan
        filled += len(chunk)
    if filled < len(target):
        raise SepsetError(
            "dataset_damaged", "Part of the stored data set is gone. Upload it again."
        )
    if header.content == "matrix":
        return MatrixFile([column.name for column in header.columns], array, header.n)
    return Table(header.columns, array)


def describe_columns(dataset: Dataset) -> list[ColumnInfo]:
    if isinstance(dataset, MatrixFile):
        return [ColumnInfo(name=name, type="continuous", missing=0) for name in dataset.names]
    problems = column_problems(dataset)
    return [
        ColumnInfo(
            name=column.name,
            type=kind,
            missing=int(np.isnan(values).sum()),
            labels=[] if column.places else list(column.labels),
            problem=problems.get(column.name),
        )
        for column, kind, values in zip(
            dataset.columns, default_types(dataset), dataset.values, strict=True
        )
    ]
