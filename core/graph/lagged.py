"""Graphs with lags: one node a variable for users, and one a variable and lag inside."""

import re
from collections.abc import Sequence
from itertools import product
from typing import Any

from core.models.errors import InvalidInput
from core.models.graph import AnyGraph, EdgeInput, GraphInput, lagged_name

# No user's node has an empty name.
_HISTORY = ""


def unrolled_names(variables: Sequence[str], lags: int | None) -> list[str]:
    return [lagged_name(name, lag) for lag in range(1 + (lags or 0)) for name in variables]


def unrolled(graph: AnyGraph, lags: int | None = None) -> AnyGraph:
    """One window of the graph, with the edges that end in its last step."""
    if not (lags := max(lags or 0, graph.lags or 0)):
        return graph
    edges: list[Any] = [
        edge.model_copy(update={"source": lagged_name(edge.source, edge.lag or 0), "lag": None})
        for edge in graph.edges
    ]
    nodes = unrolled_names(graph.nodes, lags)
    return GraphInput.model_construct(kind=graph.kind, nodes=nodes, edges=edges)


def spread(graph: AnyGraph, steps: int, common: Sequence[str] = ()) -> AnyGraph:
    """The graph's edges into each of the last `steps` + 1 steps, whose nodes `common` all cause.

    The nodes further back are related in ways that are not drawn, which a hidden node stands for.
    """
    if not (steps or graph.lags or common):
        return graph
    drawn, nodes = (unrolled_names(graph.nodes, steps + more) for more in (0, graph.lags or 0))
    edges = [
        EdgeInput.model_construct(
            source=lagged_name(edge.source, step + (edge.lag or 0)),
            target=lagged_name(edge.target, step),
            type=edge.type,
        )
        for step in range(steps + 1)
        for edge in graph.edges
    ]
    arrows = [*product(common, drawn), *product([_HISTORY], [*nodes[len(drawn) :], *common])]
    edges += [EdgeInput.model_construct(source=a, target=b) for a, b in arrows]
    return GraphInput.model_construct(
        kind=graph.kind, nodes=[*nodes, *common, _HISTORY], edges=edges
    )


def split_name(name: str) -> tuple[str, int]:
    """The variable and the lag that `lagged_name` was given."""
    match = re.fullmatch(r"(.+)\[t-([1-9]\d{0,2})\]", name, re.DOTALL)
    return (match[1], int(match[2])) if match else (name, 0)


def refuse_lags(graph: AnyGraph, need: str) -> None:
    """`need` begins the message, and says what a graph with lags cannot serve."""
    if graph.lags:
        message = f"{need}, but the graph has `lags`: its edges join different steps in time."
        raise InvalidInput("lags_not_supported", message)
