"""Where to draw each node."""

import math
from collections.abc import Mapping, Sequence
from itertools import count, product
from typing import Any

import numpy as np

from core.arrays import Floats
from core.models.graph import AnyGraph
from core.models.graph_operations import Position

Positions = Mapping[str, Position]

POINTS_PER_INCH = 72
NODE_HEIGHT = 30
# Past these, layers grow too wide to read, and the time to untangle them explodes.
MOST_LAYERED_NODES, MOST_LAYERED_EDGES = 50, 100
LAYERS = "nodesep=0.4; ranksep=0.6; pack=24;"
# In a force layout, the room given to each node as a multiple of its own box.
ROOM = 4
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def node_width(name: str) -> float:
    """Room for 12-point text in any usual font, so that no layout depends on the machine's."""
    return max(44, 22 + sum(8.5 if letter.isascii() else 12 for letter in name))


def suits_layers(nodes: int, edges: int) -> bool:
    return nodes <= MOST_LAYERED_NODES and edges <= MOST_LAYERED_EDGES


def graphviz(source: str) -> Any:
    import pygraphviz

    return pygraphviz.AGraph(string=source)


def shared_layout(graphs: Sequence[AnyGraph]) -> dict[str, Position]:
    """Causes above effects for a small graph, and a force layout for a large one."""
    names = list(dict.fromkeys(name for graph in graphs for name in graph.nodes))
    index = {name: v for v, name in enumerate(names)}
    arcs: dict[frozenset[str], str] = {}
    for edge in sorted((e for graph in graphs for e in graph.edges), key=lambda e: e.type):
        ends = edge.source, edge.target
        arcs.setdefault(frozenset(ends), f"{index[edge.source]} -> {index[edge.target]};")
    widths = [node_width(name) for name in names]
    nodes = "".join(f"{v} [width={w / POINTS_PER_INCH}];" for v, w in enumerate(widths))
    is_layered = suits_layers(len(names), len(arcs))
    options = LAYERS if is_layered else "overlap=true; quadtree=fast;"
    shape = f'node [shape=box, fixedsize=true, label="", height={NODE_HEIGHT / POINTS_PER_INCH}];'
    source = graphviz(
        f"digraph {{ {options} splines=none; {shape} {nodes} {''.join(arcs.values())} }}"
    )
    source.layout("dot" if is_layered else "sfdp")
    points = np.array([source.get_node(v).attr["pos"].split(",") for v in index.values()], float)
    if not is_layered:
        points = _spread_out(points, widths)
    # Graphviz's y grows upwards.
    points[:, 1] *= -1
    points = (points - points.min(axis=0) + (max(widths) / 2, NODE_HEIGHT)).round(1)
    return {name: Position(x=x, y=y) for name, (x, y) in zip(names, points.tolist(), strict=True)}


def _spread_out(points: Floats, widths: list[float]) -> Floats:
    """Scale to fit the labels, then move each node to the first free spot on a spiral around it.

    Graphviz's own overlap removal needs a library that its wheels leave out.
    """
    width, height = max(widths) + 12, NODE_HEIGHT + 12
    points = points - np.median(points, axis=0)
    distances = np.hypot(*points.T)
    # The inner half of the nodes gets half of the room.
    radius = math.sqrt(ROOM * (sum(widths) + 12 * len(widths)) * height / (2 * math.pi))
    points *= radius / max(np.median(distances), 1)
    cells: dict[tuple[int, int], list[tuple[float, float, float]]] = {}

    def is_free(x: float, y: float, half: float) -> bool:
        near = product(*(range(int(at) - 1, int(at) + 2) for at in (x // width, y // height)))
        return not any(
            abs(x - other_x) < half + other_half and abs(y - other_y) < height
            for cell in near
            for other_x, other_y, other_half in cells.get((cell[0], cell[1]), ())
        )

    for v in np.argsort(distances).tolist():
        (home_x, home_y), half = points[v].tolist(), widths[v] / 2 + 6
        for step in count():
            reach = height * step / 4
            x = home_x + reach * math.cos(step * GOLDEN_ANGLE)
            y = home_y + reach * math.sin(step * GOLDEN_ANGLE)
            if is_free(x, y, half):
                break
        points[v] = x, y
        cells.setdefault((int(x // width), int(y // height)), []).append((x, y, half))
    return points
