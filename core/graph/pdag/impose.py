"""Directing lines in order of priority, without ever making a cycle."""

import numpy as np

from core.graph.pdag.graph import Pdag, is_line, orient
from core.graph.pdag.reach import ARROWS, Reach, begin, flood, is_reached, new_reach
from core.runtime.arrays import Bools, Ints
from core.runtime.jit import kernel


def impose_colliders(graph: Pdag, rows: Ints) -> Bools:
    """Orient x -> middle <- z for each row in turn, unless that reverses an arrow or makes a cycle.

    Return which rows were imposed.
    """
    imposed = np.zeros(len(rows), np.bool_)
    _impose(graph, np.ascontiguousarray(rows), new_reach(len(graph.degree)), imposed)
    return imposed


def impose_arrows(graph: Pdag, arrows: Ints) -> Bools:
    return impose_colliders(graph, arrows[:, [0, 1, 0]])


@kernel
def _impose(graph: Pdag, rows: Ints, reach: Reach, imposed: Bools) -> None:
    for row in range(len(rows)):
        x, middle, z = rows[row, 0], rows[row, 1], rows[row, 2]
        if not (graph.marks[x, middle] and graph.marks[z, middle]):
            continue
        if is_line(graph, x, middle) or is_line(graph, z, middle):
            begin(reach)
            flood(graph, reach, middle, ARROWS)
            if is_reached(reach, x) or is_reached(reach, z):
                continue
        orient(graph, x, middle)
        orient(graph, z, middle)
        imposed[row] = True
