"""Frames, arrays and paths as the service takes them. None of their libraries is imported."""

import csv
import io
import math
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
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


def _is_array_of_numbers(data: Data) -> bool:
    """Not of a subclass, whose mask or units the bare numbers would lose."""
    is_array = type(data) is getattr(sys.modules.get("numpy"), "ndarray", None)
    is_table = is_array and data.ndim == 2 and data.size > 0
    return is_table and data.dtype.kind in "iuf" and data.itemsize <= 8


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


def _names_of(width: int, given: Iterable[object] | None) -> list[str]:
    if given is None:
        return [f"V{place}" for place in range(1, width + 1)]
    names = list(map(str, given))
    if not len(set(names)) == len(names) == width:
        message = f"{width} columns need as many different names, and these are {names}."
        raise InvalidInput("invalid_data", message)
    return names


def matrix_of(data: Data) -> list[Sequence[float]] | None:
    """The rows of a square and symmetric table of numbers, and None for any other data."""
    shape = getattr(data, "shape", None)
    if _is_file(data) or (shape and shape[0] != shape[-1]):
        return None
    rows = _rows_of(data)
    places = range(len(rows))
    is_matrix = all(
        len(row) == len(rows) and all(isinstance(cell, int | float) for cell in row) for row in rows
    ) and all(math.isclose(rows[a][b], rows[b][a], abs_tol=1e-9) for a in places for b in range(a))
    return rows if is_matrix else None


def matrix_input(
    data: Data,
    rows: list[Sequence[float]],
    columns: Sequence[str] | None,
    variables: Sequence[str] | None,
    exclude: Sequence[str] | None,
) -> dict[str, Any]:
    """The options choose among the names that the matrix has. The first names one that has none."""
    lists = (getattr(data, "columns", None), columns, variables)
    given = [list(map(str, names)) for names in lists if names is not None]
    names = _names_of(len(rows), given[0] if given else None)
    place = {name: at for at, name in enumerate(names)}
    chosen, excluded = given[-1] if given else names, list(map(str, exclude or ()))
    if unknown := [name for name in (*chosen, *excluded) if name not in place]:
        raise InvalidInput("unknown_variables", f"The matrix has no {unknown}.", unknown)
    kept = [name for name in chosen if name not in excluded]
    places = [place[name] for name in kept]
    matrix = [[rows[a][b] for b in places] for a in places]
    has_ones = all(math.isclose(row[at], 1) for at, row in enumerate(matrix))
    return {
        "type": "correlation" if has_ones else "covariance",
        "variables": kept,
        "matrix": matrix,
    }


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
    if _is_array_of_numbers(data):
        return _array_file(data, _names_of(data.shape[1], columns))
    rows, text = _rows_of(data), io.StringIO()
    fields = getattr(getattr(data, "dtype", None), "names", None)
    names = _names_of(len(rows[0]), fields if columns is None else columns)
    csv.writer(text).writerows([names, *rows])
    return File(text.getvalue().encode(), _PLAIN_CSV)


def _array_file(array: Any, names: list[str]) -> File:
    """NumPy's own format, since spelling the numbers can take longer than the search."""
    records = array.copy(order="C").view([(name, array.dtype) for name in names]).ravel()
    # The first version that takes names in any script.
    sys.modules["numpy"].lib.format.write_array(file := io.BytesIO(), records, version=(3, 0))
    return File(file.getvalue(), {})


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
