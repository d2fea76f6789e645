"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from string import ascii_letters, digits

import fastexcel
import numpy as np
import polars as pl

from core.data.table import Dataset, spelled
from core.io.files.dataset import finish
from core.io.files.grid import Block, gather
from core.io.files.notation import find_decimal
from core.io.files.outline import HEAD_ROWS, Record, find_outline
from core.io.files.printed import most_printed_lines, read_printed
from core.io.files.printed.lines import page_of
from core.io.files.sizes import check_bytes, check_shape, counted
from core.io.spelling import Spelling, is_number
from core.models.datasets import ParsedAs, ReadOptions
from core.models.errors import InvalidInput, quoted
from core.runtime.limits import Limits

# The column and row of a cell that is not empty.
_CELL = re.compile(rb"""[<:]c\s[^<>]{0,200}?\br=["']([A-Za-z]{1,9}\d{1,12})["'][^<>/]{0,200}>""")


def read_workbook(data: bytes, options: ReadOptions, limits: Limits) -> tuple[Dataset, ParsedAs]:
    _check_size(zipfile.ZipFile(io.BytesIO(data)), limits)
    try:
        name, texts, numbers = _load(fastexcel.read_excel(data), options, limits)
    except (fastexcel.FastExcelError, pl.exceptions.PanicException) as error:
        message = f"The workbook cannot be read: {str(error).splitlines()[0]}"
        raise InvalidInput("unreadable_file", message) from error
    skipped = options.skip_rows or 0
    head = [
        Record(skipped + index + 1, list(row))
        for index, row in enumerate(texts.slice(skipped, HEAD_ROWS).iter_rows())
    ]
    is_small = texts.height - skipped <= min(HEAD_ROWS, most_printed_lines(texts.width))
    if options.read_as != "rows" and is_small and texts.width <= HEAD_ROWS:
        page = page_of(_exactly(head, numbers), None)
        if found := read_printed(page, options, ParsedAs(format="xlsx", sheet=name)):
            return found
    outline = find_outline(head, options, limits)
    start = outline.first_data_line - 1
    block = _block(texts[start:], numbers[start:], outline.first_data_line)
    decimal = options.decimal or find_decimal(_typed_as_text(block), None)
    cells = gather([block], outline, len(block.lines), decimal, "row")
    parsed = outline.described(format="xlsx", sheet=name, decimal=decimal)
    return finish(cells, Spelling.usual(options.missing_values, decimal), parsed, options, limits)


def _exactly(rows: list[Record], numbers: pl.DataFrame) -> list[Record]:
    """A number's text in a sheet is rounded."""
    return [
        Record(
            line,
            [
                text if number is None or not is_number(text) else spelled(number)
                for text, number in zip(cells, numbers.row(line - 1), strict=True)
            ],
        )
        for line, cells in rows
    ]


def _check_size(archive: zipfile.ZipFile, limits: Limits) -> None:
    """Count the parts as they unpack. A sheet is loaded as the rectangle around its cells."""
    size = 0
    for member in archive.infolist():
        tail = b""
        rows = columns = 0
        for piece in counted(archive.open(member), limits):
            size += len(piece)
            check_bytes(size, limits)
            if places := b" ".join(_CELL.findall(tail + piece)):
                letters, numbers = (
                    set(places.translate(None, other.encode()).split())
                    for other in (digits, ascii_letters)
                )
                rows = max(rows, *map(int, numbers))
                columns = max(columns, *map(_column_number, letters))
                check_shape(rows, columns, limits)
            tail = piece[-500:]


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


def _load(
    book: fastexcel.ExcelReader, options: ReadOptions, limits: Limits
) -> tuple[str, pl.DataFrame, pl.DataFrame]:
    """A sheet's name, and its cells both as text and as numbers."""
    for name in _candidates(book.sheet_names, options.sheet):
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        is_table = sheet.visible == "visible" and sheet.width > 1 and sheet.height > 1
        if is_table or options.sheet is not None or len(book.sheet_names) == 1:
            check_shape(sheet.height, sheet.width, limits)
            numbers = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float")
            return name, sheet.to_polars().fill_null(""), numbers.to_polars()
    message = f"No sheet holds a table. Choose among {quoted(book.sheet_names)} with `sheet`."
    raise InvalidInput("empty_file", message)


def _candidates(names: list[str], wanted: str | None) -> list[str]:
    if wanted is None:
        return names
    positions = {str(index + 1): name for index, name in enumerate(names)}
    if wanted not in names and wanted not in positions:
        message = f"There is no sheet {wanted!r}; the workbook has {quoted(names)}."
        raise InvalidInput("unknown_sheet", message)
    return [wanted if wanted in names else positions[wanted]]


def _block(texts: pl.DataFrame, numbers: pl.DataFrame, first_line: int) -> Block:
    height, width = texts.shape
    by_row = np.arange(height * width).reshape(width, height).T.reshape(-1)
    cells = pl.concat(texts.get_columns()).gather(by_row).str.strip_chars()
    # Dates and booleans have a number too, but their text is not one.
    is_plain = cells.cast(pl.Float64, strict=False).is_not_null().to_numpy()
    exact = np.where(is_plain, numbers.to_numpy().reshape(-1), np.nan)
    return Block(cells, np.full(height, width), np.arange(height) + first_line, numbers=exact)


def _typed_as_text(block: Block) -> Iterator[Record]:
    """The cells with a comma, which may be numbers that the spreadsheet took for text."""
    for index in block.texts.str.contains(",", literal=True).arg_true():
        yield Record(int(block.lines[index // block.widths[0]]), [block.texts[index]])
