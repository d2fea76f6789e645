"""Cholesky factors of small submatrices."""

import math

from core.runtime.arrays import Floats, Ints
from core.runtime.jit import inner

# A residual variance below this, on the scale of a correlation, is rounding error.
SINGULAR = 1e-13


@inner
def factorise(correlation: Floats, columns: Ints, lower: Floats, first: int) -> None:
    """Factorise the submatrix on `columns` into `lower`, whose rows before `first` are done.

    The diagonal is stored inverted. A column that the earlier ones determine gets a zero there,
    and so drops out. With the columns 0, 1, ..., `lower` may be the matrix itself.
    """
    # The entries of a column do not wait for each other, as those of a row would.
    for j in range(len(columns)):
        for i in range(max(first, j), len(columns)):
            entry = correlation[columns[i], columns[j]]
            for t in range(j):
                entry -= lower[i, t] * lower[j, t]
            if j < i:
                lower[i, j] = entry * lower[j, j]
            else:
                lower[i, i] = 1 / math.sqrt(entry) if entry > SINGULAR else 0.0
