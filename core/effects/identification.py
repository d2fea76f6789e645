"""From a graph to adjustment sets, by the rules of the graph's kind."""

from collections.abc import Callable

from core.effects import classes, pags
from core.effects.finding import Finding, Query
from core.models.graph import AnyGraph, GraphKind

# A kind that is not listed stands for a class of DAGs.
IDENTIFIERS: dict[GraphKind | None, Callable[[AnyGraph, Query], Finding]] = {"pag": pags.finding}


def finding_of(graph: AnyGraph, query: Query) -> Finding:
    return IDENTIFIERS.get(graph.kind, classes.finding)(graph, query)
