"""Between the graph type and the models that users see."""

from collections.abc import Sequence

import numpy as np

from core.graph.equivalence import kind_of
from core.graph.pdag import Pdag, edge_list, from_marks
from core.models.graph import AnyGraph, EdgeType, Graph, GraphKind

EDGE_TYPES: tuple[EdgeType, EdgeType] = ("undirected", "directed")


def from_model(graph: AnyGraph, names: Sequence[str] | None = None) -> Pdag:
    """Number the nodes as in `names`, by default the graph's own."""
    index = {name: v for v, name in enumerate(graph.nodes if names is None else names)}
    marks = np.zeros((len(index), len(index)), np.bool_)
    for edge in graph.edges:
        a, b = index[edge.source], index[edge.target]
        marks[a, b] = True
        marks[b, a] = edge.type == "undirected"
    return from_marks(marks)


def to_model(graph: Pdag, names: Sequence[str], kind: GraphKind | None = None) -> Graph:
    edges = [
        {"source": names[a], "target": names[b], "type": EDGE_TYPES[directed]}
        for a, b, directed in edge_list(graph).tolist()
    ]
    return Graph.model_validate({"kind": kind or kind_of(graph), "nodes": names, "edges": edges})
