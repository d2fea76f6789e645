"""Rows below a header that are not data, and the names that several header rows give."""

import re
from collections import Counter

from core.io.spelling import is_date, is_no_number, is_number

# A cell in a row of units under the header: (kg), [m/s], or a dash for none; or in a ruled line.
_UNIT = re.compile(r"(:?-+:?)?|[(\[]\D.*[)\]]")
# What Qualtrics and SurveyMonkey write below their questions.
_FILLER = re.compile(r'\{"ImportId":.*|(Open-Ended )?Response')
MOST_HEADER_ROWS = 4
# It takes this many rows to show that a word is not one of its column's levels.
_FEWEST_COMPARED = 20


def is_subheader(cells: list[str], below: list[list[str]], numeric: list[int]) -> bool:
    """Whether a row is unlike the data wherever the data has a pattern."""
    # Single dashes alone are data: a minus sign is a usual label.
    if all(map(_UNIT.fullmatch, cells)) and max(map(len, cells)) > 1:
        return True
    # The rows just below may be headers too.
    data = [row for row in below[MOST_HEADER_ROWS - 1 :] or below[-1:] if len(row) >= len(cells)]
    if any(_FILLER.fullmatch(c) and all(row[i] != c for row in data) for i, c in enumerate(cells)):
        return True
    foreign = alike = 0
    for index, cell in enumerate(cells):
        if is_no_number(cell):
            continue
        others = Counter(row[index] for row in data)
        has_levels = len(data) >= _FEWEST_COMPARED and len(others) <= len(data) / 5
        if is_date(cell) or (index in numeric and is_number(cell)):
            return False
        if cell in others:
            alike += 1
        elif (index in numeric or has_levels) and not is_number(cell):
            foreign += 1
    return foreign > 1 + 2 * alike


def is_filler(cells: list[str]) -> bool:
    return any(map(_FILLER.fullmatch, cells[1:]))


def has_repeats(cells: list[str]) -> bool:
    names = [cell for cell in cells if cell]
    return len(set(names)) < len(names)


def names_from(levels: list[list[str]]) -> list[str]:
    """The first row, if it tells the columns apart; otherwise each column's levels, joined."""
    first, width = levels[0], max(map(len, levels))
    if len(levels) == 1 or not (has_repeats(first) or ("" in first[1:] and _names_gaps(levels))):
        return first
    columns = list(zip(*(level + [""] * (width - len(level)) for level in levels), strict=True))
    names, group = [], ""
    for top, *rest in columns:
        # A merged cell names its group only once.
        group = top or (group if any(rest) else "")
        words = [word for word in rest if not (_FILLER.fullmatch(word) or _UNIT.fullmatch(word))]
        names.append(" ".join(dict.fromkeys(filter(None, [group, *words]))))
    return names


def _names_gaps(levels: list[list[str]]) -> bool:
    return any(below and not top for top, below in zip(levels[0][1:], levels[1][1:], strict=False))
