"""Unshielded triples: x - middle - z, with x and z not adjacent."""

import numpy as np

from core.graph.pdag.graph import Pdag, is_adjacent
from core.runtime.arrays import Bools, Ints
from core.runtime.jit import kernel


def unshielded_triples(graph: Pdag) -> Ints:
    """Rows (x, middle, z) with x < z, by ascending middle."""
    triples = np.empty((graph.degree @ (graph.degree - 1) // 2, 3), np.int64)
    return triples[: _list_triples(graph, triples)]


def are_colliders(graph: Pdag, triples: Ints) -> Bools:
    x, middle, z = triples.T
    leaves_middle: Bools = graph.marks[middle, x] | graph.marks[middle, z]
    return ~leaves_middle


@kernel
def _list_triples(graph: Pdag, triples: Ints) -> int:
    count = 0
    for middle in range(len(graph.degree)):
        for i in range(graph.degree[middle]):
            for j in range(i + 1, graph.degree[middle]):
                x, z = graph.adjacent[middle, i], graph.adjacent[middle, j]
                if not is_adjacent(graph, x, z):
                    triples[count, 0], triples[count, 2] = min(x, z), max(x, z)
                    triples[count, 1] = middle
                    count += 1
    return count
