"""The orientation rules of Zhang (2008), but for rules 5 to 7, which serve only selection bias.

They sweep in pcalg's order, which shows in the result when the marks fit no MAG. In the patterns,
* is any mark, and two nodes are apart unless an edge is drawn.
"""

from collections.abc import Callable

import numpy as np

from core.graph.pag.graph import (
    CIRCLE,
    HEAD,
    KNOWLEDGE,
    NO_EDGE,
    PROPAGATED,
    TAIL,
    Pag,
    are_apart,
    is_parent,
    may_lead,
)
from core.graph.pag.paths import (
    Trail,
    discriminating_path,
    follow_uncovered,
    is_reached,
    is_uncovered,
)
from core.runtime.arrays import Ints
from core.runtime.jit import inlined, inner, is_raised, kernel

# Whether b is a collider on a discriminating path [d, ..., a, b, c]; None to leave it open.
# It may remove edges.
Discriminator = Callable[[list[int]], bool | None]

_NO_PARENT = -1


def add_heads(graph: Pag, trail: Trail, is_collider: Discriminator) -> None:
    """Rules 1 to 4, which find every arrowhead."""
    cursor, has_changed = np.zeros(4, np.int64), True
    while has_changed:
        edges = graph.degree.sum()
        has_changed = _sweep_rules_1_to_3(graph, trail) > 0
        cursor[:] = 0
        while (d := _next_for_rule_4(graph, trail, cursor)) >= 0:
            c, _, a, b = cursor.tolist()
            path = [d]
            while path[-1] != a:
                path.append(int(trail.came_from[path[-1]]))
            if (verdict := is_collider([*path, b, c])) is not None:
                _mark(graph, b, c, HEAD)
                _mark(graph, c, b, HEAD if verdict else TAIL)
                if verdict:
                    _mark(graph, a, b, HEAD)
                has_changed = True
        has_changed |= bool(graph.degree.sum() < edges)


def add_tails(graph: Pag, trail: Trail) -> int:
    """Rules 8 to 10. Return how many marks they set."""
    most = int(graph.degree.max())
    return _add_tails(graph, trail, np.empty((most, most), np.int64))


def follow_knowledge(graph: Pag, trail: Trail, is_collider: Discriminator) -> None:
    """All the rules, with two more that only added marks can call for (Wang and others, 2024)."""
    add_heads(graph, trail, is_collider)
    while add_tails(graph, trail) + _sweep_knowledge_rules(graph, trail):
        add_heads(graph, trail, is_collider)


@inlined
def _mark(graph: Pag, a: int, b: int, mark: int) -> int:
    """Set the mark at b, unless knowledge did. Return 1 if that changes it."""
    if graph.ends[a, b] == mark or graph.why[a, b] == KNOWLEDGE:
        return 0
    graph.ends[a, b], graph.why[a, b] = mark, PROPAGATED
    return 1


@inlined
def _is_half_open(graph: Pag, a: int, c: int) -> bool:
    """a o-> c"""
    return bool(graph.ends[a, c] == HEAD and graph.ends[c, a] == CIRCLE)


@kernel
def _sweep_rules_1_to_3(graph: Pag, trail: Trail) -> int:
    changes, p = _sweep_rule_1(graph, trail), len(graph.degree)
    for c in range(p):
        for a in graph.adjacent[c, : graph.degree[c]]:
            if graph.ends[a, c] == CIRCLE and _rule_2(graph, a, c):
                changes += _mark(graph, a, c, HEAD)
    for d in range(p):
        for b in graph.adjacent[d, : graph.degree[d]]:
            if graph.ends[d, b] == CIRCLE and _rule_3(graph, trail, d, b):
                changes += _mark(graph, d, b, HEAD)
    return changes


@inner
def _sweep_rule_1(graph: Pag, trail: Trail) -> int:
    """a *-> b o-* c makes b --> c. Only the arrowheads from before the sweep count."""
    count = changes = 0
    for b in range(len(graph.degree)):
        for a in graph.adjacent[b, : graph.degree[b]]:
            trail.behind[count], trail.ahead[count] = a, b
            count += graph.ends[a, b] == HEAD
    for at in range(count):
        a, b = trail.behind[at], trail.ahead[at]
        for c in graph.adjacent[b, : graph.degree[b]]:
            if graph.ends[c, b] == CIRCLE and is_uncovered(graph, trail, a, b, c):
                changes += _mark(graph, b, c, HEAD) + _mark(graph, c, b, TAIL)
    return changes


@inlined
def _rule_2(graph: Pag, a: int, c: int) -> bool:
    """a --> b *-> c or a *-> b --> c, with a *-o c, makes a *-> c."""
    for b in graph.adjacent[a, : graph.degree[a]]:
        leads = graph.ends[a, b] == HEAD and graph.ends[b, c] == HEAD
        if leads and (graph.ends[b, a] == TAIL or graph.ends[c, b] == TAIL):
            return True
    return False


@inlined
def _rule_3(graph: Pag, trail: Trail, d: int, b: int) -> bool:
    """a *-> b <-* c and a *-o d o-* c, with d *-o b, makes d *-> b."""
    for a in graph.adjacent[b, : graph.degree[b]]:
        if graph.ends[a, b] == HEAD and graph.ends[a, d] == CIRCLE:
            for c in graph.adjacent[b, : graph.degree[b]]:
                is_like_a = graph.ends[c, b] == HEAD and graph.ends[c, d] == CIRCLE
                if is_like_a and is_uncovered(graph, trail, a, d, c):
                    return True
    return False


@kernel
def _next_for_rule_4(graph: Pag, trail: Trail, cursor: Ints) -> int:
    """The far end of the next discriminating path for some b o-* c, or -1.

    The cursor holds c, how many of its neighbours are done, and then the path's a and b.
    """
    while cursor[0] < len(graph.degree) and not is_raised(trail.stop):
        c = cursor[0]
        while cursor[1] < graph.degree[c]:
            b = graph.adjacent[c, cursor[1]]
            cursor[1] += 1
            for a in graph.adjacent[b, : graph.degree[b]]:
                is_open = graph.ends[c, b] == CIRCLE and graph.ends[b, a] == HEAD
                if is_open and is_parent(graph, a, c):
                    d = discriminating_path(graph, trail, a, b, c)
                    if d >= 0:
                        cursor[2], cursor[3] = a, b
                        return d
        cursor[0], cursor[1] = c + 1, 0
    return -1


@kernel
def _add_tails(graph: Pag, trail: Trail, parents: Ints) -> int:
    changes, before = 0, -1
    while changes > before:
        before = changes
        for a in range(len(graph.degree)):
            is_wanted = False
            for c in graph.adjacent[a, : graph.degree[a]]:
                is_wanted |= _is_half_open(graph, a, c)
            if is_wanted and not is_raised(trail.stop):
                changes += _rules_8_and_9(graph, trail, a, parents)
                changes += _rule_10(graph, trail, a, parents)
    return changes


@inner
def _rules_8_and_9(graph: Pag, trail: Trail, a: int, parents: Ints) -> int:
    """a o-> c is a --> c if a --> b --> c, or an uncovered walk a, b, ..., c has b apart from c.

    For rule 10, parents[i, j] is the parent of a's j-th neighbour that walks through its i-th
    reach; or p, if they reach several.
    """
    changes = 0
    parents[: graph.degree[a], : graph.degree[a]] = _NO_PARENT
    for i, b in enumerate(graph.adjacent[a, : graph.degree[a]]):
        if not may_lead(graph, a, b):
            continue
        follow_uncovered(graph, trail, a, b)
        for j, c in enumerate(graph.adjacent[a, : graph.degree[a]]):
            if c == b or not _is_half_open(graph, a, c):
                continue
            is_chain = is_parent(graph, a, b) and is_parent(graph, b, c)
            if is_chain or (is_reached(trail, c) and is_uncovered(graph, trail, b, a, c)):
                changes += _mark(graph, c, a, TAIL)
            for v in graph.adjacent[c, : graph.degree[c]]:
                if is_reached(trail, v) and is_parent(graph, v, c):
                    parents[i, j] = v if parents[i, j] == _NO_PARENT else len(graph.degree)
    return changes


@inner
def _rule_10(graph: Pag, trail: Trail, a: int, parents: Ints) -> int:
    """a o-> c is a --> c if uncovered walks to two parents of c leave a by nodes that are apart."""
    changes = 0
    for j, c in enumerate(graph.adjacent[a, : graph.degree[a]]):
        for i, b in enumerate(graph.adjacent[a, : graph.degree[a]]):
            for k in range(i if parents[i, j] != _NO_PARENT else 0):
                first, second = parents[i, j], parents[k, j]
                are_two = second != _NO_PARENT and (first != second or first == len(graph.degree))
                if are_two and is_uncovered(graph, trail, b, a, graph.adjacent[a, k]):
                    changes += _mark(graph, c, a, TAIL)
    return changes


@kernel
def _sweep_knowledge_rules(graph: Pag, trail: Trail) -> int:
    changes = 0
    for a in range(len(graph.degree)):
        for b in graph.adjacent[a, : graph.degree[a]]:
            if graph.ends[b, a] != CIRCLE or is_raised(trail.stop):
                continue
            if _closes_kite(graph, a, b):
                changes += _mark(graph, a, b, HEAD) + _mark(graph, b, a, TAIL)
            elif _would_return(graph, trail, a, b):
                changes += _mark(graph, b, a, HEAD)
    return changes


@inlined
def _closes_kite(graph: Pag, a: int, d: int) -> bool:
    """b *-> c --> d, with a o-* b and a joined to c, makes a o-* d into a --> d."""
    for c in graph.adjacent[d, : graph.degree[d]]:
        if is_parent(graph, c, d) and graph.ends[c, a] != NO_EDGE:
            for b in graph.adjacent[c, : graph.degree[c]]:
                points_at_c = graph.ends[b, c] == HEAD and graph.ends[b, a] == CIRCLE
                if points_at_c and are_apart(graph, b, d):
                    return True
    return False


@inlined
def _would_return(graph: Pag, trail: Trail, a: int, b: int) -> bool:
    """a o-* b is a <-* b if an uncovered walk a, b, ..., v has v *-> a or v --> w *-> a."""
    follow_uncovered(graph, trail, a, b)
    for w in graph.adjacent[a, : graph.degree[a]]:
        if graph.ends[w, a] == HEAD:
            for v in graph.adjacent[w, : graph.degree[w]]:
                if is_reached(trail, w) or (is_reached(trail, v) and is_parent(graph, v, w)):
                    return True
    return False
