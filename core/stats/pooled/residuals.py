"""Uncorrelated residuals of a list of columns, each as a combination of the columns so far."""

import math
from typing import NamedTuple, cast

import numpy as np

from core.data.moments.matrix import Moments
from core.runtime.arrays import Floats, Ints
from core.runtime.cholesky import SINGULAR
from core.runtime.jit import inner

# Imputed indicators are not exact, so a level counts as determined sooner than a measurement.
DETERMINED = 1e-8
# Passed a literal 0, numba would compile a function a second time.
EMPTY = cast(int, np.int64(0))


class Residuals(NamedTuple):
    correlation: Floats
    # For each column, the residual variance below which it is dropped.
    negligible: Floats
    columns: Ints
    # Residual t has variance 1, and is the sum of coefficients[t, s] * columns[s] for s <= t.
    coefficients: Floats


def residuals(moments: Moments) -> Residuals:
    q = len(moments.correlation)
    negligible = np.where(moments.blocks.is_level, DETERMINED, SINGULAR)
    return Residuals(moments.correlation, negligible, np.empty(q, np.int64), np.empty((q, q)))


@inner
def add_columns(residuals: Residuals, size: int, first: int, count: int) -> int:
    """Keep `size` residuals, add those of `count` columns, and return how many there now are.

    A column that the earlier ones determine is left out.
    """
    correlation, negligible, columns, coefficients = residuals
    for column in range(first, first + count):
        variance = 1.0
        for t in range(size):
            loading = 0.0
            for s in range(t + 1):
                loading += coefficients[t, s] * correlation[columns[s], column]
            variance -= loading * loading
            coefficients[size, t] = 0.0
            for s in range(t + 1):
                coefficients[size, s] -= loading * coefficients[t, s]
        if variance > negligible[column]:
            columns[size] = column
            coefficients[size, size] = scale = 1 / math.sqrt(variance)
            for s in range(size):
                coefficients[size, s] *= scale
            size += 1
    return size
