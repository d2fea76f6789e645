"""Formats whose columns have types: Parquet, Arrow, SPSS and Stata."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal

import numpy as np
import polars as pl

from core.data.table import Dataset
from core.io.cells import EXACT_WHOLE_NUMBERS, Cells, Vocabulary
from core.io.files.dataset import finish
from core.io.files.grid import number_words
from core.io.files.packed import arrow_size, parquet_size
from core.io.files.sizes import check_bytes, check_columns, check_shape
from core.io.spelling import Spelling
from core.models.datasets import FileFormat, ParsedAs, ReadOptions
from core.models.errors import InvalidInput
from core.runtime.limits import Limits

_BATCH_CELLS = 4_000_000


def read_parquet(data: bytes, options: ReadOptions, limits: Limits) -> tuple[Dataset, ParsedAs]:
    with _reading("Parquet", ValueError):
        check_bytes(parquet_size(data), limits)
        return _read_lazily(pl.scan_parquet(data), "parquet", options, limits)


def read_arrow(data: bytes, options: ReadOptions, limits: Limits) -> tuple[Dataset, ParsedAs]:
    with _reading("Arrow"):
        check_bytes(arrow_size(data), limits)
        frame = pl.scan_ipc(data) if data.startswith(b"ARROW1") else pl.read_ipc_stream(data).lazy()
        return _read_lazily(frame, "arrow", options, limits)


def read_statistical(
    kind: Literal["spss", "stata"], data: bytes, options: ReadOptions, limits: Limits
) -> tuple[Dataset, ParsedAs]:
    """Values are read as their codes, not their labels, which keeps the order of a scale."""
    try:
        import pyreadstat
    except ImportError as error:
        message = "SPSS and Stata files need an extra: pip install 'sepset[stats-files]'."
        raise InvalidInput("unsupported_format", message) from error
    read = pyreadstat.read_sav if kind == "spss" else pyreadstat.read_dta
    errors = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError)
    with _reading("SPSS" if kind == "spss" else "Stata", *errors):
        _, about = read(io.BytesIO(data), metadataonly=True, output_format="dict")
        check_shape(about.number_rows or 0, about.number_columns, limits)
        # A file may leave its length unstated; one row past the limit is enough to refuse it.
        most_rows = limits.max_upload_bytes // (8 * max(about.number_columns, 1)) + 1
        frame, _ = read(io.BytesIO(data), row_limit=most_rows, output_format="polars")
        return _read_lazily(frame.lazy(), kind, options, limits)


@contextmanager
def _reading(name: str, *errors: type[BaseException]) -> Iterator[None]:
    errors += (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
    try:
        yield
    except errors as error:
        message = f"The {name} file is damaged or cut short: {str(error).partition(chr(10))[0]}"
        raise InvalidInput("unreadable_file", message) from error


def _read_lazily(
    frame: pl.LazyFrame, kind: FileFormat, options: ReadOptions, limits: Limits
) -> tuple[Dataset, ParsedAs]:
    schema = frame.collect_schema()
    check_columns(len(schema), limits)
    for name, dtype in schema.items():
        if dtype.is_nested() or dtype in (pl.Binary, pl.Object):
            message = f"Column {name!r} holds {dtype.base_type()} values, not numbers or text."
            raise InvalidInput("unsupported_column", message, [name])
    n_rows = frame.select(pl.len()).collect().item()
    check_shape(n_rows, len(schema), limits)
    batches = frame.collect_batches(chunk_size=_BATCH_CELLS // max(len(schema), 1))
    cells = _gather(batches, schema.names(), n_rows, limits)
    spelling = Spelling.declared(options.missing_values, options.decimal or ".")
    return finish(cells, spelling, ParsedAs(format=kind), limits)


def _gather(
    batches: Iterable[pl.DataFrame], names: list[str], n_rows: int, limits: Limits
) -> Cells:
    values = np.full((len(names), n_rows), np.nan)
    is_word = np.zeros(values.shape, np.bool_)
    vocabulary = Vocabulary()
    start = size = 0
    for batch in batches:
        rows = slice(start, start + batch.height)
        if rows.stop > n_rows:
            raise pl.exceptions.ComputeError("it has more rows than it states")
        for index, column in enumerate(batch.iter_columns()):
            if _is_exact_number(column):
                values[index, rows] = column.cast(pl.Float64).to_numpy()
                size += 8 * batch.height
                continue
            if column.dtype in (pl.Categorical, pl.Enum):
                # Before the cast, which copies a label for each of its cells.
                check_bytes(size + int(column.cat.len_bytes().cast(pl.Int64).sum()), limits)
            texts = column.dt.to_string("iso") if column.dtype.is_temporal() else column.cast(str)
            size += int(texts.str.len_bytes().cast(pl.Int64).sum())
            check_bytes(size, limits)
            is_word[index, rows] = present = texts.is_not_null().to_numpy()
            values[index, rows][present] = number_words(texts.drop_nulls(), vocabulary)
        start = rows.stop
    return Cells(names, values, is_word, list(vocabulary), lambda row: f"row {row + 1}")


def _is_exact_number(column: pl.Series) -> bool:
    """Whole numbers too long for a float are read as words, since they may be identifiers."""
    if column.dtype.is_integer():
        return not (column.cast(pl.Float64) >= EXACT_WHOLE_NUMBERS).any()
    return column.dtype.is_numeric() or column.dtype in (pl.Null, pl.Duration)
