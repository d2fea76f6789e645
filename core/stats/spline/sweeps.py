"""Goodnight's sweep operator, which moves columns into and out of a regression."""

import math

from core.runtime.arrays import Floats, Ints
from core.runtime.cholesky import SINGULAR
from core.runtime.jit import inner


@inner
def sweep(matrix: Floats, size: int, k: int) -> None:
    """Make column k of matrix[:size, :size] a regressor, or undo that if it is one.

    Among regressors the matrix holds minus their inverse covariance, among the other columns
    their residual covariance, and between the two the coefficients.
    """
    row, inverse = matrix[k], 1 / matrix[k, k]
    for i in range(size):
        if i != k:
            other, factor = matrix[i], matrix[i, k] * inverse
            for j in range(size):
                other[j] -= factor * row[j]
    for j in range(size):
        row[j] = matrix[j, k] = row[j] * abs(inverse)
    row[k] = -inverse


@inner
def log_residual(matrix: Floats, places: Ints, responses: int, small: Floats) -> float:
    """The log determinant of the last `responses` of `places`, if the others were swept.

    It is infinite if a column is determined. `small` is scratch.
    """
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
        inverse = 1 / pivot
        for i in range(k + 1, size):
            factor = small[i, k] * inverse
            for j in range(k + 1, i + 1):
                small[i, j] -= factor * small[j, k]
    return logarithm + math.log(determinant)
