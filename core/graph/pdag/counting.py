"""The size of a class, by clique picking (Wienöbst, Bannach and Liśkiewicz, 2021).

Nodes connected by lines form a chordal graph, which is directed apart from the rest. Each of its
members starts with some maximal clique, and that choice splits what remains into smaller graphs
of the same sort. Known arrows rule out some choices, and some orders within a clique.
"""

from collections import Counter
from collections.abc import Iterable
from math import factorial, prod
from typing import NamedTuple

from core.graph.pdag.members import Arc, DagClass
from core.graph.pdag.relatives import Relatives, reachable
from core.runtime.context import Context

Nodes = frozenset[int]

# Counting the orders that respect arbitrary arrows is #P-hard, so it is given this many steps.
MAX_ORDER_STEPS = 3_000_000


class _TooHard(Exception):
    pass


class _Flower(NamedTuple):
    """The cliques beyond a separator that stay connected once its nodes come first."""

    # Each clique, after the one it was reached from; the first has none.
    steps: list[Arc]
    # The tree's edges that lead on to other flowers.
    exits: list[Arc]


def count_members(dags: DagClass, context: Context) -> int | None:
    """None if known arrows make it too hard; a CPDAG takes polynomial time."""
    position = {v: at for at, v in enumerate(dags.order)}
    orders = _Orders(dags.mpdag, context)
    total, counted = 1, set[int]()
    try:
        for v in dags.order:
            if dags.mpdag.siblings[v] and v not in counted:
                component = reachable([v], dags.mpdag.siblings)
                counted |= component
                tree = _CliqueTree(sorted(component, key=position.__getitem__), dags.member)
                total *= _count_component(tree, orders, context)
    except _TooHard:
        return None
    return total


class _CliqueTree:
    """The maximal cliques of a component, joined so that those holding a node are connected."""

    def __init__(self, order: list[int], member: Relatives) -> None:
        self.cliques: list[Nodes] = []
        self.neighbours: list[list[int]] = []
        self.separators: dict[Arc, Nodes] = {}
        # A member has no collider here, so each node's parents lie in the clique of the last one.
        position = {v: at for at, v in enumerate(order)}
        home: dict[int, int] = {}
        latest_with: dict[Nodes, int] = {}
        for v in order:
            parents = frozenset(u for u in member.parents[v] if u in position)
            base = home[max(parents, key=position.__getitem__)] if parents else None
            if base is not None and self.cliques[base] == parents:
                home[v] = base
                self.cliques[base] |= {v}
                continue
            home[v] = len(self.cliques)
            self.cliques.append(parents | {v})
            self.neighbours.append([])
            if base is not None:
                # Cliques on one separator form a path, since a star would cost quadratic time.
                self._join(latest_with.get(parents, base), home[v], parents)
                latest_with[parents] = home[v]

    def _join(self, a: int, b: int, separator: Nodes) -> None:
        self.neighbours[a].append(b)
        self.neighbours[b].append(a)
        self.separators[a, b] = self.separators[b, a] = separator

    def flower(self, entry: Arc, separator: Nodes) -> _Flower:
        steps, exits = [entry], list[Arc]()
        for before, clique in steps:
            for after in self.neighbours[clique]:
                if after != before:
                    is_inside = separator < self.separators[clique, after]
                    (steps if is_inside else exits).append((clique, after))
        return _Flower(steps, exits)


def _count_component(tree: _CliqueTree, orders: "_Orders", context: Context) -> int:
    flowers: dict[Arc, _Flower] = {}
    sizes: dict[Arc, int] = {}

    def count(flower: _Flower, separator: Nodes) -> int:
        """The ways to direct a flower's nodes, less its separator."""
        inward = flower.steps[1:]
        inside = {clique for _, clique in flower.steps}
        # The ways to direct everything past a tree edge. Each needs those farther on.
        beyond: dict[Arc, int] = {}
        for edge in [*reversed(inward), *((b, a) for a, b in inward)]:
            context.raise_if_stopped()
            onward = (beyond[exit] for exit in flowers[edge].exits if exit[1] in inside)
            beyond[edge] = sizes[edge] * prod(onward)
        # An order that starts with a separator above its clique is counted at a clique up there.
        above: dict[int, list[Nodes]] = {}
        total = 0
        for before, clique in flower.steps:
            nodes = tree.cliques[clique] - separator
            above[clique] = []
            if before in inside:
                shared = tree.separators[before, clique] - separator
                above[clique] = [*(start for start in above[before] if start < shared), shared]
            rest = prod(beyond[clique, c] for c in tree.neighbours[clique] if c in inside)
            total += rest and rest * orders.avoiding(nodes, above[clique])
        return total

    # The separators within a flower are larger than its own, so their flowers are counted first.
    for edge, separator in sorted(tree.separators.items(), key=lambda item: -len(item[1])):
        flower = flowers[edge] = tree.flower(edge, separator)
        nodes = frozenset().union(*(tree.cliques[clique] for _, clique in flower.steps))
        sizes[edge] = count(flower, separator) if orders.can_start(nodes, separator) else 0
    return count(tree.flower((-1, 0), frozenset()), frozenset())


class _Orders:
    """Counts the orders of a clique's nodes that respect the known arrows."""

    def __init__(self, graph: Relatives, context: Context) -> None:
        self.graph = graph
        self.context = context
        self.counts: dict[Nodes, int] = {}
        self.steps_left = MAX_ORDER_STEPS

    def can_start(self, nodes: Nodes, start: Nodes) -> bool:
        return all(nodes & self.graph.parents[v] <= start for v in start)

    def avoiding(self, nodes: Nodes, starts: list[Nodes]) -> int:
        """The orders that begin with none of `starts`, each of which holds the one before."""
        counts: dict[Nodes, int] = {}
        for whole in [*starts, nodes]:
            counts[whole] = self.of(whole) - sum(
                count * self.of(whole - start)
                for start, count in counts.items()
                if self.can_start(whole, start)
            )
        return counts[nodes]

    def of(self, nodes: Nodes) -> int:
        if nodes not in self.counts:
            self.context.raise_if_stopped()
            # Groups that no arrow joins interleave freely.
            count = factorial(len(nodes))
            for group in self._groups(nodes):
                count = count // factorial(len(group)) * self._of_group(group)
            self.counts[nodes] = count
        return self.counts[nodes]

    def _groups(self, nodes: Nodes) -> Iterable[set[int]]:
        related = {v: (self.graph.parents[v] | self.graph.children[v]) & nodes for v in nodes}
        left = {v for v in nodes if related[v]}
        while left:
            group = reachable([left.pop()], related)
            left -= group
            yield group

    def _of_group(self, group: set[int]) -> int:
        """Place the nodes one at a time, keeping the number of ways to reach each placed set."""
        bit = {v: 1 << at for at, v in enumerate(group)}
        # Twins, such as the members of a tier, are placed in one order and permuted afterwards.
        twins: dict[tuple[int, int], list[int]] = {}
        needs: dict[int, int] = {}
        for v in group:
            parents = sum(bit[u] for u in self.graph.parents[v] & group)
            children = sum(bit[u] for u in self.graph.children[v] & group)
            earlier = twins.setdefault((parents, children), [])
            needs[bit[v]] = parents | sum(earlier)
            earlier.append(bit[v])
        ways = Counter({0: prod(factorial(len(alike)) for alike in twins.values())})
        for _ in group:
            self.steps_left -= len(ways) * len(group)
            if self.steps_left < 0:
                raise _TooHard
            before, ways = ways, Counter()
            for placed, count in before.items():
                for node, needed in needs.items():
                    if placed & (node | needed) == needed:
                        ways[placed | node] += count
        return ways.total()
