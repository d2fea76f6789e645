"""Strata too small to be weighted: undoing their selection by leaving rows out.

Unweighted rows keep an independence unless the chance of selection has an interaction between x
and y. The small strata together show that interaction in their weights. Rows of the favoured cells
are then dropped by lot, which leaves a sample on which the unweighted test is valid.
"""

import math
from typing import NamedTuple

import numpy as np

from core.runtime.arrays import Floats
from core.runtime.jit import inlined, inner
from core.stats.discrete.crosstab import ROWS, SQUARE, WEIGHT, Crosstab, Strata, cross

# Weighted shares of fewer effective rows than this have more bias than the weights remove.
FEWEST_WEIGHTED_ROWS = 20.0
# Each sweep of either fit leaves about half of its error.
_SWEEPS = 8
# A smaller interaction, in standard deviations of its chi-squared statistic, is taken for chance.
_EVIDENT = 2.0


class Thinning(NamedTuple):
    # The log of a uniform number for each row of a draw.
    lots: Floats
    # Scratch indexed by the codes of x and y: a cell's mean weight relative to its stratum's, its
    # rows, its sum of weight over fitted weight, and the log of the share to keep.
    means: Floats
    rows: Floats
    ratios: Floats
    logs: Floats
    # By side (0 for x, 1 for y) and code.
    margins: Floats
    # The weights' relative sum of squares within strata, and its degrees of freedom.
    spread: Floats


def new_thinning(n: int, side: int) -> Thinning:
    means, rows, ratios, logs = np.empty((4, side, side))
    lots = np.log1p(-np.random.default_rng(0).random(n))
    return Thinning(lots, means, rows, ratios, logs, np.empty((2, side)), np.empty(2))


@inlined
def thinned_up_to(strata: Strata, draws: int) -> float:
    """The effective rows of a small stratum. Weighted strata each keep a bias, and those add up."""
    return FEWEST_WEIGHTED_ROWS * math.sqrt(strata.size / draws)


@inlined
def begin_fit(thinning: Thinning, r: int, c: int) -> None:
    thinning.means[: r + 1, : c + 1] = 1.0
    _begin_sweep(thinning, r, c)


@inner
def observe(thinning: Thinning, table: Floats, r: int, c: int, most_rows: float) -> None:
    """Add a stratum's table to the sweep, if the stratum is small."""
    size = weight = square = relative = 0.0
    for i in range(1, r + 1):
        for j in range(1, c + 1):
            size += table[i, j, ROWS]
            weight += table[i, j, WEIGHT]
            square += table[i, j, SQUARE]
            relative += table[i, j, WEIGHT] / thinning.means[i, j]
    if size <= 1 or weight**2 > most_rows * square:
        return
    thinning.spread[0] += square * (size / weight) ** 2 - size
    thinning.spread[1] += size - 1
    for i in range(1, r + 1):
        for j in range(1, c + 1):
            thinning.rows[i, j] += table[i, j, ROWS]
            thinning.ratios[i, j] += table[i, j, WEIGHT] * size / (relative * thinning.means[i, j])


@inner
def fit_selection(
    thinning: Thinning, crosstab: Crosstab, strata: Strata, x: int, y: int, most_rows: float
) -> bool:
    """Fit weight = a stratum's factor * a cell's, once every stratum has been observed.

    False if the cells show no interaction.
    """
    r, c = crosstab.data.levels[x], crosstab.data.levels[y]
    if thinning.spread[1] == 0:
        return False
    variance, freedom = thinning.spread[0] / thinning.spread[1], (r - 1) * (c - 1)
    _end_sweep(thinning, r, c)
    chance = variance * (freedom + _EVIDENT * math.sqrt(2 * freedom))
    if _interaction(thinning, r, c) < chance + 1e-9:
        return False
    for _ in range(_SWEEPS):
        _begin_sweep(thinning, r, c)
        for s in range(strata.size):
            cross(crosstab, strata, s, x, y)
            observe(thinning, crosstab.table, r, c, most_rows)
        _end_sweep(thinning, r, c)
    _interaction(thinning, r, c)
    _keep_the_most(thinning, r, c)
    return True


@inner
def thin_out(thinning: Thinning, crosstab: Crosstab, s: int, x: int, y: int) -> None:
    """Take the rows that lose their lot out of the unweighted layer of the table just counted."""
    data, table = crosstab.data, crosstab.table
    table[: data.levels[x] + 1, : data.levels[y] + 1, ROWS] = 0.0
    for row in crosstab.order[crosstab.starts[s] : crosstab.starts[s + 1]]:
        i, j = data.codes[x, row], data.codes[y, row]
        if thinning.lots[row % len(thinning.lots)] <= thinning.logs[i, j]:
            table[i, j, ROWS] += data.masses[row, ROWS]


@inlined
def _begin_sweep(thinning: Thinning, r: int, c: int) -> None:
    thinning.rows[: r + 1, : c + 1] = 0.0
    thinning.ratios[: r + 1, : c + 1] = 0.0
    thinning.spread[:] = 0.0


@inlined
def _end_sweep(thinning: Thinning, r: int, c: int) -> None:
    for i in range(1, r + 1):
        for j in range(1, c + 1):
            if thinning.rows[i, j] > 0:
                thinning.means[i, j] *= thinning.ratios[i, j] / thinning.rows[i, j]


@inner
def _interaction(thinning: Thinning, r: int, c: int) -> float:
    """Leave in `logs` the interaction of log `means`, and return its sum of squares."""
    logs, rows, margins = thinning.logs, thinning.rows, thinning.margins
    for i in range(r + 1):
        for j in range(c + 1):
            logs[i, j] = math.log(thinning.means[i, j])
    squares = 0.0
    # Both sides move at once, so that swapping x and y changes nothing.
    for _ in range(2 * _SWEEPS):
        for side, (own, other) in enumerate(((r, c), (c, r))):
            for a in range(1, own + 1):
                total = size = 0.0
                for b in range(1, other + 1):
                    i, j = (b, a) if side else (a, b)
                    total, size = total + rows[i, j] * logs[i, j], size + rows[i, j]
                margins[side, a] = total / size if size else 0.0
        squares = 0.0
        for i in range(1, r + 1):
            for j in range(1, c + 1):
                logs[i, j] -= (margins[0, i] + margins[1, j]) / 2
                squares += rows[i, j] * logs[i, j] ** 2
    return squares


@inlined
def _keep_the_most(thinning: Thinning, r: int, c: int) -> None:
    """Main effects are free, so choose them to bring each level's largest share up to 1."""
    logs, margins = thinning.logs, thinning.margins
    for _ in range(_SWEEPS):
        margins[:] = -np.inf
        for i in range(1, r + 1):
            for j in range(1, c + 1):
                if thinning.rows[i, j] > 0:
                    margins[0, i] = max(margins[0, i], logs[i, j])
                    margins[1, j] = max(margins[1, j], logs[i, j])
        for i in range(1, r + 1):
            for j in range(1, c + 1):
                is_seen = thinning.rows[i, j] > 0
                logs[i, j] = logs[i, j] - (margins[0, i] + margins[1, j]) / 2 if is_seen else 0.0
