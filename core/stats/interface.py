"""What a search may ask of an independence test or a score.

A test or score is a NamedTuple of arrays and numbers, scratch included, so each thread has its
own. It gives the operations below their bodies with `implements`; those that have a body
here need none. Tuple classes need distinct names. Answers must depend on the arguments alone,
never on earlier calls, except as `condition` describes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.data.reading import Reading
from core.runtime.arrays import Floats, Ints
from core.runtime.jit import operation

Test = Any
Score = Any

# No conditioning set is larger. A search that reached it would have tried 2 ** 64 smaller ones.
MAX_GIVEN = 64


@dataclass(frozen=True)
class TestSpec:
    """How to make a test from statistics of its `reading`."""

    __test__ = False  # not one of pytest's

    reading: Reading
    build: Callable[[Any], Test]
    # The tests that PC may spend on one variable at one level; slower tests get fewer.
    budget: Callable[[Any], int]


@dataclass(frozen=True)
class ScoreSpec:
    """How to make a score from statistics of its `reading` and a penalty."""

    reading: Reading
    build: Callable[[Any, float], Score]
    # Whether all the DAGs of a class have the same score.
    is_equivalent: bool = True


@operation
def dependence(test: Test, x: int, given: Ints, targets: Ints, out: Floats) -> None:
    """Set out[i] to a statistic that grows with the dependence of x and targets[i] given `given`.

    A test that cannot be made gives infinity, so that it never counts as independence.
    """
    raise NotImplementedError


@operation
def condition(test: Test, x: int, given: Ints, others: Ints) -> None:
    """Do the work that all sets beginning with `given` share.

    Before `dependence`, a search calls this for each non-empty proper prefix of the set, shortest
    first, skipping those unchanged since the last set for the same x. `others` holds every
    variable that may come later, as a member or as a target, and may hold `given` too.
    """


@operation
def z_value(test: Test, statistic: float, size: int) -> float:
    """The normal deviate whose two-sided p-value is that of `statistic` for a set of this size."""
    return statistic


@operation
def reference(test: Test, z: float) -> tuple[float, float, float]:
    """The last test's statistic on the chi-squared scale, and its two degrees of freedom.

    The second is that of an estimated variance, which makes the reference distribution an F.
    """
    return z * z, 1.0, np.inf


@operation
def critical_value(test: Test, z: float, size: int) -> float:
    """The inverse of `z_value`."""
    return z


@operation
def cost(score: Score, v: int, parents: Ints) -> float:
    """The local cost of v, on the scale of BIC: -2 log likelihood plus the penalty.

    Lower is better, and infinity means undefined. The order of `parents` does not matter.
    """
    raise NotImplementedError


@operation
def additions(score: Score, v: int, parents: Ints, out: Floats) -> None:
    """Rank each variable u as one more parent of v.

    out[u] is positive just when adding u lowers the cost, and larger when it lowers it more.
    This body needs an integer array `score.trial` with a cell for each variable.
    """
    size = len(parents)
    trial = score.trial[: size + 1]
    out[:] = 1.0
    out[v] = 0.0
    for i in range(size):
        trial[i] = parents[i]
        out[parents[i]] = 0.0
    before = cost(score, v, parents)
    for u in range(len(out)):
        if out[u] > 0:
            trial[size] = u
            after = cost(score, v, trial)
            out[u] = before - after if after < np.inf else 0.0


@operation
def gain_at_most(score: Score, v: int, merit: float) -> float:
    """A ceiling on the fall in v's cost from a new parent to which `additions` gave `merit`."""
    return np.inf


@operation
def removals(score: Score, v: int, parents: Ints, out: Floats) -> None:
    """Rank each parent for removal, in out[i], as `additions` does. It also needs `score.trial`."""
    size = len(parents)
    before = cost(score, v, parents)
    for i in range(size):
        for j in range(size - 1):
            score.trial[j] = parents[j + (j >= i)]
        after = cost(score, v, score.trial[: size - 1])
        out[i] = before - after if after < np.inf else 0.0


@operation
def appraise(score: Score, v: int, parents: Ints, joining: Floats, leaving: Floats) -> float:
    """`cost`, with `additions` in `joining` and `removals` in `leaving`, which may share work."""
    own = cost(score, v, parents)
    additions(score, v, parents, joining)
    removals(score, v, parents, leaving)
    return own
