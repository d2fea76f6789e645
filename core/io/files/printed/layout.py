"""Whether rows of entries are a matrix, and where in it each entry belongs."""

import math
from collections.abc import Callable
from itertools import pairwise

from core.io.files.printed.lines import Entry, Line
from core.io.files.printed.parts import Parts
from core.models.errors import InvalidInput, quoted

BLANK = Entry(math.nan, "", 0)
Square = list[list[Entry]]

# How many entries row i of p has before the diagonal, and how many after it.
_LAYOUTS: dict[str, Callable[[int, int], tuple[int, int]]] = {
    "a lower triangle": lambda i, p: (i, 0),
    "an upper triangle": lambda i, p: (0, p - 1 - i),
    "a square": lambda i, p: (i, p - 1 - i),
}
_MOST_EXTRA_COLUMNS = 4


def looks_like_matrix(parts: Parts) -> bool:
    rows, p = parts.rows, len(parts.rows)
    numbers = [e for row in rows for e in row.entries if not math.isnan(e.value)]
    if p < 2 or not numbers:
        return False
    labels = {row.label for row in rows}
    if len(labels) == p and sum(map(parts.heads, labels)) >= max(2, p / 2):
        return True
    small = sum(entry.is_fraction and abs(entry.value) < 1 for entry in numbers)
    are_correlations = small >= 0.6 * sum(entry.value not in (0, 1) for entry in numbers) > 0
    is_as_long = bool(parts.numbers) and abs(p - len(parts.numbers)) <= 1
    if is_as_long and (parts.is_numbered or are_correlations):
        return True
    is_starred = sum(entry.is_starred for entry in numbers) > 1
    if are_correlations and (is_starred or (parts.is_numbered and parts.numbers)):
        return True
    if p < 3:
        return False
    steps = [len(b.entries) - len(a.entries) for a, b in pairwise(rows)]
    extra = max(len(row.entries) for row in rows) - p
    is_staircase = max(steps.count(1), steps.count(-1)) > 0.7 * len(steps) - (p > 4)
    if is_staircase and extra >= -1 - (p > 5) and sum(not row.entries for row in rows) < 2:
        return True
    return -1 <= extra <= _MOST_EXTRA_COLUMNS and any(
        _is_square([row.entries[skip:] for row in rows], are_correlations)
        for skip in range(max(extra, 0) + 1)
    )


def _is_square(rows: Square, are_correlations: bool) -> bool:
    """Most of it mirrors itself, or one side is empty, or its diagonal is that of correlations."""
    p = len(rows)
    if all(len(row) == p - 1 for row in rows):
        rows = [[*row[:i], BLANK, *row[i:]] for i, row in enumerate(rows)]
    elif are_correlations:
        marked = sum(row[i].marks_diagonal for i, row in enumerate(rows) if len(row) > i)
        if marked >= max(3, 0.8 * p):
            return True
    rows = [row + [BLANK] * (p - len(row)) for row in rows]
    pairs = [(rows[i][j].value, rows[j][i].value) for i in range(p) for j in range(i)]
    # Counts and codes agree by chance, but not in many different values.
    mirrored = [a for a, b in pairs if a == b]
    if len(mirrored) > 0.6 * len(pairs) and (
        len(set(mirrored)) > 5 or any(a % 1 for a in mirrored)
    ):
        return True
    below, above = (sum(abs(value) > 0 for value in side) for side in zip(*pairs, strict=True))
    has_fractions = any(entry.is_fraction for row in rows for entry in row)
    return has_fractions and min(below, above) == 0 and max(below, above) > 0.6 * len(pairs)


def arrange(parts: Parts) -> tuple[list[str], Square]:
    """The variables' names, and their rows at full length."""
    rows = _completed(parts)
    names, p = _names(rows, parts), len(rows)

    def misfits(layout: str) -> int:
        sizes = (sum(_LAYOUTS[layout](i, p)) for i in range(p))
        return sum(
            len(row.entries) - size not in (0, 1) for row, size in zip(rows, sizes, strict=True)
        )

    layout = min(_LAYOUTS, key=misfits)
    if layout == "a lower triangle":
        rows = [row._replace(entries=_with_signs_joined(row.entries)) for row in rows]
    spans = [_LAYOUTS[layout](i, p) for i in range(p)]
    diagonal = [
        row.entries[before]
        for row, (before, after) in zip(rows, spans, strict=True)
        if len(row.entries) == before + 1 + after
    ]
    # Some rows may leave out a diagonal that says nothing, but not one of variances.
    may_omit = all(entry.marks_diagonal for entry in diagonal)
    square = []
    for i, (row, (before, after)) in enumerate(zip(rows, spans, strict=True)):
        entries = row.entries
        has_diagonal = any(entry.value == 1 or entry.is_bracketed for entry in entries)
        if len(entries) == before + after and may_omit and not (diagonal and has_diagonal):
            entries = [*entries[:before], BLANK, *entries[before:]]
        if len(entries) != before + 1 + after:
            message = (
                f"Line {row.number} does not fit {layout} of {p} variables: {len(row.entries)} "
                f"numbers end it, where {before + after + bool(diagonal)} belong. It reads "
                f"{row.text[:200]!r}. Correct it or the line above."
            )
            raise InvalidInput("incomplete_matrix", message)
        square.append([BLANK] * (i - before) + entries + [BLANK] * (p - 1 - i - after))
    return names, square


def _with_signs_joined(entries: list[Entry]) -> list[Entry]:
    """A PDF may part a minus from its number. Below the diagonal, no other dash comes first."""
    joined: list[Entry] = []
    for entry in entries:
        sign = joined[-1] if joined else BLANK
        if sign.text in ("-", "\u2013", "\u2212") and 0 < entry.value < 1:
            joined[-1] = entry._replace(value=-entry.value)
        else:
            joined.append(entry)
    return joined


def _headed(parts: Parts) -> list[str]:
    """The names in the heading, from the first that has a row, unless the rows begin later."""
    cells = [cell for cell in parts.heading.cells if cell] if parts.heading else []
    labels = {row.label for row in parts.rows}
    if labels == {""}:
        return cells
    first = next((i for i, cell in enumerate(cells) if cell in labels), len(cells))
    rows = parts.rows
    is_late = 0 < first < len(cells) and len(rows[0].entries) == 1 and rows[-1].label not in cells
    return cells[first - (is_late and len(cells) - first == len(rows) - 1) :]


def _completed(parts: Parts) -> list[Line]:
    """The rows in the heading's order, and the empty one that a triangle may leave out."""
    rows, headed = parts.rows, _headed(parts)
    labels = [row.label for row in rows]
    empty = rows[0]._replace(entries=[])
    is_tip = [len(row.entries) == 1 and not row.entries[0].marks_diagonal for row in rows]
    if sorted(labels) == sorted(headed):
        return sorted(rows, key=lambda row: headed.index(row.label))
    if is_tip[0] and headed[1:] == labels[:-1]:
        return [empty._replace(label=headed[0]), *rows]
    if is_tip[-1] and headed[:-1] == labels[1:]:
        return [*rows, empty._replace(label=headed[-1])]
    if is_tip[0] and parts.is_numbered and rows[0].text.lstrip("([").startswith("2"):
        return [empty._replace(label="V1"), *rows]
    return rows


def _names(rows: list[Line], parts: Parts) -> list[str]:
    labels, headed = [row.label for row in rows], _headed(parts)
    if parts.numbers:
        headed = [f"V{number}" for number in parts.numbers]
    is_bare = all(label.isdigit() or not label for label in labels)
    if is_bare and not parts.numbers and parts.heading:
        # A column of row numbers may have a heading of its own.
        headed = [cell for cell in parts.heading.cells if cell][-len(rows) if labels[0] else 0 :]
    is_comparable = parts.numbers or is_bare or set(labels) <= set(headed)
    if is_comparable and len(headed) > len(rows):
        lacking = headed[len(rows) :] if is_bare or parts.numbers else set(headed) - set(labels)
        message = f"The matrix has a column but no row for {quoted(sorted(lacking))}. Complete it."
        raise InvalidInput("incomplete_matrix", message)
    if not is_bare:
        return [label or f"V{i + 1}" for i, label in enumerate(labels)]
    if parts.numbers or not parts.heading:
        return [f"V{i + 1}" for i in range(len(rows))]
    if len(headed) < len(rows):
        message = f"Line {rows[len(headed)].number} is a row of the matrix, but has no name above."
        raise InvalidInput("incomplete_matrix", message)
    return headed
