"""One stratum's share of a test: its statistic, and that statistic's mean and variance."""

from typing import NamedTuple

import numpy as np

from core.runtime.arrays import Floats
from core.runtime.jit import inlined
from core.stats.discrete.crosstab import (
    FOURTH,
    LAYERS,
    ROWS,
    SQUARE,
    WEIGHT,
    CodedRows,
    Crosstab,
    x_log_x,
)
from core.stats.discrete.null import (
    SERIES_FROM,
    Waiting,
    enqueue,
    most_moments,
    new_waiting,
    williams_moments,
)
from core.stats.discrete.weighting import ALL, Weighting, weighting

# Cochran's rule: a table is thin if a cell expects fewer rows than this.
_WELL_FILLED = 5.0


class Margins(NamedTuple):
    # Scratch, indexed by side (0 for x, 1 for y), code and layer.
    sums: Floats
    waiting: Waiting


class Share(NamedTuple):
    statistic: float
    g_squared: float
    # Zero if the table waits for them. If it is thin too, the next two are ceilings on them.
    mean: float
    variance: float
    most_mean: float
    most_variance: float
    # G-squared if one variable determined the other.
    ceiling: float
    degrees_of_freedom: float
    # What turns weights into effective rows.
    scale: float
    is_thin: bool


class _Margin(NamedTuple):
    """Of the levels observed: how many, the least count, and the sums of x log x and of 1 / x."""

    levels: int
    least: float
    logs: float
    inverses: float


def new_margins(rows: int, side: int) -> Margins:
    return Margins(np.empty((2, side, LAYERS)), new_waiting(rows, side))


@inlined
def _add_up(
    crosstab: Crosstab, sums: Floats, r: int, c: int, layer: int, with_logs: bool, has_masses: bool
) -> float:
    """Fill one layer's margins. With `with_logs`, return the sum of x log x over its cells."""
    total = logs = 0.0
    for i in range(1, r + 1):
        row = 0.0
        for j in range(1, c + 1):
            count = crosstab.table[i, j, layer]
            row += count
            sums[1, j, layer] = count + (sums[1, j, layer] if i > 1 else 0.0)
            logs += x_log_x(crosstab.data, count, has_masses) if with_logs else 0.0
        sums[0, i, layer] = row
        total += row
    sums[0, ALL, layer] = total
    return logs


@inlined
def _summarise(data: CodedRows, margin: Floats, has_masses: bool) -> _Margin:
    levels, least, logs, inverses = 0, np.inf, 0.0, 0.0
    for i in range(len(margin)):
        if margin[i] > 0:
            levels, least = levels + 1, min(least, margin[i])
            logs += x_log_x(data, margin[i], has_masses)
            inverses += 1 / margin[i]
    return _Margin(levels, least, logs, inverses)


@inlined
def _pearson_ratio(table: Floats, xs: Floats, ys: Floats, layer: int) -> float:
    """Pearson's statistic over the number of rows."""
    ratio = -1.0
    for i in range(len(xs)):
        for j in range(len(ys)):
            if table[i + 1, j + 1, layer] > 0:
                ratio += table[i + 1, j + 1, layer] ** 2 / (xs[i] * ys[j])
    return ratio


@inlined
def share_of(
    crosstab: Crosstab,
    margins: Margins,
    r: int,
    c: int,
    is_pearson: bool,
    copies: int,
    has_masses: bool,
    fewest_weighted: float,
) -> Share:
    """The share of the r by c table just counted, in which each row stands `copies` times.

    A table of no more than `fewest_weighted` effective rows is taken without its weights.
    """
    data, table, sums = crosstab.data, crosstab.table, margins.sums
    layer, is_weighted = WEIGHT, False
    if has_masses:
        for power in (WEIGHT, SQUARE, FOURTH):
            _add_up(crosstab, sums, r, c, power, False, True)
        least_weight = fewest_weighted * copies * sums[0, ALL, SQUARE]
        is_weighted = sums[0, ALL, WEIGHT] ** 2 > least_weight
        layer = WEIGHT if is_weighted else ROWS
    logs = _add_up(crosstab, sums, r, c, layer, True, has_masses)
    xs, ys, total = sums[0, 1 : r + 1, layer], sums[1, 1 : c + 1, layer], sums[0, ALL, layer]
    x, y = _summarise(data, xs, has_masses), _summarise(data, ys, has_masses)
    if x.levels < 2 or y.levels < 2:
        return Share(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, False)

    weighted = Weighting(1.0, 1.0, x.least * y.least / total, 0.0, 0.0)
    if is_weighted:
        weighted = weighting(table, sums, r, c)
    scale, freedom = 1 / (copies * weighted.effect), (x.levels - 1.0) * (y.levels - 1.0)
    n, is_thin = total * scale, weighted.least_expected < _WELL_FILLED * copies
    total_logs = x_log_x(data, total, has_masses)
    g_squared = 2 * scale * (total_logs - x.logs - y.logs + logs)
    ceiling = 2 * scale * (total_logs - max(x.logs, y.logs))

    factor = weighted.variance_factor
    mean = variance = most_mean = most_variance = 0.0
    if is_thin and is_weighted:
        # Only this statistic has known moments here.
        statistic, mean, variance = freedom + weighted.excess, freedom, weighted.excess_variance
    elif is_pearson and not is_thin:
        statistic = n * _pearson_ratio(table, xs, ys, layer)
        mean, variance = freedom * n / (n - 1), 2 * freedom * factor
    else:
        # In a thin table Pearson's statistic has a tail that no chi-squared distribution follows.
        if weighted.least_expected > SERIES_FROM * copies:
            mean, variance = williams_moments(total * x.inverses, total * y.inverses, n, freedom)
        else:
            enqueue(margins.waiting, xs, ys, total, n, factor, is_thin)
            if is_thin:
                most_mean, most_variance = most_moments(n, freedom)
        statistic, variance = g_squared, variance * factor
    moments = mean, variance, most_mean, most_variance
    return Share(statistic, g_squared, *moments, ceiling, freedom, scale, is_thin)
