"""Graphs with lags: one node a variable for users, and one a variable and lag inside."""

from collections.abc import Sequence

from core.models.errors import InvalidInput
from core.models.graph import AnyGraph, GraphInput, lagged_name


def unrolled_names(variables: Sequence[str], lags: int | None) -> list[str]:
    return [lagged_name(name, lag) for lag in range(1 + (lags or 0)) for name in variables]


def unrolled(graph: AnyGraph, lags: int | None = None) -> AnyGraph:
    """One window of the graph, with the edges that end in its last step."""
    if not (lags := max(lags or 0, graph.lags or 0)):
        return graph
    edges = [
        edge.model_copy(update={"source": lagged_name(edge.source, edge.lag or 0), "lag": None})
        for edge in graph.edges
    ]
    nodes = unrolled_names(graph.nodes, lags)
    return GraphInput.model_construct(kind=graph.kind, nodes=nodes, edges=edges)


def refuse_lags(graph: AnyGraph, need: str) -> None:
    """`need` begins the message, and says what a graph with lags cannot serve."""
    if graph.lags:
        message = f"{need}, but the graph has `lags`: its edges join different steps in time."
        raise InvalidInput("lags_not_supported", message)
