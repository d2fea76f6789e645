"""Formats that are a few lines of text."""

import csv
import io
import re
from collections.abc import Iterable
from urllib.parse import quote

import numpy as np

from core.graph.marks import END_MARKS, TAIL, link
from core.graph.named import unsupported_edge
from core.io.export.layout import Positions
from core.models.graph import AnyGraph, DiscoveredEdge, Edge

# What XML cannot hold, and what would end a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ufffe\uffff]")


def printable(name: str) -> str:
    """Control characters are spelled out, as in Python."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], name)


def strength_of(edge: Edge) -> float | None:
    return edge.strength if isinstance(edge, DiscoveredEdge) else None


def mermaid(graph: AnyGraph, positions: Positions | None) -> str:
    ids = {name: f"n{v}" for v, name in enumerate(graph.nodes)}

    lines = ["flowchart TD"]
    for name, node in ids.items():
        # A label may hold HTML and Markdown, so all punctuation is written as entity codes.
        label = re.sub(r"[^\w ]|\b_|_\b", lambda match: f"#{ord(match[0])};", printable(name))
        lines.append(f'  {node}["{label}"]')
    lines += [f"  {ids[e.source]} {link(END_MARKS[e.type])} {ids[e.target]}" for e in graph.edges]
    return "\n".join(lines) + "\n"


def dagitty(graph: AnyGraph, positions: Positions | None) -> str:
    ids = {name: _dagitty_id(name) for name in graph.nodes}

    lines = ["dag {" if all(edge.type == "directed" for edge in graph.edges) else "pdag {"]
    for name, node in ids.items():
        place = f' [pos="{positions[name].x:.3f},{positions[name].y:.3f}"]' if positions else ""
        lines.append(node + place)
    lines += [f"{ids[e.source]} {_dagitty_link(e)} {ids[e.target]}" for e in graph.edges]
    return "\n".join(lines) + "\n}\n"


def _dagitty_link(edge: Edge) -> str:
    return link(END_MARKS[edge.type], tail="", circle="@").ljust(2, "-")


def _dagitty_id(name: str) -> str:
    """dagitty cannot read a final backslash or its two keywords, so those gain a space."""
    text = printable(name).replace('"', '\\"')
    return f'"{text} "' if text.endswith("\\") or text in ("graph", "node") else f'"{text}"'


def tetrad(graph: AnyGraph, positions: Positions | None) -> str:
    """The format splits at spaces, commas and semicolons, so those are percent-encoded."""
    ids = {name: re.sub(r"[\s,;%]", lambda m: quote(m[0]), printable(name)) for name in graph.nodes}

    lines = ["Graph Nodes:", ";".join(ids.values()), "", "Graph Edges:"]
    for number, edge in enumerate(graph.edges, 1):
        mark = link(END_MARKS[edge.type])
        lines.append(f"{number}. {ids[edge.source]} {mark} {ids[edge.target]}")
    return "\n".join(lines) + "\n"


def edge_table(graph: AnyGraph, positions: Positions | None) -> str:
    """A row for each edge, then one with no target for each isolated node."""
    joined = {end for edge in graph.edges for end in (edge.source, edge.target)}
    rows: list[Iterable[object]] = [("source", "target", "type", "strength")]
    rows += [(_cell(e.source), _cell(e.target), e.type, strength_of(e)) for e in graph.edges]
    rows += [(_cell(name), None, None, None) for name in graph.nodes if name not in joined]
    return "".join(map(_csv_line, rows))


def pcalg(graph: AnyGraph, positions: Positions | None) -> bytes:
    """pcalg's `amat.cpdag`: a 1 in row b and column a, alone, is a -> b."""
    index = {name: v for v, name in enumerate(graph.nodes)}
    digits = np.full((len(index), len(index), 2), (ord("0"), ord(",")), np.uint8)
    digits[:, -1, 1] = ord("\n")
    for edge in graph.edges:
        a, b = index[edge.source], index[edge.target]
        ends = END_MARKS[edge.type]
        if ends.source != TAIL:
            raise unsupported_edge(edge, "pcalg's `amat.cpdag`")
        digits[b, a, 0] = ord("1")
        if ends.target == TAIL:
            digits[a, b, 0] = ord("1")
    names = list(map(_cell, graph.nodes))
    lines = [_csv_line(["", *names]).encode()]
    for name, row in zip(names, digits, strict=True):
        lines += [_csv_line([name, None]).removesuffix("\n").encode(), row.tobytes()]
    return b"".join(lines)


def _cell(name: str) -> str:
    """An apostrophe keeps a spreadsheet from running the name as a formula."""
    return "'" + name if re.match(r"['\t\r\n]|\s*[=+\-@]", name) else name


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    # The writer quotes only the line ends that are in its own, which is "\r\n".
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n") + "\n"
