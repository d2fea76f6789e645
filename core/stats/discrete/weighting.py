"""What unequal weights do to a table's statistic, if its rows are independent.

`sums` holds the margins by side (0 for x, 1 for y), code and layer.
"""

from typing import NamedTuple

import numpy as np

from core.runtime.arrays import Floats
from core.runtime.jit import inlined
from core.stats.discrete.crosstab import FOURTH, SQUARE, WEIGHT

# Where `sums` keeps the whole table's sum.
ALL = 0


class Weighting(NamedTuple):
    # Rao and Scott's corrections: the factors on the statistic's mean, and then on its variance.
    effect: float
    variance_factor: float
    # What the emptiest cell expects, in rows of Kish's effective size.
    least_expected: float
    # Pearson's statistic without each row's product with itself, less its mean; and its variance.
    excess: float
    excess_variance: float


class _Side(NamedTuple):
    """Sums over a margin's pairs of rows, each row counted by its squared weight."""

    # Of K over each row with itself, and of K ** 2 over all pairs and over each with itself.
    trace: float
    all_squares: float
    own_squares: float
    least_effective_size: float
    freedom: int


@inlined
def _side(sums: Floats, side: int, levels: int) -> _Side:
    trace, all_squares, own_squares, least, freedom = (
        0.0,
        sums[0, ALL, SQUARE] ** 2,
        0.0,
        np.inf,
        -1,
    )
    for i in range(1, levels + 1):
        weight, square = sums[side, i, WEIGHT], sums[side, i, SQUARE]
        if weight > 0:
            inverse = sums[0, ALL, WEIGHT] / weight
            trace += square * (inverse - 1)
            all_squares += square * square * inverse * (inverse - 2)
            own_squares += sums[side, i, FOURTH] * (inverse - 1) ** 2
            least = min(least, weight * weight / square)
            freedom += 1
    return _Side(trace, all_squares, own_squares, least, freedom)


@inlined
def weighting(table: Floats, sums: Floats, r: int, c: int) -> Weighting:
    """Pearson's statistic is a sum over pairs of rows k and l of w_k w_l K_kl / total.

    K_kl is the product, over x and y, of 1 / share - 1 if the rows agree and of -1 if not.
    """
    total, squares = sums[0, ALL, WEIGHT], sums[0, ALL, SQUARE]
    x, y = _side(sums, 0, r), _side(sums, 1, c)
    all_pairs, own_pairs, seen = -total * total, 0.0, x.all_squares + y.all_squares - squares**2
    for i in range(1, r + 1):
        for j in range(1, c + 1):
            if table[i, j, WEIGHT] > 0:
                a, b = total / sums[0, i, WEIGHT], total / sums[1, j, WEIGHT]
                all_pairs += table[i, j, WEIGHT] ** 2 * a * b
                own_pairs += table[i, j, SQUARE] * (a - 1) * (b - 1)
                seen += table[i, j, SQUARE] ** 2 * a * (a - 2) * b * (b - 2)
                seen -= table[i, j, FOURTH] * ((a - 1) * (b - 1)) ** 2
    freedom, traces = x.freedom * y.freedom, x.trace * y.trace
    unit = freedom * squares / traces
    # Shares estimated from the same rows leave the other pairs this small mean.
    excess = all_pairs - own_pairs - traces / (total * total - squares)
    # The variance, as the cells show it and as the margins predict it. The first rises with the
    # statistic, and the second is blind to weights that follow both variables: take their mean.
    predicted = (x.all_squares - x.own_squares) * (y.all_squares - y.own_squares)
    predicted /= squares**2 - sums[0, ALL, FOURTH]
    return Weighting(
        own_pairs / (total * freedom),
        x.all_squares * y.all_squares * freedom / traces**2,
        x.least_effective_size * y.least_effective_size * squares / total**2,
        excess * unit,
        (max(seen, 0.0) + max(predicted, 0.0)) * unit**2,
    )
