"""Data reduced to a correlation matrix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.context import Context

# Products are cut into tiles of this many columns, whatever the number of cores.
TILE = 512
# A variance this small beside the mean square is rounding error.
CONSTANT = 1e-13
# Below these ratios of variances, the plain test and score are as good and much quicker.
MATERIAL_SPARSENESS = 1.02
MATERIAL_NOISINESS = 2.0
# A square and a cube.
BENDS = 2

_ONE_CORE = Context().nested()


@dataclass(frozen=True)
class Layout:
    """Which columns of a matrix belong to which variable."""

    # Variable v is the columns offsets[v]:offsets[v + 1]; a category has several indicators.
    offsets: Ints
    # How many of its first columns speak for a variable. The others, for rare levels and an
    # ordinal's departures from its trend, count only when it is conditioned on.
    leading: Ints
    # The categories and ordinals.
    has_levels: Bools
    # The measurements that have BENDS columns of curvature, which follow all the others.
    curved: Ints

    @classmethod
    def plain(cls, p: int) -> "Layout":
        return cls(np.arange(p + 1), np.ones(p, np.int64), np.zeros(p, np.bool_), np.arange(0))

    @cached_property
    def owners(self) -> Ints:
        """Each column's variable."""
        blocks = np.repeat(np.arange(len(self.leading)), np.diff(self.offsets))
        return np.concatenate((blocks, np.repeat(self.curved, BENDS)))

    @cached_property
    def leading_columns(self) -> Ints:
        places = np.arange(len(self.owners)) - self.offsets[self.owners]
        return np.flatnonzero(places < self.leading[self.owners])

    @cached_property
    def is_level(self) -> Bools:
        """For each column, whether its variable has levels."""
        return self.has_levels[self.owners]


@dataclass(frozen=True)
class Stack:
    """Deviations of the matrix, over clusters, replicates or imputations.

    They are scaled so that the variance of anything linear in the matrix is the sum of its
    squares over the stack.
    """

    # (pairs, members). The columns i >= j are the row i * (i + 1) / 2 + j.
    deviations: Floats
    # A column's deviations are multiplied by its unit. These are 1, except in a resample.
    units: Floats
    # Members bounds[s]:bounds[s + 1] measure one source of variance: first the design, then
    # plausible values, then missing cells. Without members for the design, n_eff stands for it.
    bounds: Ints
    degrees_of_freedom: Floats


@dataclass(frozen=True)
class Profile:
    """Enough of the rows to see how the spread of a variable with levels follows the others."""

    # (columns, some rows), standardised.
    scores: Floats
    # A variable's squared distance from its centre is linear in its columns, with these slopes.
    slopes: Floats


@dataclass(frozen=True)
class Moments:
    # Exactly symmetric, C-contiguous, with a unit diagonal.
    correlation: Floats
    # Each column's standard deviation, in the input's units.
    scale: Floats
    layout: Layout
    # The sample size of a test, and the size that scores use (n over the mean design effect).
    n_eff: float
    n_score: float
    stack: Stack | None = None
    # (variables, variables): how much rare levels widen the null distribution of a pair's
    # statistic, as a ratio of variances. None if that matters for no pair.
    sparseness: Floats | None = None
    # (variables, variables): how much noisier than n_score implies a pair's correlation is.
    # None if that matters for no pair.
    noisiness: Floats | None = None
    profile: Profile | None = None
    # Whether this is a resample drawn with replacement, or from the fitted distribution.
    is_redrawn: bool = False

    @property
    def offsets(self) -> Ints:
        return self.layout.offsets

    @property
    def leading(self) -> Ints:
        return self.layout.leading

    @property
    def suits_plain_test(self) -> bool:
        """Whether Fisher's z on `correlation` and `n_eff` is all that a test needs."""
        return self._is_one_column_each and self.stack is None and self.profile is None

    @property
    def suits_plain_score(self) -> bool:
        return self._is_one_column_each and self.noisiness is None

    @property
    def _is_one_column_each(self) -> bool:
        single = len(self.correlation) == len(self.leading) and bool(self.leading.all())
        return single and self.sparseness is None


def covariance(values: Floats, weights: Floats | None, context: Context = _ONE_CORE) -> Floats:
    """The covariance of (columns, rows) that lie near zero. A constant column gets variance 0."""
    n = values.shape[1]
    shares = np.full(n, 1 / n) if weights is None else weights / weights.sum()
    mean = values @ shares
    result = products(values if weights is None else values * np.sqrt(shares), context)
    if weights is None:
        result /= n
    result -= np.outer(mean, mean)
    constant = np.flatnonzero(result.diagonal() <= CONSTANT * mean**2)
    result[constant] = result[:, constant] = 0.0
    return result


def products(values: Floats, context: Context) -> Floats:
    """values @ values.T, exactly symmetric."""
    q = len(values)
    if q <= TILE:
        return values @ values.T
    result = np.empty((q, q))
    parts = [slice(start, start + TILE) for start in range(0, q, TILE)]
    tiles = [(a, b) for i, a in enumerate(parts) for b in parts[:i]] + [(a, a) for a in parts]

    def multiply(index: int) -> None:
        context.progress("correlations", index, len(tiles))
        a, b = tiles[index]
        np.matmul(values[a], values[b].T, out=result[a, b])
        if a != b:
            result[b, a] = result[a, b].T

    context.spread(multiply, range(len(tiles)))
    return result


def standardise(covariance: Floats) -> tuple[Floats, Floats]:
    """The correlation and the scale. A constant column is uncorrelated with all others."""
    scale = np.sqrt(np.maximum(covariance.diagonal(), 0))
    inverse = 1 / np.where(scale > 0, scale, np.inf)
    correlation = np.outer(inverse, inverse)
    correlation *= covariance
    np.fill_diagonal(correlation, 1.0)
    return correlation, scale
