"""A graph as a file that other programs read."""

from collections.abc import Callable
from typing import NamedTuple

from core.graph.lagged import unrolled
from core.io.export import drawing, networks, texts
from core.io.export.layout import check_arrangement, shared_layout
from core.models.base import Model, check_known
from core.models.figures import Figure
from core.models.graph import AnyGraph
from core.models.graph_operations import ExportFormat
from core.models.result import JobResult


class ExportedFile(NamedTuple):
    media_type: str
    # With its dot.
    suffix: str
    content: bytes


class Format(NamedTuple):
    media_type: str
    suffix: str
    write: Callable[[AnyGraph, Figure], str | bytes]
    # Whether it can show tiers only through the positions of its nodes.
    holds_positions: bool = False
    # A format with no place for an edge's lag gets a node for each variable at each lag.
    holds_lags: bool = True


_TEXT = "text/plain; charset=utf-8"
_CSV = "text/csv; charset=utf-8"

FORMATS: dict[ExportFormat, Format] = {
    "svg": Format("image/svg+xml", ".svg", drawing.svg),
    "png": Format("image/png", ".png", drawing.png),
    "pdf": Format("application/pdf", ".pdf", drawing.pdf),
    "dot": Format("text/vnd.graphviz; charset=utf-8", ".dot", drawing.dot, True),
    "graphml": Format("application/graphml+xml", ".graphml", networks.graphml, True),
    "gml": Format(_TEXT, ".gml", networks.gml, True),
    "node_link": Format("application/json", ".json", networks.node_link, True),
    "cytoscape": Format("application/json", ".cyjs", networks.cytoscape, True),
    "mermaid": Format(_TEXT, ".mmd", texts.mermaid),
    "dagitty": Format(_TEXT, ".dagitty", texts.dagitty, True, holds_lags=False),
    "tetrad": Format(_TEXT, ".txt", texts.tetrad, holds_lags=False),
    "csv": Format(_CSV, ".csv", texts.edge_table),
    "pcalg": Format(_CSV, ".csv", texts.pcalg, holds_lags=False),
}


def export_graph(
    graph: AnyGraph, format: ExportFormat, figure: Figure | None = None
) -> ExportedFile:
    figure = figure or Figure()
    check_arrangement(figure, graph.nodes)
    check_known(figure.roles, graph.nodes, "roles")
    media_type, suffix, write, holds_positions, holds_lags = FORMATS[format]
    if figure.positions is not None:
        check_known(graph.nodes, figure.positions, "graph.nodes, for which no position is given")
    elif figure.tiers and holds_positions:
        figure = figure.model_copy(update={"positions": shared_layout([graph], figure)})
    if graph.lags and not holds_lags:
        graph, figure = unrolled(graph), Figure()
    content = write(graph, figure)
    return ExportedFile(
        media_type, suffix, content.encode() if isinstance(content, str) else content
    )


def figure_for(result: Model, graph: AnyGraph, asked: Figure) -> Figure:
    """Unless tiers are asked for, a result's rows are those of its knowledge."""
    knowledge = result.knowledge if isinstance(result, JobResult) else None
    if "tiers" in asked.model_fields_set or not knowledge:
        return asked
    nodes = set(graph.nodes)
    tiers = [[name for name in tier if name in nodes] for tier in knowledge.tiers]
    return asked.model_copy(update={"tiers": tiers})
