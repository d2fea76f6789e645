"""Formats of general network libraries. Each edge carries its `type`."""

import io
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from core.graph.marks import END_MARKS, TURNED
from core.io.export.texts import printable, shares_of, strength_of
from core.models.figures import Figure
from core.models.graph import AnyGraph, Edge

if TYPE_CHECKING:
    from networkx import DiGraph


def graphml(graph: AnyGraph, figure: Figure) -> bytes:
    from networkx import write_graphml

    file = io.BytesIO()
    write_graphml(_digraph(graph, figure, printable), file, named_key_ids=True)
    return file.getvalue()


def gml(graph: AnyGraph, figure: Figure) -> str:
    from networkx import generate_gml

    return "\n".join(generate_gml(_digraph(graph, figure))) + "\n"


def node_link(graph: AnyGraph, figure: Figure) -> str:
    from networkx import node_link_data

    return json.dumps(node_link_data(_digraph(graph, figure), edges="edges"))


def cytoscape(graph: AnyGraph, figure: Figure) -> str:
    """Cytoscape styles arrowheads by class, so here a line is one edge."""
    positions = figure.positions
    nodes = [
        {"data": {"id": name, "name": figure.label_of(name), "value": name}}
        | ({"position": positions[name].model_dump()} if positions else {})
        for name in graph.nodes
    ]
    edges = [
        {"data": {"source": e.source, "target": e.target, **_attributes(e)}, "classes": e.type}
        for e in graph.edges
    ]
    elements = {"nodes": nodes, "edges": edges}
    data = _graph_attributes(graph)
    return json.dumps(
        {"data": data, "directed": True, "multigraph": bool(graph.lags), "elements": elements}
    )


def _digraph(graph: AnyGraph, figure: Figure, spell: Callable[[str], str] = str) -> "DiGraph[str]":
    """An edge with the same mark at both ends is an arc each way: it has no direction to show."""
    from networkx import DiGraph, MultiDiGraph

    network: DiGraph[str] = MultiDiGraph() if graph.lags else DiGraph()
    network.graph.update(_graph_attributes(graph))
    for name in graph.nodes:
        place = figure.positions[name].model_dump() if figure.positions else {}
        label = {"label": spell(figure.label_of(name))} if figure.labels else {}
        network.add_node(spell(name), **place, **label)
    for edge in graph.edges:
        a, b = spell(edge.source), spell(edge.target)
        network.add_edge(a, b, **_attributes(edge))
        if len(set(END_MARKS[edge.type])) == 1 and not edge.lag:
            shares = shares_of(edge)
            turned = {TURNED[name]: shares[name] for name in TURNED if shares}
            network.add_edge(b, a, **_attributes(edge) | turned)
    return network


def _graph_attributes(graph: AnyGraph) -> dict[str, str | int]:
    """A PAG says that it is one, as its arrows mean something else."""
    kind: dict[str, str | int] = {"kind": "pag"} if graph.kind == "pag" else {}
    return kind if graph.lags is None else kind | {"lags": graph.lags}


def _attributes(edge: Edge) -> dict[str, Any]:
    strength = {} if (value := strength_of(edge)) is None else {"strength": value}
    lag = {} if edge.lag is None else {"lag": edge.lag}
    return {"type": edge.type, **lag, **strength, **shares_of(edge)}
