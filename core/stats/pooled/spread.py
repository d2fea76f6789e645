"""How the correlations between two blocks of residuals vary over a stack.

With residuals a'X and b'X, a deviation D of the matrix moves their correlation by a'Db to first
order. So no member is ever factorised, and every loop here runs along the stack.
"""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.data.moments import Moments, Stack
from core.jit import inner
from core.stats.pooled.residuals import Residuals
from core.stats.pooled.vectors import add, dot

# With more correlations than this, their design effects are taken to be equal.
MOST_CELLS_COMPARED = 36


class Spread(NamedTuple):
    # As in `Stack`.
    deviations: Floats
    units: Floats
    bounds: Ints
    degrees_of_freedom: Floats
    # [s, i]: a'D for x's i-th residual, at the s-th column of the conditioning set and of y.
    halves: Floats
    # a'Db for each pair of residuals. Pairs past MOST_CELLS_COMPARED share the last row.
    cells: Floats
    # Each source's sum of squares over all pairs.
    squares: Floats


def spread(moments: Moments) -> Spread:
    q = len(moments.correlation)
    stack = moments.stack or Stack(np.empty((0, 0)), np.ones(q), np.zeros(1, np.int64), np.empty(0))
    members = stack.deviations.shape[1]
    return Spread(
        stack.deviations,
        stack.units,
        stack.bounds,
        stack.degrees_of_freedom,
        np.empty((q, moments.leading.max(), members)),
        np.empty((MOST_CELLS_COMPARED + 1, members)),
        np.empty(len(stack.degrees_of_freedom)),
    )


@inner
def project(
    spread: Spread, x_columns: Ints, x_coefficients: Floats, columns: Ints, first: int, last: int
) -> None:
    """Fill `halves` for columns[first:last]."""
    deviations, units, halves = spread.deviations, spread.units, spread.halves
    for s in range(first, last):
        for i in range(len(x_coefficients)):
            half = halves[s, i]
            half[:] = 0.0
            for t in range(len(x_columns) - len(x_coefficients) + i + 1):
                high, low = max(columns[s], x_columns[t]), min(columns[s], x_columns[t])
                weight = x_coefficients[i, t] * units[high] * units[low]
                add(half, weight, deviations[high * (high + 1) // 2 + low])


@inner
def combine(spread: Spread, y: Residuals, given: int, size: int, x_width: int) -> None:
    """Fill `cells` and `squares`. y's residuals are those from `given` to `size`."""
    halves, bounds, squares = spread.halves, spread.bounds, spread.squares
    squares[:] = 0.0
    for j in range(given, size):
        for i in range(x_width):
            cell = spread.cells[min((j - given) * x_width + i, MOST_CELLS_COMPARED)]
            cell[:] = 0.0
            for s in range(j + 1):
                add(cell, y.coefficients[j, s], halves[s, i])
            for source in range(len(squares)):
                part = cell[bounds[source] : bounds[source + 1]]
                squares[source] += dot(part, part)


@inner
def pool(spread: Spread, cells: int, unit: float, least: float) -> tuple[float, float, float]:
    """The mean design effect, and the two degrees of freedom of Rao and Scott's F.

    `unit` is a cell's variance in a simple random sample, and the design's own effect is taken
    to be at least `least`. Sources add up as in Rubin's rules, and their degrees of freedom as
    in Satterthwaite's.
    """
    # What is known without error: a simple random sample's variance, if there is no design.
    floor = 1.0 if spread.bounds[1] == 0 else least
    known = max(floor - spread.squares[0] / (cells * unit), 0.0)
    effect, noise = known, 0.0
    for source in range(len(spread.squares)):
        part = spread.squares[source] / (cells * unit)
        effect += part
        noise += part * part / spread.degrees_of_freedom[source]
    freedom = effect * effect / noise if noise > 0 else math.inf
    if cells == 1 or cells > MOST_CELLS_COMPARED:
        return effect, float(cells), cells * freedom

    # Unequal design effects among the cells cost degrees of freedom.
    estimated = 0.0
    for a in range(cells):
        for b in range(a + 1):
            estimated += (1 + (b < a)) * (dot(spread.cells[a], spread.cells[b]) / unit) ** 2
    # Noise alone makes estimated effects look unequal, so its share is taken out.
    estimated = (estimated - cells * cells * noise) / (1 + 1 / freedom)
    mean_square = estimated / cells + known * (2 * effect - known)
    numerator = max(cells * effect * effect / max(mean_square, effect * effect), 1.0)
    return effect, numerator, numerator * freedom
