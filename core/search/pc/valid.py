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
    p, keys = len(rank), np.empty((2, len(scores)), np.int64)
    favoured = _priorities(triples.rows, scores, rank, keys)
    impose_colliders(graph, triples.rows.take(np.lexsort(keys)[:favoured], 0))
    price, children = np.zeros(p, np.int64), np.zeros(p, np.int64)
    _complete(graph, triples, np.maximum(1 - scores, 1), rank, price, children)


@kernel
def _priorities(rows: Ints, scores: Ints, rank: Ints, keys: Ints) -> int:
    """Keys that sort the triples by score, and ties by name. Return how many are favoured."""
    p, favoured = len(rank), 0
    for t in range(len(rows)):
        x, middle, z = rank[rows[t, 0]], rank[rows[t, 1]], rank[rows[t, 2]]
        keys[0, t], keys[1, t] = (middle * p + min(x, z)) * p + max(x, z), -scores[t]
        favoured += scores[t] > 0
    return favoured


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
