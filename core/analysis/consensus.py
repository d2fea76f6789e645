"""Many graphs summed up: how often each pair was joined, and one graph of the frequent pairs."""

import numpy as np
from numpy.typing import NDArray

from core.arrays import Ints
from core.graph.impose import impose_arrows
from core.graph.pdag import Pdag, from_marks
from core.search.problem import Problem

FORWARD, BACKWARD, UNDIRECTED = range(3)


def tally_pairs(edges: NDArray[np.int16], problem: Problem) -> tuple[Ints, Ints]:
    """The pairs a < b in many edge lists, most frequent first, and their counts by mark."""
    p = len(problem.names)
    source, target, directed = edges.T.astype(np.int64)
    mark = np.where(directed, np.where(source < target, FORWARD, BACKWARD), UNDIRECTED)
    keys = np.minimum(source, target) * p + np.maximum(source, target)
    keys, which = np.unique(keys, return_inverse=True)
    counts = np.bincount(3 * which + mark, minlength=3 * len(keys)).reshape(-1, 3)
    order = np.argsort(-counts.sum(axis=1), kind="stable")
    return np.column_stack(np.divmod(keys[order], p)), counts[order]


def consensus(pairs: Ints, counts: Ints, problem: Problem) -> Pdag:
    """Give each pair its most frequent mark, and a tie a line.

    Arrows go in most frequent first. One that would close a cycle stays a line or, if knowledge
    rules out its reverse, is dropped.
    """
    allowed, required, _, _ = problem.constraints
    forward, backward, undirected = counts.T
    count = np.maximum(forward, backward)
    directed = (count > undirected) & (forward != backward)
    arrows = np.where((forward > backward)[:, None], pairs, pairs[:, ::-1])[directed]
    a, b = arrows.T
    known = ~allowed[b, a]
    order = np.lexsort((*problem.rank[arrows].T, -count[directed], ~known, ~required[a, b]))
    marks = np.zeros_like(allowed)
    marks[pairs, pairs[:, ::-1]] = True
    graph = from_marks(marks)
    refused = order[~impose_arrows(graph, arrows[order])]
    dropped = arrows[refused[known[refused]]]
    graph.marks[dropped, dropped[:, ::-1]] = False
    return from_marks(graph.marks)
