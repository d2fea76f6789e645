"""Mending a CPDAG around one change, where `dag_to_cpdag` would visit every edge.

An arrow of a CPDAG is strongly protected by the edges beside it (Andersson, Madigan and Perlman,
1997). Freeing the arrows that are not, in any order, leads from a member of a class to its CPDAG.
"""

from core.graph.pdag.equivalence import DorTarsi
from core.graph.pdag.graph import Pdag, is_adjacent, parents_of
from core.runtime.arrays import Bools, Ints
from core.runtime.jit import inlined, inner


@inner
def free_unprotected(graph: Pdag, dor_tarsi: DorTarsi, count: int, is_touched: Bools) -> None:
    """Turn arrows into lines, starting at the first `count` nodes of `dor_tarsi.order`.

    The graph must be a CPDAG but for the edges into those nodes, which may be arrows where the
    CPDAG has lines. Both ends of each new line are marked in `is_touched`. No node may be waiting,
    as none is after `extend`.
    """
    order, scratch, waiting, is_waiting, _ = dor_tarsi
    top = 0
    for b in order[:count][::-1]:
        top = _push(b, waiting, is_waiting, top)
    for b in order[:count]:
        top = _push_children(graph, b, waiting, is_waiting, top)
    while top > 0:
        top -= 1
        b, has_changed = waiting[top], False
        is_waiting[b] = False
        parents = order[: parents_of(graph, b, order)]
        collides = scratch[: len(parents)]
        for i in range(len(parents)):
            collides[i] = _collides(graph, parents[i], parents)
        for i, a in enumerate(parents):
            if not (collides[i] or _is_protected(graph, a, b, parents, collides)):
                graph.marks[b, a] = is_touched[a] = is_touched[b] = has_changed = True
        if has_changed:
            top = _push_children(graph, b, waiting, is_waiting, top)
            top = _push(b, waiting, is_waiting, top)


@inlined
def _push(v: int, waiting: Ints, is_waiting: Bools, top: int) -> int:
    if is_waiting[v]:
        return top
    waiting[top], is_waiting[v] = v, True
    return top + 1


@inner
def _push_children(graph: Pdag, v: int, waiting: Ints, is_waiting: Bools, top: int) -> int:
    for child in graph.adjacent[v, : graph.degree[v]]:
        if not graph.marks[child, v]:
            top = _push(child, waiting, is_waiting, top)
    return top


@inlined
def _collides(graph: Pdag, a: int, parents: Ints) -> bool:
    for c in parents:  # noqa: SIM110 (numba has no generators)
        if c != a and not is_adjacent(graph, a, c):
            return True
    return False


@inlined
def _is_protected(graph: Pdag, a: int, b: int, parents: Ints, collides: Ints) -> bool:
    """a -> c -> b, a - c -> b in a collider, or c -> a -> b with c and b apart."""
    for i, c in enumerate(parents):
        if graph.marks[a, c] and (collides[i] or not graph.marks[c, a]):
            return True
    for c in graph.adjacent[a, : graph.degree[a]]:
        if not graph.marks[a, c] and not is_adjacent(graph, c, b):
            return True
    return False
