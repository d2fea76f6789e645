"""Rao and Scott's correction: how correlations between residuals vary over the replicates.

With residuals a'X and b'X, a deviation D of the matrix moves their correlation by a'Db to first
order. So no replicate is ever factorised, and every loop here runs along them.
"""

import math
from typing import NamedTuple

import numpy as np

from core.data.moments.matrix import MatrixReplicates, Moments
from core.runtime.arrays import Floats, Ints
from core.runtime.jit import inlined, inner
from core.stats.pooled.residuals import Residuals
from core.stats.pooled.vectors import add, dot

# With more correlations than this, their design effects are taken to be equal.
MOST_CELLS_COMPARED = 36
# Missing cells are imputed as if a spline's columns were jointly normal, which they cannot be. The
# variance between imputations misses that error, so for curves it counts this many times.
DOUBT_OF_IMPUTED_CURVES = 4.0


class Pairing(NamedTuple):
    """Which correlations between x's residuals and y's are tested."""

    # How many of each one's residuals come from its leading columns, and how many there are.
    x_lines: int
    y_lines: int
    x_width: int
    y_width: int
    # Each curve with the other's leading columns, rather than those with each other.
    of_curves: bool


@inlined
def span(cells: Pairing, i: int) -> tuple[int, int]:
    """The range of y's residuals that are paired with x's i-th."""
    if cells.of_curves and i < cells.x_lines:
        return cells.y_lines, cells.y_width
    return 0, cells.y_lines


class RaoScott(NamedTuple):
    # As in `MatrixReplicates`.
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


def rao_scott(moments: Moments) -> RaoScott:
    q = len(moments.correlation)
    replicates = moments.replicates or MatrixReplicates(
        np.empty((0, 0)), np.ones(q), np.zeros(1, np.int64), np.empty(0)
    )
    members = replicates.deviations.shape[1]
    return RaoScott(
        replicates.deviations,
        replicates.units,
        replicates.bounds,
        replicates.degrees_of_freedom,
        np.empty((q, moments.blocks.shaped.max(), members)),
        np.empty((MOST_CELLS_COMPARED + 1, members)),
        np.empty(len(replicates.degrees_of_freedom)),
    )


@inner
def project(
    rao_scott: RaoScott,
    x_columns: Ints,
    x_coefficients: Floats,
    columns: Ints,
    first: int,
    last: int,
) -> None:
    """Fill `halves` for columns[first:last]."""
    deviations, units, halves = rao_scott.deviations, rao_scott.units, rao_scott.halves
    for s in range(first, last):
        for i in range(len(x_coefficients)):
            half = halves[s, i]
            half[:] = 0.0
            for t in range(len(x_columns) - len(x_coefficients) + i + 1):
                high, low = max(columns[s], x_columns[t]), min(columns[s], x_columns[t])
                weight = x_coefficients[i, t] * units[high] * units[low]
                add(half, weight, deviations[high * (high + 1) // 2 + low])


@inner
def combine(rao_scott: RaoScott, y: Residuals, given: int, cells: Pairing) -> None:
    """Fill `cells` and `squares`. y's residuals follow those of the `given` columns."""
    halves, bounds, squares = rao_scott.halves, rao_scott.bounds, rao_scott.squares
    squares[:] = 0.0
    count = 0
    for i in range(cells.x_width if cells.of_curves else cells.x_lines):
        first, last = span(cells, i)
        for j in range(given + first, given + last):
            cell = rao_scott.cells[min(count, MOST_CELLS_COMPARED)]
            cell[:] = 0.0
            count += 1
            for s in range(j + 1):
                add(cell, y.coefficients[j, s], halves[s, i])
            for source in range(len(squares)):
                part = cell[bounds[source] : bounds[source + 1]]
                squares[source] += dot(part, part)
    if cells.of_curves:
        squares[-1] *= DOUBT_OF_IMPUTED_CURVES


@inner
def pool(rao_scott: RaoScott, cells: int, unit: float, least: float) -> tuple[float, float, float]:
    """The mean design effect, and the two degrees of freedom of Rao and Scott's F.

    `unit` is a cell's variance in a simple random sample, and the design's own effect is taken
    to be at least `least`. Sources add up as in Rubin's rules, and their degrees of freedom as
    in Satterthwaite's.
    """
    # What is known without error: a simple random sample's variance, if there is no design.
    floor = 1.0 if rao_scott.bounds[1] == 0 else least
    known = max(floor - rao_scott.squares[0] / (cells * unit), 0.0)
    effect, noise = known, 0.0
    for source in range(len(rao_scott.squares)):
        part = rao_scott.squares[source] / (cells * unit)
        effect += part
        noise += part * part / rao_scott.degrees_of_freedom[source]
    freedom = effect * effect / noise if noise > 0 else math.inf
    if cells == 1 or cells > MOST_CELLS_COMPARED:
        return effect, float(cells), cells * freedom

    # Unequal design effects among the cells cost degrees of freedom.
    estimated = 0.0
    for a in range(cells):
        for b in range(a + 1):
            estimated += (1 + (b < a)) * (dot(rao_scott.cells[a], rao_scott.cells[b]) / unit) ** 2
    # Noise alone makes estimated effects look unequal, so its share is taken out.
    estimated = (estimated - cells * cells * noise) / (1 + 1 / freedom)
    mean_square = estimated / cells + known * (2 * effect - known)
    numerator = max(cells * effect * effect / max(mean_square, effect * effect), 1.0)
    return effect, numerator, numerator * freedom
