"""Independence tests that need no data: they look the answer up in a list, or in a DAG."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from core.graph.lagged import refuse_lags
from core.graph.named import from_model
from core.graph.pdag.members import one_member
from core.models.errors import InvalidInput
from core.models.inputs import DagInput, OracleInput
from core.runtime.context import Context
from core.runtime.limits import DEFAULT_LIMITS, Limits
from core.stats.bound import IndependenceTest
from core.stats.oracles.answers import dag_answers, index_statements, listed_answers
from core.stats.oracles.statements import is_faithful, read_statements

_BUDGET = 2**22


@dataclass(frozen=True)
class Oracle:
    names: list[str]
    test: IndependenceTest
    # Whether some DAG has exactly the listed statements. None for a DAG.
    is_faithful: Callable[[Context], bool] | None


def oracle_for(source: OracleInput, limits: Limits = DEFAULT_LIMITS) -> Oracle:
    if isinstance(source, DagInput):
        return _dag_oracle(source)
    p, statements = len(source.variables), read_statements(source, limits)
    return Oracle(
        source.variables,
        IndependenceTest(
            partial(listed_answers, index_statements(statements, p), p),
            _BUDGET,
            max_given=max(map(len, statements), default=0),
        ),
        partial(is_faithful, statements, p, source.max_given),
    )


def _dag_oracle(source: DagInput) -> Oracle:
    refuse_lags(source.graph, "The input `dag` needs a graph of one step")
    for edge in source.graph.edges:
        if edge.type != "directed":
            message = f"The input must be a DAG, but {edge.source} - {edge.target} is {edge.type}."
            raise InvalidInput("not_a_dag", message, [edge.source, edge.target])
    nodes = [*source.variables, *source.hidden]
    dag, _ = one_member(from_model(source.graph, nodes), nodes)
    # With none hidden, any two nodes without an edge are separated by the parents of one of them.
    largest = None if source.hidden else int(dag.marks.sum(axis=0).max())
    return Oracle(
        source.variables, IndependenceTest(partial(dag_answers, dag), _BUDGET, largest), None
    )
