"""An edge's strength: the partial correlation of its ends given the parents of both."""

import math

import numpy as np

from core.data.statistics import Correlations
from core.graph.pdag.graph import Pdag, is_arrow
from core.runtime.arrays import Bytes, Floats, Ints
from core.runtime.cholesky import factorise
from core.runtime.jit import is_raised, kernel


def strengths(correlations: Correlations, graph: Pdag, edges: Ints, stop: Bytes) -> Floats:
    """Each end speaks through its first column. NaN where the parents determine an end."""
    q = len(correlations.matrix)
    out = np.full(len(edges), np.nan)
    scratch = np.empty(q, np.int64), np.empty((q, q))
    _strengths(correlations.matrix, correlations.blocks.offsets, graph, edges, *scratch, out, stop)
    return out


@kernel
def _strengths(
    correlation: Floats,
    offsets: Ints,
    graph: Pdag,
    edges: Ints,
    columns: Ints,
    lower: Floats,
    out: Floats,
    stop: Bytes,
) -> None:
    for row in range(len(edges)):
        a, b = edges[row, 0], edges[row, 1]
        if offsets[a] == offsets[a + 1] or offsets[b] == offsets[b + 1] or is_raised(stop):
            continue
        size = 0
        for end in (a, b):
            for i in range(graph.degree[end]):
                u = graph.adjacent[end, i]
                counted = end == b and is_arrow(graph, u, a)
                if is_arrow(graph, u, end) and u != a and not counted:
                    for column in range(offsets[u], offsets[u + 1]):
                        columns[size] = column
                        size += 1
        columns[size], columns[size + 1] = offsets[a], offsets[b]
        factorise(correlation, columns[: size + 2], lower, 0)
        if lower[size, size] > 0 and lower[size + 1, size + 1] > 0:
            ratio = lower[size + 1, size] * lower[size + 1, size + 1]
            out[row] = ratio / math.sqrt(1 + ratio * ratio)
