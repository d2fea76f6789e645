"""Graphviz's language, and the pictures made from it."""

import math
import re
from collections import defaultdict
from typing import Any

import numpy as np

from core.graph.marks import CIRCLE, END_MARKS, HEAD, TAIL, Ends
from core.io.export.layout import (
    NODE_HEIGHT,
    POINTS_PER_INCH,
    as_rows,
    graphviz,
    layer_options,
    node_width,
    shared_layout,
    spread_of,
    suits_layers,
)
from core.io.export.looks import COLOURS, legend, look_of, role_meanings
from core.io.export.numbering import place_numbers
from core.io.export.texts import caption, printable, shares_of
from core.models.figures import Figure, Position
from core.models.graph import AnyGraph, Edge
from core.runtime.arrays import Floats

_FONT = 'fontname="Helvetica,Arial,sans-serif"'
STYLE = f"""\
  graph [bgcolor=white, pad=0.25, outputorder=edgesfirst, \
fontcolor="{COLOURS["muted"]}", {_FONT}, fontsize=10];
  node [shape=box, style="rounded,filled", fillcolor=white, color="{COLOURS["muted"]}", \
fontcolor="{COLOURS["ink"]}", {_FONT}, fontsize=12, fixedsize=true, \
height={NODE_HEIGHT / POINTS_PER_INCH:.3f}];
  edge [arrowsize=0.7, {_FONT}, fontsize=10];"""
_FILLED = f', fillcolor="{COLOURS["ink"]}", fontcolor=white'
_ROLE_FILLS = {"treatment": _FILLED, "outcome": _FILLED, "adjusted": ', fillcolor="#ffdf70"'}
PNG_DPI, PNG_MOST_PIXELS = 144, 4000
# The largest page that PDF readers open.
PDF_MOST_INCHES = 199
# Between edges that join the same pair, in points.
_BUNDLE_STEP = 11


def dot(graph: AnyGraph, figure: Figure) -> str:
    return _statements(graph, figure, _captions(graph, figure, figure.numbers is not False))


def _captions(graph: AnyGraph, figure: Figure, with_numbers: bool) -> list[str]:
    return [
        caption(edge, look_of(edge).number if with_numbers else "", figure.label_of(edge.source))
        for edge in graph.edges
    ]


def _statements(graph: AnyGraph, figure: Figure, captions: list[str] | None) -> str:
    """`dot` can crash on a captioned edge within a layer, so pictures get captions after layout."""
    ids = {name: _node_id(name) for name in graph.nodes}
    positions, loose = figure.positions, set[int]()
    alone = len(ids) - len({end for edge in graph.edges for end in (edge.source, edge.target)})
    layers = (
        layer_options(alone, bool(figure.tiers), spread_of([graph])) if positions is None else ""
    )
    rows = ""
    if positions is None and figure.tiers:
        tiers = [[ids[name] for name in tier] for tier in figure.tiers]
        rows, loose = as_rows(tiers, [(ids[e.source], ids[e.target]) for e in graph.edges])
    if captions is None:
        # Neither end of a <-> is the cause, so neither belongs above the other.
        loose |= {at for at, edge in enumerate(graph.edges) if END_MARKS[edge.type] == (HEAD, HEAD)}
    # DoWhy recognises only a graph without a name.
    lines = ["digraph {", layers and f"  {layers}", STYLE]
    for name, quoted in ids.items():
        # Graphviz's y grows upwards.
        place = f', pos="{positions[name].x:.2f},{-positions[name].y:.2f}"' if positions else ""
        label, fill = figure.label_of(name), _ROLE_FILLS.get(figure.roles.get(name, ""), "")
        width = node_width(label) / POINTS_PER_INCH
        lines.append(f"  {quoted} [label={_label(label)}, width={width:.3f}{place}{fill}];")
    for at, edge in enumerate(graph.edges):
        style = _edge_style(edge, captions[at] if captions else "") + ["constraint=false"] * (
            at in loose
        )
        lines.append(f"  {ids[edge.source]} -> {ids[edge.target]} [{', '.join(style)}];")
    return "\n".join([*filter(None, [*lines, rows]), "}\n"])


def svg(graph: AnyGraph, figure: Figure) -> bytes:
    return _draw(graph, figure, "svg")


def png(graph: AnyGraph, figure: Figure) -> bytes:
    inches = f"{PNG_MOST_PIXELS / PNG_DPI:.2f}"
    return _draw(graph, figure, "png", dpi=str(PNG_DPI), size=f"{inches},{inches}")


def pdf(graph: AnyGraph, figure: Figure) -> bytes:
    return _draw(graph, figure, "pdf", size=f"{PDF_MOST_INCHES},{PDF_MOST_INCHES}", margin="0")


def routes_of(graph: AnyGraph, figure: Figure) -> list[list[Position]]:
    """The course of each edge among the figure's positions, from box to box."""
    source = _source(graph, figure)
    source.graph_attr["notranslate"] = "true"
    for edge in source.edges():
        edge.attr["dir"] = "none"
    _lay_out(source, graph, "nop")
    courses = map(_course, _edges_in_order(source, graph))
    return [[Position(x=x, y=-y) for x, y in course.tolist()] for course in courses]


def _draw(graph: AnyGraph, figure: Figure, format: str, **options: str) -> bytes:
    is_small = _is_small(graph)
    if figure.positions is None and not is_small:
        figure = figure.model_copy(update={"positions": shared_layout([graph], figure)})
    has_numbers = is_small if figure.numbers is None else figure.numbers
    texts = _captions(graph, figure, has_numbers)
    source = _source(graph, figure, None if is_small else texts)
    if figure.legend and (table := legend(graph, has_numbers, role_meanings(figure))):
        source.graph_attr["label"] = f"<{table}>"
    program = "dot" if figure.positions is None else "nop"
    if is_small and any(texts):
        _lay_out(source, graph, program)
        _write_beside_edges(source, graph, texts)
        program = "nop2"
    source.graph_attr.update(**options)
    return bytes(source.draw(format=format, prog=program))


def _is_small(graph: AnyGraph) -> bool:
    return suits_layers(len(graph.nodes), len(graph.edges))


def _source(graph: AnyGraph, figure: Figure, captions: list[str] | None = None) -> Any:
    source = graphviz(_statements(graph, figure, captions))
    # Routing edges around nodes takes cubic time.
    source.graph_attr.update(splines="true" if _is_small(graph) else "line", esep="+5")
    return source


def _lay_out(source: Any, graph: AnyGraph, program: str) -> None:
    """Only `dot` parts the edges of one pair. On one course, two arrows would pass for a <->."""
    source.layout(program)
    if program == "dot" or not graph.lags or not _is_small(graph):
        return
    bundles = defaultdict(list)
    for edge in source.edges():
        if edge[0] != edge[1]:
            bundles[frozenset(edge[:2])].append(edge)
    for bundle in bundles.values():
        (x0, y0), *_, (x1, y1) = _course(bundle[0])
        across = np.array((y0 - y1, x1 - x0)) / (math.hypot(x1 - x0, y1 - y0) or 1)
        step = min(_BUNDLE_STEP, NODE_HEIGHT / len(bundle))
        for place, edge in enumerate(bundle):
            edge.attr["pos"] = _moved(
                edge.attr["pos"], across * step * (place - (len(bundle) - 1) / 2)
            )


def _moved(points: str, shift: Floats) -> str:
    def move(point: re.Match[str]) -> str:
        return f"{float(point[1]) + shift[0]:.2f},{float(point[2]) + shift[1]:.2f}"

    return re.sub(r"(-?\d[^ ,]*),([^ ,]+)", move, points)


def _edges_in_order(source: Any, graph: AnyGraph) -> list[Any]:
    """Graphviz keeps the order of the nodes, and that of the edges between any two."""
    names = dict(zip(source.nodes(), graph.nodes, strict=True))
    between = defaultdict(list)
    for edge in source.edges():
        if edge.attr["style"] != "invis":
            between[names[edge[0]], names[edge[1]]].append(edge)
    return [between[edge.source, edge.target].pop(0) for edge in graph.edges]


def _course(edge: Any) -> Floats:
    """Its control points. Those that start with a letter are the tips of its end marks."""
    points = edge.attr["pos"].split()
    return np.array([point.split(",") for point in points if not point[0].isalpha()], float)


def _write_beside_edges(source: Any, graph: AnyGraph, texts: list[str]) -> None:
    nodes, edges = source.nodes(), _edges_in_order(source, graph)
    centres = np.array([node.attr["pos"].split(",") for node in nodes], float)
    sizes = [(float(node.attr["width"]) * POINTS_PER_INCH, NODE_HEIGHT) for node in nodes]
    boxes = np.hstack((centres, np.array(sizes) / 2))
    places = place_numbers(list(map(_course, edges)), texts, boxes)
    for edge, text, (x, y) in zip(edges, texts, places, strict=True):
        edge.attr.update(label=_literal(text).replace("&", "&amp;"), lp=f"{x:.1f},{y:.1f}")


def _label(name: str) -> str:
    """Graphviz reads backslashes and HTML entities in a label, so both are escaped."""
    return _quote(_literal(name))


def _literal(text: str) -> str:
    return printable(text).replace("\\", "\\\\")


def _node_id(name: str) -> str:
    """The name itself, as far as the language can hold it: programs read this, not the label."""
    return _quote(re.sub(r'(\\+)(?="|$)', r"\1\1", printable(name)))


def _quote(text: str) -> str:
    # Graphviz forgets a name that starts with a percent sign.
    text = re.sub("^%", "&#37;", re.sub(r"&(?=#?\w*;)", "&amp;", text))
    return '"' + text.replace('"', '\\"') + '"'


def _edge_style(edge: Edge, words: str) -> list[str]:
    look = look_of(edge)
    colour = COLOURS[look.tone]
    style = [f'class="{edge.type}"', *_end_styles(END_MARKS[edge.type])]
    style += [f'color="{colour}"', f'fontcolor="{colour}"', f"penwidth={look.width:.2f}"]
    if words:
        style.append(f"label={_label(f' {words} ')}")
    if edge.lag is not None:
        style.append(f"lag={edge.lag}")
    if shares := shares_of(edge):
        seen = ", ".join(f"{name} {share:.2f}" for name, share in shares.items() if share)
        style += [f'tooltip="{seen}"', *(f'{name}="{share:g}"' for name, share in shares.items())]
    return style


def _end_styles(ends: Ends) -> list[str]:
    if ends.source == TAIL:
        return {TAIL: ["dir=none"], HEAD: []}[ends.target]
    tail, head = ({HEAD: "normal", CIRCLE: "odot"}[mark] for mark in ends)
    # A small circle would pass for a dot.
    return ["dir=both", f"arrowtail={tail}", f"arrowhead={head}", "arrowsize=1"]
