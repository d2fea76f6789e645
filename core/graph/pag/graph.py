"""The graph type for hidden causes, over the variables 0, 1, ... It holds a PAG or a MAG."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.graph import marks
from core.graph.pdag.graph import Pdag, from_marks
from core.models.graph import MarkReason
from core.runtime.arrays import Bools, Bytes, Ints
from core.runtime.jit import inlined

# The end marks as plain numbers, which kernels compare with the cells of an array.
NO_EDGE, TAIL, HEAD, CIRCLE = -1, int(marks.TAIL), int(marks.HEAD), int(marks.CIRCLE)

REASONS: tuple[MarkReason, ...] = (
    "undetermined",
    "propagated",
    "consistency",
    "collider",
    "knowledge",
    "time",
    "intervention",
)
UNDETERMINED, PROPAGATED, CONSISTENCY, COLLIDER, KNOWLEDGE, TIME, INTERVENTION = range(len(REASONS))


class Pag(NamedTuple):
    # ends[a, b] is the mark at b of the edge between a and b, or NO_EDGE.
    ends: NDArray[np.int8]
    # Why ends[a, b] is what it is, as a place in REASONS.
    why: Bytes
    # The first degree[v] cells of row v, ascending.
    adjacent: Ints
    degree: Ints


def pag_from_ends(ends: NDArray[np.int8]) -> Pag:
    p, (a, b) = len(ends), np.divmod(np.flatnonzero(ends != NO_EDGE), len(ends))
    degree = np.bincount(a, minlength=p)
    adjacent = np.zeros((p, degree.max(initial=0)), np.int64)
    adjacent[a, np.arange(len(a)) - (degree.cumsum() - degree)[a]] = b
    return Pag(np.array(ends, np.int8, order="C"), np.zeros((p, p), np.uint8), adjacent, degree)


def copy_pag(graph: Pag) -> Pag:
    """Its marks are its own, but it shares the graph's lists, so neither may lose an edge."""
    return graph._replace(ends=graph.ends.copy(), why=graph.why.copy())


def circles(is_adjacent: Bools) -> NDArray[np.int8]:
    """The ends of a skeleton, with every edge o-o."""
    return np.where(is_adjacent, np.int8(CIRCLE), np.int8(NO_EDGE))


def skeleton_of(graph: Pag) -> Pdag:
    """Every edge as a line. It has no room for more."""
    return Pdag(graph.ends != NO_EDGE, graph.adjacent.astype(np.int16), graph.degree)


def renumbered(graph: Pag, order: Ints) -> Pag:
    """The graph whose node v is this one's order[v]."""
    return pag_from_ends(graph.ends[order][:, order])._replace(why=graph.why[order].take(order, 1))


def remove_edge(graph: Pag, a: int, b: int) -> None:
    for v, gone in ((a, b), (b, a)):
        others = graph.adjacent[v, : graph.degree[v]]
        graph.adjacent[v, : len(others) - 1] = others[others != gone]
        graph.degree[v] -= 1
        graph.ends[v, gone], graph.why[v, gone] = NO_EDGE, UNDETERMINED


def pag_from_edges(edges: Ints, p: int) -> Pag:
    ends = np.full((p, p), NO_EDGE, np.int8)
    a, b, at_a, at_b = marks.marked_pairs(edges).T
    ends[b, a], ends[a, b] = at_a, at_b
    return pag_from_ends(ends)


def pag_edges(graph: Pag) -> Ints:
    """The edge list, by ascending pair. An edge with equal marks starts at its lower end."""
    a, b = np.nonzero(np.triu(graph.ends != NO_EDGE))
    return marks.typed_edges(np.column_stack((a, b, graph.ends[b, a], graph.ends[a, b])))


def possible_arrows(graph: Pag) -> Pdag:
    """Each --> and o-> as an arrow, and each other edge as a line."""
    is_head = graph.ends == HEAD
    return from_marks((graph.ends != NO_EDGE) & (is_head | ~is_head.T))


@inlined
def are_apart(graph: Pag, a: int, b: int) -> bool:
    return bool(a != b and graph.ends[a, b] == NO_EDGE)


@inlined
def is_parent(graph: Pag, a: int, b: int) -> bool:
    """a --> b"""
    return bool(graph.ends[a, b] == HEAD and graph.ends[b, a] == TAIL)


@inlined
def may_lead(graph: Pag, a: int, b: int) -> bool:
    """Whether a may be b's parent: a --> b, a o-> b or a o-o b."""
    return bool(graph.ends[a, b] > TAIL and graph.ends[b, a] != HEAD)
