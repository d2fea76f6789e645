"""Which delimiter and decimal mark a text file uses."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice, pairwise

from core.io.files.outline import JUDGED_COLUMNS, Record, is_remark
from core.io.spelling import is_number, parse_number
from core.models.datasets import DecimalMark
from core.models.errors import InvalidInput

# In order of preference.
_DELIMITERS = ("\t", ",", ";", "|", " ")
_SIGN_OF_WRONG_DELIMITER = re.compile(r'[\t,;|"]|[\d.] +[-\d.]+ +[-\d.]|[\d.]  +[-\d.]')
# Spaces split text and skip empty cells, so they can fit a file by chance.
_DOUBT_OF_SPACES = 0.75
_ENOUGH_VOTES = 200
_MOST_ROWS_JUDGED = 50_000


def find_delimiter(lines: list[str]) -> str:
    """The delimiter that gives rows of one width, with cells that look whole."""
    lines = [line.strip(" \n") for line in lines if line.strip()]
    lines = [line for line in lines if not is_remark([line])] or lines
    # A header without a delimiter over numbers with commas is one column with decimal commas.
    if lines and not re.search(r"[\t,;| ]", lines[0]) and all(map(is_number, lines[1:])):
        return ";" if any("," in line for line in lines) else ","
    merits = {delimiter: _merit(lines, delimiter) for delimiter in _DELIMITERS}
    merits[" "] *= _DOUBT_OF_SPACES
    best = max(merits, key=merits.__getitem__)
    return best if merits[best] > 0 else ","


def _merit(lines: list[str], delimiter: str) -> float:
    if delimiter == " ":
        lines = [" ".join(line.split()) for line in lines]
    try:
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return 0.0
    widths = [len(row) for row in rows if len(row) > 1]
    if len(widths) < len(rows) / 3 or not widths:
        return 0.0
    # The rows of a triangle are each one longer than the last.
    growing = sum(b == a + 1 for a, b in pairwise(map(len, rows))) + 1
    regular = max(*Counter(widths).values(), growing if growing > len(rows) / 2 else 0) / len(rows)
    cells = [cell.strip() for row in rows[:3] + rows[-20:] for cell in row[:JUDGED_COLUMNS]]
    whole = sum(not _SIGN_OF_WRONG_DELIMITER.search(cell) or is_number(cell) for cell in cells)
    return regular * (0.2 + whole / len(cells))


def find_decimal(rows: Iterable[Record], delimiter: str | None) -> DecimalMark:
    """The mark that the first telling rows use. 1,234 and 1.234 alone tell nothing."""
    votes: Counter[DecimalMark] = Counter()
    doubtful: dict[str, tuple[int, str]] = {}
    for line, cells in islice(rows, _MOST_ROWS_JUDGED):
        for cell in cells:
            if "," in cell or "." in cell:
                with_point, with_comma = parse_number(cell, "."), parse_number(cell, ",")
                if with_point is not None and with_comma is not None:
                    doubtful.setdefault("," if "," in cell else ".", (line, cell))
                elif with_point is not None or with_comma is not None:
                    votes["." if with_comma is None else ","] += 1
        if votes.total() >= _ENOUGH_VOTES:
            break
    # Between commas, a quoted 1,2 beside any 0.5 is more likely a list than a number.
    if votes and not (delimiter == "," and votes["."]):
        return "," if votes[","] > votes["."] else "."
    # Those who separate with semicolons write decimal commas; those who use commas do not.
    if delimiter == "," or not doubtful or (delimiter != ";" and "," not in doubtful):
        return "."
    if delimiter == ";" and "." not in doubtful:
        return ","
    line, cell = doubtful.get(",") or doubtful["."]
    message = (
        f"Line {line} has {cell.strip()!r}, and nothing in the file shows whether that mark is a "
        "decimal mark or separates thousands. Set `decimal` to '.' or ','."
    )
    raise InvalidInput("ambiguous_decimal", message)
