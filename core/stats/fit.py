"""How well a whole graph fits."""

import math

import numpy as np

from core.graph.pdag.equivalence import extension
from core.graph.pdag.graph import Pdag, parents_of
from core.runtime.arrays import Ints
from core.runtime.jit import kernel
from core.stats.interface import Score, cost


def cost_of_class(score: Score, graph: Pdag) -> float:
    """The cost of the graph's members less the empty graph's. NaN if it extends to no DAG."""
    dag = extension(graph)
    return math.nan if dag is None else _cost_of_dag(score, dag, np.empty_like(dag.degree))


@kernel
def _cost_of_dag(score: Score, dag: Pdag, parents: Ints) -> float:
    total = 0.0
    for v in range(len(dag.degree)):
        size = parents_of(dag, v, parents)
        total += cost(score, v, parents[:size]) - cost(score, v, parents[:0])
    return total
