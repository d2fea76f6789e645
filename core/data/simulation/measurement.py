"""Ways in which recorded values differ from the true ones. Each takes `values[variable, row]`."""

import math
from collections.abc import Callable

import numpy as np

from core.models.evaluation import Measurement
from core.runtime.arrays import Floats

BAD_ROWS, BAD_SHARE, BAD_SIZES = 5, 1 / 3, (15, 40)
ITEM_CUTS = np.array([-1.5, -0.5, 0.5, 1.5])
# Larger exponents would leave too little room to square the result.
LARGEST_EXPONENT = 100


def _skewed(values: Floats, _: np.random.Generator) -> Floats:
    return np.exp(np.minimum(values, LARGEST_EXPONENT))


def _with_outliers(values: Floats, random: np.random.Generator) -> Floats:
    p, n = values.shape
    cells = math.ceil(BAD_SHARE * p)
    for row in random.choice(n, min(BAD_ROWS, n), replace=False):
        values[random.choice(p, cells, replace=False), row] = random.uniform(*BAD_SIZES, cells)
    return values


def _five_point(values: Floats, _: np.random.Generator) -> Floats:
    return np.digitize(values, ITEM_CUTS).astype(np.float64) + 1


MEASUREMENTS: dict[Measurement, Callable[[Floats, np.random.Generator], Floats]] = {
    "exact": lambda values, _: values,
    "skewed": _skewed,
    "outliers": _with_outliers,
    "five_point": _five_point,
}
