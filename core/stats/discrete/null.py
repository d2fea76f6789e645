"""The mean and variance of G-squared under independence, given a table's margins.

Each cell is then hypergeometric. That gives the mean exactly and the variance closely, however
thin the table is; in a well filled table they come to the degrees of freedom and twice that.
A cell's sums are short, so tables wait in a queue, and many cells are summed side by side.
"""

import math
from typing import NamedTuple

import numpy as np

from core.runtime.arrays import Floats, Ints, vector_rows
from core.runtime.jit import inlined, inner

# For a cell that expects more rows than this, a series gives the moments to a few parts in 1,000.
SERIES_FROM = 8.0

# A waiting table is these figures, and then the shares of the levels that x and y have in it.
_X_LEVELS, _Y_LEVELS, _N, _VARIANCE_FACTOR, _IS_THIN, _SHARES = range(6)
# So many cells are summed at once. Each of the figures below has a stretch of that length.
_LANES = 64
_STRETCHES = range(0, 13 * _LANES, _LANES)
_A, _B, _REST, _EXPECTED, _LOWEST, _HIGHEST, _CHANCE = _STRETCHES[:7]
# The sums, over a cell's counts k, of their chances times 1, k, k log k, and their products.
_MASS, _K, _K_K, _LOG, _LOG_K, _LOG_LOG = _STRETCHES[7:]


class Waiting(NamedTuple):
    """Scratch for the tables whose moments are yet to be found."""

    tables: Floats
    # Its one cell is how much of `tables` is in use.
    end: Ints
    # Each column is a cell's two shares and n, which `_sum_cells` replaces by its three moments.
    cells: Floats
    lanes: Floats
    # By side (0 for x, 1 for y) and level.
    slopes: Floats


def new_waiting(rows: int, side: int) -> Waiting:
    # A table has at least two rows, and one for each level.
    tables, cells = np.empty(rows * (2 + _SHARES)), np.empty((3, 4 * _LANES + side * side))
    lanes = vector_rows(1, _STRETCHES.stop)[0]
    lanes[:] = 1.0
    return Waiting(tables, np.zeros(1, np.int64), cells, lanes, np.empty((2, side)))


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
def enqueue(
    waiting: Waiting, xs: Floats, ys: Floats, total: float, n: float, factor: float, is_thin: bool
) -> None:
    """Keep a table's margins. Its variance will be multiplied by `factor`."""
    table, at = waiting.tables[waiting.end[0] :], _SHARES
    for side, margin in enumerate((xs, ys)):
        first = at
        for count in margin:
            if count > 0:
                table[at] = count / total
                at += 1
        table[_X_LEVELS + side] = at - first
    table[_N], table[_VARIANCE_FACTOR], table[_IS_THIN] = n, factor, is_thin
    waiting.end[0] += at


@inner
def waiting_moments(waiting: Waiting, n_log_n: Floats, are_thin: bool) -> tuple[float, float]:
    """The mean and variance of G-squared, added up over the thin tables or over the others."""
    tables, cells = waiting.tables, waiting.cells
    mean = variance = 0.0
    done = listed = 0
    while done < waiting.end[0]:
        count = 0
        while listed < waiting.end[0] and count < 4 * _LANES:
            ps, qs, n, end = _table_at(tables, listed)
            if tables[listed + _IS_THIN] == are_thin:
                for p in ps:
                    for q in qs:
                        cells[0, count], cells[1, count], cells[2, count] = p, q, n
                        count += n * p * q <= SERIES_FROM
            listed = end
        for first in range(0, count, _LANES):
            _sum_cells(waiting, first, min(first + _LANES, count), n_log_n)
        count = 0
        while done < listed:
            ps, qs, n, end = _table_at(tables, done)
            if tables[done + _IS_THIN] == are_thin:
                own_mean, own_variance, count = _combine(waiting, ps, qs, n, count)
                mean += own_mean
                variance += own_variance * tables[done + _VARIANCE_FACTOR]
            done = end
    return mean, variance


@inlined
def _table_at(tables: Floats, at: int) -> tuple[Floats, Floats, float, int]:
    """The shares of x and of y, n, and where the next table begins."""
    middle = at + _SHARES + int(tables[at + _X_LEVELS])
    end = middle + int(tables[at + _Y_LEVELS])
    return tables[at + _SHARES : middle], tables[middle:end], tables[at + _N], end


@inlined
def _combine(
    waiting: Waiting, ps: Floats, qs: Floats, n: float, cell: int
) -> tuple[float, float, int]:
    """A table's mean and variance, from the summed cells that begin at `cell`; and the next cell.

    Each cell's deviance is a line in its count plus a remainder. The lines' sum has Hoeffding's
    variance. The remainders are taken to be correlated as the squares of a large table are.
    """
    slopes, cells = waiting.slopes, waiting.cells
    mean = remainder = linear = overall = 0.0
    for j in range(len(qs)):
        slopes[1, j] = 0.0
    for i, p in enumerate(ps):
        slopes[0, i] = 0.0
        for j, q in enumerate(qs):
            if n * p * q <= SERIES_FROM:
                cell_mean, slope, cell_remainder = cells[0, cell], cells[1, cell], cells[2, cell]
                cell += 1
            else:
                cell_mean, slope, cell_remainder = _series(p, q, n)
            mean += cell_mean
            remainder += cell_remainder
            linear += p * q * slope * slope
            overall += p * q * slope
            slopes[0, i] += q * slope
            slopes[1, j] += p * slope
    linear += overall * overall
    for side, shares in enumerate((ps, qs)):
        apart = 0.0
        for i, share in enumerate(shares):
            apart += (1 - share) ** 2
            linear -= share * slopes[side, i] ** 2
        remainder *= (len(shares) - 1) / apart
    return mean, remainder + max(linear, 0.0) * n * n / max(n - 1, 1.0), cell


@inlined
def _variance_ratio(p: float, q: float, n: float) -> float:
    """The variance of a cell's count, over its mean."""
    return (1 - p) * (1 - q) * n / max(n - 1, 1.0)


@inlined
def _series(p: float, q: float, n: float) -> tuple[float, float, float]:
    """A cell's deviance: its mean, its slope on the count, and the variance left over."""
    ratio = _variance_ratio(p, q, n)
    excess = (ratio / 2 - (1 - 2 * p) * (1 - 2 * q) / 3) / (n * p * q)
    return ratio * (1 + excess), 0.0, 2 * (ratio * (1 + excess)) ** 2


@inner
def _sum_cells(waiting: Waiting, first: int, last: int, n_log_n: Floats) -> None:
    """The same, by sums over each cell's likely counts k."""
    cells, lanes, width, top = waiting.cells, waiting.lanes, last - first, 0
    ps, qs, ns = cells[0, first:last], cells[1, first:last], cells[2, first:last]
    for c in range(width):
        p, q, n = ps[c], qs[c], ns[c]
        # Margins that weights made fractional are rounded to whole rows.
        size = max(np.floor(n + 0.5), 2.0)
        a = min(max(np.floor(n * p + 0.5), 1.0), size - 1)
        b = min(max(np.floor(n * q + 0.5), 1.0), size - 1)
        lanes[_EXPECTED + c] = expected = a * b / size
        reach = 3.5 * math.sqrt(expected * _variance_ratio(p, q, n)) + 3.5
        lanes[_A + c], lanes[_B + c], lanes[_REST + c] = a, b, size - a - b
        lanes[_LOWEST + c] = max(0.0, a + b - size, np.floor(expected - reach))
        lanes[_HIGHEST + c] = highest = min(a, b, np.floor(expected + reach))
        top = max(top, int(highest))
    lanes[_MASS:] = 0.0
    # The deviance is 2 (k log k - k log expected - k + expected): only k log k needs the sums.
    for k in range(top + 1):
        term = n_log_n[k]
        # Whole vectors, whatever the last lanes hold.
        for c in range(-(-width // 16) * 16):
            lowest, highest = lanes[_LOWEST + c], lanes[_HIGHEST + c]
            chance = lanes[_CHANCE + c]
            chance = chance if k > lowest else 1.0
            chance = chance if (lowest <= k) & (k <= highest) else 0.0
            lanes[_MASS + c] += chance
            lanes[_K + c] += chance * k
            lanes[_K_K + c] += chance * (k * k)
            lanes[_LOG + c] += chance * term
            lanes[_LOG_K + c] += chance * (term * k)
            lanes[_LOG_LOG + c] += chance * (term * term)
            ways = (lanes[_A + c] - k) * (lanes[_B + c] - k)
            lanes[_CHANCE + c] = chance * ways / ((k + 1.0) * (lanes[_REST + c] + (k + 1.0)))
    means, slopes, remainders = ps, qs, ns
    for c in range(width):
        unit = 1 / lanes[_MASS + c]
        count, logs = lanes[_K + c] * unit, lanes[_LOG + c] * unit
        covariance = lanes[_LOG_K + c] * unit - logs * count
        slope = covariance / (lanes[_K_K + c] * unit - count * count)
        left = lanes[_LOG_LOG + c] * unit - logs * logs - slope * covariance
        means[c], slopes[c] = 2 * (logs - count + lanes[_EXPECTED + c]), 2 * (slope - 1)
        remainders[c], lanes[_K + c] = 4 * max(left, 0.0), count
    # The logarithm would keep the loop above from vectors.
    for c in range(width):
        log_expected = math.log(lanes[_EXPECTED + c])
        means[c] -= 2 * lanes[_K + c] * log_expected
        slopes[c] -= 2 * log_expected
