"""One stratum's share of a test: its statistic, and that statistic's mean and variance."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.jit import inlined
from core.stats.discrete.null import SERIES_FROM, g_squared_moments, williams_moments
from core.stats.discrete.tally import LAYERS, ROWS, SQUARE, WEIGHT, Data, Tally, x_log_x
from core.stats.discrete.weighting import ALL, Weighting, weighting

# Cochran's rule: a table is thin if a cell expects fewer rows than this.
_WELL_FILLED = 5.0
# Weighted shares of fewer effective rows than this have more bias than the weights remove.
_FEWEST_WEIGHTED_ROWS = 20.0


class Margins(NamedTuple):
    """Scratch, indexed by side (0 for x, 1 for y), code and layer."""

    sums: Floats
    slopes: Floats


class Share(NamedTuple):
    statistic: float
    g_squared: float
    mean: float
    variance: float
    # G-squared if one variable determined the other.
    ceiling: float
    degrees_of_freedom: float
    # What turns weights into effective rows.
    scale: float
    is_thin: bool


def new_margins(side: int) -> Margins:
    return Margins(np.empty((2, side, LAYERS)), np.empty((2, side)))


@inlined
def _add_up(table: Floats, sums: Floats, r: int, c: int, layer: int) -> None:
    sums[0, ALL, layer] = 0.0
    for j in range(1, c + 1):
        sums[1, j, layer] = 0.0
    for i in range(1, r + 1):
        row = 0.0
        for j in range(1, c + 1):
            row += table[i, j, layer]
            sums[1, j, layer] += table[i, j, layer]
        sums[0, i, layer] = row
        sums[0, ALL, layer] += row


@inlined
def _observed(margin: Floats) -> tuple[int, float]:
    """How many levels a margin has, and its smallest count."""
    levels, least = 0, np.inf
    for i in range(len(margin)):
        if margin[i] > 0:
            levels, least = levels + 1, min(least, margin[i])
    return levels, least


@inlined
def _sum_x_log_x(data: Data, counts: Floats, scale: float) -> float:
    total = 0.0
    for i in range(len(counts)):
        total += x_log_x(data, counts[i] * scale)
    return total


@inlined
def share_of(
    tally: Tally, margins: Margins, r: int, c: int, is_pearson: bool, copies: int
) -> Share:
    """The share of the r by c table just counted, in which each row stands `copies` times."""
    data, table, sums = tally.data, tally.table, margins.sums
    for layer in range(LAYERS if len(data.masses) else 1):
        _add_up(table, sums, r, c, layer)
    is_weighted = len(data.masses) > 0 and (
        sums[0, ALL, WEIGHT] ** 2 > _FEWEST_WEIGHTED_ROWS * copies * sums[0, ALL, SQUARE]
    )
    layer = ROWS if len(data.masses) and not is_weighted else WEIGHT
    xs, ys, total = sums[0, 1 : r + 1, layer], sums[1, 1 : c + 1, layer], sums[0, ALL, layer]
    (x_levels, x_least), (y_levels, y_least) = _observed(xs), _observed(ys)
    if x_levels < 2 or y_levels < 2:
        return Share(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, False)

    weighted = Weighting(1.0, 1.0, x_least * y_least / total, 0.0, 0.0)
    if is_weighted:
        weighted = weighting(table, sums, r, c)
    scale, freedom = 1 / (copies * weighted.effect), (x_levels - 1.0) * (y_levels - 1.0)
    n, is_thin = total * scale, weighted.least_expected < _WELL_FILLED * copies
    x_term, y_term = _sum_x_log_x(data, xs, scale), _sum_x_log_x(data, ys, scale)
    g_squared, pearson = 2 * (x_log_x(data, n) - x_term - y_term), -n
    for i in range(r):
        counts = table[i + 1, 1 : c + 1, layer]
        g_squared += 2 * _sum_x_log_x(data, counts, scale)
        for j in range(c if is_pearson and not is_thin else 0):
            if counts[j] > 0:
                pearson += n * counts[j] ** 2 / (xs[i] * ys[j])

    if is_thin and is_weighted:
        # Only this statistic has known moments here.
        statistic, mean, variance = freedom + weighted.excess, freedom, weighted.excess_variance
    elif is_pearson and not is_thin:
        statistic, mean, variance = pearson, freedom * n / (n - 1), 2 * freedom * weighted.spread
    else:
        # In a thin table Pearson's statistic has a tail that no chi-squared distribution follows.
        if weighted.least_expected > SERIES_FROM * copies:
            mean, variance = williams_moments(xs, ys, total, n, freedom)
        else:
            mean, variance = g_squared_moments(data, xs, ys, total, scale, margins.slopes)
        statistic, variance = g_squared, variance * weighted.spread
    ceiling = 2 * (x_log_x(data, n) - max(x_term, y_term))
    return Share(statistic, g_squared, mean, variance, ceiling, freedom, scale, is_thin)
