"""A printed table's lines, each as a label and the entries that follow it."""

import csv
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from core.io.files.outline import Record
from core.io.spelling import parse_number, tidy
from core.models.datasets import DecimalMark

# In order of preference.
_DELIMITERS = "\t;|&, "
_DASHES = "-\u2010\u2011\u2012\u2013\u2014\u2015\u2212"
_STARS = "*\u2217\u204e\u2020\u2021"
_ENTRY = re.compile(
    rf"(?P<open>[(\[]?)(?P<sign>[{_DASHES}+]?)(?P<number>[\d.,\xb7]*\d([eE][-+]?\d+)?)%?[)\]]?"
    rf"(?P<stars>[{_STARS}+]*)(,?[\xaa\u1d43-\u1d4d]|(?<=[.,]\d\d)[a-d]|(?<=[.,]\d{{3}})[a-d]|ns)?"
)
# A cell with no single number: a dash, or a range such as 1-5.
_MARK = re.compile(rf"\(?[{_DASHES}_.]+\)?|NA|NaN|nan|[nN]/[aA]|\d+[{_DASHES}]\d+")
_ORNAMENT = re.compile(rf"[{_STARS}\xb1]+|\(?n\.?s\.?\)?")
_LOOSE_SIGN = re.compile(rf"^([{_DASHES}])\s+(?=[\d.,]+\S*$)")
_EMPHASIS = re.compile(r"^(\*\*?)([^*<]+)\1(?=$| =)")
_TEX = str.maketrans("", "", "$^{}\\")
_WORD = re.compile(r'"([^"]*)"|(\S+)')


class Entry(NamedTuple):
    # NaN for a dash.
    value: float
    text: str
    cell: int
    is_bracketed: bool = False
    is_starred: bool = False

    @property
    def is_whole(self) -> bool:
        return self.text.isdecimal()

    @property
    def is_fraction(self) -> bool:
        return self.value % 1 > 0

    @property
    def marks_diagonal(self) -> bool:
        return math.isnan(self.value) or self.value == 1 or self.is_bracketed


class Line(NamedTuple):
    number: int
    label: str
    entries: list[Entry]
    cells: list[str]
    # Whether a fraction stands anywhere in it, even if a word follows.
    has_fraction: bool

    @property
    def text(self) -> str:
        return " ".join(filter(None, self.cells))


class Page(NamedTuple):
    lines: list[Line]
    delimiter: str | None
    decimal: DecimalMark


def page_of_text(text: str, first_line: int, delimiter: str | None) -> Page:
    """Under the first delimiter that leaves nearly as many numbers whole as any."""
    lines = text.split("\n")
    tried = delimiter or [mark for mark in _DELIMITERS if mark in text] or " "
    pages = [page_of(list(_split(lines, first_line, mark)), mark) for mark in tried]
    # A note's "p < .05" ends in a number only between spaces.
    entries = [
        [entry for line in page.lines if "<" not in line.label for entry in line.entries]
        for page in pages
    ]
    merits = [sum(entry.is_fraction for entry in own) for own in entries]
    merits = merits if any(merits) else list(map(len, entries))
    return next(page for page, own in zip(pages, merits, strict=True) if own >= 0.6 * max(merits))


def _split(lines: list[str], first_line: int, delimiter: str) -> Iterator[Record]:
    for number, line in enumerate(lines, first_line):
        if delimiter == " ":
            yield Record(number, [quoted or word for quoted, word in _WORD.findall(line)])
        else:
            yield Record(number, next(csv.reader([line], delimiter=delimiter), []))


def page_of(records: list[Record], delimiter: str | None) -> Page:
    rows = [
        Record(line, [_EMPHASIS.sub(r"\2", tidy(cell)) for cell in cells])
        for line, cells in records
    ]
    every = " ".join(cell for _, cells in rows for cell in cells)
    commas, points = (len(re.findall(rf"{mark}\d", every)) for mark in (",", r"\."))
    decimal: DecimalMark = "," if commas > points else "."
    return Page([_line(row, decimal) for row in rows if any(row.cells)], delimiter, decimal)


def _line(record: Record, decimal: DecimalMark) -> Line:
    """The label ends with the last cell that holds anything but entries."""
    entries: list[Entry] = []
    label_end, has_fraction = 0, False
    for index, cell in enumerate(record.cells):
        words = _LOOSE_SIGN.sub(r"\1", cell.translate(_TEX)).replace("\xb1", " ").split()
        found = [_entry(word, index, decimal) for word in words if not _ORNAMENT.fullmatch(word)]
        if read := [entry for entry in found if entry]:
            has_fraction |= len(read) == len(found) and any(e.is_fraction for e in read)
        entries += read
        if len(read) < len(found):
            entries, label_end = [], index + 1
    label = " ".join(" ".join(record.cells[:label_end]).split())
    return Line(record.line, label, entries, record.cells, has_fraction)


def _entry(word: str, cell: int, decimal: DecimalMark) -> Entry | None:
    if not (found := _ENTRY.fullmatch(word)):
        return Entry(math.nan, word, cell) if _MARK.fullmatch(word) else None
    value = parse_number(found["number"].replace("\xb7", decimal), decimal)
    if value is None or math.isinf(value):
        return None
    sign = -1 if found["sign"] not in ("", "+") else 1
    return Entry(sign * value, word, cell, bool(found["open"]), bool(found["stars"]))
