"""A test or a score bound to one sample: what a search is given, and what Python can call."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.runtime.arrays import Floats, Ints
from core.runtime.jit import kernel
from core.stats.interface import Score, Test, condition, cost, dependence, reference, z_value


class Outcome(NamedTuple):
    """One test. If it could not be made, `z` is infinite and the rest is NaN."""

    # Chi-squared; or, with finite `variance_degrees_of_freedom`, F times `degrees_of_freedom`.
    statistic: float
    degrees_of_freedom: float
    variance_degrees_of_freedom: float
    p_value: float
    # The normal deviate with that two-sided p-value. It keeps its order after they underflow.
    z: float


@dataclass(frozen=True)
class IndependenceTest:
    # Makes the form that kernels use, with scratch for one thread.
    build: Callable[[], Test]
    # The tests that a search may spend on one variable at one level.
    budget: int
    # No larger set separates anything.
    max_given: int | None = None

    @cached_property
    def _own(self) -> Test:
        return self.build()

    def __call__(self, x: int, y: int, given: Sequence[int] = ()) -> Outcome:
        """Test whether x and y are independent given a set. One thread may call at a time."""
        z = float(self.deviates(x, np.array(given, np.int64), np.array([y], np.int64))[0])
        if z == math.inf:
            return Outcome(math.nan, math.nan, math.nan, math.nan, z)
        statistic, freedom, variance_freedom = map(float, reference(self._own, z))
        return Outcome(statistic, freedom, variance_freedom, math.erfc(z / math.sqrt(2)), z)

    def deviates(self, x: int, given: Ints, targets: Ints) -> Floats:
        """The `z` of x against each target."""
        out = np.empty(len(targets))
        _test_each(self._own, x, np.concatenate((given, targets)), out)
        return out


@dataclass(frozen=True)
class LocalScore:
    # Makes the form that kernels use, with scratch for one thread.
    build: Callable[[], Score]
    # Costs that differ by less are equal.
    tolerance: float
    # Whether all the DAGs of a class have the same score.
    is_equivalent: bool = True

    @cached_property
    def _own(self) -> Score:
        return self.build()

    def __call__(self, v: int, parents: Sequence[int] = ()) -> float:
        """The cost of v given its parents. One thread may call at a time."""
        return cost_once(self._own, v, np.array(parents, np.int64))


@kernel
def _test_each(test: Test, x: int, given_and_targets: Ints, out: Floats) -> None:
    size = len(given_and_targets) - len(out)
    for length in range(1, size):
        condition(test, x, given_and_targets[:length], given_and_targets)
    dependence(test, x, given_and_targets[:size], given_and_targets[size:], out)
    for i in range(len(out)):
        out[i] = z_value(test, out[i], size)


@kernel
def cost_once(score: Score, v: int, parents: Ints) -> float:
    return cost(score, v, parents)
