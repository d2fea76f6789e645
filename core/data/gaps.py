"""One pass over the incomplete rows, filling each missing cell from a joint normal model."""

from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Bytes, Floats, Ints
from core.cholesky import factorise
from core.jit import inlined, is_raised, kernel


class Gaps(NamedTuple):
    """The incomplete rows. Row r lacks the columns[start[r] : start[r + 1]]."""

    # (rows, columns), 0 where missing.
    values: Floats
    shares: Floats
    start: Ints
    columns: Ints
    # The rows with equal patterns together, so that they share a factorisation.
    order: Ints
    is_new_pattern: Bools
    # Scratch: the Cholesky factor of the precision on a pattern's cells, and its inverse.
    lower: Floats
    inverse: Floats
    centred: Floats


def find_gaps(values: Floats, shares: Floats) -> Gaps:
    """`values` are incomplete rows, NaN where missing."""
    missing = np.isnan(values)
    counts, patterns = np.count_nonzero(missing, axis=1), np.packbits(missing, axis=1)
    order = np.lexsort(patterns.T)
    is_new = np.append(True, (patterns[order[1:]] != patterns[order[:-1]]).any(axis=1))
    lower, inverse = np.empty((2, counts.max(), counts.max()))
    return Gaps(
        np.ascontiguousarray(np.nan_to_num(values, copy=False)),
        shares,
        np.append(0, counts.cumsum()),
        np.flatnonzero(missing) % values.shape[1],
        order,
        is_new,
        lower,
        inverse,
        np.empty(values.shape[1]),
    )


@kernel
def fill_gaps(
    gaps: Gaps,
    mean: Floats,
    precision: Floats,
    is_draw: bool,
    fills: Floats,
    half: Floats,
    stop: Bytes,
) -> None:
    """Set `fills` to the cells' expectations, or turn its standard normal deviates into draws.

    `half` plus its transpose is what the cells add to the second moments.
    """
    pattern_share = 0.0
    for at, row in enumerate(gaps.order):
        if is_raised(stop):
            return
        first, last, share = gaps.start[row], gaps.start[row + 1], gaps.shares[row]
        columns, own, values = gaps.columns[first:last], fills[first:last], gaps.values[row]
        if gaps.is_new_pattern[at]:
            factorise(precision, columns, gaps.lower, 0)
            pattern_share = 0.0
        _fill_row(gaps, values, columns, mean, precision, own)
        for i in range(len(columns)):
            sums, weight = half[columns[i]], share * own[i]
            for column in range(len(values)):
                sums[column] += weight * values[column]
            for j in range(len(columns)):
                sums[columns[j]] += weight * own[j] / 2
        pattern_share += share
        if not is_draw and (at + 1 == len(gaps.order) or gaps.is_new_pattern[at + 1]):
            _add_unexplained(gaps, columns, pattern_share, half)


@inlined
def _fill_row(
    gaps: Gaps, values: Floats, columns: Ints, mean: Floats, precision: Floats, own: Floats
) -> None:
    """With L L' the cells' precision, they are mean + inv(L') (noise - inv(L) pull)."""
    centred, lower, pulls = gaps.centred, gaps.lower, gaps.inverse[0]
    for column in range(len(values)):
        centred[column] = values[column] - mean[column]
    for column in columns:
        centred[column] = 0.0
    for i in range(len(columns)):
        pull = _dot(precision[columns[i]], centred, len(centred))
        pulls[i] = (pull - _dot(lower[i], pulls, i)) * lower[i, i]
        own[i] -= pulls[i]
    for i in range(len(columns) - 1, -1, -1):
        deviation = own[i] * lower[i, i]
        own[i] = mean[columns[i]] + deviation
        for j in range(i):
            own[j] -= lower[i, j] * deviation


@inlined
def _add_unexplained(gaps: Gaps, columns: Ints, share: float, half: Floats) -> None:
    """Expectations lack the cells' covariance given the rest, which is inv(L)' inv(L).

    In that form it stays positive even where a category is determined by others.
    """
    lower, inverse, size = gaps.lower, gaps.inverse, len(columns)
    for i in range(size):
        # Row i of `inverse` is column i of inv(L), which is zero above its diagonal.
        inverse[i, i] = lower[i, i]
        for j in range(i + 1, size):
            inverse[i, j] = -_dot(lower[j, i:], inverse[i, i:], j - i) * lower[j, j]
        for j in range(i + 1):
            covariance = _dot(inverse[i, i:], inverse[j, i:], size - i)
            half[columns[i], columns[j]] += share * covariance / (1 + (i == j))


@inlined
def _dot(a: Floats, b: Floats, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += a[i] * b[i]
    return total
