"""Applying a move, and finding the targets whose best move it may have changed."""

from core.graph.knowledge.constraints import to_class
from core.graph.pdag.equivalence import extend_among
from core.graph.pdag.graph import Pdag, add_arrow, assign_node, is_line, orient, remove_edge
from core.graph.pdag.protection import free_unprotected
from core.graph.pdag.reach import LINES, begin, flood, is_reached
from core.runtime.arrays import Bools, Ints
from core.runtime.jit import inner
from core.search.ges.state import (
    BACKWARD,
    FORWARD,
    N_FAMILY,
    N_PARENTS,
    SOURCE,
    TARGET,
    TURNING,
    GesState,
    Repair,
    Scratch,
)


@inner
def apply_move(search: GesState, scratch: Scratch, repair: Repair, phase: int) -> bool:
    """Make the move in `scratch`, unless knowledge leaves the class no member that it fits."""
    graph, move, (before, dor_tarsi, is_touched) = search.graph, scratch.move, repair
    u, v, clique = move[SOURCE], move[TARGET], scratch.move_family[move[N_PARENTS] : move[N_FAMILY]]
    count = _list_region(search, scratch, repair, phase)
    turns_line = phase == TURNING and is_line(graph, u, v)
    _point_lines(graph, v, clique)
    if phase == TURNING:
        _point_lines(graph, u, clique if turns_line else clique[:0])
    is_made = extend_among(graph, dor_tarsi, count)
    if is_made:
        if phase == FORWARD:
            add_arrow(graph, u, v)
        elif phase == BACKWARD:
            remove_edge(graph, u, v)
        else:
            orient(graph, u, v)
        is_touched[u] = True
        if search.constraints.binding:
            is_made = search.is_dag or to_class(graph, search.constraints, dor_tarsi)
        elif not search.is_dag:
            free_unprotected(graph, dor_tarsi, count, is_touched)
    if is_made:
        _mark_stale(search, scratch, repair, phase, u, v)
        _copy_touched(before, graph, is_touched)
    else:
        _copy_touched(graph, before, is_touched)
        search.gain[v] = 0.0
    return is_made


@inner
def _list_region(search: GesState, scratch: Scratch, repair: Repair, phase: int) -> int:
    """List the nodes whose lines a move may direct, for `extend_among`, and count them.

    They are those that lines join to an end whose parents change. Knowledge can carry a direction
    any distance, so with it they are all the nodes.
    """
    reach, nodes, count = scratch.reach, repair.dor_tarsi.order, 0
    if search.constraints.binding:
        for node in range(len(nodes)):
            nodes[node], repair.is_touched[node] = node, True
        return len(nodes)
    begin(reach)
    for end in (scratch.move[TARGET], scratch.move[SOURCE if phase == TURNING else TARGET]):
        if not is_reached(reach, end):
            for node in reach.queue[: flood(search.graph, reach, end, LINES)]:
                nodes[count], repair.is_touched[node] = node, True
                count += 1
    return count


@inner
def _point_lines(graph: Pdag, v: int, inwards: Ints) -> None:
    for u in inwards:
        if is_line(graph, u, v):
            orient(graph, u, v)
    for i in range(graph.degree[v]):
        if is_line(graph, v, graph.adjacent[v, i]):
            orient(graph, v, graph.adjacent[v, i])


@inner
def _copy_touched(graph: Pdag, source: Pdag, is_touched: Bools) -> None:
    for a in range(len(is_touched)):
        if is_touched[a]:
            assign_node(graph, source, a)
            is_touched[a] = False


@inner
def _mark_stale(
    search: GesState, scratch: Scratch, repair: Repair, phase: int, u: int, v: int
) -> None:
    graph, is_stale, reach, before = search.graph, search.is_stale, scratch.reach, repair.before
    begin(reach)
    for a in range(len(is_stale) if phase == TURNING else 0):
        is_stale[a] |= search.is_blocked[a]
    for a in range(len(is_stale)):
        if not repair.is_touched[a]:
            continue
        has_changed, lost_a_path = a in (u, v), False
        for i in range(before.degree[a]):
            b = before.adjacent[a, i]
            was_open, is_open = before.marks[a, b], graph.marks[a, b]
            has_changed |= was_open != is_open or before.marks[b, a] != graph.marks[b, a]
            lost_a_path |= was_open and not is_open
        is_stale[a] |= has_changed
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
