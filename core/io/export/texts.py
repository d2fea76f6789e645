"""Formats that are a few lines of text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from itertools import chain
from urllib.parse import quote

import numpy as np

from core.graph.marks import CIRCLE, END_MARKS, HEAD, JOININGS, TAIL, link
from core.models.figures import Figure
from core.models.graph import AnyGraph, ConsensusEdge, DiscoveredEdge, Edge, EdgeInput

# What XML cannot hold, and what would end a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ufffe\uffff]")

# Mermaid cannot draw two different marks, so o-> is a dotted arrow that is labelled.
_MERMAID_LINKS = {
    "undirected": "---",
    "directed": "-->",
    "bidirected": "<-->",
    "partially_directed": "-.->",
    "nondirected": "o--o",
}
_PCALG_PAG_CODES = {CIRCLE: "1", HEAD: "2", TAIL: "3"}


def printable(name: str) -> str:
    """Control characters are spelled out, as in Python."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], name)


def strength_of(edge: Edge) -> float | None:
    return edge.strength if isinstance(edge, DiscoveredEdge) else None


def shares_of(edge: Edge) -> dict[str, float]:
    """A consensus edge's shares, by their names in `EdgeShares`. Other edges have none."""
    shares = edge.shares if isinstance(edge, ConsensusEdge | EdgeInput) else None
    return dict(shares) if shares else {}


def caption(edge: Edge, number: str, source: str) -> str:
    """What a drawing writes beside an edge. The lag is always there, or it would pass for 0.

    The marks of a <-> do not show which end is the earlier, so it names its `source`.
    """
    lag = f"lag {edge.lag}" + f" from {source}" * (edge.type == "bidirected")
    return ", ".join(filter(None, (lag if edge.lag else "", number)))


def mermaid(graph: AnyGraph, figure: Figure) -> str:
    ids = {name: f"n{v}" for v, name in enumerate(graph.nodes)}
    labels = {name: _mermaid_text(figure.label_of(name)) for name in graph.nodes}

    lines = ["flowchart TD", *(f'  {node}["{labels[name]}"]' for name, node in ids.items())]
    for edge in graph.edges:
        lines.append(
            f"  {ids[edge.source]} {_mermaid_link(edge, labels[edge.source])} {ids[edge.target]}"
        )
    return "\n".join(lines) + "\n"


def _mermaid_text(label: str) -> str:
    """A label may hold HTML and Markdown, so all punctuation is written as entity codes."""
    return re.sub(r"[^\w ]|\b_|_\b", lambda match: f"#{ord(match[0])};", printable(label))


def _mermaid_link(edge: Edge, source: str) -> str:
    words = ["o→"] if edge.type == "partially_directed" else []
    shares = shares_of(edge)
    words += filter(None, [caption(edge, f"{shares['adjacent']:.2f}" if shares else "", source)])
    return _MERMAID_LINKS[edge.type] + (f'|"{" ".join(words)}"|' if words else "")


def dagitty(graph: AnyGraph, figure: Figure) -> str:
    ids = {name: _dagitty_id(name) for name in graph.nodes}

    positions = figure.positions
    is_dag = all(edge.type == "directed" for edge in graph.edges)
    lines = ["pag {" if graph.kind == "pag" else "dag {" if is_dag else "pdag {"]
    for name, node in ids.items():
        place = f' [pos="{positions[name].x:.3f},{positions[name].y:.3f}"]' if positions else ""
        lines.append(node + place)
    for edge in graph.edges:
        shares = ",".join(f'{name}="{share:g}"' for name, share in shares_of(edge).items())
        line = f"{ids[edge.source]} {_dagitty_link(edge)} {ids[edge.target]}"
        lines.append(f"{line} [{shares}]" if shares else line)
    return "\n".join(lines) + "\n}\n"


def _dagitty_link(edge: Edge) -> str:
    return link(END_MARKS[edge.type], tail="", circle="@").ljust(2, "-")


def _dagitty_id(name: str) -> str:
    """dagitty cannot read a final backslash or its two keywords, so those gain a space."""
    text = printable(name).replace('"', '\\"')
    return f'"{text} "' if text.endswith("\\") or text in ("graph", "node") else f'"{text}"'


def tetrad(graph: AnyGraph, figure: Figure) -> str:
    """The format splits at spaces, commas and semicolons, so those are percent-encoded."""
    ids = {name: re.sub(r"[\s,;%]", lambda m: quote(m[0]), printable(name)) for name in graph.nodes}

    lines = ["Graph Nodes:", ";".join(ids.values()), "", "Graph Edges:"]
    for number, edge in enumerate(graph.edges, 1):
        a, b = ids[edge.source], ids[edge.target]
        lines.append(f"{number}. {a} {link(END_MARKS[edge.type])} {b}{_tetrad_shares(edge, a, b)}")
    return "\n".join(lines) + "\n"


def _tetrad_shares(edge: Edge, a: str, b: str) -> str:
    """Tetrad's own notation for the frequencies of a bootstrap."""
    if not (shares := shares_of(edge)):
        return ""
    seen = {f"{a} {link(ends)} {b}": shares[name] for name, ends in JOININGS.items()}
    seen["no edge"] = 1 - shares["adjacent"]
    return " " + "".join(f"[{name}]:{share:.4f};" for name, share in seen.items() if share > 0)


def evidence_of(edge: Edge) -> dict[str, str | float | None]:
    """Why a search kept the edge and marked it so, apart from its strength."""
    if not isinstance(edge, DiscoveredEdge):
        return {}
    ends = {f"{end}_reason": reason for end, reason in edge.mark_reasons or ()}
    evidence = {"p_value": edge.p_value, "reason": edge.reason, **ends}
    return evidence if {edge.strength, *evidence.values()} != {None} else {}


def edge_table(graph: AnyGraph, figure: Figure) -> str:
    """A row for each edge, then one with no target for each isolated node."""

    def named(**ends: str) -> dict[str, str]:
        labels = {f"{end}_label": figure.label_of(name) for end, name in ends.items()}
        return {
            key: _cell(text) for key, text in (ends | labels if figure.labels else ends).items()
        }

    joined = {end for edge in graph.edges for end in (edge.source, edge.target)}
    lag = [] if graph.lags is None else ["lag"]
    rows: list[Mapping[str, object]] = [
        {"type": e.type, "strength": strength_of(e), **evidence_of(e), **shares_of(e)}
        | dict.fromkeys(lag, e.lag or 0)
        | named(source=e.source, target=e.target)
        for e in graph.edges
    ]
    rows += [named(source=name) for name in graph.nodes if name not in joined]
    header = dict.fromkeys(chain(("source", "target", "type", "strength"), lag, *rows))
    return "".join(map(_csv_line, [header, *(map(row.get, header) for row in rows)]))


def pcalg(graph: AnyGraph, figure: Figure) -> bytes:
    """pcalg's `amat.cpdag`: a 1 in row b and column a, alone, is a -> b.

    A PAG is its `amat.pag`: row a and column b hold the code of the mark at b.
    """
    index = {name: v for v, name in enumerate(graph.nodes)}
    digits = np.full((len(index), len(index), 2), (ord("0"), ord(",")), np.uint8)
    digits[:, -1, 1] = ord("\n")
    for edge in graph.edges:
        a, b = index[edge.source], index[edge.target]
        ends = END_MARKS[edge.type]
        if graph.kind == "pag":
            digits[b, a, 0], digits[a, b, 0] = (ord(_PCALG_PAG_CODES[mark]) for mark in ends)
        else:
            digits[b, a, 0], digits[a, b, 0] = ord("1"), ord("1" if ends.target == TAIL else "0")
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
