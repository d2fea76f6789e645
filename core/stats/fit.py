"""How well a whole graph fits."""

import math

import numpy as np

from core.graph.pdag.equivalence import extension
from core.graph.pdag.graph import Pdag, parents_of
from core.runtime.arrays import Ints
from core.runtime.jit import kernel
from core.stats.interface import Score, cost


def cost_of_class(score: Score, graph: Pdag, nodes: Ints | None = None) -> float:
    """The cost of the graph's members less the empty graph's, over some `nodes` or all.

    NaN if it extends to no DAG.
    """
    if (dag := extension(graph)) is None:
        return math.nan
    nodes = np.arange(len(dag.degree)) if nodes is None else nodes
    return _cost_of_dag(score, dag, nodes, np.empty_like(dag.degree))


@kernel
def _cost_of_dag(score: Score, dag: Pdag, nodes: Ints, parents: Ints) -> float:
    total = 0.0
    for v in nodes:
        size = parents_of(dag, v, parents)
        total += cost(score, v, parents[:size]) - cost(score, v, parents[:0])
    return total
