"""Orienting a skeleton so that the result is always an equivalence class.

Finite samples give colliders that clash, and skeletons that need a collider nobody found. So the
colliders are imposed strongest first, the graph is completed to a DAG at the least cost in
evidence, and that DAG's class is the result.
"""

import numpy as np

from core.graph.pdag.graph import Pdag, orient
from core.graph.pdag.impose import impose_colliders
from core.runtime.arrays import Ints
from core.runtime.jit import kernel
from core.search.pc.colliders import Triples, far_end


def orient_to_dag(graph: Pdag, triples: Triples, scores: Ints, rank: Ints) -> None:
    """Direct every line in place. A triple's score is positive if the tests favour a collider."""
    favoured = scores > 0
    rows = triples.rows[favoured]
    x, middle, z = rank[rows].T
    impose_colliders(
        graph, rows[np.lexsort((np.maximum(x, z), np.minimum(x, z), middle, -scores[favoured]))]
    )
    p = len(rank)
    _complete(graph, triples, np.maximum(-scores, 0) + 1, rank, *np.zeros((2, p), np.int64))


@kernel
def _complete(
    graph: Pdag, triples: Triples, against: Ints, rank: Ints, price: Ints, children: Ints
) -> None:
    """Repeatedly take away the sink whose new colliders have the least evidence against them."""
    p, rows, gone = len(rank), triples.rows, -1
    for t in range(len(rows)):
        x, middle, z = rows[t, 0], rows[t, 1], rows[t, 2]
        if not (graph.marks[middle, x] or graph.marks[middle, z]):
            against[t] = 0  # already a collider
        price[middle] += against[t]
    for v in range(p):
        for i in range(graph.degree[v]):
            children[v] += not graph.marks[graph.adjacent[v, i], v]
    for _ in range(p):
        sink = -1
        for v in range(p):
            if children[v] == 0 and (sink < 0 or (price[v], rank[v]) < (price[sink], rank[sink])):
                sink = v
        children[sink] = gone
        for i in range(graph.degree[sink]):
            u = graph.adjacent[sink, i]
            if children[u] != gone:
                children[u] -= not graph.marks[sink, u]
                orient(graph, u, sink)
        for side in triples.sides[triples.start[sink] : triples.start[sink + 1]]:
            if children[far_end(rows, side)] != gone:
                price[rows[side >> 1, 1]] -= against[side >> 1]
