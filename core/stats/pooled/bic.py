"""The BIC of a Gaussian model in which a variable is a block of columns.

A family costs n times a difference of two log determinants, plus a price for each edge that is
the same in both directions. So equivalent graphs have equal scores.
"""

import math
from typing import NamedTuple

import numpy as np

from core.data.moments.matrix import Moments
from core.runtime.arrays import Floats, Ints
from core.runtime.cholesky import SINGULAR, factorise
from core.runtime.jit import implements, inlined, inner
from core.stats.interface import additions, cost
from core.stats.pooled.residuals import EMPTY

# Added to the variance of a category's columns, so that a determined one has a finite cost.
RIDGE = 1e-5


class BlockBic(NamedTuple):
    # Of the leading columns only, with the ridge.
    correlation: Floats
    offsets: Ints

    # The log determinant of each variable's own block.
    own: Floats
    n: float
    per_parameter: float
    # A factor on each pair's price; empty if all are 1.
    surcharge: Floats
    trial: Ints
    family: Ints
    columns: Ints
    lower: Floats
    # Row t holds every column's loading on the t-th column of a family, net of the earlier ones.
    loading: Floats
    # Every column's variance given the parents, and given the child too.
    before: Floats
    after: Floats


def block_bic(moments: Moments, penalty: float) -> BlockBic:
    p, n = len(moments.leading), float(moments.n_score)
    offsets = np.concatenate(([0], np.cumsum(moments.leading)))
    q = offsets[-1]
    kept = moments.blocks.leading_columns
    correlation = moments.correlation
    if q < len(correlation):
        correlation = correlation[np.ix_(kept, kept)]
    if moments.blocks.has_levels.any():
        correlation = correlation + np.diag(RIDGE * moments.blocks.is_level[kept])
    return BlockBic(
        correlation=correlation,
        offsets=offsets,
        own=log_determinants(correlation, offsets, moments.leading),
        n=n,
        per_parameter=penalty * math.log(n),
        surcharge=surcharges(moments),
        trial=np.empty(p, np.int64),
        family=np.empty(p, np.int64),
        columns=np.empty(q, np.int64),
        lower=np.empty((q, q)),
        loading=np.empty((q, q)),
        before=np.empty(q),
        after=np.empty(q),
    )


def log_determinants(correlation: Floats, offsets: Ints, leading: Ints) -> Floats:
    """Of each variable's leading columns."""
    own = np.zeros(len(leading))
    own[leading > 0] = np.log(correlation.diagonal()[offsets[:-1][leading > 0]])
    for v in np.flatnonzero(leading > 1):
        block = slice(offsets[v], offsets[v] + leading[v])
        own[v] = np.linalg.slogdet(correlation[block, block]).logabsdet
    return own


def surcharges(moments: Moments) -> Floats:
    factors = [factor for factor in (moments.sparseness, moments.noisiness) if factor is not None]
    return np.prod(factors, axis=0) if factors else np.empty((0, 0))


@inlined
def _width(score: BlockBic, v: int) -> int:
    width: int = score.offsets[v + 1] - score.offsets[v]
    return width


@inlined
def _price(score: BlockBic, v: int, u: int) -> float:
    surcharge: float = score.surcharge[v, u] if len(score.surcharge) else 1.0
    return score.per_parameter * _width(score, v) * _width(score, u) * surcharge


@inlined
def _has_room(score: BlockBic, columns: int) -> bool:
    return columns <= score.n - 1


@inner
def _factorise(score: BlockBic, family: Ints) -> tuple[int, float]:
    """Put the family's Cholesky factor in `lower`. Returns its size and least squared pivot."""
    size, least = 0, 1.0
    for v in family:
        for column in range(score.offsets[v], score.offsets[v + 1]):
            score.columns[size] = column
            size += 1
    factorise(score.correlation, score.columns[:size], score.lower, EMPTY)
    for i in range(size):
        least = min(least, _pivot(score.lower, i))
    return size, least


@inlined
def _pivot(lower: Floats, i: int) -> float:
    """Column i's variance given those before it, and at least SINGULAR."""
    return float(1 / lower[i, i] ** 2) if lower[i, i] > 0 else SINGULAR


@inlined
def _log_determinant(lower: Floats, first: int, last: int) -> float:
    total = 0.0
    for i in range(first, last):
        total += math.log(_pivot(lower, i))
    return total


@inner
def _sorted_log_determinant(score: BlockBic, family: Ints) -> float:
    """Sorts `family`, so that a set's rounding error is the same wherever it appears."""
    for i in range(1, len(family)):
        while i > 0 and family[i - 1] > family[i]:
            family[i - 1], family[i] = family[i], family[i - 1]
            i -= 1
    return _log_determinant(score.lower, 0, _factorise(score, family)[0])


@implements(cost, BlockBic)
def _cost(score: BlockBic, v: int, parents: Ints) -> float:
    return _family_cost(score, v, parents)


@inner
def _family_cost(score: BlockBic, v: int, parents: Ints) -> float:
    family, price = score.family[: len(parents) + 1], 0.0
    for i, u in enumerate(parents):
        family[i] = u
        price += _price(score, v, u)
    family[-1] = v
    size, least = _factorise(score, family)
    if least <= SINGULAR or (len(parents) > 0 and not _has_room(score, size)):
        return np.inf
    if least > 100 * RIDGE:
        fit = _log_determinant(score.lower, size - _width(score, v), size)
    else:
        # Rounding errors are now large enough to lead a search in circles, unless they cancel.
        fit = -_sorted_log_determinant(score, family[:-1])
        fit += _sorted_log_determinant(score, family)
    own: float = score.own[v]
    return score.n * (fit - own) + price


@implements(additions, BlockBic)
def _additions(score: BlockBic, v: int, parents: Ints, out: Floats) -> None:
    _gains(score, v, parents, out)


@inner
def _gains(score: BlockBic, v: int, parents: Ints, out: Floats) -> None:
    """u explains as much of v as v does of u, so one sweep over v's family serves every u."""
    before, after = score.before, score.after
    for column in range(len(after)):
        after[column] = score.correlation[column, column]
    given = EMPTY
    for u in parents:
        given = _sweep(score, given, u)
    for column in range(len(after)):
        before[column] = after[column]
    size = _sweep(score, given, v)

    for u in range(len(out)):
        first, width = score.offsets[u], _width(score, u)
        out[u] = 0.0
        if width == 0 or not _has_room(score, size + width):
            continue
        ratio = 0.0
        if width > 1:
            ratio = _determinant(score, u, given) / _determinant(score, u, size)
        elif after[first] > SINGULAR:
            ratio = before[first] / after[first]
        # The logarithm is at most ratio - 1, which spares most candidates from it.
        price = _price(score, v, u)
        if score.n * (ratio - 1) > price:
            out[u] = score.n * math.log(ratio) - price
    out[v] = 0.0
    for u in parents:
        out[u] = 0.0


@inner
def _sweep(score: BlockBic, size: int, v: int) -> int:
    """Take v's columns out of all columns, as the rows of `loading` from `size` on."""
    loading, variance = score.loading, score.after
    for pivot in range(score.offsets[v], score.offsets[v + 1]):
        row = loading[size]
        scale = 1 / math.sqrt(variance[pivot]) if variance[pivot] > SINGULAR else 0.0
        for column in range(len(row)):
            row[column] = score.correlation[pivot, column]
        for t in range(size):
            weight = loading[t, pivot]
            for column in range(len(row)):
                row[column] -= weight * loading[t, column]
        for column in range(len(row)):
            row[column] *= scale
            variance[column] -= row[column] * row[column]
        size += 1
    return size


@inner
def _determinant(score: BlockBic, u: int, size: int) -> float:
    """The determinant of u's block, given the first `size` columns swept."""
    loading, lower, first = score.loading, score.lower, score.offsets[u]
    width = _width(score, u)
    for i in range(width):
        score.columns[i] = i
        for j in range(i + 1):
            entry = score.correlation[first + i, first + j]
            for t in range(size):
                entry -= loading[t, first + i] * loading[t, first + j]
            lower[i, j] = entry
    factorise(lower, score.columns[:width], lower, EMPTY)
    determinant = 1.0
    for i in range(width):
        determinant *= _pivot(lower, i)
    return determinant
