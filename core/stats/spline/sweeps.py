"""Goodnight's sweep operator, which moves columns into and out of a regression."""

import math

from core.runtime.arrays import LANES, Floats, Ints
from core.runtime.cholesky import SINGULAR
from core.runtime.jit import expect_short_loops, inner
from core.runtime.lanes import load, store


@inner
def sweep(matrix: Floats, size: int, first: int, end: int, live: Ints, factors: Floats) -> float:
    """Make columns first to end of matrix[:size, :size] regressors, or undo that if they are.

    Among regressors the matrix holds minus their inverse covariance, among the other columns
    their residual covariance, and between the two the coefficients. Only the `live` rows are kept
    up. Returns the least pivot, which is the residual variance of a new regressor.
    """
    expect_short_loops()
    # Counting from the pivots' first row spares the checks for a negative index.
    least, pivots = math.inf, matrix[first:end]
    for k in range(len(pivots)):
        row, among = pivots[k], pivots[:, first + k]
        inverse, least = 1 / among[k], min(least, among[k])
        for i in range(len(pivots)):
            if i != k:
                other, factor = pivots[i], among[i] * inverse
                for start in range(0, size, LANES):
                    store(other, start, load(other, start) - load(row, start) * factor)
        for start in range(0, size, LANES):
            store(row, start, load(row, start) * abs(inverse))
        for i, entry in enumerate(row[first:end]):
            among[i] = entry
        among[k] = -inverse
    # Every other row meets all these at once, so it is read and written only once.
    sign = 1.0 if least > 0 else -1.0
    for i in live:
        if not first <= i < end:
            other, crossing = matrix[i], matrix[i, first:end]
            for k in range(len(pivots)):
                factors[k] = crossing[k] * sign
            for start in range(0, size, LANES):
                total = load(other, start)
                for k in range(len(pivots)):
                    total -= load(pivots[k], start) * factors[k]
                store(other, start, total)
            for k in range(len(pivots)):
                crossing[k] = pivots[k, i]
    return least


@inner
def log_residual(matrix: Floats, places: Ints, responses: int, small: Floats) -> float:
    """The log determinant of the last `responses` of `places`, if the others were swept.

    It is infinite if a column is determined. `small` is scratch.
    """
    expect_short_loops()
    size, determinant = len(places), 1.0
    for i in range(size):
        for j in range(i + 1):
            small[i, j] = matrix[places[i], places[j]]
    logarithm = 0.0
    for k in range(size):
        pivot = small[k, k]
        if k >= size - responses:
            if pivot <= SINGULAR:
                return math.inf
            determinant *= pivot
            if determinant < 1e-200:
                logarithm, determinant = logarithm + math.log(determinant), 1.0
        elif abs(pivot) <= SINGULAR:
            return math.inf
        # Kept in a variable, this division would be moved into the innermost loop.
        small[k, k] = 1 / pivot
        for i in range(k + 1, size):
            factor = small[i, k] * small[k, k]
            for j in range(k + 1, i + 1):
                small[i, j] -= factor * small[j, k]
    return logarithm + math.log(determinant)
