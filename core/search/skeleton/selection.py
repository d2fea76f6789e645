"""Stepwise selection of the nodes that a variable depends on, by tests of independence."""

import math
from statistics import NormalDist

import numpy as np

from core.graph.knowledge.constraints import GIVEN
from core.runtime.arrays import Bools, Floats, Ints
from core.runtime.jit import inlined, inner, kernel
from core.search.skeleton.subsets import Rules
from core.stats.interface import MAX_GIVEN, Test, condition, dependence, z_value

# What `_run` does with the nodes outside the set.
_EACH, _IN_TURN, _SELECT = range(3)


def shared_critical(rules: Rules) -> Floats:
    """For each node, the z at which it is selected.

    Selection picks the best of many, so each of a variable's edges gets its share of alpha. One
    within a step has two ends to draw on.
    """
    tail, is_given = math.erfc(rules.critical_z / math.sqrt(2)) / 2, rules.tier == GIVEN
    shares = 1 / len(is_given), min(2 / np.count_nonzero(~is_given), 1)
    return np.where(is_given, *(-NormalDist().inv_cdf(max(tail * s, 5e-324)) for s in shares))


class Selector:
    def __init__(self, test: Test, rules: Rules) -> None:
        self._test, self._rules, p = test, rules, len(rules.tier)
        self._nodes, self._order = np.empty((2, p), np.int64)
        self._statistics, self._z = np.empty((2, p))
        self.tests = 0

    def z(self, v: int, given: list[int], inside: int, others: list[int] | Ints) -> Floats:
        """Test v against the first `inside` of the set, each given the rest; then the `others`."""
        self._run(_EACH, v, given, inside, others, self._z)
        return self._z[: inside + len(others)].copy()

    def z_in_turn(self, v: int, given: list[int], others: list[int]) -> list[float]:
        """Test v against each of the `others`, given also those before it, while there is room."""
        others = others[: max(MAX_GIVEN - len(given), 0)]
        self._run(_IN_TURN, v, given, 0, others, self._z)
        z: list[float] = self._z[: len(others)].tolist()
        return z

    def select(
        self, v: int, fixed: list[int], start: list[int], among: Bools, critical: Floats
    ) -> list[int]:
        """Add the strongest node, and drop any that becomes needless, until none is left.

        The `fixed` nodes are given throughout, and are not returned.
        """
        among, given = among.copy(), (start + fixed)[: MAX_GIVEN - 1]
        among[start + fixed] = False
        inside = self._run(
            _SELECT, v, given, min(len(start), len(given)), among.nonzero()[0], critical
        )
        if inside + len(fixed) >= MAX_GIVEN - 1:
            self._rules.truncated[v] = True
        chosen: list[int] = self._nodes[:inside].tolist()
        return chosen

    def _run(
        self,
        mode: int,
        v: int,
        given: list[int],
        inside: int,
        others: list[int] | Ints,
        critical: Floats,
    ) -> int:
        nodes = self._nodes[: len(given) + len(others)]
        nodes[: len(given)], nodes[len(given) :] = given, others
        scratch = self._order, self._statistics, self._z
        inside, tests = _run(
            self._test, mode, v, nodes, len(given), inside, critical, self._rules.rank, *scratch
        )
        self.tests += tests
        return inside


@kernel
def _run(
    test: Test,
    mode: int,
    x: int,
    nodes: Ints,
    size: int,
    inside: int,
    critical: Floats,
    rank: Ints,
    order: Ints,
    statistics: Floats,
    z: Floats,
) -> tuple[int, int]:
    """`nodes` holds a set of `size`, of which the first `inside` may go, and then the others.

    Returns the new `inside`, and the number of tests. Only selection reads `critical`.
    """
    count, tests = len(nodes), 0
    if mode == _IN_TURN:
        for at in range(size, count):
            _test_each(test, x, nodes[: at + 1], at, inside, order, statistics, z[at - size :])
        return inside, count - size
    while True:
        _test_each(test, x, nodes[:count], size, inside, order, statistics, z)
        tests += inside + count - size
        if mode == _EACH or size >= MAX_GIVEN - 1:
            return inside, tests
        worst, best, least, top = -1, -1, 0.0, 0.0
        for i in range(inside):
            margin = z[i] - critical[nodes[i]]
            if margin <= least:
                worst, least = i, margin
        for i in range(size, count):
            margin = z[inside + i - size] - critical[nodes[i]]
            ties = best >= 0 and margin > top - 1e-6 and rank[nodes[i]] < rank[nodes[best]]
            if margin < np.inf and (margin > top + 1e-6 or ties):
                best, top = i, margin
        if worst >= 0:
            # It never comes back, so the selection ends.
            _move(nodes, worst, count - 1)
            inside, size, count = inside - 1, size - 1, count - 1
        elif best >= 0:
            _move(nodes, best, inside)
            inside, size = inside + 1, size + 1
        else:
            return inside, tests


@inlined
def _move(nodes: Ints, source: int, target: int) -> None:
    node, step = nodes[source], 1 if target > source else -1
    for i in range(source, target, step):
        nodes[i] = nodes[i + step]
    nodes[target] = node


@inner
def _test_each(
    test: Test,
    x: int,
    nodes: Ints,
    size: int,
    inside: int,
    order: Ints,
    statistics: Floats,
    out: Floats,
) -> None:
    for i in range(inside + (len(nodes) > size)):
        # A member is tested by moving it behind the rest.
        length, count = (size - 1, size) if i < inside else (size, len(nodes))
        for j in range(count):
            order[j] = nodes[j]
        if i < inside:
            order[i], order[length] = order[length], order[i]
        for prefix in range(1, length):
            condition(test, x, order[:prefix], order[:count])
        dependence(test, x, order[:length], order[length:count], statistics)
        for j in range(count - length):
            out[i + j] = z_value(test, statistics[j], length)
