"""From PC's DAG to a sparse one nearby that leaves no dependence unexplained.

PC loses an edge to any one set that hides it, and series and pooled experiments have many such
sets. So each variable's parents are selected again among the nodes that it does not cause. Arrows
are then tucked (Lam, Andrews and Ramsey, 2022) while that pays, as in the greedy sparsest
permutation of Wang, Solus, Yang and Uhler (2017).
"""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from core.graph.pdag.graph import from_marks
from core.graph.pdag.relatives import reachable, relatives_of
from core.runtime.arrays import Bools
from core.runtime.context import Context
from core.search.definition import Task
from core.search.skeleton.adjacencies import Skeleton
from core.search.skeleton.selection import Selector, shared_critical
from core.search.skeleton.subsets import Rules
from core.search.space import Separations

# Tucks that cost no more than an edge may lead to one that pays. So many are tried in a row.
_DEPTH = 3
# As a squared z: a smaller gain or loss is none.
_NEGLIGIBLE = 1.0
# For each variable. A tuck spends one for each parent of the families that it selects again.
_BUDGET = 400

Arrow = tuple[int, int]
# Some variables' parents.
Families = Mapping[int, set[int]]


def is_revised(options: Mapping[str, Any]) -> bool:
    """Whether a method with these options goes on to `sparsest_dag`, if some nodes are given."""
    return options.get("colliders") == "max_p" and options["max_depth"] is None


def sparsest_dag(start: Skeleton, task: Task, rules: Rules, context: Context) -> Skeleton:
    """`start` holds a DAG, and so does the result. `rules.least_z` is brought up to date."""
    search, before = _Search(start, task, rules), start.graph.marks | start.graph.marks.T
    p = len(task.space.variables)
    for v in sorted(range(p), key=lambda v: (-len(search.below(v)), rules.rank[v])):
        context.raise_if_stopped()
        search.reselect(v)
    # Single tucks come first, so that runs of them do not use up the budget.
    arrows = search.arrows_at(set(range(p)))
    for depth in (1, _DEPTH):
        while arrows:
            changed: set[int] = set()
            for done, arrow in enumerate(arrows):
                context.progress("tucks", done, len(arrows))
                changed |= search.descend([arrow], depth, 0.0, ())
            arrows = search.arrows_at(changed)
        arrows = search.in_order(search.promising)

    marks = np.zeros_like(before)
    for v in range(p):
        own = search.by_name(search.parents[v])
        z = search.selectors[v].z(v, own, len(own), [])
        z = np.where(before[v, own], np.minimum(z, rules.least_z[v, own]), z)
        marks[own, v], rules.least_z[v, own], rules.least_z[own, v] = True, z, z
    joined, tests = marks | marks.T, start.ci_tests + search.tests
    separations = [_apart(each, joined) for each in start.separations]
    if task.keep_sets:
        separations += [search.separation(*pair) for pair in np.argwhere(np.triu(before & ~joined))]
    return Skeleton(from_marks(marks), tests, separations)


def _apart(separations: Separations, joined: Bools) -> Separations:
    kept = ~joined[*separations.pairs.T]
    return Separations(separations.pairs[kept], separations.sets[kept], separations.z[kept])


class _Search:
    def __init__(self, start: Skeleton, task: Task, rules: Rules) -> None:
        assert task.test
        space, self._p = task.space, len(task.space.variables)
        tests = [task.own_tests.get(v, task.test) for v in range(self._p)]
        self._distinct = {test: Selector(test.build(), rules) for test in set(tests)}
        self.selectors = [self._distinct[test] for test in tests]
        self._allowed, required = space.constraints.allowed.T, space.constraints.required.T
        self._required = [set(row.nonzero()[0].tolist()) for row in required[: self._p]]
        shared = shared_critical(rules)
        # Of an edge from each node. It is the same from all that lie within the step.
        self._prices: list[float] = (shared**2).tolist()
        self._critical = np.tile(shared, (self._p, 1))
        if not space.lags:
            # These edges were not picked among many, but have passed every test at alpha.
            marks = start.graph.marks
            self._critical[(marks | marks.T)[: self._p]] = rules.critical_z
        self.parents, self._children, _, _ = relatives_of(start.graph)
        # Gains are only estimates, and could lead in a circle. So no change is made twice.
        self._made: set[frozenset[tuple[int, frozenset[int]]]] = set()
        # The arrows whose tuck cost little, and may start a run.
        self.promising: set[Arrow] = set()
        self._rank = rules.rank.tolist()
        self._left, self._most_tests = _BUDGET * self._p, rules.budget * self._p

    @property
    def tests(self) -> int:
        return sum(selector.tests for selector in self._distinct.values())

    def by_name(self, nodes: Iterable[int]) -> list[int]:
        return sorted(nodes, key=self._rank.__getitem__)

    def below(self, v: int) -> set[int]:
        """v and its descendants."""
        return reachable([v], self._children)

    def arrows_at(self, nodes: set[int]) -> list[Arrow]:
        """Those within a step that start or end at one of the nodes."""
        arrows = {(u, v) for v in nodes for u in self.parents[v] if u < self._p}
        arrows |= {(u, v) for u in nodes for v in self._children[u]}
        return self.in_order(arrows)

    def in_order(self, arrows: set[Arrow]) -> list[Arrow]:
        return sorted(arrows, key=lambda arrow: (self._rank[arrow[0]], self._rank[arrow[1]]))

    def reselect(self, v: int, likely: Iterable[int] = (), barred: Iterable[int] = ()) -> None:
        among, fixed = self._allowed[v].copy(), self._required[v]
        among[[*self.below(v), *barred]] = False
        start = self.by_name(u for u in self.parents[v].union(likely) - fixed if among[u])
        chosen = self.selectors[v].select(v, [*fixed], start, among, self._critical[v])
        self._assign({v: fixed.union(chosen)})

    def descend(
        self, arrows: list[Arrow], depth: int, gain: float, path: tuple[set[int], ...]
    ) -> set[int]:
        """Make the first run of tucks that pays, and return the variables that it changed."""
        for u, v in arrows:
            if self._left <= 0 or self.tests > self._most_tests:
                break
            if u not in self.parents[v] or {u, v} in path or not (old := self._tuck(u, v)):
                continue
            new = {w: self.parents[w] for w in old}
            total, changed = gain + self._gain(old, new), set(old)
            change = frozenset((w, frozenset(own)) for w, own in new.items())
            if total > _NEGLIGIBLE and change not in self._made:
                self._made.add(change)
                return changed
            if -self._prices[u] < total + _NEGLIGIBLE:
                self.promising.add((u, v))
                onwards = self.arrows_at(changed) if depth > 1 else []
                if deeper := self.descend(onwards, depth - 1, total, (*path, {u, v})):
                    return changed | deeper
            self._assign(old)
        return set()

    def _tuck(self, u: int, v: int) -> Families:
        """Put v, and its ancestors that u causes, before u. Return the families as they were."""
        below = self.below(u)
        ahead = reachable([v], self.parents) & below - {u}
        heads = self.by_name(self._children[u] & ahead)
        if not self._allowed[u, v] or any(u in self._required[w] for w in heads):
            return {}
        old = {w: self.parents[w] for w in (*heads, u)}
        self._left -= sum(map(len, old.values()))
        for w in heads:
            self.reselect(w, old[u], below - ahead)
        self.reselect(u, set(heads).union(*(old[w] for w in heads)))
        return old

    def _gain(self, old: Families, new: Families) -> float:
        """The graph has the `new` families, before and after."""
        near = set(old).union(*old.values(), *new.values())
        self._assign(old)
        before = self._cost(old, near)
        self._assign(new)
        return before - self._cost(new, near)

    def _cost(self, families: Families, near: set[int]) -> float:
        """Each edge costs the squared z that it needs. Those left out cost the squared z that they
        would have if added in turn, until the `near` nodes are all joined.
        """
        cost, earlier = 0.0, near - set(families)
        below = {v: self.below(v) for v in families}
        for v in sorted(families, key=lambda v: (-len(below[v]), self._rank[v])):
            cost += sum(self._prices[u] for u in families[v])
            if others := self.by_name(earlier - families[v] - below[v]):
                z = self.selectors[v].z_in_turn(v, [*families[v]], others)
                cost += sum(each * each for each in z if each < math.inf)
            earlier.add(v)
        return cost

    def _assign(self, families: Families) -> None:
        for v, parents in families.items():
            for u in self.parents[v] ^ parents:
                self._children[u] ^= {v}
            self.parents[v] = parents

    def separation(self, a: int, b: int) -> Separations:
        """Of a pair with no edge: the parents of an end that does not cause the other."""
        tried = [
            (self.selectors[v].z(v, given := [*self.parents[v]], 0, [u])[0], given)
            for v, u in ((a, b), (b, a))
            if v < self._p and u not in self.below(v)
        ]
        z, given = min(tried)
        return Separations(np.array([[a, b]]), np.array([given], np.int64), np.array([z]))
