"""Formats of general network libraries. Each edge carries its `type`."""

import io
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from core.graph.marks import END_MARKS, HEAD, TAIL, Ends
from core.io.export.layout import Positions
from core.io.export.texts import printable, strength_of
from core.models.graph import AnyGraph, Edge

if TYPE_CHECKING:
    from networkx import DiGraph


def graphml(graph: AnyGraph, positions: Positions | None) -> bytes:
    from networkx import write_graphml

    file = io.BytesIO()
    write_graphml(_digraph(graph, positions, printable), file, named_key_ids=True)
    return file.getvalue()


def gml(graph: AnyGraph, positions: Positions | None) -> str:
    from networkx import generate_gml

    return "\n".join(generate_gml(_digraph(graph, positions))) + "\n"


def node_link(graph: AnyGraph, positions: Positions | None) -> str:
    from networkx import node_link_data

    return json.dumps(node_link_data(_digraph(graph, positions), edges="edges"))


def cytoscape(graph: AnyGraph, positions: Positions | None) -> str:
    """Cytoscape styles arrowheads by class, so here a line is one edge."""
    nodes = [
        {"data": {"id": name, "name": name, "value": name}}
        | ({"position": positions[name].model_dump()} if positions else {})
        for name in graph.nodes
    ]
    edges = [
        {"data": {"source": e.source, "target": e.target, **_attributes(e)}, "classes": e.type}
        for e in graph.edges
    ]
    elements = {"nodes": nodes, "edges": edges}
    return json.dumps({"data": {}, "directed": True, "multigraph": False, "elements": elements})


def _digraph(
    graph: AnyGraph, positions: Positions | None, spell: Callable[[str], str] = str
) -> "DiGraph[str]":
    """All but an arrow is an arc each way, so a reader that ignores `type` sees no false cause."""
    from networkx import DiGraph

    network: DiGraph[str] = DiGraph()
    for name in graph.nodes:
        network.add_node(spell(name), **(positions[name].model_dump() if positions else {}))
    for edge in graph.edges:
        a, b = spell(edge.source), spell(edge.target)
        network.add_edge(a, b, **_attributes(edge))
        if END_MARKS[edge.type] != Ends(TAIL, HEAD):
            network.add_edge(b, a, **_attributes(edge))
    return network


def _attributes(edge: Edge) -> dict[str, Any]:
    strength = strength_of(edge)
    return {"type": edge.type} | ({} if strength is None else {"strength": strength})
