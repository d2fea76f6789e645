"""The mean and variance of G-squared under independence, given a table's margins.

Each cell is then hypergeometric. That gives the mean exactly and the variance closely, however
thin the table is; in a well filled table they come to the degrees of freedom and twice that.
"""

import math

import numpy as np

from core.runtime.arrays import Floats
from core.runtime.jit import inlined
from core.stats.discrete.crosstab import CodedRows

# For a cell that expects more rows than this, a series gives the moments to a few parts in 1,000.
SERIES_FROM = 8.0


@inlined
def williams_moments(
    x_inverses: float, y_inverses: float, n: float, freedom: float
) -> tuple[float, float]:
    """A quicker way for a table in which every cell expects `SERIES_FROM` rows (Williams, 1976).

    It takes each margin's sum of 1 / share.
    """
    excess = (x_inverses - 1) * (y_inverses - 1) / (6 * n)
    return freedom + excess, 2 * (freedom + excess) ** 2 / freedom


@inlined
def most_moments(n: float, freedom: float) -> tuple[float, float]:
    """A ceiling for any margins of n rows. Two rows in a 2 by 2 table come closest to it."""
    mean = freedom * (1.3 + 3 / n)
    return mean, 2 * mean


@inlined
def g_squared_moments(
    data: CodedRows, xs: Floats, ys: Floats, total: float, scale: float, slopes: Floats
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
def _cell_moments(data: CodedRows, p: float, q: float, n: float) -> tuple[float, float, float]:
    """A cell's deviance: its mean, its slope on the count, and the variance left over."""
    expected, ratio = n * p * q, (1 - p) * (1 - q) * n / max(n - 1, 1.0)
    if expected > SERIES_FROM:
        excess = (ratio / 2 - (1 - 2 * p) * (1 - 2 * q) / 3) / expected
        return ratio * (1 + excess), 0.0, 2 * (ratio * (1 + excess)) ** 2

    # Margins that weights made fractional are rounded to whole rows.
    size = max(int(n + 0.5), 2)
    a, b = min(max(int(n * p + 0.5), 1), size - 1), min(max(int(n * q + 0.5), 1), size - 1)
    expected = a * b / size
    reach = 3.5 * math.sqrt(expected * ratio) + 3.5
    lowest, highest = max(0, a + b - size, int(expected - reach)), min(a, b, int(expected + reach))
    # The deviance is 2 (k log k - k log expected - k + expected): only k log k needs the sums.
    chance = 1.0
    mass = logs = squared_logs = product = offsets = squared_offsets = 0.0
    for k in range(lowest, highest + 1):
        term, offset = data.n_log_n[np.uint64(k)], k - expected
        mass += chance
        logs += chance * term
        squared_logs += chance * term * term
        product += chance * term * offset
        offsets += chance * offset
        squared_offsets += chance * offset * offset
        chance *= (a - k) * (b - k) / ((k + 1.0) * (size - a - b + k + 1))
    unit, log_expected = 1 / mass, math.log(expected)
    logs, offsets = logs * unit, offsets * unit
    covariance = product * unit - logs * offsets
    slope = covariance / (squared_offsets * unit - offsets * offsets)
    mean = logs - (expected + offsets) * log_expected - offsets
    left = squared_logs * unit - logs * logs - slope * covariance
    return 2 * mean, 2 * (slope - log_expected - 1), 4 * max(left, 0.0)
