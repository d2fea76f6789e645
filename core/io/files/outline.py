"""Where the table starts in a text file or sheet, and what its columns are called."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from core.io.files.headers import MOST_HEADER_ROWS, has_repeats, is_filler, is_subheader, names_from
from core.io.files.sizes import check_columns
from core.io.spelling import is_no_number, is_number, parse_number, tidy
from core.models.datasets import ParsedAs, ReadOptions
from core.models.errors import InvalidInput
from core.runtime.limits import Limits

# The outline is judged from the first rows and columns.
HEAD_ROWS = 200
JUDGED_COLUMNS = 40


class Record(NamedTuple):
    line: int  # from 1
    cells: list[str]


@dataclass(frozen=True)
class Outline:
    # The header's cells, padded to the table's width; None if there is no header.
    header: list[str] | None
    width: int
    top_line: int
    first_data_line: int
    # Rows grow by one cell each, as in the lower triangle of a matrix.
    is_triangle: bool = False
    # A lone number above the header, which is the sample size if the rest is a matrix.
    stated_n: float | None = None
    notes: tuple[str, ...] = ()

    def described(self, **known: Any) -> ParsedAs:
        """With what the format's own reader knows."""
        has_header, skipped = self.header is not None, self.top_line - 1
        return ParsedAs(
            header=has_header, skip_rows=skipped, n=self.stated_n, notes=list(self.notes), **known
        )


def is_remark(cells: list[str]) -> bool:
    """A comment, or the fence around a table that was copied from Markdown."""
    return cells[0].lstrip().startswith(("#", "```")) and not is_no_number(cells[0].strip())


def find_outline(head: list[Record], options: ReadOptions, limits: Limits) -> Outline:
    # With `skip_rows`, the user has already skipped whatever stood above the table.
    has_header, starts_at_top = options.header, options.skip_rows is not None
    rows = [Record(line, [tidy(cell) for cell in cells]) for line, cells in head]
    rows = [row for row in rows if any(row.cells)]
    if not rows:
        raise InvalidInput("empty_file", "The file holds no data.")
    check_columns(max(len(row.cells) for row in rows), limits)
    if has_header is not False and options.read_as != "rows" and (triangle := _triangle(rows)):
        return triangle
    width = _usual_width(rows)
    rows = _uncommented(rows, width)
    numeric = _numeric_columns(rows, width)
    top = 0 if starts_at_top else _top_row(rows, width, numeric)
    first, body = rows[top], rows[top + 1 :]
    if has_header is None:
        has_header = _is_header(first.cells, body, width, numeric)
    if not has_header:
        return Outline(None, width, first.line, first.line)
    levels = [first]
    # Names that repeat may each belong to a group, named in the row above.
    if top and has_repeats(first.cells) and rows[top - 1].line == first.line - 1:
        levels.insert(0, rows[top := top - 1])
    while body and len(levels) < MOST_HEADER_ROWS and _is_subheader(body, width, numeric):
        levels.append(body.pop(0))
    if not body:
        raise InvalidInput("empty_file", "The file has a header, but no rows of data.")
    names = names_from([level.cells for level in levels])
    header = _fit_header(Record(first.line, names), body, width)
    notes = [
        f"Line {line}, with {next(filter(None, cells))[:40]!r}, was read as part of the header."
        for line, cells in levels[1:]
    ]
    top_line, stated_n = levels[0].line, _stated_n(rows[:top])
    return Outline(header, len(header), top_line, body[0].line, False, stated_n, tuple(notes))


def _is_subheader(rows: list[Record], width: int, numeric: list[int]) -> bool:
    """Of the first of `rows`."""
    judged = [row.cells[:JUDGED_COLUMNS] for row in rows[:HEAD_ROWS]]
    return len(rows[0].cells) >= width and is_subheader(judged[0], judged[1:], numeric)


def _filled(cells: list[str]) -> int:
    """The width without trailing empty cells."""
    return next((i + 1 for i in reversed(range(len(cells))) if cells[i]), 0)


def _usual_width(rows: list[Record]) -> int:
    """The commonest width. Later rows count for a little more, since titles come first."""
    votes: Counter[int] = Counter()
    for index, row in enumerate(rows):
        if not is_remark(row.cells):
            votes[len(row.cells)] += len(rows) + index
    return max(votes, key=votes.__getitem__, default=len(rows[-1].cells))


def _numeric_columns(rows: list[Record], width: int) -> list[int]:
    """The columns that hold numbers in the later half of the rows."""
    later = [row.cells for row in rows[len(rows) // 2 :][-30:] if len(row.cells) == width]
    numeric = []
    for column in range(min(width, JUDGED_COLUMNS)):
        cells = [row[column] for row in later if not is_no_number(row[column])]
        if cells and sum(map(is_number, cells)) >= len(cells) / 2:
            numeric.append(column)
    return numeric


def _top_row(rows: list[Record], width: int, numeric: list[int]) -> int:
    """The header, or else the first row of data."""
    later = [row.cells for row in rows[len(rows) // 2 :] if len(row.cells) == width]
    used = sum(map(any, zip(*later, strict=True)))
    candidates: list[int] = []
    for index, (_, cells) in enumerate(rows):
        if len(cells) == width and _holds_numbers(cells, numeric):
            break
        below = rows[index + 1 :]
        if _is_full(cells, below, width, used) or _heads_groups(cells, below, width, numeric):
            # A later row takes the first one's place only if it cannot be data.
            if candidates and not _is_subheader(rows[index:], min(width, len(cells)), numeric):
                break
            candidates.append(index)
    else:
        index = 0
    if not candidates:
        # Several cells just above the data are a header, even if it does not fit.
        above = rows[index - 1].cells
        return index - (index > 0 and sum(map(bool, above)) > 1 and not is_remark(above))
    # Details above a narrow table can be as wide as it is, but a gap or a colon gives them away.
    top = candidates[-1]
    if is_filler(rows[top].cells):
        return candidates[0]
    while top - 1 in candidates:
        above, own = rows[top - 1].cells, rows[top].cells
        is_apart = rows[top].line > rows[top - 1].line + 1 + "".join(above).count("\n")
        if is_apart or len(above) < len(own) or is_remark(above) or above[0].endswith(":"):
            break
        top -= 1
    return top


def _is_full(cells: list[str], below: list[Record], width: int, used: int) -> bool:
    """Whether a row is as full as the table. Titles and group names leave gaps."""
    if is_remark(cells) and len(cells) != width:
        return False
    n_cells = sum(map(bool, cells))
    if n_cells != used - 1:
        return n_cells >= used
    # The column of row labels has no name.
    return not cells[0] or (1 < len(cells) < width and _has_row_names(below))


def _heads_groups(cells: list[str], below: list[Record], width: int, numeric: list[int]) -> bool:
    """A survey's questions, each above several answers, in a row that has gaps of its own."""
    if not below or len(cells) != width or len(below[0].cells) != width:
        return False
    pairs = list(zip(cells, below[0].cells, strict=True))
    fills_gaps = sum(map(bool, cells)) > 1 and all(map(any, pairs)) and not pairs[0][1]
    return fills_gaps and _is_subheader(below, width, numeric)


def _has_row_names(body: list[Record]) -> bool:
    """R's row names are unique, and never fractions."""
    labels = [row.cells[0] for row in body]
    is_fraction = (is_number(label) and not label.isdigit() for label in labels)
    return len(set(labels)) == len(labels) and not any(is_fraction)


def _uncommented(rows: list[Record], width: int) -> list[Record]:
    """NumPy writes its header as a comment, just above rows of nothing but numbers."""
    for index, ((line, cells), below) in enumerate(pairwise(rows)):
        if cells[0].partition(" ")[0] != "#":
            break
        names = [cell for cell in (cells[0][1:].strip(), *cells[1:]) if cell]
        if len(names) == width and all(map(is_number, below.cells[:JUDGED_COLUMNS])):
            return [Record(line, names), *rows[index + 1 :]]
    return rows


def _holds_numbers(cells: list[str], numeric: list[int]) -> bool:
    """Whether a row has numbers, and no words, where the table has numbers."""
    judged = [cells[column] for column in numeric if not is_no_number(cells[column])]
    return bool(judged) and all(map(is_number, judged))


def _is_header(cells: list[str], body: list[Record], width: int, numeric: list[int]) -> bool:
    if len(cells) != width or not body:
        return not all(map(is_number, filter(None, cells)))
    others = [row.cells for row in body if len(row.cells) == width]
    if any(cells[column] and not is_no_number(cells[column]) for column in numeric):
        return not _holds_numbers(cells, numeric) or _counts_up(cells, others, numeric)
    # Among words alone, a row is data if each of its cells comes again in its column.
    columns = list(zip(*others, strict=True))[:JUDGED_COLUMNS]
    recurs = [cell in column for cell, column in zip(cells, columns, strict=False) if cell]
    return sum(recurs) <= len(recurs) / 2


def _counts_up(cells: list[str], others: list[list[str]], numeric: list[int]) -> bool:
    """Names that are numbers: years, or pandas' 0, 1, 2."""
    names = [cells[column] for column in numeric if cells[column]]
    if len(names) < 2 or not all(re.fullmatch(r"[0-9]{1,4}", name) for name in names):
        return False
    if any(int(b) != int(a) + 1 for a, b in pairwise(names)):
        return False
    start = int(names[0])
    below = [row[column] for row in others for column in numeric if cells[column]]
    # A row of small whole numbers can count up by chance, among others like it.
    alike = sum(cell.isdigit() and len(cell) <= len(names[-1]) + 1 for cell in below)
    if start in (0, 1):
        return alike < len(below) / 2 or len(names) >= 8 or (start == 0 and not cells[0])
    return 1800 <= start <= 2100 and len(names) >= 3


def _fit_header(header: Record, body: list[Record], width: int) -> list[str]:
    names = header.cells
    filled = max(_filled(row.cells) for row in body)
    if len(names) == width - 1 and filled == width:
        if _has_row_names(body):
            return ["", *names]
    elif max(_filled(names), min(filled, width)) <= min(len(names), width):
        return names[:width]
    if _filled(names) > width:
        # The rows are too short, and the first of them will be reported.
        return names
    message = (
        f"The header in line {header.line} has {len(names)} names, but the rows have {width} "
        "cells. Check for a name that is left out, and for decimal commas between commas."
    )
    raise InvalidInput("ragged_rows", message)


def _triangle(rows: list[Record]) -> Outline | None:
    """Names, then rows of 1, 2, 3, ... numbers, which may each begin with a label."""
    for top, (header, first) in enumerate(pairwise(rows[:5])):
        names = [cell for cell in header.cells if cell]
        labelled = first.cells[0] == names[0]
        widths = [_filled(row.cells) - labelled for row in rows[top + 1 :]]
        if (
            2 <= len(widths) <= len(names)
            and widths == list(range(1, len(widths) + 1))
            and is_number(first.cells[labelled])
            and not all(map(is_number, names))
        ):
            names = [""] * labelled + names
            return Outline(names, len(names), header.line, first.line, True, _stated_n(rows[:top]))
    return None


def _stated_n(above: list[Record]) -> float | None:
    if not above or _filled(above[-1].cells) != 1:
        return None
    n = parse_number(re.sub(r"^[nN] ?[=:] ?", "", above[-1].cells[0]), ".")
    return n if n is not None and 0 < n <= 1e15 else None
