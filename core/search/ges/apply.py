"""Applying a move, and finding the targets whose best move it may have changed."""

from core.graph.knowledge.constraints import to_class
from core.graph.pdag.equivalence import DorTarsi, extend
from core.graph.pdag.graph import Pdag, add_arrow, assign, is_line, orient, remove_edge
from core.graph.pdag.reach import LINES, begin, flood, is_reached
from core.runtime.arrays import Ints
from core.runtime.jit import inner, kernel
from core.search.ges.state import (
    BACKWARD,
    FORWARD,
    N_FAMILY,
    N_PARENTS,
    SOURCE,
    TARGET,
    TURNING,
    GesState,
    Scratch,
)


@kernel
def apply_move(
    search: GesState, scratch: Scratch, phase: int, before: Pdag, dor_tarsi: DorTarsi
) -> bool:
    """Make the move in `scratch`, unless knowledge leaves the class no member that it fits."""
    graph, move = search.graph, scratch.move
    u, v, clique = move[SOURCE], move[TARGET], scratch.move_family[move[N_PARENTS] : move[N_FAMILY]]
    assign(before, graph)
    turns_line = phase == TURNING and is_line(graph, u, v)
    _point_lines(graph, v, clique)
    if phase == TURNING:
        _point_lines(graph, u, clique if turns_line else clique[:0])
    if extend(graph, dor_tarsi):
        if phase == FORWARD:
            add_arrow(graph, u, v)
        elif phase == BACKWARD:
            remove_edge(graph, u, v)
        else:
            orient(graph, u, v)
        if search.is_dag or to_class(graph, search.constraints, dor_tarsi):
            _mark_stale(search, scratch, phase, before, u, v)
            return True
    assign(graph, before)
    search.gain[v] = 0.0
    return False


@inner
def _point_lines(graph: Pdag, v: int, inwards: Ints) -> None:
    for u in inwards:
        if is_line(graph, u, v):
            orient(graph, u, v)
    for i in range(graph.degree[v]):
        if is_line(graph, v, graph.adjacent[v, i]):
            orient(graph, v, graph.adjacent[v, i])


@inner
def _mark_stale(
    search: GesState, scratch: Scratch, phase: int, before: Pdag, u: int, v: int
) -> None:
    graph, is_stale, reach = search.graph, search.is_stale, scratch.reach
    begin(reach)
    for a in range(len(is_stale)):
        has_changed, lost_a_path = a in (u, v), False
        for i in range(before.degree[a]):
            b = before.adjacent[a, i]
            was_open, is_open = before.marks[a, b], graph.marks[a, b]
            has_changed |= was_open != is_open or before.marks[b, a] != graph.marks[b, a]
            lost_a_path |= was_open and not is_open
        is_stale[a] |= has_changed or (phase == TURNING and search.is_blocked[a])
        if has_changed:
            # Neighbours' cliques may have changed, and the gain of turning an edge into a.
            for i in range(graph.degree[a]):
                b = graph.adjacent[a, i]
                is_stale[b] |= phase == TURNING or (is_line(graph, a, b) and a in (u, v))
        if lost_a_path and phase == FORWARD and not is_reached(reach, a):
            # An insertion only directs lines. A parent of one of the nodes that they joined is a
            # parent of them all, so only paths that start among those nodes can be lost.
            for member in reach.queue[: flood(before, reach, a, LINES)]:
                is_stale[member] = True
