"""The stored form of a data set.

The first chunk is a JSON header. The rest are the array's cells in C order, cut anywhere: either
little-endian doubles or, if most columns are small whole numbers, one byte each and then the `wide`
columns as doubles. Stored data sets outlive a release, so a change to this layout needs a new
`version`. Version 2 added `wide`.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from core.data.narrow import Narrow, Values, gaps_in, narrowed
from core.data.prepare.column_types import default_types
from core.data.prepare.faults import column_problems
from core.data.table import Column, Dataset, MatrixFile, Table
from core.models.datasets import ColumnInfo
from core.models.errors import SepsetError
from core.runtime.arrays import Bytes
from core.runtime.limits import MB

CHUNK_BYTES = 4 * MB
_DOUBLE = np.dtype("<f8")


class _Header(BaseModel):
    version: Literal[1, 2]
    content: Literal["table", "matrix"]
    columns: tuple[Column, ...]
    n_rows: int
    n: float | None = None
    cell: Literal["double", "byte"] = "double"
    wide: list[int] = []


def array_of(dataset: Dataset) -> Values:
    return dataset.matrix if isinstance(dataset, MatrixFile) else dataset.values


def to_chunks(dataset: Dataset) -> Iterator[bytes]:
    if isinstance(dataset, MatrixFile):
        columns = tuple(map(Column, dataset.names))
        header = _Header(
            version=2, content="matrix", columns=columns, n_rows=dataset.n_rows, n=dataset.n
        )
    else:
        header = _Header(version=2, content="table", columns=dataset.columns, n_rows=dataset.n_rows)
    values = narrowed(array_of(dataset))
    if isinstance(values, Narrow):
        header.cell, header.wide = "byte", list(values.wide)
    else:
        values = np.asarray(values, _DOUBLE)
    yield header.model_dump_json().encode()
    for octets in _parts(values):
        for start in range(0, len(octets), CHUNK_BYTES):
            yield octets[start : start + CHUNK_BYTES].tobytes()


def _parts(values: Values) -> list[Bytes]:
    """Its arrays as bytes, in the stored order. Those in C order are not copied."""
    arrays: list[Any]
    arrays = [values.octets, *values.wide.values()] if isinstance(values, Narrow) else [values]
    return [np.ravel(array).view(np.uint8) for array in arrays]


def from_chunks(chunks: Iterable[bytes]) -> Dataset:
    """Holds one chunk at a time, if `chunks` is lazy."""
    chunks = iter(chunks)
    header = _Header.model_validate_json(next(chunks))
    shape = len(header.columns), header.n_rows
    values: Values
    if header.cell == "byte":
        wide = {j: np.empty(header.n_rows, _DOUBLE) for j in header.wide}
        values = Narrow(np.empty(shape, np.uint8), wide)
    else:
        values = np.empty(shape, _DOUBLE)
    left = np.empty(0, np.uint8)
    for part in _parts(values):
        filled = 0
        while filled < len(part):
            if not len(left):
                left = _next_bytes(chunks)
            size = min(len(left), len(part) - filled)
            part[filled : filled + size], left = left[:size], left[size:]
            filled += size
    if header.content == "matrix":
        return MatrixFile([column.name for column in header.columns], np.asarray(values), header.n)
    return Table(header.columns, values)


def _next_bytes(chunks: Iterator[bytes]) -> Bytes:
    if (chunk := next(chunks, None)) is None:
        raise SepsetError(
            "dataset_damaged", "Part of the stored data set is gone. Upload it again."
        )
    return np.frombuffer(chunk, np.uint8)


def describe_columns(dataset: Dataset) -> list[ColumnInfo]:
    if isinstance(dataset, MatrixFile):
        return [ColumnInfo(name=name, type="continuous", missing=0) for name in dataset.names]
    problems = column_problems(dataset)
    return [
        ColumnInfo(
            name=column.name,
            type=kind,
            missing=int(np.count_nonzero(gaps)),
            labels=[] if column.places else list(column.labels),
            problem=problems.get(column.name),
        )
        for column, kind, gaps in zip(
            dataset.columns, default_types(dataset), gaps_in(dataset.values), strict=True
        )
    ]
