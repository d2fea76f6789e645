"""How well a whole DAG fits."""

from core.arrays import Ints
from core.graph.pdag import Pdag, parents_of
from core.jit import kernel
from core.stats.interface import Score, cost


@kernel
def cost_of_dag(score: Score, dag: Pdag, parents: Ints) -> float:
    """The DAG's cost less the empty graph's. `parents` is scratch, a cell for each variable."""
    total = 0.0
    for v in range(len(dag.degree)):
        for size, sign in ((parents_of(dag, v, parents), 1.0), (0, -1.0)):
            total += sign * cost(score, v, parents[:size])
    return total
