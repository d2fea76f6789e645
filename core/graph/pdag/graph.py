"""The graph type: a partially directed graph over the variables 0, 1, ..."""

from typing import NamedTuple

import numpy as np

from core.runtime.arrays import Bools, Ints, Shorts
from core.runtime.jit import inlined, inner, kernel


class Pdag(NamedTuple):
    """A matrix to look an edge up, and lists to visit a node's edges in time linear in them."""

    # marks[a, b] says the edge can be followed from a to b: it is a -> b, or a - b.
    marks: Bools
    # The first degree[v] cells of row v, in no particular order.
    adjacent: Shorts
    degree: Ints


def empty_graph(p: int) -> Pdag:
    return Pdag(np.zeros((p, p), np.bool_), np.empty((p, p), np.int16), np.zeros(p, np.int64))


def from_marks(marks: Bools) -> Pdag:
    p = len(marks)
    graph = Pdag(np.array(marks, np.bool_, order="C"), np.empty((p, p), np.int16), np.zeros(p, int))
    _list_neighbours(graph)
    return graph


def copy_graph(graph: Pdag) -> Pdag:
    copy = empty_graph(len(graph.degree))
    assign(copy, graph)
    return copy


def edge_list(graph: Pdag) -> Ints:
    """Rows (source, target, is directed), by ascending pair. A line starts at its lower end."""
    edges = np.empty((graph.degree.sum() // 2, 3), np.int64)
    _list_edges(graph, edges)
    return edges


@inlined
def is_adjacent(graph: Pdag, a: int, b: int) -> bool:
    return bool(graph.marks[a, b] | graph.marks[b, a])


@inlined
def is_arrow(graph: Pdag, a: int, b: int) -> bool:
    """a -> b"""
    return bool(graph.marks[a, b] and not graph.marks[b, a])


@inlined
def is_line(graph: Pdag, a: int, b: int) -> bool:
    """a - b"""
    return bool(graph.marks[a, b] and graph.marks[b, a])


@inlined
def orient(graph: Pdag, a: int, b: int) -> None:
    """Make the existing edge between a and b point at b."""
    graph.marks[a, b] = True
    graph.marks[b, a] = False


@inlined
def add_arrow(graph: Pdag, a: int, b: int) -> None:
    """Join a and b, which are not adjacent, by a -> b."""
    graph.marks[a, b] = True
    graph.adjacent[a, graph.degree[a]] = b
    graph.adjacent[b, graph.degree[b]] = a
    graph.degree[a] += 1
    graph.degree[b] += 1


@inner
def remove_edge(graph: Pdag, a: int, b: int) -> None:
    for v, gone in ((a, b), (b, a)):
        graph.marks[v, gone] = False
        graph.degree[v] -= 1
        for i in range(graph.degree[v]):
            if graph.adjacent[v, i] == gone:
                graph.adjacent[v, i] = graph.adjacent[v, graph.degree[v]]
                break


@inner
def parents_of(graph: Pdag, v: int, out: Ints) -> int:
    """Write v's parents to `out`, and return how many there are."""
    count = 0
    for i in range(graph.degree[v]):
        u = graph.adjacent[v, i]
        if not graph.marks[v, u]:
            out[count] = u
            count += 1
    return count


@kernel
def assign(graph: Pdag, source: Pdag) -> None:
    """Make `graph` equal to `source`, in time linear in their edges."""
    for v in range(len(graph.degree)):
        assign_node(graph, source, v)


@inlined
def assign_node(graph: Pdag, source: Pdag, v: int) -> None:
    """Copy v's side of each of its edges."""
    for i in range(graph.degree[v]):
        graph.marks[v, graph.adjacent[v, i]] = False
    graph.degree[v] = source.degree[v]
    for i in range(source.degree[v]):
        u = graph.adjacent[v, i] = source.adjacent[v, i]
        graph.marks[v, u] = source.marks[v, u]


@kernel
def _list_neighbours(graph: Pdag) -> None:
    for a in range(len(graph.degree)):
        for b in range(len(graph.degree)):
            if graph.marks[a, b] and (a < b or not graph.marks[b, a]):
                add_arrow(graph, a, b)


@kernel
def _list_edges(graph: Pdag, edges: Ints) -> None:
    count = 0
    for a in range(len(graph.degree)):
        first = count
        for i in range(graph.degree[a]):
            b = graph.adjacent[a, i]
            if b > a:
                at = count
                while at > first and edges[at - 1, 1] > b:
                    edges[at, 1] = edges[at - 1, 1]
                    at -= 1
                edges[at, 1] = b
                count += 1
        for row in range(first, count):
            b = edges[row, 1]
            edges[row, 0], edges[row, 1] = (a, b) if graph.marks[a, b] else (b, a)
            edges[row, 2] = not is_line(graph, a, b)
