"""Graphviz's language, and the pictures made from it."""

import re

from core.graph.marks import CIRCLE, END_MARKS, HEAD, TAIL, Ends
from core.io.export.layout import (
    LAYERS,
    NODE_HEIGHT,
    POINTS_PER_INCH,
    Positions,
    graphviz,
    node_width,
    shared_layout,
    suits_layers,
)
from core.io.export.texts import caption, printable, shares_of, strength_of
from core.models.graph import AnyGraph, Edge

# Blue and vermilion stay apart under every common colour blindness.
POSITIVE, NEGATIVE, PLAIN = "#0072b2", "#d55e00", "#475569"
STYLE = f"""\
  graph [bgcolor=white, pad=0.25, outputorder=edgesfirst];
  node [shape=box, style="rounded,filled", fillcolor="#f1f5f9", color="#94a3b8", \
fontcolor="#0f172a", fontname="Helvetica,Arial,sans-serif", fontsize=12, fixedsize=true, \
height={NODE_HEIGHT / POINTS_PER_INCH:.3f}];
  edge [color="{PLAIN}", penwidth=1.3, arrowsize=0.7];"""
PNG_DPI, PNG_MOST_PIXELS = 144, 4000


def dot(graph: AnyGraph, positions: Positions | None) -> str:
    ids = {name: _node_id(name) for name in graph.nodes}
    # DoWhy recognises only a graph without a name.
    lines = ["digraph {", f"  {LAYERS}" if positions is None else "", STYLE]
    for name, quoted in ids.items():
        # Graphviz's y grows upwards.
        place = f', pos="{positions[name].x:.2f},{-positions[name].y:.2f}"' if positions else ""
        width = node_width(name) / POINTS_PER_INCH
        lines.append(f"  {quoted} [label={_label(name)}, width={width:.3f}{place}];")
    lines += [f"  {ids[e.source]} -> {ids[e.target]} [{_edge_style(e)}];" for e in graph.edges]
    return "\n".join([*filter(None, lines), "}\n"])


def svg(graph: AnyGraph, positions: Positions | None) -> bytes:
    return _draw(graph, positions, "svg")


def png(graph: AnyGraph, positions: Positions | None) -> bytes:
    inches = f"{PNG_MOST_PIXELS / PNG_DPI:.2f}"
    return _draw(graph, positions, "png", dpi=str(PNG_DPI), size=f"{inches},{inches}")


def _draw(graph: AnyGraph, positions: Positions | None, format: str, **options: str) -> bytes:
    is_small = suits_layers(len(graph.nodes), len(graph.edges))
    if positions is None and not is_small:
        positions = shared_layout([graph])
    source = graphviz(dot(graph, positions))
    # Routing edges around nodes takes cubic time.
    source.graph_attr.update(splines="true" if is_small else "line", **options)
    return bytes(source.draw(format=format, prog="dot" if positions is None else "nop"))


def _label(name: str) -> str:
    """Graphviz reads backslashes and HTML entities in a label, so both are escaped."""
    return _quote(printable(name).replace("\\", "\\\\"))


def _node_id(name: str) -> str:
    """The name itself, as far as the language can hold it: programs read this, not the label."""
    return _quote(re.sub(r'(\\+)(?="|$)', r"\1\1", printable(name)))


def _quote(text: str) -> str:
    # Graphviz forgets a name that starts with a percent sign.
    text = re.sub("^%", "&#37;", re.sub(r"&(?=#?\w*;)", "&amp;", text))
    return '"' + text.replace('"', '\\"') + '"'


def _edge_style(edge: Edge) -> str:
    style = [f'class="{edge.type}"']
    style += _end_styles(END_MARKS[edge.type])
    if (strength := strength_of(edge)) is not None:
        colour = POSITIVE if strength >= 0 else NEGATIVE
        style += [f'color="{colour}"', f"penwidth={0.8 + 4 * min(abs(strength), 1):.2f}"]
    if words := caption(edge):
        style += [f'label=" {words}"', "fontsize=9"]
    if edge.lag is not None:
        style.append(f"lag={edge.lag}")
    if shares := shares_of(edge):
        seen = ", ".join(f"{name} {share:.2f}" for name, share in shares.items() if share)
        style.append(f'tooltip="{seen}"')
        style += [f'{name}="{share:g}"' for name, share in shares.items()]
    return ", ".join(style)


def _end_styles(ends: Ends) -> list[str]:
    if ends.source == TAIL:
        return {TAIL: ["dir=none", "style=dashed"], HEAD: []}[ends.target]
    tail, head = ({HEAD: "normal", CIRCLE: "odot"}[mark] for mark in ends)
    return ["dir=both", f"arrowtail={tail}", f"arrowhead={head}"]
