"""Between the graph types and the models that users see."""

from collections.abc import Sequence

import numpy as np

from core.graph.lagged import refuse_lags
from core.graph.marks import EDGE_TYPES
from core.graph.pag.graph import Pag, pag_edges, pag_from_edges
from core.graph.pdag.equivalence import kind_of
from core.graph.pdag.graph import Pdag, edge_list, from_marks
from core.models.errors import InvalidInput
from core.models.graph import AnyGraph, Graph, GraphKind
from core.runtime.arrays import Ints

_PLACES = {edge_type: place for place, edge_type in enumerate(EDGE_TYPES)}


def edges_of(graph: Pdag | Pag) -> Ints:
    """The edge list: rows (source, target, the type's place in `EDGE_TYPES`), by ascending pair."""
    return pag_edges(graph) if isinstance(graph, Pag) else edge_list(graph)


def edges_in(graph: AnyGraph, names: Sequence[str] | None = None) -> Ints:
    """A model's edge list, with the nodes numbered as in `names`, by default the graph's own."""
    refuse_lags(graph, "This needs a graph of one step")
    index = {name: v for v, name in enumerate(graph.nodes if names is None else names)}
    rows = [(index[e.source], index[e.target], _PLACES[e.type]) for e in graph.edges]
    return np.array(rows, np.int64).reshape(-1, 3)


def from_model(graph: AnyGraph, names: Sequence[str] | None = None) -> Pdag:
    """A DAG or a class of DAGs. A PAG is refused, as even its arrows mean something else."""
    refuse_pag(graph, "This needs a DAG or a class of DAGs")
    p, (a, b, place) = len(graph.nodes if names is None else names), edges_in(graph, names).T
    marks = np.zeros((p, p), np.bool_)
    marks[a, b], marks[b, a] = True, place == _PLACES["undirected"]
    return from_marks(marks)


def pag_from_model(graph: AnyGraph, names: Sequence[str] | None = None) -> Pag:
    return pag_from_edges(edges_in(graph, names), len(graph.nodes if names is None else names))


def to_model(graph: Pdag | Pag, names: Sequence[str], kind: GraphKind | None = None) -> Graph:
    edges = [
        {"source": names[a], "target": names[b], "type": EDGE_TYPES[place]}
        for a, b, place in edges_of(graph).tolist()
    ]
    kind = kind or ("pag" if isinstance(graph, Pag) else kind_of(graph))
    return Graph.model_validate({"kind": kind, "nodes": names, "edges": edges})


def refuse_pag(graph: AnyGraph, need: str) -> None:
    """`need` begins the message, and says what a PAG cannot serve."""
    if graph.kind == "pag":
        types = " and ".join(sorted({edge.type for edge in graph.edges})) or "missing"
        message = f"{need}, but the graph is a `pag`, whose {types} edges allow for hidden causes."
        raise InvalidInput("pag_not_supported", message)
