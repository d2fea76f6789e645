"""Groups of 0/1 columns that spell out one category."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from core.data.narrow import columns_of
from core.data.table import Column, Table
from core.runtime.arrays import Bools, Floats

_GLIMPSE = 1024
# More columns than this that never meet are sparse data, not one category.
_MOST_INDICATORS = 50
_SEPARATORS = "_.:= -["
_SEPARATOR = re.compile(f"(?<=.)[{re.escape(_SEPARATORS)}](?=.)")
# Columns that never meet are one category if, being unrelated, they would have met this often.
_EXPECTED_MEETINGS = 5


class Indicators(NamedTuple):
    category: Column
    columns: list[int]
    # False if one level has no column, and is the rows with none set.
    is_complete: bool


def find_indicators(table: Table, judged: list[int]) -> list[Indicators]:
    """Columns that exclude each other, and either share a prefix or stand side by side."""
    step = table.n_rows // _GLIMPSE + 1
    # The first rows rule out most columns.
    if np.count_nonzero(_are_flags(table.values[:, :8])) < 2:
        return []
    is_flag = _are_flags(head := table.values[:, ::step])
    flags = [j for j in judged if is_flag[j] and table.columns[j].is_numeric]
    # A few rows, as bits, rule out most groups.
    bits = {j: int.from_bytes(np.packbits(head[j] == 1).tobytes()) for j in flags}
    possible = []
    for group, prefix in (*_by_prefix(table, flags), *_side_by_side(bits, head.shape[1])):
        ones = [bits[j] for j in group]
        if sum(ones).bit_count() == sum(map(int.bit_count, ones)):
            possible.append(_as_category(table, group, prefix))
    found: list[Indicators] = []
    names, used = set[str](), set[int]()
    for indicators in sorted(filter(None, possible), key=lambda group: not group.is_complete):
        if used.isdisjoint(indicators.columns) and indicators.category.name not in names:
            found.append(indicators)
            names.add(indicators.category.name)
            used.update(indicators.columns)
    return found


def _are_flags(values: Floats) -> Bools:
    return np.asarray(((values == 0) | (values == 1) | np.isnan(values)).all(axis=1))


def _by_prefix(table: Table, flags: list[int]) -> Iterator[tuple[list[int], str]]:
    groups = defaultdict(list)
    for j in flags:
        name = table.columns[j].name
        for separator in _SEPARATOR.finditer(name):
            groups[name[: separator.end()]].append(j)
    return (
        (group, prefix) for prefix, group in groups.items() if 1 < len(group) < _MOST_INDICATORS
    )


def _side_by_side(bits: dict[int, int], n_rows: int) -> Iterator[tuple[list[int], str]]:
    """Runs of three or more. Two opposite columns may well be two variables."""
    for start in bits:
        end, seen = start, 0
        while end in bits and not bits[end] & seen and end - start < _MOST_INDICATORS:
            seen |= bits[end]
            end += 1
            is_last = end not in bits or bits[end] & seen
            if end - start > 2 and (is_last or seen.bit_count() == n_rows):
                yield list(range(start, end)), ""
        if end - start == _MOST_INDICATORS:
            return


def _as_category(table: Table, group: list[int], prefix: str) -> Indicators | None:
    values = table.values[group]
    values = values[:, ~np.isnan(values).all(axis=0)]
    set_in_row, sizes = values.sum(axis=0), values.sum(axis=1)
    if not ((values == 0) | (values == 1)).all() or set_in_row.max(initial=0) != 1:
        return None
    members = [table.columns[j].name for j in group]
    is_complete = bool(set_in_row.all())
    prefix = prefix or commonprefix(members)  # noqa: RUF071 (names, not paths)
    meetings = (sizes.sum() ** 2 - sizes @ sizes) / 2 / len(set_in_row)
    if not (meetings >= 1 if is_complete else meetings >= _EXPECTED_MEETINGS and len(prefix) > 2):
        return None
    name = prefix.rstrip(_SEPARATORS)
    if len(name) < 2 or name in table.names or prefix in members:
        name, prefix = "/".join(members if len(members) < 4 else [members[0], "..."]), ""
    labels = [member.removeprefix(prefix) for member in members] + ["(none)"] * (not is_complete)
    return Indicators(Column(name, "text", tuple(labels)), group, is_complete)


def with_categories(table: Table, groups: list[Indicators]) -> Table:
    """The table, and after its last column one more for each group."""
    added, imputed = [], dict(table.imputed)
    for category, columns, _ in groups:
        draws = np.array(np.broadcast_arrays(*map(table.draws, columns)))
        codes = np.where(draws.any(axis=0), draws.argmax(axis=0), len(columns)).astype(np.float64)
        codes[np.isnan(draws).any(axis=0)] = np.nan
        added.append(codes[0])
        if len(codes) > 1:
            imputed[category.name] = codes
    every = (*table.columns, *(group.category for group in groups))
    values = columns_of(table.values, [*range(len(table.columns)), *[0] * len(added)])
    for j, codes in enumerate(added, len(table.columns)):
        values[j] = codes
    return replace(table, columns=every, values=values, imputed=imputed)
