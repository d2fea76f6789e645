"""Text split into cells."""

import csv
import io
import re
import string
from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl

from core.io.files.grid import Block
from core.io.files.outline import Record
from core.models.errors import InvalidInput
from core.runtime.limits import MB

_BLOCK_BYTES = 2 * MB
# A cell may be as long as the text that a spreadsheet holds, and then some.
csv.field_size_limit(MB)
_QUOTE_FOR_STAND_IN = bytes.maketrans(b"\xff", b'"')
_LONGER_THAN_A_SIGN = re.compile(rb"[\w.]{2}")
# What a cell of one character may be, after the empty cell.
_SIGNS = ["", *string.digits, *string.ascii_letters, *".?*-"]
_OTHER = len(_SIGNS)
_PLACES = bytes(_SIGNS.index(sign) if sign in _SIGNS else _OTHER for sign in map(chr, range(256)))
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
        if block := _split(chunk, delimiter, line):
            line += len(block.lines)
        else:
            end = stream.tell()
            stream.seek(end - len(chunk))
            block = _parse(stream, end, delimiter, line)
            line += stream.getvalue().count(b"\n", end - len(chunk), stream.tell())
        yield block


def _split(chunk: bytes, delimiter: str, line: int) -> Block | None:
    """Cut all the rows at once, which is quick. None if the quoting needs `records`."""
    if block := _split_signs(chunk, delimiter, line):
        return block
    has_quotes = b'"' in chunk
    if has_quotes and delimiter != " ":
        if (unquoted := _unquoted(chunk, delimiter)) is None:
            return None
        chunk, delimiter = unquoted, "\r"
    lines = pl.Series([chunk.decode().removesuffix("\n")]).str.split("\n").explode()
    if delimiter == " ":
        rows = lines.str.extract_all(r'"[^"]*"[^ \t]*|[^ \t]+')
    else:
        rows = lines.str.split(delimiter)
    widths = rows.list.len().to_numpy().astype(np.int64)
    texts = rows.explode(empty_as_null=False)
    if delimiter != " ":
        if b" " in chunk or (delimiter != "\t" and b"\t" in chunk):
            texts = texts.str.strip_chars()
    elif has_quotes:
        quoted = texts.str.starts_with('"') & texts.str.ends_with('"') & (texts != '"')
        if 2 * quoted.sum() != chunk.count(b'"'):
            return None
        texts = texts.str.strip_chars('" ')
    return Block(texts, widths, np.arange(line, line + len(widths)))


def _split_signs(chunk: bytes, delimiter: str, line: int) -> Block | None:
    """Cells of one character, which are the most cells for their size. None for others."""
    if delimiter == " " or not delimiter.isascii() or _LONGER_THAN_A_SIGN.search(chunk, 0, 256):
        return None
    text, table = b"\n" + chunk.removesuffix(b"\n") + b"\n", bytearray(_PLACES)
    table[ord(delimiter)] = table[ord("\n")] = 0
    places = np.frombuffer(text.translate(table), np.uint8)
    is_end = places == 0
    if places.max() == _OTHER or not (is_end[1:] | is_end[:-1]).all():
        return None
    ends = np.flatnonzero(is_end[1:])
    is_last = np.frombuffer(text, np.uint8)[1:].take(ends) == ord("\n")
    widths = np.diff(np.flatnonzero(is_last), prepend=-1)
    return Block(pl.Series(_SIGNS), widths, np.arange(line, line + len(widths)), places.take(ends))


def _unquoted(chunk: bytes, delimiter: str) -> bytes | None:
    """The rows without their quotes, and with a carriage return, which no cell holds, as delimiter.

    None if a quote stands within a cell, or a cell spans lines.
    """
    if not delimiter.isascii():
        return None
    octets = np.frombuffer(b"\n" + chunk.removesuffix(b"\n") + b"\n", np.uint8)
    is_quote, is_line_end = octets == ord('"'), octets == ord("\n")
    inside = np.logical_xor.accumulate(is_quote)
    separates = (octets == ord(delimiter)) & ~inside
    is_text = ~(separates | is_line_end | is_quote)
    opens, closes = is_quote & inside, is_quote & ~inside
    if (opens[1:] & is_text[:-1] | closes[:-1] & is_text[1:] | (inside & is_line_end)[1:]).any():
        return None
    marked = octets.copy()
    marked[separates] = ord("\r")
    # The second of a doubled quote is text. UTF-8 never has this byte, so it can stand in for it.
    marked[1:][opens[1:] & closes[:-1]] = 0xFF
    return marked[1:].tobytes().translate(_QUOTE_FOR_STAND_IN, b'"')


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
