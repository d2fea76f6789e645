"""Text split into cells."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl

from core.data.files.grid import Block
from core.data.files.layout import Record
from core.errors import InvalidInput
from core.limits import MB

_BLOCK_BYTES = 2 * MB
# A cell may be as long as the text that a spreadsheet holds, and then some.
csv.field_size_limit(MB)
_TAB_OUTSIDE_QUOTES = re.compile(r'("[^"]*")|\t')


def records(lines: Iterator[bytes], delimiter: str, first_line: int) -> Iterator[Record]:
    """Rows by the full rules of CSV. A blank line has no cells."""
    texts: Iterator[str] = (line.decode() for line in lines)
    if delimiter == " ":
        texts = (_TAB_OUTSIDE_QUOTES.sub(lambda m: m[1] or " ", t).strip() + "\n" for t in texts)
    # A quote that never closes would swallow the rest of the file: this last line reveals it.
    reader = csv.reader(chain(texts, ["\n"]), delimiter=delimiter, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            end = first_line + reader.line_num
            if end > line + 1:
                _check_line_breaks(cells, delimiter)
            yield Record(line, cells)
            line = end
    except csv.Error as error:
        message = f"Line {line} opens a quote that is never closed, or has a cell over 1 MB."
        raise InvalidInput("unclosed_quote", message) from error


def _check_line_breaks(cells: list[str], delimiter: str) -> None:
    """Refuse a cell that ran to the end of the file, or over whole rows to another stray quote."""
    if cells[-1].endswith("\n\n"):
        raise csv.Error
    if len(cells) > 1 and delimiter != " ":
        for inside in (cell.split("\n")[1:-1] for cell in cells):
            if inside and all(line.count(delimiter) == len(cells) - 1 for line in inside):
                raise csv.Error


def blocks(stream: io.BytesIO, delimiter: str, line: int) -> Iterator[Block]:
    """The rest of the stream, which stands at `line`."""
    while chunk := stream.read(_BLOCK_BYTES) + stream.readline():
        block = _split(chunk, delimiter, line)
        if block is None:
            end = stream.tell()
            stream.seek(end - len(chunk))
            block = _parse(stream, end, delimiter, line)
            chunk = stream.getvalue()[end - len(chunk) : stream.tell()]
        line += chunk.count(b"\n")
        yield block


def _split(chunk: bytes, delimiter: str, line: int) -> Block | None:
    """Cut at every delimiter, which is quick, and right unless quotes protect one."""
    lines = pl.Series([chunk.decode().removesuffix("\n")]).str.split("\n").explode()
    if delimiter == " ":
        rows = lines.str.extract_all(r'"[^"]*"[^ \t]*|[^ \t]+')
    else:
        rows = lines.str.split(delimiter)
    widths = rows.list.len().to_numpy().astype(np.int64)
    texts = rows.explode(empty_as_null=False)
    if delimiter != " " and (b" " in chunk or (delimiter != "\t" and b"\t" in chunk)):
        texts = texts.str.strip_chars()
    if b'"' in chunk:
        quoted = texts.str.starts_with('"') & texts.str.ends_with('"') & (texts != '"')
        if 2 * quoted.sum() != chunk.count(b'"'):
            return None
        texts = texts.str.strip_chars('" ')
    return Block(texts, widths, np.arange(line, line + len(widths)))


def _parse(stream: io.BytesIO, end: int, delimiter: str, line: int) -> Block:
    """Whole rows, up to the first that ends at or past `end`."""
    texts: list[str] = []
    widths, lines = [], []
    for record in records(stream, delimiter, line):
        texts += record.cells
        widths.append(len(record.cells))
        lines.append(record.line)
        if stream.tell() >= end:
            break
    cells = pl.Series(texts, dtype=pl.String).str.strip_chars()
    return Block(cells, np.array(widths), np.array(lines))
