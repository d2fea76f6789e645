"""A graph as a file that other programs read."""

from collections.abc import Callable
from typing import NamedTuple

from core.graph.lagged import unrolled
from core.io.export import drawing, networks, texts
from core.io.export.layout import Positions
from core.models.base import check_known
from core.models.graph import AnyGraph
from core.models.graph_operations import ExportFormat


class ExportedFile(NamedTuple):
    media_type: str
    # With its dot.
    suffix: str
    content: bytes


class Format(NamedTuple):
    media_type: str
    suffix: str
    write: Callable[[AnyGraph, Positions | None], str | bytes]
    # A format with no place for an edge's lag gets a node for each variable at each lag.
    holds_lags: bool = True


_TEXT = "text/plain; charset=utf-8"
_CSV = "text/csv; charset=utf-8"

FORMATS: dict[ExportFormat, Format] = {
    "svg": Format("image/svg+xml", ".svg", drawing.svg),
    "png": Format("image/png", ".png", drawing.png),
    "dot": Format("text/vnd.graphviz; charset=utf-8", ".dot", drawing.dot),
    "graphml": Format("application/graphml+xml", ".graphml", networks.graphml),
    "gml": Format(_TEXT, ".gml", networks.gml),
    "node_link": Format("application/json", ".json", networks.node_link),
    "cytoscape": Format("application/json", ".cyjs", networks.cytoscape),
    "mermaid": Format(_TEXT, ".mmd", texts.mermaid),
    "dagitty": Format(_TEXT, ".dagitty", texts.dagitty, holds_lags=False),
    "tetrad": Format(_TEXT, ".txt", texts.tetrad, holds_lags=False),
    "csv": Format(_CSV, ".csv", texts.edge_table),
    "pcalg": Format(_CSV, ".csv", texts.pcalg, holds_lags=False),
}


def export_graph(
    graph: AnyGraph, format: ExportFormat, positions: Positions | None = None
) -> ExportedFile:
    if positions is not None:
        check_known(graph.nodes, positions, "graph.nodes, for which no position is given")
    media_type, suffix, write, holds_lags = FORMATS[format]
    if graph.lags and not holds_lags:
        graph, positions = unrolled(graph), None
    content = write(graph, positions)
    return ExportedFile(
        media_type, suffix, content.encode() if isinstance(content, str) else content
    )
