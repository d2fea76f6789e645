"""Codes and words that stand for a missing cell: those declared, and those beyond doubt."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from core.data.counts import HANDFUL
from core.data.table import Column, Table, spelled, tallied
from core.models.base import Notice
from core.models.errors import quoted
from core.runtime.arrays import Floats, Ints

_NINES = [10**digits - 1 for digits in range(1, 10)]
_POSITIVE_CODES = {
    *(nines - less for nines in _NINES for less in (0, 1, 2)),
    *(nines // 9 * digit for nines in _NINES[1:] for digit in (6, 7, 8)),
    *(round(nines + part, 3) for nines in _NINES[1:] for part in (0.9, 0.99, 0.999)),
}
_CODES = frozenset({*_POSITIVE_CODES, *(-code for code in _POSITIVE_CODES), -1, -2, -3})
_NO_ANSWER = re.compile(
    r"refus(ed|al)|declined?( to (answer|say))?|(do ?n.?t|do not|does ?n.?t) know|dk|unknown"
    r"|no (answer|response|data)|not (applicable|asked|answered|ascertained|available|stated)"
    r"|prefer not to (say|answer)|skipped|missing",
    re.IGNORECASE,
)
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")


def without_codes(
    table: Table, declared: dict[str, list[float | str]], judged: list[int], warnings: list[Notice]
) -> Table:
    """The columns in `judged` are searched for codes, unless theirs are declared."""
    columns = table.columns
    found = _find([j for j in judged if columns[j].name not in declared], table)
    if found:
        names = [columns[j].name for j in found]
        listed = [f"{quoted(codes)} in {columns[j].name!r}" for j, codes in found.items()]
        more = f"; and more in {len(listed) - 8:,} columns" if len(listed) > 8 else ""
        message = (
            f"These were read as missing: {'; '.join(listed[:8])}{more}. To keep them, give the "
            "column an empty list in `missing_values`."
        )
        warnings.append(Notice(code="missing_codes", message=message, variables=names))
    for j, column in enumerate(columns if declared else ()):
        if codes := declared.get(column.name):
            found[j] = [code if isinstance(code, str) else spelled(code) for code in codes]
    if not found:
        return table
    values, changed = table.values.copy(), list(columns)
    for j, words in found.items():
        blank = _blank_labels if columns[j].kind == "text" else _blank_numbers
        changed[j] = blank(columns[j], cells := values[j], words)
        values[j] = cells
    return replace(table, columns=tuple(changed), values=values)


def words_among_numbers(column: Column) -> list[str]:
    """The labels that are no numbers, in a text column of which most labels are."""
    words = [label for label in column.labels if not _PLAIN_NUMBER.fullmatch(label)]
    return words if column.kind == "text" and len(words) <= len(column.labels) / 2 else []


def _find(judged: list[int], table: Table) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {}
    far: dict[int, Counter[float]] = {}
    for j, low, high in zip(judged, *table.ranges(judged), strict=True):
        column = table.columns[j]
        if not (column.labels or low in _CODES or high in _CODES):
            continue
        words = column.labels if column.codes else words_among_numbers(column)
        if silent := [word for word in words if _NO_ANSWER.fullmatch(word)]:
            values = table.values[j]
            found[j] = [word for word in silent if (values == column.value(word)).any()]
        if column.kind == "number" and (low in _CODES or high in _CODES or column.places):
            # A value that the file labels is what its label says.
            distinct, counts = tallied(table.values, j)
            plain = np.isfinite(distinct) & ~np.isin(distinct, column.codes)
            far[j] = _far_codes(distinct[plain], counts[plain])
    times = sum(far.values(), Counter[float]())
    for j, codes in far.items():
        # One such cell proves nothing, and a handful of 9s may be a rare level.
        if any(codes[code] > HANDFUL if 0 < code <= 9 else times[code] > 1 for code in codes):
            found[j] = [*found.get(j, ()), *map(spelled, codes)]
    return {j: words for j, words in sorted(found.items()) if words}


def _far_codes(distinct: Floats, counts: Ints) -> Counter[float]:
    """The code-like values at either end that lie far from all the rest, and their counts."""
    is_code = np.isin(distinct, list(_CODES))
    if np.count_nonzero(~is_code) < 2:
        return Counter()
    first, last = np.flatnonzero(~is_code)[[0, -1]]
    far = np.zeros(len(distinct), np.bool_)
    # 7 may end a scale whose code is 99, so each code in turn is tried as the nearest.
    for start in range(last + 1, len(distinct)):
        if _is_far(distinct[start], distinct[first:start], counts[first:start]):
            far[start:] = True
            break
    for end in range(first, 0, -1):
        code, rest = distinct[end - 1], distinct[end : last + 1]
        is_only_negative = code < 0 <= rest[0] and rest[0] - code >= 2 and len(rest) > 2
        if is_only_negative or _is_far(code, rest, counts[end : last + 1]):
            far[:end] = True
            break
    return Counter(dict(zip(distinct[far].tolist(), counts[far].tolist(), strict=True)))


def _is_far(code: float, rest: Floats, counts: Ints) -> bool:
    gap, span = max(code - rest[-1], rest[0] - code), rest[-1] - rest[0]
    if abs(code) <= 9:
        # Beside a scale without holes, and not as the last of doses such as 1, 3, 9.
        return bool(gap >= 3 and (np.diff(rest) == 1).all())
    # Prices of 19, 49 and 99 are prices.
    if (rest % 10 >= 9).mean() > 0.5:
        return False
    return bool(gap > min(span, 5 * np.sqrt(np.cov(rest, fweights=counts))))


def _blank_numbers(column: Column, values: Floats, words: list[str]) -> Column:
    numbers = [float(word) for word in words if _PLAIN_NUMBER.fullmatch(word)]
    numbers += [column.value(word) for word in words if word in column.labels]
    values[np.isin(values, numbers)] = np.nan
    kept = [i for i, code in enumerate(column.codes) if code not in numbers]
    return column._replace(
        labels=tuple(column.labels[i] for i in kept),
        codes=tuple(column.codes[i] for i in kept),
        places=tuple(column.places[i] for i in kept) if column.places else (),
    )


def _blank_labels(column: Column, values: Floats, words: list[str]) -> Column:
    """If only numbers are left, the column holds numbers."""
    is_kept = np.array([label not in words for label in column.labels])
    if is_kept.all():
        return column
    labels = tuple(label for label in column.labels if label not in words)
    is_numeric = all(map(_PLAIN_NUMBER.fullmatch, labels))
    meanings = np.full(len(is_kept), np.nan)
    meanings[is_kept] = list(map(float, labels)) if is_numeric else range(len(labels))
    observed = ~np.isnan(values)
    values[observed] = meanings[values[observed].astype(np.int64)]
    return Column(column.name) if is_numeric else column._replace(labels=labels)
