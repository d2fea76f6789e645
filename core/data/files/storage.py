"""The stored form of a data set.

The first chunk is a JSON header. The rest are the array's little-endian doubles in C order, cut
anywhere. Stored data sets outlive a release, so a change to this layout needs a new `version`.
"""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np
from pydantic import BaseModel

from core.data.column_types import default_types
from core.data.table import Column, Dataset, MatrixFile, Table
from core.errors import SepsetError
from core.limits import MB
from core.models.datasets import ColumnInfo

CHUNK_BYTES = 4 * MB
_DOUBLE = np.dtype("<f8")


class _Header(BaseModel):
    version: Literal[1]
    content: Literal["table", "matrix"]
    columns: tuple[Column, ...]
    n_rows: int
    n: float | None = None


def to_chunks(dataset: Dataset) -> Iterator[bytes]:
    if isinstance(dataset, MatrixFile):
        array, columns = dataset.matrix, tuple(map(Column, dataset.names))
        header = _Header(
            version=1, content="matrix", columns=columns, n_rows=dataset.n_rows, n=dataset.n
        )
    else:
        array = dataset.values
        header = _Header(version=1, content="table", columns=dataset.columns, n_rows=dataset.n_rows)
    yield header.model_dump_json().encode()
    octets = np.ascontiguousarray(array, _DOUBLE).reshape(-1).view(np.uint8)
    for start in range(0, len(octets), CHUNK_BYTES):
        yield octets[start : start + CHUNK_BYTES].tobytes()


def from_chunks(chunks: Iterable[bytes]) -> Dataset:
    """Holds one chunk at a time, if `chunks` is lazy."""
    chunks = iter(chunks)
    header = _Header.model_validate_json(next(chunks))
    array = np.empty((len(header.columns), header.n_rows), _DOUBLE)
    octets = array.reshape(-1).view(np.uint8)
    filled = 0
    for chunk in chunks:
        octets[filled : filled + len(chunk)] = np.frombuffer(chunk, np.uint8)
        filled += len(chunk)
    if filled < len(octets):
        raise SepsetError(
            "dataset_damaged", "Part of the stored data set is gone. Upload it again."
        )
    if header.content == "matrix":
        return MatrixFile([column.name for column in header.columns], array, header.n)
    return Table(header.columns, array)


def describe_columns(dataset: Dataset) -> list[ColumnInfo]:
    if isinstance(dataset, MatrixFile):
        return [ColumnInfo(name=name, type="continuous", missing=0) for name in dataset.names]
    return [
        ColumnInfo(name=name, type=kind, missing=int(np.isnan(values).sum()))
        for name, kind, values in zip(
            dataset.names, default_types(dataset), dataset.values, strict=True
        )
    ]
