"""Where to draw each node."""

import math
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count, pairwise, product
from pathlib import Path
from typing import Any

import numpy as np

from core.graph.marks import END_MARKS
from core.models.base import check_known
from core.models.figures import Arrangement, Position
from core.models.graph import AnyGraph
from core.runtime.arrays import Floats

Arc = tuple[int, int]

POINTS_PER_INCH = 72
NODE_HEIGHT = 30
MARGIN = 18
# Past these, layers grow too wide to read, and the time to untangle them explodes.
MOST_LAYERED_NODES, MOST_LAYERED_EDGES = 50, 100
# Stress layouts are more even than spring layouts, but take cubic time.
MOST_STRESS_NODES = 250
# More nodes with no edge than this would make the first layer too wide.
MOST_LAYERED_ALONE = 4
# In a force layout, the room given to each node as a multiple of its own box.
ROOM = 3
# Lags bring loops, several edges to a pair, and words beside them.
LAGGED_SPREAD = 1.7
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def node_width(name: str) -> float:
    """Room for 12-point text in any usual font, so that no layout depends on the machine's."""
    return max(44, 22 + sum(8.5 if letter.isascii() else 12 for letter in name))


def suits_layers(nodes: int, edges: int) -> bool:
    return nodes <= MOST_LAYERED_NODES and edges <= MOST_LAYERED_EDGES


def layer_options(alone: int, has_tiers: bool, spread: float = 1) -> str:
    """Packing places each connected part by itself, which would break up a tier's row."""
    is_packed = alone > MOST_LAYERED_ALONE and not has_tiers
    gaps = f"nodesep={0.55 * spread:.2f}; ranksep={0.75 * spread:.2f};"
    return f"{gaps} pack=24;" if is_packed else gaps


def spread_of(graphs: Sequence[AnyGraph]) -> float:
    return LAGGED_SPREAD if any(graph.lags for graph in graphs) else 1


def graphviz(source: str) -> Any:
    import pygraphviz

    return pygraphviz.AGraph(string=source)


def check_arrangement(arrangement: Arrangement, names: Collection[str]) -> None:
    check_known(arrangement.labels, names, "labels")
    check_known(chain(*arrangement.tiers), names, "tiers")


def as_rows(
    tiers: Sequence[Sequence[str]], arcs: Sequence[tuple[str, str]]
) -> tuple[str, set[int]]:
    """Statements that make `dot` draw tiers as rows, and the arcs that must have no say in it.

    `dot` breaks a cycle at any arc, and might choose one that keeps two rows in order.
    """
    import networkx

    rows = [tier for tier in tiers if tier]
    steps = list(pairwise(row[0] for row in rows))
    statements = [f"{{ rank=same; {'; '.join(row)} }}" for row in rows]
    statements += [f"{a} -> {b} [style=invis, weight=0];" for a, b in steps]
    row_of = {node: row[0] for row in rows for node in row}
    order: networkx.DiGraph[str] = networkx.DiGraph(steps)
    loose = set()
    for place, arc in enumerate(arcs):
        a, b = (row_of.get(node, node) for node in arc)
        order.add_nodes_from((a, b))
        if a != b and networkx.has_path(order, b, a):
            loose.add(place)
        else:
            order.add_edge(a, b)
    return " ".join(statements), loose


def shared_layout(graphs: Sequence[AnyGraph], arrangement: Arrangement) -> dict[str, Position]:
    """Causes above effects for a small graph, and a force layout for a large one."""
    names = list(dict.fromkeys(name for graph in graphs for name in graph.nodes))
    index = {name: v for v, name in enumerate(names)}
    # Each pair once, as the first graph to direct it has it.
    pairs: dict[frozenset[int], Arc] = {}
    edges = (edge for graph in graphs for edge in graph.edges if edge.source != edge.target)
    for edge in sorted(edges, key=lambda e: len(set(END_MARKS[e.type])) == 1):
        arc = index[edge.source], index[edge.target]
        pairs.setdefault(frozenset(arc), arc)
    arcs = list(pairs.values())
    widths = np.array([node_width(arrangement.label_of(name)) for name in names], float)
    tiers = [[index[name] for name in tier] for tier in arrangement.tiers if tier]
    if suits_layers(len(names), len(arcs)):
        points = _layered(widths, arcs, tiers)
    else:
        points = _force_layout(widths, arcs)
        points = _in_bands(points, widths, tiers) if tiers else points
    points *= spread_of(graphs)
    points += (MARGIN - (points[:, 0] - widths / 2).min(), NODE_HEIGHT - points[:, 1].min())
    rows = zip(names, points.round(1).tolist(), strict=True)
    return {name: Position(x=x, y=y) for name, (x, y) in rows}


def _layered(widths: Floats, arcs: list[Arc], tiers: list[list[int]]) -> Floats:
    options = layer_options(len(widths) - len({*chain(*arcs)}), bool(tiers))
    if not tiers:
        return _run_graphviz("dot", options, widths, arcs)
    named = [list(map(str, tier)) for tier in tiers]
    rows, loose = as_rows(named, [(str(a), str(b)) for a, b in arcs])
    held = [arc for place, arc in enumerate(arcs) if place not in loose]
    return _run_graphviz("dot", f"{options} {rows}", widths, held)


def _in_bands(points: Floats, widths: Floats, tiers: list[list[int]]) -> Floats:
    """Each tier as a row, in the order that the forces gave. Nodes of no tier come last."""
    free = sorted(set(range(len(widths))).difference(*tiers))
    rows = [sorted(row, key=lambda v: points[v, 0]) for row in (*tiers, free) if row]
    spans = [(widths[row] + MARGIN).sum() for row in rows]
    gap = max(3 * NODE_HEIGHT, max(spans) / (2 * len(rows)))
    placed = np.empty_like(points)
    for level, (row, span) in enumerate(zip(rows, spans, strict=True)):
        room = (widths[row] + MARGIN) * max(spans) / span
        placed[row, 0], placed[row, 1] = room.cumsum() - room / 2, level * gap
    return placed


def _run_graphviz(program: str, options: str, widths: Floats, arcs: list[Arc]) -> Floats:
    height = NODE_HEIGHT / POINTS_PER_INCH
    statements = [f'splines=none; node [fixedsize=true, label="", height={height}];', options]
    statements += [f"{v} [shape=box, width={w}];" for v, w in enumerate(widths / POINTS_PER_INCH)]
    statements += [f"{a} -> {b};" for a, b in arcs]
    source = graphviz(f"digraph {{ {' '.join(statements)} }}")
    source.layout(program)
    places = [source.get_node(v).attr["pos"].split(",") for v in range(len(widths))]
    # Graphviz's y grows upwards.
    points: Floats = np.array(places, float) * (1, -1)
    return points


def _force_layout(widths: Floats, arcs: list[Arc]) -> Floats:
    """Lay out each component alone, and set them in rows, largest first, like words on a page."""
    import networkx

    network = networkx.empty_graph(len(widths))
    network.add_edges_from(arcs)
    components = sorted(map(sorted, networkx.connected_components(network)), key=len, reverse=True)
    points, sizes = np.empty((len(widths), 2)), []
    for nodes in components:
        index, widest = {v: at for at, v in enumerate(nodes)}, widths[nodes].max()
        own_arcs = [(index[a], index[b]) for a, b in network.edges(nodes)]
        own = _component_layout(widths[nodes], own_arcs, len(widths) <= MOST_STRESS_NODES)
        points[nodes] = own - own.min(axis=0) + (widest / 2, 0)
        sizes.append(np.ptp(own, axis=0) + np.array((widest, NODE_HEIGHT)) + MARGIN)
    page = max(max(width for width, _ in sizes), math.sqrt(1.5 * sum(w * h for w, h in sizes)))
    x = y = bottom = 0.0
    for nodes, (width, height) in zip(components, sizes, strict=True):
        if x + width > page:
            x, y = 0.0, bottom
        points[nodes] += (x, y)
        x, bottom = x + width, max(bottom, y + height)
    return points


def _component_layout(widths: Floats, arcs: list[Arc], by_stress: bool) -> Floats:
    if len(widths) <= 2:
        return np.array([(0.0, 0.0), (widths.mean() + 2 * MARGIN, 0.0)][: len(widths)])
    if by_stress:
        points = _run_graphviz("neato", "epsilon=0.001;", widths, arcs)
    else:
        # sfdp always reports as an error that it cannot remove overlaps, which we do ourselves.
        with _silenced_stderr():
            points = _run_graphviz("sfdp", "overlap=true; quadtree=fast;", widths, arcs)
    edge_length = float(np.median([math.dist(points[a], points[b]) for a, b in arcs]))
    return _spread_out(points, widths.tolist(), max(edge_length, 1))


@contextmanager
def _silenced_stderr() -> Iterator[None]:
    with os.fdopen(os.dup(2)) as saved, Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved.fileno(), 2)


def _spread_out(points: Floats, widths: list[float], edge_length: float) -> Floats:
    """Scale to fit the labels, then move each node to the first free spot on a spiral around it.

    Graphviz's own overlap removal needs a library that its wheels leave out.
    """
    width, height = max(widths) + MARGIN, NODE_HEIGHT + MARGIN
    points = points - np.median(points, axis=0)
    distances = np.hypot(*points.T)
    # The inner half of the nodes gets half of the room, and a usual edge spans a usual label.
    radius = math.sqrt(ROOM * (sum(widths) + MARGIN * len(widths)) * height / (2 * math.pi))
    span = sum(widths) / len(widths) + 2 * MARGIN
    points *= max(radius / max(np.median(distances), 1), span / edge_length)
    cells: dict[tuple[int, int], list[tuple[float, float, float]]] = {}

    def is_free(x: float, y: float, half: float) -> bool:
        near = product(*(range(int(at) - 1, int(at) + 2) for at in (x // width, y // height)))
        return not any(
            abs(x - other_x) < half + other_half and abs(y - other_y) < height
            for cell in near
            for other_x, other_y, other_half in cells.get((cell[0], cell[1]), ())
        )

    for v in np.argsort(distances).tolist():
        (home_x, home_y), half = points[v].tolist(), (widths[v] + MARGIN) / 2
        for step in count():
            reach = height * step / 4
            x = home_x + reach * math.cos(step * GOLDEN_ANGLE)
            y = home_y + reach * math.sin(step * GOLDEN_ANGLE)
            if is_free(x, y, half):
                break
        points[v] = x, y
        cells.setdefault((int(x // width), int(y // height)), []).append((x, y, half))
    return points
