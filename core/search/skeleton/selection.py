"""Stepwise selection of the nodes that a variable depends on, by tests of independence."""

import math
from statistics import NormalDist

import numpy as np

from core.graph.knowledge.constraints import GIVEN
from core.runtime.arrays import Bools, Floats, Ints
from core.runtime.jit import inlined, inner, kernel
from core.search.skeleton.subsets import Rules
from core.stats.interface import MAX_GIVEN, Test, condition, critical_value, dependence, z_value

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
        self._unused, self.tests = np.zeros(p), 0

    def z(self, v: int, given: list[int], inside: int, others: list[int] | Ints) -> Floats:
        """Test v against the first `inside` of the set, each given the rest; then the `others`."""
        self._run(_EACH, v, given, inside, others, self._unused)
        return self._z[: inside + len(others)].copy()

    def z_in_turn(self, v: int, given: list[int], others: list[int]) -> list[float]:
        """Test v against each of the `others`, given also those before it, while there is room."""
        others = others[: max(MAX_GIVEN - len(given), 0)]
        self._run(_IN_TURN, v, given, 0, others, self._unused)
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

    Returns the new `inside`, and the number of tests. Only selection heeds `critical`.
    """
    count, tests, lowest = len(nodes), 0, np.inf
    if mode == _IN_TURN:
        for at in range(size, count):
            _test_others(test, x, nodes[: at + 1], at, statistics)
            z[at - size] = z_value(test, statistics[0], at)
        return inside, count - size
    for u in nodes:
        lowest = min(lowest, critical[u])
    while True:
        worst, least, tests = -1, 0.0, tests + inside
        for i in range(inside):
            for j in range(size):
                order[j] = nodes[j]
            # A member is tested by moving it behind the rest.
            order[i], order[size - 1] = order[size - 1], order[i]
            _test_others(test, x, order[:size], size - 1, statistics)
            z[i] = z_value(test, statistics[0], size - 1)
            if mode == _SELECT and z[i] - critical[nodes[i]] <= least:
                worst, least = i, z[i] - critical[nodes[i]]
        if worst >= 0:
            # It never comes back, so the selection ends.
            _move(nodes, worst, count - 1)
            inside, size, count = inside - 1, size - 1, count - 1
            continue
        if count == size or (mode == _SELECT and size >= MAX_GIVEN - 1):
            return inside, tests
        _test_others(test, x, nodes[:count], size, statistics)
        tests += count - size
        # A z costs more than its statistic, and selection needs only the large ones.
        floor = critical_value(test, lowest, size) if mode == _SELECT else -np.inf
        best, top = -1, 0.0
        for i in range(size, count):
            if not statistics[i - size] <= floor:
                z[inside + i - size] = z_value(test, statistics[i - size], size)
                margin = z[inside + i - size] - critical[nodes[i]]
                ties = best >= 0 and margin > top - 1e-6 and rank[nodes[i]] < rank[nodes[best]]
                if margin < np.inf and (margin > top + 1e-6 or ties):
                    best, top = i, margin
        if mode == _EACH or best < 0:
            return inside, tests
        _move(nodes, best, inside)
        inside, size = inside + 1, size + 1


@inlined
def _move(nodes: Ints, source: int, target: int) -> None:
    node, step = nodes[source], 1 if target > source else -1
    for i in range(source, target, step):
        nodes[i] = nodes[i + step]
    nodes[target] = node


@inner
def _test_others(test: Test, x: int, nodes: Ints, size: int, out: Floats) -> None:
    """The statistics of x against the `nodes` after the first `size`, given those."""
    for prefix in range(1, size):
        condition(test, x, nodes[:prefix], nodes)
    dependence(test, x, nodes[:size], nodes[size:], out)
