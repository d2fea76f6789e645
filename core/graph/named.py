"""Between the graph type and the models that users see."""

from collections.abc import Sequence

import numpy as np

from core.graph.marks import EDGE_TYPES, END_MARKS, HEAD, TAIL, Ends
from core.graph.pdag.equivalence import kind_of
from core.graph.pdag.graph import Pdag, edge_list, from_marks
from core.models.errors import InvalidInput, quoted
from core.models.graph import AnyGraph, Edge, Graph, GraphKind

# Whether an edge with these marks can be followed backwards. A `Pdag` has no others.
_IS_LINE = {Ends(TAIL, TAIL): True, Ends(TAIL, HEAD): False}


def from_model(graph: AnyGraph, names: Sequence[str] | None = None) -> Pdag:
    """Number the nodes as in `names`, by default the graph's own."""
    index = {name: v for v, name in enumerate(graph.nodes if names is None else names)}
    marks = np.zeros((len(index), len(index)), np.bool_)
    for edge in graph.edges:
        a, b = index[edge.source], index[edge.target]
        if (ends := END_MARKS[edge.type]) not in _IS_LINE:
            raise unsupported_edge(edge, "a DAG or a class of DAGs")
        marks[a, b], marks[b, a] = True, _IS_LINE[ends]
    return from_marks(marks)


def to_model(graph: Pdag, names: Sequence[str], kind: GraphKind | None = None) -> Graph:
    edges = [
        {"source": names[a], "target": names[b], "type": EDGE_TYPES[place]}
        for a, b, place in edge_list(graph).tolist()
    ]
    return Graph.model_validate({"kind": kind or kind_of(graph), "nodes": names, "edges": edges})


def unsupported_edge(edge: Edge, where: str) -> InvalidInput:
    ends = [edge.source, edge.target]
    message = f"The edge between {quoted(ends)} is {edge.type}, which has no meaning in {where}."
    return InvalidInput("unsupported_edge_type", message, ends)
