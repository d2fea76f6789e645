"""Delimited and space-aligned text."""

import io
import re
from collections.abc import Iterator
from itertools import islice, takewhile

import numpy as np

from core.data.table import Dataset
from core.io.files.dataset import finish
from core.io.files.grid import gather
from core.io.files.notation import find_decimal, find_delimiter
from core.io.files.outline import HEAD_ROWS, Record, find_outline
from core.io.files.printed import MOST_PRINTED_BYTES, could_be_printed, read_printed
from core.io.files.printed.lines import page_of_text
from core.io.files.records import blocks, records
from core.io.files.sizes import check_text_shape
from core.io.spelling import Spelling
from core.models.datasets import DecimalMark, ParsedAs, ReadOptions
from core.models.errors import InvalidInput
from core.runtime.limits import MB, Limits

_HEAD_BYTES = MB // 4
_LEAST_HEAD_ROWS = 8
_MOST_HEAD_LINES = 100_000
_LONGEST_LINE = 8 * MB
_QUOTED_COMMA = re.compile(rb'"[^",\na-zA-Z]+,\d')
_EXCEL_DELIMITER = re.compile(rb'"?sep=([\t,;|])"?\s*\n')


def read_text(
    data: bytes, encoding: str, options: ReadOptions, limits: Limits
) -> tuple[Dataset, ParsedAs]:
    """`data` is UTF-8 with Unix line ends; `encoding` is what it was saved in."""
    _check_line_lengths(data)
    skipped, delimiter = options.skip_rows or 0, options.delimiter
    if declared := _EXCEL_DELIMITER.match(data):
        skipped, delimiter = max(skipped, 1), delimiter or declared[1].decode()
    if options.read_as != "rows" and len(data) <= MOST_PRINTED_BYTES:
        text = _from_line(data, skipped + 1).read().decode()
        if could_be_printed(text):
            page = page_of_text(text, skipped + 1, delimiter)
            if found := read_printed(page, options, ParsedAs(format="text", encoding=encoding)):
                return found
    head, n_lines = _head(data, skipped)
    delimiter = delimiter or find_delimiter([line.decode() for line in head])
    if delimiter == " ":
        data = data.replace("\N{NO-BREAK SPACE}".encode(), b" ")
    rows = records(_from_line(data, skipped + 1), delimiter, skipped + 1)
    head_rows = list(takewhile(lambda row: row.line <= skipped + n_lines, rows))
    outline = find_outline(head_rows, options, limits)

    first = outline.first_data_line
    # Blank lines hold no row, and a row has a delimiter or a line end for each cell.
    last = data.count(b"\n") + (not data.endswith(b"\n"))
    most_rows = min(last - first + 1, len(data) // outline.width + 1)
    most_rows = outline.width if outline.is_triangle else most_rows
    check_text_shape(most_rows, outline.width, limits)
    decimal = options.decimal or _decimal(data, delimiter, first)
    body = blocks(_from_line(data, first), delimiter, first)
    parsed = outline.described(
        format="text", encoding=encoding, delimiter=delimiter, decimal=decimal
    )
    cells = gather(body, outline, most_rows, decimal, "line")
    return finish(cells, Spelling.usual(options.missing_values, decimal), parsed, options, limits)


def _check_line_lengths(data: bytes) -> None:
    for start in range(0, len(data) - _LONGEST_LINE, _LONGEST_LINE):
        if data.find(b"\n", start, start + _LONGEST_LINE) < 0:
            message = f"The file has a line longer than the limit of {_LONGEST_LINE // MB} MB."
            raise InvalidInput("line_too_long", message)


def _from_line(data: bytes, line: int) -> io.BytesIO:
    stream = io.BytesIO(data)
    for _ in islice(stream, line - 1):
        pass
    return stream


def _head(data: bytes, skipped: int) -> tuple[list[bytes], int]:
    """The first lines that are not blank, and how many lines they span."""
    head: list[bytes] = []
    size = spanned = 0
    for line in islice(_from_line(data, skipped + 1), _MOST_HEAD_LINES):
        spanned += 1
        if line.strip():
            head.append(line)
            size += len(line)
        most_bytes = _HEAD_BYTES if len(head) >= _LEAST_HEAD_ROWS else _LONGEST_LINE // 2
        if len(head) == HEAD_ROWS or size > most_bytes:
            break
    return head, spanned


def _decimal(data: bytes, delimiter: str, first_line: int) -> DecimalMark:
    has_commas = _QUOTED_COMMA.search(data) if delimiter == "," else b"," in data
    if not has_commas and (delimiter != ";" or b"." not in data):
        return "."
    return find_decimal(_marked_rows(data, delimiter, first_line), delimiter)


def _marked_rows(data: bytes, delimiter: str, first_line: int) -> Iterator[Record]:
    """The cells that have a point or a comma before a digit, wherever in the file they are."""
    for block in blocks(_from_line(data, first_line), delimiter, first_line):
        marked = block.texts.str.contains(r"^[^\p{L}]*[.,]\d[^\p{L}]*([eE][-+]?\d+)?$").arg_true()
        # Only cells of one character come with `places`, and none of those is marked.
        lines = np.repeat(block.lines, block.widths)[marked.to_numpy()]
        for line, cell in zip(lines.tolist(), block.texts.gather(marked), strict=True):
            yield Record(line, [cell])
