"""Rows as steps in time: their order, and which follow one another."""

from dataclasses import dataclass

import numpy as np

from core.data.table import Column
from core.models.base import Notice
from core.models.errors import InvalidInput
from core.runtime.arrays import Bools, Floats, Ints

DAY = 86_400e6
# An interval this close to a whole number of steps is that many.
_JITTER = 0.3
# Up to this share of the intervals may be otherwise. They count as gaps.
_MOST_IRREGULAR = 0.1


@dataclass(frozen=True)
class Steps:
    """Rows sorted by series, and then by time."""

    # Their places in the table.
    rows: Ints
    # Numbered from 0.
    series: Ints
    # In steps since the earliest row.
    clock: Floats
    # How many steps precede each row without a gap.
    history: Ints
    # The calendar's cycles, in steps.
    periods: tuple[float, ...] = ()

    def part(self, chosen: slice) -> "Steps":
        clock, series = self.clock[chosen], np.zeros_like(self.series[chosen])
        return Steps(
            self.rows[chosen], series, clock - clock[0], self.history[chosen], self.periods
        )


def steps_in_file_order(rows: Ints, series: Ints) -> Steps:
    order = np.argsort(series, kind="stable")
    history = _history(np.diff(series[order]) == 0)
    return Steps(rows[order], series[order], history.astype(np.float64), history)


def steps_by_time(
    rows: Ints, series: Ints, column: Column, values: Floats, warnings: list[Notice]
) -> Steps:
    times, cycles = _times(column, values)
    order = np.lexsort((times, series))
    times, series = times[order], series[order]
    within, intervals = np.diff(series) == 0, np.diff(times)
    if (repeated := np.flatnonzero(within & (intervals == 0))).size:
        first, second = rows[order[repeated[0] : repeated[0] + 2]] + 1
        message = (
            f"Rows {first} and {second} have the same {column.name!r}, and {len(repeated):,} times "
            "are repeated in all. Name the column that tells such rows apart as `time.series`, or "
            "keep one row for each time."
        )
        raise InvalidInput("repeated_times", message, [column.name])
    step = _usual_interval(intervals[within])
    counts = np.round(intervals / step)
    irregular = within & ((np.abs(intervals / step - counts) > _JITTER) | (counts == 0))
    if irregular.sum() > _MOST_IRREGULAR * within.sum():
        message = (
            f"The times in {column.name!r} are not evenly spaced, so a lag has no one length. "
            "Resample the rows to even steps; or, to take each row as one step, sort the file and "
            "leave out `time.column`."
        )
        raise InvalidInput("irregular_times", message, [column.name])
    follows = within & (counts == 1) & ~irregular
    if gaps := np.count_nonzero(within & ~follows):
        message = f"{column.name!r} has {gaps:,} gaps or uneven intervals. No lag crosses one."
        warnings.append(Notice(code="gaps_in_time", message=message, variables=[column.name]))
    if follows.any():
        step = float(intervals[follows].mean())
    clock, periods = (times - times.min()) / step, tuple(cycle / step for cycle in cycles)
    return Steps(rows[order], series, clock, _history(follows), periods)


def _history(follows: Bools) -> Ints:
    places = np.arange(len(follows) + 1)
    return places - np.maximum.accumulate(np.where(np.append(False, follows), 0, places))


def _usual_interval(intervals: Floats) -> float:
    """The middle of the shortest intervals that are common, so that gaps may be many."""
    if not len(intervals):
        return 1.0
    short = np.quantile(intervals, 2 * _MOST_IRREGULAR, method="lower")
    return float(np.median(intervals[intervals < 1.7 * short]))


def _times(column: Column, values: Floats) -> tuple[Floats, tuple[float, ...]]:
    """Times on an even scale, and the calendar's cycles on that scale."""
    is_coded = column.kind == "date" and values.min() >= 0 and values.max() < len(values)
    if column.kind in ("text", "boolean") or is_coded:
        message = (
            f"{column.name!r} cannot be read as times. Write numbers, or dates such as "
            "2024-01-31 15:00, and upload the file again."
        )
        raise InvalidInput("unreadable_times", message, [column.name])
    moments = values if column.kind == "date" else _moments_of_numbers(values)
    if moments is None:
        return values, ()
    distinct = np.unique(moments)
    if len(distinct) > 1 and np.diff(distinct).min() > 27 * DAY:
        # Months differ in length, but are even steps if each has its one day.
        dates = moments.astype("datetime64[us]")
        months = dates.astype("datetime64[M]")
        if np.ptp(dates - months) < np.timedelta64(4, "D"):
            return months.astype(np.float64), (12.0,)
    return moments, (DAY / 24, DAY, 7 * DAY, 365.25 * DAY)


def _moments_of_numbers(values: Floats) -> Floats | None:
    """20240131 or 202401; or seconds, milliseconds and so on since 1970."""
    for scale in (1, 100):
        digits = values * scale + (scale > 1)
        year, month, day = digits // 10_000, digits // 100 % 100, digits % 100
        is_date = (abs(year - 2000) <= 200) & (abs(month - 6.5) < 6) & (abs(day - 16) <= 15)
        if (is_date & (values % 1 == 0)).all():
            months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
            return (months.astype("datetime64[D]").astype(np.float64) + day - 1) * DAY
    for unit in (1e6, 1e3, 1.0, 1e-3):
        if values.min() * unit > 1e14 and values.max() * unit < 5e15:
            return values * unit
    return None
