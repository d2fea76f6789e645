"""Covariate adjustment for the total effect of x on y, in a DAG, a CPDAG or an MPDAG.

Once a class is amenable, all its members have the same valid sets and the same optimal one
(Perković, Kalisch and Maathuis, 2017; Henckel, Perković and Maathuis, 2022). So only
`open_first_step` looks at the class, and the rest look at one member.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from core.graph.pdag.relatives import Relatives, reachable
from core.runtime.context import Context


def open_first_step(graph: Relatives, x: int, y: int) -> int | None:
    """A sibling of x through which x causes y in some member. With none, the class is amenable.

    The shortest such path has no shielded triple after x, and every path without one that follows
    lines and arrows is causal in some member.
    """
    if y in graph.siblings[x]:
        return y
    barred = graph.parents[x] | graph.siblings[x] | {x}
    untried = [(c | s) - barred for c, s in zip(graph.children, graph.siblings, strict=True)]
    waiting = deque(
        (first, first, b) for first in sorted(graph.siblings[x]) for b in untried[first]
    )
    while waiting:
        first, a, b = waiting.popleft()
        if b == y:
            return first
        onward = untried[b] - graph.adjacent[a] - {a}
        untried[b] -= onward
        waiting.extend((first, b, c) for c in onward)
    return None


def causal_nodes(dag: Relatives, x: int, y: int) -> set[int]:
    """The nodes after x on the directed paths from x to y."""
    return reachable(dag.children[x], dag.children) & reachable([y], dag.parents)


def optimal_set(dag: Relatives, x: int, y: int) -> set[int] | None:
    """The parents of the causal nodes, less those nodes and x. None if x does not cause y."""
    causal = causal_nodes(dag, x, y)
    return {u for v in causal for u in dag.parents[v]} - causal - {x} if causal else None


class _Side(NamedTuple):
    inside: set[int]
    boundary: frozenset[int]
    # The families that have a node inside, each known by its child.
    families: set[int]


class MoralGraph:
    """The ancestors of x and y with each family joined up, less the first arrows of causal paths.

    Relatives are kept whole, because a node with k parents would add k * k edges.
    """

    def __init__(self, dag: Relatives, x: int, y: int, barred: Collection[int] = ()) -> None:
        causal = causal_nodes(dag, x, y)
        ancestors = reachable([x, y], dag.parents)
        self.family = {
            v: (dag.parents[v] - {x} if v in causal else dag.parents[v]) | {v} for v in ancestors
        }
        self.families_with: dict[int, set[int]] = {v: set() for v in ancestors}
        for child, family in self.family.items():
            for v in family:
                self.families_with[v].add(child)
        # Among these ancestors, the only descendants of causal nodes are causal nodes.
        self.adjustable = frozenset(ancestors - causal - {x, y, *barred})

    def side(self, starts: Iterable[int], walls: frozenset[int]) -> _Side:
        """What can be reached from `starts` without passing through `walls`."""
        inside, boundary, families = set(starts), set(), set[int]()
        waiting = list(inside)
        while waiting:
            for child in self.families_with[waiting.pop()] - families:
                families.add(child)
                for v in self.family[child] - inside:
                    if v in walls:
                        boundary.add(v)
                    else:
                        inside.add(v)
                        waiting.append(v)
        return _Side(inside, frozenset(boundary), families)


def minimal_sets(
    dag: Relatives, x: int, y: int, context: Context, barred: Collection[int] = ()
) -> Iterator[frozenset[int]]:
    """The minimal valid sets without `barred`: the moral graph's minimal separators of x and y.

    Start with the one nearest x. Every other is reached by pushing a separator past one of its
    nodes, towards y (Kloks and Kratsch, 1998).
    """
    moral = MoralGraph(dag, x, y, barred)
    around_y = moral.side([y], moral.adjustable)
    if x in around_y.inside:
        return
    nearest = moral.side([y], moral.side([x], moral.adjustable).boundary)
    yield nearest.boundary
    waiting, seen = deque([nearest]), {nearest.boundary}
    while waiting:
        far = waiting.popleft()
        movable = sorted(far.boundary - around_y.boundary)
        # Nodes that touch y's side through the same families lead to the same separator.
        distinct = {frozenset(moral.families_with[v] & far.families): v for v in movable}
        for v in distinct.values():
            context.raise_if_stopped()
            passed = moral.side([v], moral.adjustable).boundary
            pushed = moral.side([y], (far.boundary | passed) - {v})
            if pushed.boundary not in seen:
                seen.add(pushed.boundary)
                waiting.append(pushed)
                yield pushed.boundary
