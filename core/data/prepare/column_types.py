"""What a column is taken for when the request does not say."""

import re
from typing import Literal

import numpy as np

from core.data.table import Table
from core.runtime.arrays import Bools, Floats

DefaultType = Literal["continuous", "categorical", "identifier", "date"]

MOST_NUMBERED_LEVELS = 5
# In fewer rows than this, honest data can look like row numbers or be all different.
FEWEST_TELLING_ROWS = 10
_IDENTIFIER_NAME = re.compile(r"(?i:^(unnamed.*|(.*[ _.-])?(id|index|row))$)|[a-z](ID|Id)$")
_DATE_NAME = re.compile(r"(?i:^(.*[ _.-])?date$)|[a-z]Date$")


def default_types(table: Table) -> list[DefaultType]:
    types: list[DefaultType] = ["continuous"] * len(table.columns)
    # A glance at the first rows settles most columns of measurements at once.
    maybe_whole = _are_whole(table.values[:, :8]).all(axis=1)
    shuffled = []
    for j in np.flatnonzero(maybe_whole).tolist():
        column, values = table.columns[j], table.values[j]
        if column.kind == "date" or _are_day_numbers(column.name, values):
            types[j] = "date"
        elif column.kind == "text" and _is_near_unique(values):
            types[j] = "identifier"
        elif column.kind != "number" or has_few_whole_values(values):
            types[j] = "categorical"
        elif _is_distinct_and_whole(values):
            telling = len(values) >= FEWEST_TELLING_ROWS
            if _IDENTIFIER_NAME.search(column.name) or (telling and (np.diff(values) == 1).all()):
                types[j] = "identifier"
            elif telling and np.ptp(values) == len(values) - 1:
                shuffled.append(j)
    # One such column is row numbers in a reordered file; several are rankings.
    if len(shuffled) == 1:
        types[shuffled[0]] = "identifier"
    return types


def has_few_whole_values(values: Floats) -> bool:
    for part in (values[:64], values):
        distinct = np.unique(part[~np.isnan(part)], sorted=False)
        if len(distinct) > MOST_NUMBERED_LEVELS or not _are_whole(distinct).all():
            return False
    return len(distinct) > 0


def _are_whole(values: Floats) -> Bools:
    """Missing cells count as whole."""
    return ~(np.floor(values) < values)


def _are_day_numbers(name: str, values: Floats) -> bool:
    """A spreadsheet's 45292, or 20240101."""
    return bool(_DATE_NAME.search(name)) and not (values < 10_000).any()


def _is_near_unique(codes: Floats) -> bool:
    observed = codes[~np.isnan(codes)]
    distinct = observed.max(initial=-1) + 1
    return bool(distinct >= FEWEST_TELLING_ROWS and distinct > len(observed) / 2)


def _is_distinct_and_whole(values: Floats) -> bool:
    if not (np.floor(values) == values).all():
        return False
    return all(len(np.unique(part)) == len(part) > 0 for part in (values[:256], values))
