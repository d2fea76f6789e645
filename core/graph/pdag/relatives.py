"""A graph as sets of relatives, for algorithms that are written in sets."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from core.graph.pdag.graph import Pdag, edge_list


class Relatives(NamedTuple):
    parents: list[set[int]]
    children: list[set[int]]
    # The other ends of a node's lines.
    siblings: list[set[int]]
    adjacent: list[set[int]]


def relatives_of(graph: Pdag) -> Relatives:
    relatives = Relatives(*([set[int]() for _ in graph.degree] for _ in Relatives._fields))
    for a, b, directed in edge_list(graph).tolist():
        (relatives.children if directed else relatives.siblings)[a].add(b)
        (relatives.parents if directed else relatives.siblings)[b].add(a)
        relatives.adjacent[a].add(b)
        relatives.adjacent[b].add(a)
    return relatives


def reachable(
    starts: Iterable[int], steps: Sequence[set[int]] | Mapping[int, set[int]]
) -> set[int]:
    """The starts, and all that repeated steps lead to: along `parents`, their ancestors."""
    found = set(starts)
    waiting = list(found)
    while waiting:
        new = steps[waiting.pop()] - found
        found |= new
        waiting += new
    return found


def directed_cycle(parents: Sequence[set[int]]) -> list[int]:
    """A cycle of arrows with its first node repeated at the end, or nothing."""
    try:
        TopologicalSorter(dict(enumerate(parents))).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []
