"""Many graphs summed up: how often each pair was joined, and one graph of the frequent pairs."""

import math

import numpy as np
from numpy.typing import NDArray

from core.graph.marks import HEAD, TAIL, EndMark, marked_pairs
from core.graph.pdag.graph import Pdag, from_marks
from core.graph.pdag.impose import impose_arrows
from core.runtime.arrays import Ints
from core.search.space import SearchSpace


def count_marks(edges: NDArray[np.int16], p: int) -> tuple[Ints, Ints]:
    """The pairs a < b in many edge lists, most frequent first, and their counts.

    counts[pair, m, k] is how often the pair had the `EndMark` m at a and k at b.
    """
    a, b, at_a, at_b = marked_pairs(edges.astype(np.int64)).T
    keys, which = np.unique(a * p + b, return_inverse=True)
    shape = len(keys), len(EndMark), len(EndMark)
    cells = (which * len(EndMark) + at_a) * len(EndMark) + at_b
    counts = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
    order = np.argsort(-counts.sum(axis=(1, 2)), kind="stable")
    return np.column_stack(np.divmod(keys[order], p)), counts[order]


def consensus(pairs: Ints, counts: Ints, space: SearchSpace) -> Pdag:
    """Give each pair its most frequent mark, and a tie a line.

    Arrows go in most frequent first. One that would close a cycle stays a line or, if knowledge
    rules out its reverse, is dropped.
    """
    allowed, required, _, _ = space.constraints
    forward, backward = counts[:, TAIL, HEAD], counts[:, HEAD, TAIL]
    undirected = counts[:, TAIL, TAIL]
    count = np.maximum(forward, backward)
    directed = (count > undirected) & (forward != backward)
    arrows = np.where((forward > backward)[:, None], pairs, pairs[:, ::-1])[directed]
    a, b = arrows.T
    known = ~allowed[b, a]
    order = np.lexsort((*space.rank[arrows].T, -count[directed], ~known, ~required[a, b]))
    marks = np.zeros_like(allowed)
    marks[pairs, pairs[:, ::-1]] = True
    graph = from_marks(marks)
    refused = order[~impose_arrows(graph, arrows[order])]
    dropped = arrows[refused[known[refused]]]
    graph.marks[dropped, dropped[:, ::-1]] = False
    return from_marks(graph.marks)
