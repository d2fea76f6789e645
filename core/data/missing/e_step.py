"""EM's E-step: a pass that fills each missing cell from a joint normal model."""

from typing import NamedTuple

import numpy as np

from core.runtime.arrays import Bools, Bytes, Floats, Ints
from core.runtime.cholesky import factorise
from core.runtime.jit import inlined, is_raised, kernel


class IncompleteRows(NamedTuple):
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


def incomplete_rows(values: Floats, shares: Floats) -> IncompleteRows:
    """`values` are incomplete rows, NaN where missing."""
    missing = np.isnan(values)
    counts, patterns = np.count_nonzero(missing, axis=1), np.packbits(missing, axis=1)
    order = np.lexsort(patterns.T)
    is_new = np.append(True, (patterns[order[1:]] != patterns[order[:-1]]).any(axis=1))
    lower, inverse = np.empty((2, counts.max(), counts.max()))
    return IncompleteRows(
        values=np.ascontiguousarray(np.nan_to_num(values, copy=False)),
        shares=shares,
        start=np.append(0, counts.cumsum()),
        columns=np.flatnonzero(missing) % values.shape[1],
        order=order,
        is_new_pattern=is_new,
        lower=lower,
        inverse=inverse,
        centred=np.empty(values.shape[1]),
    )


@kernel
def e_step(
    incomplete: IncompleteRows,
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
    for at, row in enumerate(incomplete.order):
        if is_raised(stop):
            return
        first, last, share = (
            incomplete.start[row],
            incomplete.start[row + 1],
            incomplete.shares[row],
        )
        columns, own, values = (
            incomplete.columns[first:last],
            fills[first:last],
            incomplete.values[row],
        )
        if incomplete.is_new_pattern[at]:
            factorise(precision, columns, incomplete.lower, 0)
            pattern_share = 0.0
        _fill_row(incomplete, values, columns, mean, precision, own)
        for i in range(len(columns)):
            sums, weight = half[columns[i]], share * own[i]
            for column in range(len(values)):
                sums[column] += weight * values[column]
            for j in range(len(columns)):
                sums[columns[j]] += weight * own[j] / 2
        pattern_share += share
        if not is_draw and (at + 1 == len(incomplete.order) or incomplete.is_new_pattern[at + 1]):
            _add_unexplained(incomplete, columns, pattern_share, half)


@inlined
def _fill_row(
    incomplete: IncompleteRows,
    values: Floats,
    columns: Ints,
    mean: Floats,
    precision: Floats,
    own: Floats,
) -> None:
    """With L L' the cells' precision, they are mean + inv(L') (noise - inv(L) pull)."""
    centred, lower, pulls = incomplete.centred, incomplete.lower, incomplete.inverse[0]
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
def _add_unexplained(incomplete: IncompleteRows, columns: Ints, share: float, half: Floats) -> None:
    """Expectations lack the cells' covariance given the rest, which is inv(L)' inv(L).

    In that form it stays positive even where a category is determined by others.
    """
    lower, inverse, size = incomplete.lower, incomplete.inverse, len(columns)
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
