"""Cholesky factors of small submatrices."""

import math

from core.arrays import Floats, Ints
from core.jit import inner

# A residual variance below this, on the scale of a correlation, is rounding error.
SINGULAR = 1e-13


@inner
def factorise(correlation: Floats, columns: Ints, lower: Floats) -> int:
    """Factorise the submatrix on `columns` into `lower`, and return its rank.

    A column that the earlier ones determine gets zeros on and below the diagonal, and so
    drops out.
    """
    rank = 0
    for i in range(len(columns)):
        variance = 1.0
        for j in range(i):
            entry = correlation[columns[i], columns[j]]
            for t in range(j):
                entry -= lower[i, t] * lower[j, t]
            entry = entry / lower[j, j] if lower[j, j] > 0 else 0.0
            lower[i, j] = entry
            variance -= entry * entry
        lower[i, i] = math.sqrt(variance) if variance > SINGULAR else 0.0
        rank += variance > SINGULAR
    return rank
