"""Graphs for networkx and DoWhy."""

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from sepset._frames import flat
from sepset.errors import InvalidInput

if TYPE_CHECKING:
    from networkx import DiGraph

_MOST_NAMED = 8
_OPPOSITES = {"forward": "backward", "backward": "forward", "source": "target", "target": "source"}


def network_of(graph: Mapping[str, Any]) -> "DiGraph[str]":
    import networkx

    has_lags = bool(graph.get("lags"))
    network: DiGraph[str] = networkx.MultiDiGraph() if has_lags else networkx.DiGraph()
    network.graph["kind"] = graph.get("kind")
    network.add_nodes_from(graph["nodes"])
    for edge in map(flat, graph["edges"]):
        a, b = edge.pop("source"), edge.pop("target")
        key = {"key": edge.get("lag", 0)} if has_lags else {}
        network.add_edge(a, b, **key, **edge)
        # The same mark at both ends shows no direction. No arc runs back in time.
        if edge["type"] not in ("directed", "partially_directed") and not edge.get("lag"):
            network.add_edge(b, a, **key, **{_turned(name): edge[name] for name in edge})
    return network


def _turned(name: str) -> str:
    """What a field is called when its edge is seen from the other end."""
    head, underscore, last = name.rpartition("_")
    return head + underscore + _OPPOSITES.get(last, last)


def dag_of(graph: Mapping[str, Any]) -> "DiGraph[str]":
    """Dor and Tarsi's extension: take away, one by one, a node that can come last."""
    import networkx

    if graph.get("kind") == "pag" or graph.get("lags"):
        what = "has lags" if graph.get("lags") else "allows for hidden causes"
        message = f"No DAG of these variables says what this graph does, since it {what}."
        raise InvalidInput("no_dag", f"{message} The client's `effect` takes it as it is.")
    left = network_of(graph)
    dag: DiGraph[str] = networkx.DiGraph()
    dag.add_nodes_from(left)
    while left:
        last = next((node for node in reversed(list(left)) if _can_come_last(left, node)), None)
        if last is None:
            message = "No DAG has just this graph's arrows and colliders."
            raise InvalidInput("no_dag", message, left)
        dag.add_edges_from(left.in_edges(last))
        left.remove_node(last)
    lines = [(e["source"], e["target"]) for e in graph["edges"] if e["type"] != "directed"]
    if chosen := [f"{a} -> {b}" if dag.has_edge(a, b) else f"{b} -> {a}" for a, b in lines]:
        warnings.warn(
            f"The data leave the direction of {len(chosen)} of the edges open, and this DAG takes "
            f"one choice of them, with {', '.join(chosen[:_MOST_NAMED])}. Another choice can give "
            "another effect; the client's `effect` allows for them all.",
            stacklevel=3,
        )
    return dag


def _can_come_last(left: "DiGraph[str]", node: str) -> bool:
    """It has no arrow out, and directing its lines inwards makes no new collider."""
    adjacent = left.pred[node]
    return all(
        neighbour in adjacent
        and all(
            other == neighbour or other in left.pred[neighbour] or other in left.succ[neighbour]
            for other in adjacent
        )
        for neighbour in left.succ[node]
    )
