"""Orienting a skeleton as pcalg does, edge for edge, faults included.

Nothing here checks for cycles or new colliders, and the order of the sweeps shows in the result,
so these rules cannot be those of `core.graph.pdag.meek`, which need a graph that extends to a DAG.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

from core.graph.pdag.graph import Pdag, edge_list
from core.runtime.arrays import Ints

Arrow = tuple[int, int]


class Pattern:
    """A graph under orientation. An edge pointed both ways is neither an arrow nor a line."""

    def __init__(self, graph: Pdag, ambiguous: Ints) -> None:
        nodes = range(len(graph.degree))
        self.adjacent = [set(graph.adjacent[v, : graph.degree[v]].tolist()) for v in nodes]
        self.lines = [set(adjacent) for adjacent in self.adjacent]
        self.parents: list[set[int]] = [set() for _ in nodes]
        self.both_ways: list[Arrow] = []
        self._ambiguous = set(map(tuple, ambiguous.tolist()))
        self.point_in_turn((a, b) for a, b, directed in edge_list(graph).tolist() if directed)

    def point_in_turn(self, arrows: Iterable[Arrow]) -> bool:
        """Write each arrow at once, over whatever was there."""
        changed = False
        for a, b in arrows:
            self._erase(a, b)
            self.parents[b].add(a)
            changed = True
        return changed

    def point_together(self, arrows: Iterable[Arrow]) -> bool:
        """Collect the arrows first, so that opposite ones cancel."""
        wanted = set(arrows)
        self.point_in_turn(wanted)
        for a, b in sorted(wanted):
            if a < b and (b, a) in wanted:
                self._erase(a, b)
                self.both_ways.append((a, b))
        return bool(wanted)

    def _erase(self, a: int, b: int) -> None:
        for sets in (self.lines, self.parents):
            sets[a].discard(b)
            sets[b].discard(a)

    def is_noncollider(self, x: int, middle: int, z: int) -> bool:
        return z not in self.adjacent[x] and (min(x, z), middle, max(x, z)) not in self._ambiguous

    def rule_1(self) -> Iterator[Arrow]:
        """a -> b - c becomes b -> c."""
        for a, b in _listed(self.parents):
            yield from [(b, c) for c in self.lines[b] if self.is_noncollider(a, b, c)]

    def rule_2(self) -> Iterator[Arrow]:
        """a - b with a -> c -> b."""
        for a, b in _listed(self.lines):
            if any(a in self.parents[c] for c in self.parents[b]):
                yield a, b

    def rule_3(self) -> Iterator[Arrow]:
        """a - b with a - c -> b and a - d -> b."""
        for a, b in _listed(self.lines):
            between = self.lines[a] & self.parents[b]
            if any(self.is_noncollider(c, a, d) for c, d in combinations(between, 2)):
                yield a, b

    def rule_4(self) -> Iterator[Arrow]:
        """a - b with a - d -> c -> b, and c adjacent to a."""
        for a, b in _listed(self.lines):
            through = self.parents[b] & self.adjacent[a]
            starts = (d for c in through for d in self.parents[c] & self.lines[a])
            if any(d != b and self.is_noncollider(d, a, b) for d in starts):
                yield a, b


def _listed(tails: list[set[int]]) -> list[Arrow]:
    return [(a, b) for b, some in enumerate(tails) for a in sorted(some)]


def orient_classically(
    graph: Pdag, colliders: Ints, ambiguous: Ints, *, overwrite: bool, with_rule_4: bool
) -> list[Arrow]:
    """Orient in place. Return the edges that were pointed both ways; they are left as lines."""
    pattern = Pattern(graph, ambiguous)
    point = pattern.point_in_turn if overwrite else pattern.point_together
    point((end, middle) for x, middle, z in colliders.tolist() for end in (x, z))
    rules: list[Callable[[], Iterator[Arrow]]] = [pattern.rule_1, pattern.rule_2, pattern.rule_3]
    if with_rule_4:
        rules.append(pattern.rule_4)
    while sum(point(rule()) for rule in rules):
        pass
    for a, b in _listed(pattern.parents):
        graph.marks[a, b], graph.marks[b, a] = True, False
    return pattern.both_ways
