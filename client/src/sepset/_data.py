"""Frames, arrays and paths as the service takes them. None of their libraries is imported."""

import csv
import io
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sepset.errors import InvalidInput

# A pandas or polars frame, an array, a list of rows, a path, a file's bytes, a stored data set,
# or an `input` as the API spells it.
Data = Any

_PLAIN_CSV = {"header": True, "delimiter": "comma", "decimal": ".", "skip_rows": 0}


class File(NamedTuple):
    content: bytes
    # The upload's query.
    reading: Mapping[str, Any]


def _is_pandas(data: Data) -> bool:
    return hasattr(data, "iloc") and hasattr(data, "columns")


def _is_polars(data: Data) -> bool:
    return hasattr(data, "write_parquet")


def _is_file(data: Data) -> bool:
    return isinstance(data, str | bytes | os.PathLike)


def _rows_of(data: Data) -> list[Sequence[Any]]:
    if _is_polars(data):
        return list(data.rows())
    array = data.to_numpy() if _is_pandas(data) else data
    rows = array.tolist() if hasattr(array, "tolist") else array
    if not (rows and isinstance(rows, list) and all(isinstance(r, list | tuple) for r in rows)):
        message = "Data are a frame, an array of two dimensions, a list of rows or a path"
        raise InvalidInput("invalid_data", f"{message}, not this {type(data).__name__}.")
    return rows


def _names_of(data: Data, width: int, columns: Sequence[str] | None) -> list[str]:
    own = getattr(data, "columns", None)
    if columns is None and own is None:
        return [f"V{place}" for place in range(1, width + 1)]
    names = list(map(str, own if columns is None else columns))  # type: ignore[arg-type]
    if len(names) != width:
        raise InvalidInput("invalid_data", f"There are {len(names)} names for {width} columns.")
    return names


def matrix_input(data: Data, columns: Sequence[str] | None) -> dict[str, Any] | None:
    """The input for a square and symmetric table of numbers, and None for any other data."""
    shape = getattr(data, "shape", None)
    if _is_file(data) or (shape and shape[0] != shape[-1]):
        return None
    rows = _rows_of(data)
    places = range(len(rows))
    is_matrix = all(
        len(row) == len(rows) and all(isinstance(cell, int | float) for cell in row) for row in rows
    ) and all(math.isclose(rows[a][b], rows[b][a], abs_tol=1e-9) for a in places for b in range(a))
    if not is_matrix:
        return None
    kind = "correlation" if all(math.isclose(rows[v][v], 1) for v in places) else "covariance"
    return {"type": kind, "variables": _names_of(data, len(rows), columns), "matrix": rows}


def file_of(data: Data, columns: Sequence[str] | None) -> File:
    """`columns` names those of an array. Of anything else, it says which to keep."""
    kept = {} if columns is None else {"columns": list(columns)}
    if _is_file(data):
        return File(data if isinstance(data, bytes) else Path(data).expanduser().read_bytes(), kept)
    if _is_pandas(data):
        return _pandas_file(data if columns is None else data[list(columns)])
    if _is_polars(data):
        parquet = io.BytesIO()
        (data if columns is None else data.select(columns)).write_parquet(parquet)
        return File(parquet.getvalue(), {})
    rows, text = _rows_of(data), io.StringIO()
    csv.writer(text).writerows([_names_of(data, len(rows[0]), columns), *rows])
    return File(text.getvalue().encode(), _PLAIN_CSV)


def _pandas_file(frame: Any) -> File:
    frame = frame.set_axis(list(map(str, frame.columns)), axis="columns")
    try:
        return File(frame.to_parquet(index=False), {})
    except (ImportError, ValueError, TypeError, NotImplementedError):
        # Parquet needs pyarrow, which pandas does not bring, and one type for each column.
        return File(frame.to_csv(index=False).encode(), _PLAIN_CSV)


def declared_types(data: Data) -> dict[str, str]:
    """Categories that are numbers, which a file cannot tell from measurements."""
    return {
        str(name): "ordinal" if dtype.ordered else "categorical"
        for name, dtype in (data.dtypes.items() if _is_pandas(data) else ())
        if dtype.name == "category" and dtype.categories.dtype.kind in "iuf"
    }
