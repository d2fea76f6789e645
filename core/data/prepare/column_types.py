"""What a column is taken for when the request does not say."""

import math
import re
from typing import Literal

import numpy as np

from core.data.narrow import Values, bytes_in
from core.data.table import Table, distinct_values
from core.runtime.arrays import Bools, Floats

DefaultType = Literal["continuous", "ordinal", "categorical", "identifier", "date"]

MOST_NUMBERED_LEVELS = 5
# In fewer rows than this, honest data can look like row numbers, or have few repeats.
FEWEST_TELLING_ROWS = 10
# With no more values than this, a `site_id` names groups and not cases.
_MOST_NAMED_GROUPS = 20
_UNIT = (
    "resp(ondent|onse)?|participant|subj(ect)?|patient|person|student|customer|user|employee"
    "|household|hh|case|record|obs(ervation)?|sample|serial"
)
_ID_NAME = re.compile(rf"(?i:^((.*[ _.-])?id|id[ _.-].*|({_UNIT})id)$)|[a-z](ID|Id)$")
# These are identifiers only if no value comes twice.
_ROW_NAME = re.compile(
    rf"unnamed.*|(.*[ _.-])?(index|row)|seqn|[pus]id|({_UNIT})[ _.-]?(no|nr|num|number|code|#)?\.?",
    re.IGNORECASE,
)
_DATE_NAME = re.compile(r"(?i:^(.*[ _.-])?date$)|[a-z]Date$")
_TIME_NAME = re.compile(r"(?i:time|date|epoch|unix|utc|created|updated|(^|_)(ts?|at|dt)(_|$))")
_LEAST_DAY_NUMBER = 10_000
# Seconds since 1970, from 1980 to 2100.
_EPOCH = (3.2e8, 4.1e9)


def default_types(table: Table) -> list[DefaultType]:
    types: list[DefaultType] = [column.measure or "continuous" for column in table.columns]
    # A glance at the first rows settles most columns of measurements at once.
    head = table.values[:, :8]
    maybe_whole = np.asarray(_are_whole(head).all(axis=1))
    maybe_time = np.asarray((head >= _LEAST_DAY_NUMBER).any(axis=1))
    shuffled = []
    for j in np.flatnonzero(maybe_whole | maybe_time).tolist():
        column = table.columns[j]
        name = column.name
        if column.kind == "date" or (maybe_time[j] and _are_times(name, table.values[j])):
            types[j] = "date"
        elif not maybe_whole[j]:
            continue
        elif column.kind == "text" and _is_near_unique(table.values[j]):
            types[j] = "identifier"
        elif column.kind != "number" or has_few_whole_values(table.values, j):
            types[j] = column.measure or "categorical"
        elif _ID_NAME.search(name) and _are_whole(values := table.values[j]).all():
            observed = values[~np.isnan(values)]
            is_group = len(np.unique(observed)) <= min(_MOST_NAMED_GROUPS, len(observed) / 2)
            types[j] = "categorical" if is_group else "identifier"
        elif _is_distinct_and_whole(values := table.values[j]):
            telling = len(values) >= FEWEST_TELLING_ROWS
            if _ROW_NAME.fullmatch(name) or (telling and _are_serial_numbers(values)):
                types[j] = "identifier"
            elif telling and np.ptp(values) == len(values) - 1:
                shuffled.append(j)
    # One such column is row numbers in a reordered file; several are rankings.
    if len(shuffled) == 1:
        types[shuffled[0]] = "identifier"
    return types


def _are_serial_numbers(values: Floats) -> bool:
    """They rise by 1, or are long, in order, and alike in their first digits."""
    steps = np.diff(values)
    is_long = values[0] >= 1e6 and np.ptp(values) < values[0] / 100
    return bool((steps == 1).all() or (is_long and (steps > 0).all()))


def _are_times(name: str, values: Floats) -> bool:
    return _are_day_numbers(name, values) or _are_epoch_times(name, values)


def _are_epoch_times(name: str, values: Floats) -> bool:
    """Seconds since 1970, or their thousandths, millionths or billionths.

    A population or a revenue can be as large, so the name or the steps must agree.
    """
    if not (values[:8] > _EPOCH[0]).any() or not len(values := values[np.isfinite(values)]):
        return False
    low, high = values.min(), values.max()
    if not any(_EPOCH[0] < low / unit <= high / unit < _EPOCH[1] for unit in (1, 1e3, 1e6, 1e9)):
        return False
    if _TIME_NAME.search(name):
        return True
    steps = np.diff(values)
    is_ordered = (steps >= 0).all() or (steps <= 0).all()
    if len(values) < FEWEST_TELLING_ROWS or low == high:
        return False
    is_regular = np.mean(steps == np.median(steps)) > 0.5 and np.median(steps) != 0
    return bool(is_regular or (is_ordered and high - low < low / 50))


def has_few_whole_values(values: Values, j: int, most: int = MOST_NUMBERED_LEVELS) -> bool:
    if (found := bytes_in(values, j)) is not None:
        return 0 < len(found) <= most
    if len({value for value in values[j, :64].tolist() if not math.isnan(value)}) > most:
        return False
    distinct = distinct_values(values[j])
    return 0 < len(distinct) <= most and bool(_are_whole(distinct).all())


def _are_whole(values: Floats) -> Bools:
    """Missing cells count as whole."""
    return ~(np.floor(values) < values)


def _are_day_numbers(name: str, values: Floats) -> bool:
    """A spreadsheet's 45292, or 20240101."""
    return bool(_DATE_NAME.search(name)) and not (values < _LEAST_DAY_NUMBER).any()


def _is_near_unique(codes: Floats) -> bool:
    observed = codes[~np.isnan(codes)]
    distinct = observed.max(initial=-1) + 1
    is_unique = len(observed) == distinct > 3 and len(np.unique(observed)) == distinct
    return bool(is_unique or (distinct >= FEWEST_TELLING_ROWS and distinct > len(observed) / 2))


def _is_distinct_and_whole(values: Floats) -> bool:
    if not (np.floor(values) == values).all():
        return False
    return all(len(np.unique(part)) == len(part) > 0 for part in (values[:256], values))
