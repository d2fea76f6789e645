"""Independence tests that need no data: they look the answer up in a list, or in a DAG."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from core.context import Context
from core.errors import InvalidInput
from core.graph.members import one_member
from core.graph.named import from_model
from core.models.inputs import DagInput, OracleInput
from core.stats.interface import Test
from core.stats.oracles.answers import dag_answers, index_statements, listed_answers
from core.stats.oracles.statements import is_faithful, read_statements


@dataclass(frozen=True)
class Oracle:
    names: list[str]
    # A fresh test, with its own scratch.
    build: Callable[[], Test]
    # No larger set separates anything.
    max_given: int | None
    # Whether some DAG has exactly the listed statements. None for a DAG.
    is_faithful: Callable[[Context], bool] | None


def oracle_for(source: OracleInput) -> Oracle:
    if isinstance(source, DagInput):
        return _dag_oracle(source)
    p, statements = len(source.variables), read_statements(source)
    return Oracle(
        source.variables,
        partial(listed_answers, index_statements(statements, p), p),
        max(map(len, statements), default=0),
        partial(is_faithful, statements, p, source.max_given),
    )


def _dag_oracle(source: DagInput) -> Oracle:
    for edge in source.graph.edges:
        if edge.type == "undirected":
            message = f"The input must be a DAG, but {edge.source} - {edge.target} is undirected."
            raise InvalidInput("not_a_dag", message, [edge.source, edge.target])
    dag, _ = one_member(from_model(source.graph), source.graph.nodes)
    # Any two nodes without an edge are separated by the parents of one of them.
    most_parents = int(dag.marks.sum(axis=0).max())
    return Oracle(source.graph.nodes, partial(dag_answers, dag), most_parents, None)
