"""PC's first phase when the past is given, after PCMCI+ (Runge, 2020).

Series that follow their own past hide weak links from small conditioning sets. So a variable's
neighbours are first screened. Then, beside each subset of those in its own step, its causes in the
past are selected afresh. A subset that lacks a parent lets that parent's past in, and one that
holds a child lets the child's in, so only the subsets that need the fewest are trusted.
"""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from core.graph.knowledge.constraints import GIVEN, Constraints
from core.graph.pdag.graph import from_marks
from core.runtime.arrays import Bools
from core.runtime.context import Context
from core.search.skeleton.adjacencies import Skeleton
from core.search.skeleton.selection import Selector, shared_critical
from core.search.skeleton.subsets import Rules
from core.search.space import Separations
from core.stats.interface import MAX_GIVEN, Test

# The subsets that are tried around a variable, unless the search is exhaustive.
_MOST_SETS = 256
_MOST_RELATED = 3


def lagged_skeleton(
    test: Test, rules: Rules, constraints: Constraints, keeps_sets: bool, context: Context
) -> Skeleton:
    search = _Search(test, rules, constraints)
    variables = np.flatnonzero(rules.tier != GIVEN).tolist()
    blankets = []
    for v in variables:
        context.progress("screening", v, len(variables))
        blankets.append(search.screen(v))
    marks, separated = np.zeros_like(constraints.allowed), np.zeros_like(constraints.allowed)
    for v, blanket in enumerate(blankets):
        context.progress("skeleton", v, len(variables))
        present = [u for u in variables if u in blanket or v in blankets[u]]
        kept, gone = search.neighbours(v, present, [u for u in blanket if u >= len(variables)])
        marks[v, kept], separated[v, gone] = True, True
    marks = (marks | marks.T) & ~(separated | separated.T)
    tests = search.selector.tests
    separations = search.separations(marks, blankets) if keeps_sets else []
    return Skeleton(from_marks(marks), tests, separations)


class _Search:
    def __init__(self, test: Test, rules: Rules, constraints: Constraints) -> None:
        self._rules = rules
        self.possible = constraints.allowed | constraints.allowed.T
        self._required = constraints.required | constraints.required.T
        self.selector, self._critical = Selector(test, rules), shared_critical(rules)
        self._z, self._is_past = self.selector.z, rules.tier == GIVEN
        # The sets that a variable's neighbours were last tested with.
        self._sets: dict[int, list[list[int]]] = {}
        # What predicts each variable from the past alone.
        self._pasts: dict[int, list[int]] = {}
        rules.least_z[:] = np.inf

    def screen(self, v: int) -> list[int]:
        """v's Markov blanket. A shared child can hide a neighbour there, so also the few nodes of
        its own step that are most related to it given only the past.
        """
        is_past = self._is_past
        past = self._pasts[v] = self.select(v, [], [], self.possible[v] & is_past)
        blanket = self.select(v, [], past, self.possible[v])
        others = np.flatnonzero(self.possible[v] & ~is_past)
        z = self._z(v, past, 0, others)
        is_related = (z > self._critical[others]) & (z < np.inf)
        related = others[is_related][np.argsort(-z[is_related])[:_MOST_RELATED]]
        return list(dict.fromkeys(blanket + related.tolist()))

    def select(self, v: int, fixed: list[int], start: list[int], among: Bools) -> list[int]:
        required: list[int] = (self._required[v] & among).nonzero()[0].tolist()
        start = [u for u in start if u not in required]
        return self.selector.select(v, required + fixed, start, among, self._critical) + required

    def neighbours(
        self, v: int, present: list[int], past: list[int]
    ) -> tuple[list[int], list[int]]:
        """The nodes that stay joined to v, and those of its own step that are separated from it."""
        rules, among = self._rules, self.possible[v] & self._is_past
        families = [
            (self.select(v, own, past, among), own)
            for own in self._subsets(v, present)
            if not self._is_stand_in(v, own, past)
        ]
        # A node that does not predict v from the past alone is more likely a child's.
        costs = [(len(earlier), len(set(earlier) - set(self._pasts[v]))) for earlier, _ in families]
        trusted = [each for each, cost in zip(families, costs, strict=True) if cost == min(costs)]
        least: dict[int, float] = {}
        for earlier, own in trusted:
            others = [u for u in present if u not in own]
            z = self._z(v, earlier + own, len(earlier) + len(own), others)
            for u, first in zip(earlier + own + others, z.tolist(), strict=True):
                each = first
                if first <= self._critical[u] and u in others:
                    # u's own past may drown the edge, so that is given too.
                    given = list(dict.fromkeys(earlier + own + self._pasts[u]))[: MAX_GIVEN - 1]
                    each = self._z(v, given, 0, [u])[0]
                least[u] = min(each, least.get(u, np.inf))
        self._sets[v] = [earlier + own for earlier, own in trusted]
        gone = [u for u in present if least[u] <= self._critical[u] and not self._required[v, u]]
        # Of equally few, those hold that go with the most neighbours, which leave the least noise.
        kept = max(trusted, key=lambda family: len(set(family[1]) - set(gone)))[0] + present
        z = np.minimum(rules.least_z[v, kept], [least[u] for u in kept])
        rules.least_z[v, kept] = rules.least_z[kept, v] = z
        return kept, gone

    def _is_stand_in(self, v: int, own: list[int], past: list[int]) -> bool:
        """Whether a member adds nothing to the past, and so could only stand in for a cause."""
        given = [u for u in own if not self._required[v, u]]
        if not given or len(own) + len(past) >= MAX_GIVEN:
            return False
        z = self._z(v, list(dict.fromkeys(given + own + past)), len(given), [])
        return bool((z <= self._critical[given]).any())

    def _subsets(self, v: int, present: list[int]) -> Iterator[list[int]]:
        """Past the budget, only the smallest, and the whole."""
        rules, count = self._rules, 0
        for size in range(min(len(present), rules.max_size) + 1):
            count += math.comb(len(present), size)
            if count > _MOST_SETS and rules.budget < np.inf:
                rules.truncated[v] = True
                yield present
                return
            yield from map(list, combinations(present, size))

    def separations(self, marks: Bools, blankets: list[list[int]]) -> list[Separations]:
        """For each pair with no edge, the best of the sets that were tried at either end."""
        best: dict[tuple[int, int], tuple[float, list[int]]] = {}
        for v, blanket in enumerate(blankets):
            for given in [*self._sets[v], blanket]:
                others = np.setdiff1d(np.flatnonzero(self.possible[v] & ~marks[v]), given)
                z = self._z(v, given, len(given), others).tolist()
                for u, own in zip(given + others.tolist(), z, strict=True):
                    pair = min(u, v), max(u, v)
                    if not marks[pair] and own < best.get(pair, (np.inf,))[0]:
                        best[pair] = own, [w for w in given if w != u]
        by_size: dict[int, list[tuple[tuple[int, int], list[int], float]]] = {}
        for pair, (own, given) in best.items():
            by_size.setdefault(len(given), []).append((pair, given, own))
        return [
            Separations(np.array(pairs), np.array(sets, np.int64), np.array(z))
            for pairs, sets, z in (zip(*rows, strict=True) for rows in by_size.values())
        ]
