"""Maximal ancestral graphs (MAGs), held as a `Pag` with no circles.

a --> b says that a causes b, and a <-> b that neither causes the other. The graph is maximal when
some set separates each pair that is apart.
"""

import numpy as np

from core.graph.pag.graph import (
    CIRCLE,
    HEAD,
    KNOWLEDGE,
    NO_EDGE,
    TAIL,
    Pag,
    are_apart,
    copy_pag,
    pag_from_ends,
)
from core.graph.pag.paths import Trail, inducing_path, new_trail
from core.graph.pdag.graph import Pdag, from_marks
from core.runtime.arrays import Bools, Bytes, Floats, Ints
from core.runtime.jit import inlined, inner, is_raised, kernel

# The price of making a node a sink, for each edge that must then point back at it. A new collider
# costs 1.
_AGAINST_CIRCLE, _AGAINST_TAIL, _AGAINST_KNOWLEDGE, _AGAINST_REQUIRED = 1e6, 2e6, 1e10, 1e14


def causes_in(arrows: Bools) -> Bools:
    """causes[a, b]: a directed path leads from a to b, or the two are one."""
    p = len(arrows)
    causes = np.eye(p, dtype=np.bool_)
    _fill_causes(from_marks(arrows), causes, np.empty(p, np.int64))
    return causes


def mag_of(arrows: Bools, confounded: Bools, stop: Bytes) -> Pag:
    """The MAG with the independences of an acyclic graph of --> and <->, which may share a pair."""
    causes, is_adjacent = causes_in(arrows), np.ascontiguousarray(arrows | arrows.T | confounded)
    heads = _with_heads(is_adjacent, arrows | confounded)
    _join_inseparable(heads, causes, new_trail(heads, stop), is_adjacent)
    return _with_heads(is_adjacent, ~causes.T)


def mag_of_observed(arrows: Bools, observed: int, stop: Bytes) -> Pag:
    """The MAG of a DAG's first nodes, when the rest are hidden."""
    seen, hidden = slice(observed), slice(observed, None)
    # Which observed nodes each hidden one causes through hidden nodes alone.
    reach = causes_in(arrows[hidden, hidden]).astype(np.float32) @ arrows[hidden, seen]
    confounded = reach.T @ reach > 0
    np.fill_diagonal(confounded, False)
    return mag_of(arrows[seen, seen] | (arrows[seen, hidden] @ reach > 0), confounded, stop)


def nearest_mag(draft: Pag, allowed: Bools, stop: Bytes, support: Floats | None = None) -> Pag:
    """A MAG on the draft's skeleton that keeps as many of its marks as a greedy choice can.

    For a legal PAG that is one of its members. Where arrowheads must go, those with the least
    `support` go first. An edge is dropped only if `allowed` leaves it no type.
    """
    p = len(draft.degree)
    graph = copy_pag(draft)
    trail = new_trail(graph, stop)
    _take_sinks(graph, np.empty(p), np.zeros(p, np.bool_))
    causes = causes_in(graph.ends.T == TAIL)
    support = np.zeros((p, p)) if support is None else support
    _make_maximal(graph, causes, np.ascontiguousarray(allowed), support, trail)
    return pag_from_ends(graph.ends)


def _with_heads(is_adjacent: Bools, is_head: Bools) -> Pag:
    ends = np.where(is_head, np.int8(HEAD), np.int8(TAIL))
    return pag_from_ends(np.where(is_adjacent, ends, np.int8(NO_EDGE)))


@kernel
def _fill_causes(dag: Pdag, causes: Bools, waiting: Ints) -> None:
    for a in range(len(causes)):
        waiting[0], count = a, 1
        while count:
            count -= 1
            v = waiting[count]
            for w in dag.adjacent[v, : dag.degree[v]]:
                if dag.marks[v, w] and not causes[a, w]:
                    causes[a, w], waiting[count] = True, w
                    count += 1


@inner
def _may_be_induced(graph: Pag, a: int) -> bool:
    """Whether a points at an end of some <->, as both ends of an inducing path do."""
    for v in graph.adjacent[a, : graph.degree[a]]:
        if graph.ends[a, v] == HEAD:
            for w in graph.adjacent[v, : graph.degree[v]]:
                if graph.ends[v, w] == HEAD and graph.ends[w, v] == HEAD:
                    return True
    return False


@kernel
def _join_inseparable(graph: Pag, causes: Bools, trail: Trail, is_adjacent: Bools) -> None:
    for a in range(len(causes)):
        if _may_be_induced(graph, a) and not is_raised(trail.stop):
            for b in range(a):
                if are_apart(graph, a, b) and inducing_path(graph, causes, trail, a, b) >= 0:
                    is_adjacent[a, b] = is_adjacent[b, a] = True


@kernel
def _take_sinks(graph: Pag, price: Floats, is_gone: Bools) -> None:
    """Replace every circle, and break every cycle, by taking away the cheapest sink in turn."""
    for v in range(len(price)):
        price[v] = _price_as_sink(graph, is_gone, v)
    for _ in range(len(price)):
        sink = 0
        for v in range(len(price)):
            sink = v if price[v] < price[sink] else sink
        is_gone[sink], price[sink] = True, np.inf
        for u in graph.adjacent[sink, : graph.degree[sink]]:
            if not is_gone[u]:
                graph.ends[u, sink] = HEAD
                if graph.ends[sink, u] == CIRCLE:
                    graph.ends[sink, u] = TAIL
                price[u] = _price_as_sink(graph, is_gone, u)


@inner
def _price_as_sink(graph: Pag, is_gone: Bools, v: int) -> float:
    price = 0.0
    for u in graph.adjacent[v, : graph.degree[v]]:
        if is_gone[u] or graph.ends[u, v] == HEAD:
            continue
        if graph.why[u, v] == KNOWLEDGE:
            price += _AGAINST_REQUIRED
        elif graph.why[v, u] == KNOWLEDGE:
            price += _AGAINST_KNOWLEDGE
        elif graph.ends[v, u] == HEAD:
            price += _AGAINST_TAIL if graph.ends[u, v] == TAIL else _AGAINST_CIRCLE
        for w in graph.adjacent[v, : graph.degree[v]]:
            will_point = graph.ends[w, v] == HEAD or (w < u and not is_gone[w])
            price += will_point and are_apart(graph, u, w)
    return price


@kernel
def _make_maximal(graph: Pag, causes: Bools, allowed: Bools, support: Floats, trail: Trail) -> None:
    """Direct each <-> from a cause to its effect, and one on each inducing path. DAGs have none."""
    has_changed = True
    while has_changed and not is_raised(trail.stop):
        has_changed = False
        for a in range(len(causes)):
            for b in graph.adjacent[a, : graph.degree[a]]:
                if causes[a, b] and graph.ends[b, a] == HEAD:
                    _direct(graph, causes, allowed, a, b)
        for a in range(len(causes)):
            for b in range(a if _may_be_induced(graph, a) else 0):
                last = inducing_path(graph, causes, trail, a, b) if are_apart(graph, a, b) else -1
                if last >= 0:
                    u, v = _weakest_head(graph, causes, allowed, support, trail, (a, last, b))
                    _direct(graph, causes, allowed, u, v)
                    has_changed = True


@inlined
def _weakest_head(
    graph: Pag,
    causes: Bools,
    allowed: Bools,
    support: Floats,
    trail: Trail,
    path: tuple[int, int, int],
) -> tuple[int, int]:
    """The edge u <-> v of an inducing path (first, ..., last but one, last) to make u --> v."""
    first, x, y = path
    least, weakest = np.inf, (x, y)
    while y != first:
        for u, v in ((x, y), (y, x)):
            if graph.ends[u, v] == HEAD and graph.ends[v, u] == HEAD and not causes[v, u]:
                price = support[v, u] if allowed[u, v] else _AGAINST_REQUIRED
                if price < least:
                    least, weakest = price, (u, v)
        x, y = trail.came_from[x], x
    return weakest


@inner
def _direct(graph: Pag, causes: Bools, allowed: Bools, a: int, b: int) -> None:
    if not allowed[a, b]:
        graph.ends[a, b] = graph.ends[b, a] = NO_EDGE
        return
    graph.ends[b, a] = TAIL
    for u in range(len(causes)):
        if causes[u, a] and not causes[u, b]:
            for v in range(len(causes)):
                causes[u, v] |= causes[b, v]
