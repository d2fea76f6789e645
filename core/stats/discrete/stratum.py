"""One stratum's share of a test: its statistic, and that statistic's mean and variance.

Under independence and given the margins, each cell is hypergeometric. That gives the mean of
G-squared exactly and its variance closely, however thin the table is; in a well filled table they
come to the degrees of freedom and twice that.
"""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.jit import inlined
from core.stats.discrete.tally import ROWS, SQUARE, WEIGHT, Data, Tally, x_log_x

# Cochran's rule: a table is thin if a cell expects fewer rows than this.
_WELL_FILLED = 5.0
# A cell with a larger variance is close enough to normal for a series to give its moments.
_NEARLY_NORMAL = 6.0
# Weighted shares of fewer rows than this have more bias than the weights remove.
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
    return Margins(np.empty((2, side, 3)), np.empty((2, side)))


@inlined
def _add_up(table: Floats, sums: Floats, r: int, c: int, layer: int) -> float:
    total = 0.0
    for j in range(1, c + 1):
        sums[1, j, layer] = 0.0
    for i in range(1, r + 1):
        row = 0.0
        for j in range(1, c + 1):
            row += table[i, j, layer]
            sums[1, j, layer] += table[i, j, layer]
        sums[0, i, layer] = row
        total += row
    return total


@inlined
def _describe(data: Data, sums: Floats, total: float, scale: float) -> tuple[int, float, float]:
    """A margin's observed levels, its smallest count, and its entropy times the count."""
    observed, least, entropy = 0, np.inf, x_log_x(data, total * scale)
    for count in sums:
        if count > 0:
            observed += 1
            least = min(least, count)
            entropy -= x_log_x(data, count * scale)
    return observed, least, entropy


@inlined
def share_of(
    tally: Tally, margins: Margins, r: int, c: int, is_pearson: bool, copies: int
) -> Share:
    """The share of the r by c table just counted, in which each row stands `copies` times."""
    data, table, sums = tally.data, tally.table, margins.sums
    total = _add_up(table, sums, r, c, WEIGHT)
    layer, scale, spread = WEIGHT, 1 / copies, 1.0
    if len(data.masses) and total > 0:
        rows = _add_up(table, sums, r, c, ROWS)
        if rows < _FEWEST_WEIGHTED_ROWS * copies:
            layer, total = ROWS, rows
        else:
            effect, spread = _weighting_effect(table, sums, r, c, total, rows * copies)
            scale /= effect
    xs, ys = sums[0, 1 : r + 1, layer], sums[1, 1 : c + 1, layer]
    x_levels, x_least, x_entropy = _describe(data, xs, total, scale)
    y_levels, y_least, y_entropy = _describe(data, ys, total, scale)
    if x_levels < 2 or y_levels < 2:
        return Share(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, False)

    n, freedom = total * scale, (x_levels - 1.0) * (y_levels - 1.0)
    joint_entropy, pearson = x_log_x(data, n), -n
    for i in range(r):
        for j in range(c):
            count = table[i + 1, j + 1, layer]
            if count > 0:
                joint_entropy -= x_log_x(data, count * scale)
                pearson += n * count * count / (xs[i] * ys[j]) if is_pearson else 0.0
    g_squared = 2 * (x_entropy + y_entropy - joint_entropy)
    is_thin = x_least * y_least * scale < _WELL_FILLED * total
    # In a thin table Pearson's statistic has a tail that no chi-squared distribution follows.
    if is_pearson and not is_thin:
        statistic, mean, variance = pearson, freedom * n / (n - 1), 2 * freedom
    else:
        statistic = g_squared
        mean, variance = _moments(data, xs, ys, total, scale, margins.slopes)
    ceiling = 2 * min(x_entropy, y_entropy)
    return Share(statistic, g_squared, mean, variance * spread, ceiling, freedom, scale, is_thin)


@inlined
def _weighting_effect(
    table: Floats, sums: Floats, r: int, c: int, total: float, rows: float
) -> tuple[float, float]:
    """Rao and Scott's corrections for independent rows: to the mean, and then to the variance."""
    squares = _add_up(table, sums, r, c, SQUARE)
    effect, spread, freedom, least = squares / total, 1.0, 1.0, rows
    for side in range(2):
        observed, trace, trace_of_square, fewest = 0, 0.0, 1.0, np.inf
        for i in range(1, (c if side else r) + 1):
            if sums[side, i, WEIGHT] > 0:
                inverse, part = total / sums[side, i, WEIGHT], sums[side, i, SQUARE] / squares
                observed += 1
                trace += part * (inverse - 1)
                trace_of_square += part * part * inverse * (inverse - 2)
                fewest = min(fewest, sums[side, i, ROWS])
        if observed < 2:
            return 1.0, 1.0
        effect *= trace / (observed - 1)
        spread *= trace_of_square * (observed - 1) / trace**2
        freedom *= observed - 1
        least *= fewest / rows
    if least < 2 * _WELL_FILLED:
        return effect, spread
    # With rows enough in each cell, weights may depend on x and y together.
    effect = 0.0
    for i in range(1, r + 1):
        for j in range(1, c + 1):
            if table[i, j, SQUARE] > 0:
                leverage = (total / sums[0, i, WEIGHT] - 1) * (total / sums[1, j, WEIGHT] - 1)
                effect += table[i, j, SQUARE] * leverage
    return effect / (total * freedom), spread


@inlined
def _moments(
    data: Data, xs: Floats, ys: Floats, total: float, scale: float, slopes: Floats
) -> tuple[float, float]:
    """The mean and variance of G-squared, given the margins.

    Each cell's deviance is a line in its count plus a remainder. The lines' sum has Hoeffding's
    variance. The remainders are taken to be correlated as the squares of a large table are.
    """
    n = total * scale
    mean = remainder = linear = overall = 0.0
    slopes[:] = 0.0
    for i in range(len(xs)):
        for j in range(len(ys)):
            if xs[i] > 0 and ys[j] > 0:
                p, q = xs[i] / total, ys[j] / total
                cell_mean, slope, cell_remainder = _cell_moments(data, p, q, n)
                mean += cell_mean
                remainder += cell_remainder
                linear += p * q * slope * slope
                overall += p * q * slope
                slopes[0, i] += q * slope
                slopes[1, j] += p * slope
    linear += overall * overall
    for side, margin in enumerate((xs, ys)):
        observed, apart = 0, 0.0
        for i in range(len(margin)):
            if margin[i] > 0:
                observed += 1
                apart += (1 - margin[i] / total) ** 2
                linear -= margin[i] / total * slopes[side, i] ** 2
        remainder *= (observed - 1) / apart
    return mean, remainder + max(linear, 0.0) * n * n / max(n - 1, 1.0)


@inlined
def _cell_moments(data: Data, p: float, q: float, n: float) -> tuple[float, float, float]:
    """A cell's deviance: its mean, its slope on the count, and the variance left over."""
    expected, ratio = n * p * q, (1 - p) * (1 - q) * n / max(n - 1, 1.0)
    if expected * ratio > _NEARLY_NORMAL:
        excess = (ratio / 2 - (1 - 2 * p) * (1 - 2 * q) / 3) / expected
        return ratio * (1 + excess), 0.0, 2 * (ratio * (1 + excess)) ** 2

    # Weighted margins are rounded to whole rows.
    size = max(int(n + 0.5), 2)
    a, b = min(max(int(n * p + 0.5), 1), size - 1), min(max(int(n * q + 0.5), 1), size - 1)
    expected = a * b / size
    log_expected, reach = math.log(expected), 4 * math.sqrt(expected * ratio) + 4
    chance, mass, first, second, product, variance = 1.0, 0.0, 0.0, 0.0, 0.0, 0.0
    for k in range(
        max(0, a + b - size, int(expected - reach)), min(a, b, int(expected + reach)) + 1
    ):
        deviance = 2 * (x_log_x(data, float(k)) - k * log_expected - k + expected)
        mass += chance
        first += chance * deviance
        second += chance * deviance * deviance
        product += chance * deviance * (k - expected)
        variance += chance * (k - expected) ** 2
        chance *= (a - k) * (b - k) / ((k + 1.0) * (size - a - b + k + 1))
    mean, slope = first / mass, product / variance
    return mean, slope, max((second - slope * product) / mass - mean * mean, 0.0)
