"""Formats whose columns have types: Parquet, Arrow, NumPy, SPSS and Stata."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from tokenize import TokenError
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from core.data.table import Column, ColumnKind, Dataset, spelled
from core.io.cells import EXACT_WHOLE_NUMBERS, Cells, Vocabulary
from core.io.files.columns import name_of, wanted_columns
from core.io.files.dataset import finish
from core.io.files.outline import Record
from core.io.files.packed import arrow_size, parquet_size
from core.io.files.printed import read_printed
from core.io.files.printed.lines import page_of
from core.io.files.sizes import check_bytes, check_shape
from core.io.spelling import Spelling
from core.models.datasets import FileFormat, ParsedAs, ReadOptions
from core.models.errors import InvalidInput
from core.models.inputs import VariableType
from core.runtime.arrays import Floats
from core.runtime.limits import MB, Limits

_BATCH_CELLS = 4_000_000
# It holds the columns' names, and parsing it takes a hundred times its size.
_LONGEST_NUMPY_HEADER = 4 * MB
# NumPy's codes for complex numbers, extended precision, and arrays or records within a cell.
_NOT_CELLS = "FDGgV"
_MICROSECONDS = {"s": 1e6, "ms": 1e3, "us": 1.0, "ns": 1e-3}


def read_parquet(data: bytes, options: ReadOptions, limits: Limits) -> tuple[Dataset, ParsedAs]:
    with _reading("Parquet"):
        check_bytes(parquet_size(data), limits)
        schema = ParquetFile(pa.BufferReader(data)).schema_arrow
        # As a dictionary, a long label is not copied for each of its cells.
        texts = [f.name for f in schema if f.type in (pa.string(), pa.large_string())]
        file = ParquetFile(
            pa.BufferReader(data), read_dictionary=texts, page_checksum_verification=True
        )
        n_rows = file.metadata.num_rows
        batches = file.iter_batches(_BATCH_CELLS // max(len(schema), 1) + 1)
        return _finish(
            _gather(batches, schema, n_rows, options, limits), "parquet", options, limits
        )


def read_arrow(data: bytes, options: ReadOptions, limits: Limits) -> tuple[Dataset, ParsedAs]:
    with _reading("Arrow"):
        check_bytes(arrow_size(data), limits)
        opener = pa.ipc.open_file if data.startswith(b"ARROW1") else pa.ipc.open_stream
        table = opener(data).read_all()
        cells = _gather(table.to_batches(), table.schema, table.num_rows, options, limits)
        return _finish(cells, "arrow", options, limits)


def read_numpy(data: bytes, options: ReadOptions, limits: Limits) -> tuple[Dataset, ParsedAs]:
    """An array of two dimensions, or one of records whose fields name the columns."""
    # The header is a Python literal, and may claim any size.
    with _reading("NumPy", MemoryError, RecursionError, SyntaxError, TokenError, TypeError):
        array = np.load(io.BytesIO(data), allow_pickle=False, max_header_size=_LONGEST_NUMPY_HEADER)
        fields = array.dtype.names
        types = [array.dtype[name] for name in fields] if fields else [array.dtype]
        if array.ndim != (1 if fields else 2) or any(t.char in _NOT_CELLS for t in types):
            message = "A NumPy file must hold rows by columns, or named records, of plain values."
            raise InvalidInput("unsupported_format", message)
        check_shape(len(array), len(fields or array.T), limits)
        columns = [array[name] for name in fields] if fields else array.T
        table = pa.table(
            [column.astype(column.dtype.newbyteorder("="), copy=False) for column in columns],
            names=fields or [name_of("", index) for index in range(len(columns))],
        )
        cells = _gather(table.to_batches(), table.schema, table.num_rows, options, limits)
        return _finish(cells, "npy", options, limits)


def read_statistical(
    kind: Literal["spss", "stata"], data: bytes, options: ReadOptions, limits: Limits
) -> tuple[Dataset, ParsedAs]:
    """Values are read as their codes, which keeps the order of a scale, beside their labels."""
    try:
        import pyreadstat
    except ImportError as error:
        message = "SPSS and Stata files need an extra: pip install 'sepset[stats-files]'."
        raise InvalidInput("unsupported_format", message) from error
    read = pyreadstat.read_sav if kind == "spss" else pyreadstat.read_dta
    errors = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError)
    with _reading("SPSS" if kind == "spss" else "Stata", *errors):
        _, about = read(io.BytesIO(data), metadataonly=True, output_format="dict")
        check_shape(about.number_rows or 0, about.number_columns, limits)
        # A file may leave its length unstated; one row past the limit is enough to refuse it.
        most_rows = limits.max_upload_bytes // (8 * max(about.number_columns, 1)) + 1
        frame, _ = read(io.BytesIO(data), row_limit=most_rows, output_format="polars")
    if frame.columns[:1] == ["ROWTYPE_"] and options.read_as != "rows":
        rows = enumerate([frame.columns, *frame.cast(str).fill_null("").rows()], 1)
        page = page_of([Record(line, list(cells)) for line, cells in rows], None)
        if found := read_printed(page, options, ParsedAs(format=kind)):
            return found
    table = frame.to_arrow()
    cells = _gather(table.to_batches(), table.schema, table.num_rows, options, limits)
    declared = {
        name: _declared(name, values, about, limits)
        for name, values, is_word in zip(cells.names, cells.values, cells.is_word, strict=True)
        if name not in cells.declared and not is_word.any()
    }
    return _finish(replace(cells, declared=cells.declared | declared), kind, options, limits)


def _declared(name: str, values: Floats, about: Any, limits: Limits) -> Column:
    """A column with its value labels, and the type that they and its measurement level give."""
    given, level = about.variable_value_labels.get(name, {}), about.variable_measure.get(name)
    distinct = np.unique(values[~np.isnan(values)]).tolist()
    codes = [value for value in distinct if value in given]
    is_few = len(distinct) <= limits.max_levels and all(value % 1 == 0 for value in distinct)
    measure: VariableType | None = None
    if level == "ordinal" and len(distinct) > 2:
        measure = "ordinal"
    elif (level == "nominal" and is_few) or (codes == distinct and level != "scale"):
        measure = "categorical"
    elif level == "scale" and codes != distinct and len(distinct) > 2:
        measure = "continuous"
    labels = [str(given[code]) for code in codes]
    if len(set(labels)) < len(labels):
        labels = [f"{label} ({spelled(code)})" for label, code in zip(labels, codes, strict=True)]
    return Column(name, labels=tuple(labels), codes=tuple(codes), measure=measure)


@contextmanager
def _reading(name: str, *errors: type[BaseException]) -> Iterator[None]:
    errors += (pa.ArrowException, OSError, ValueError, OverflowError)
    try:
        yield
    except errors as error:
        message = f"The {name} file is damaged or cut short: {str(error).partition(chr(10))[0]}"
        raise InvalidInput("unreadable_file", message) from error


def _finish(
    cells: Cells, kind: FileFormat, options: ReadOptions, limits: Limits
) -> tuple[Dataset, ParsedAs]:
    spelling = Spelling.declared(options.missing_values, options.decimal or ".")
    return finish(cells, spelling, ParsedAs(format=kind), options, limits)


def _gather(
    batches: Iterable[pa.RecordBatch],
    schema: pa.Schema,
    n_rows: int,
    options: ReadOptions,
    limits: Limits,
) -> Cells:
    check_shape(n_rows, len(schema), limits)
    names = schema.names
    # A matrix needs all its columns to be known for one.
    kept = wanted_columns(names, options) if n_rows > len(names) else range(len(names))
    values = np.full((len(kept), n_rows), np.nan)
    is_word = np.zeros(values.shape, np.bool_)
    vocabulary, declared = Vocabulary(), {}
    start = size = 0
    for batch in batches:
        batch.validate(full=True)
        rows = slice(start, start := start + batch.num_rows)
        for index, j in enumerate(kept):
            kind, array = _plain(batch.column(j), schema.field(j))
            if kind in ("date", "other"):
                declared[names[j]] = Column(names[j], kind)
            if kind == "text":
                words = array.dictionary.cast(pa.large_string()).fill_null("")
                size += pc.sum(pc.binary_length(words).take(array.indices)).as_py() or 0
                check_bytes(size, limits)
                array = pa.array(vocabulary.number(words.to_pylist()), "float64").take(
                    array.indices
                )
            values[index, rows] = array.to_numpy(zero_copy_only=False)
            is_word[index, rows] = kind == "text" and ~np.isnan(values[index, rows])
    if start != n_rows:
        raise ValueError(f"it states {n_rows:,} rows, but holds {start:,}")
    names = [names[j] for j in kept]
    return Cells(names, values, is_word, list(vocabulary), lambda row: f"row {row + 1}", declared)


def _plain(array: pa.Array, field: pa.Field) -> tuple[ColumnKind, pa.Array]:
    """Doubles or, for text, a dictionary. Dates are microseconds since 1970."""
    types = pa.types
    if types.is_dictionary(array.type):
        if array.type.value_type in (pa.string(), pa.large_string(), pa.string_view()):
            return "text", array
        array = array.dictionary_decode()
    extension = (field.metadata or {}).get(b"ARROW:extension:name", b"").decode()
    if isinstance(array, pa.ExtensionArray):
        extension, array = array.type.extension_name, array.storage
    kind = array.type
    if types.is_date(kind):
        array = array.cast(kind := pa.timestamp("ms"))
    if types.is_timestamp(kind) or types.is_time(kind) or types.is_duration(kind):
        ticks = array.view(f"int{kind.bit_width}").cast("float64", safe=False)
        if types.is_duration(kind):
            return "number", ticks
        return "date", pc.multiply(ticks, _MICROSECONDS[kind.unit])
    if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
        numbers = array.cast("float64", safe=False)
        # Whole numbers too long for a float are read as words, since they may be identifiers.
        if not types.is_integer(kind) or (pc.max(numbers).as_py() or 0) < EXACT_WHOLE_NUMBERS:
            return "date" if extension == "pandas.period" else "number", numbers
    elif types.is_struct(kind) and kind.names == ["left", "right"]:
        array = pc.binary_join_element_wise(
            *(end.cast("string") for end in array.flatten()), " to "
        )
    elif kind not in (pa.bool_(), pa.string(), pa.large_string(), pa.string_view()):
        return "number" if types.is_null(kind) else "other", pa.nulls(len(array), "float64")
    return "text", array.cast(pa.large_string()).dictionary_encode()


READERS: dict[str, Callable[[bytes, ReadOptions, Limits], tuple[Dataset, ParsedAs]]] = {
    "parquet": read_parquet,
    "arrow": read_arrow,
    "npy": read_numpy,
    "spss": partial(read_statistical, "spss"),
    "stata": partial(read_statistical, "stata"),
}
