"""Graphs draw themselves by asking the service, which a notebook does without awaiting."""

import weakref
from collections import deque
from typing import Any

import httpx

from sepset._bases import BaseGraph, graphs_in
from sepset._requests import encode

# Before a private service stops, it draws the last few graphs that are quick to draw.
_MOST_KEPT = 12
_MOST_KEPT_NODES = 200


class Pictures:
    def __init__(self, http_options: dict[str, Any]) -> None:
        # Each picture has a connection of its own, so it can be drawn after the client is closed.
        self._http_options = {
            name: value
            for name, value in http_options.items()
            if name not in ("transport", "mounts", "event_hooks")
        }
        self._recent: deque[weakref.ref[BaseGraph]] = deque(maxlen=100 * _MOST_KEPT)

    def offer_to(self, answer: object) -> None:
        tiers = getattr(getattr(answer, "knowledge", None), "tiers", ())
        for graph in graphs_in(answer):
            nodes = set(graph.nodes)
            graph._origin.tiers = [[name for name in tier if name in nodes] for tier in tiers]
            graph._origin.draw = self._draw
            self._recent.append(weakref.ref(graph))

    def keep(self) -> None:
        """So that a result still shows after the `with` block that made it."""
        graphs = [graph for recent in self._recent if (graph := recent())]
        for graph in [each for each in graphs if len(each.nodes) <= _MOST_KEPT_NODES][-_MOST_KEPT:]:
            graph._origin.picture = self._draw(graph)
        for graph in graphs:
            graph._origin.draw = None
        self._recent.clear()

    def _draw(self, graph: BaseGraph) -> str | None:
        """None makes a notebook show the graph as text."""
        body = encode({"graph": graph, "format": "svg", "tiers": graph._origin.tiers})
        try:
            with httpx.Client(**self._http_options) as http:
                svg = http.post("/v1/graphs/export", content=body).raise_for_status().text
        except httpx.HTTPError:
            return None
        return svg[svg.index("<svg") :]
