"""The paths on which a PAG's rules and its legality depend."""

from typing import NamedTuple

import numpy as np

from core.graph.pag.graph import HEAD, Pag, are_apart, is_parent, may_lead
from core.runtime.arrays import Bools, Bytes, Ints
from core.runtime.jit import inlined, inner


class Trail(NamedTuple):
    """Scratch for one graph. Step start[v] + i goes from v to its i-th neighbour."""

    start: Ints
    # The number of the current walk, and of the last walk to take each step or reach each node.
    walk: Ints
    taken: Ints
    reached: Ints
    # Steps still to be followed, by their two ends.
    behind: Ints
    ahead: Ints
    came_from: Ints
    # The unshielded triples that are not known to be non-colliders, as ascending `triple_key`s.
    ambiguous: Ints
    stop: Bytes


def new_trail(graph: Pag, stop: Bytes, ambiguous: Ints | None = None) -> Trail:
    """`ambiguous` has rows (x, middle, z)."""
    p, start = len(graph.degree), np.concatenate(([0], graph.degree.cumsum()))
    taken, behind, ahead = np.zeros((3, start[-1] + 1), np.int64)
    reached, came_from = np.zeros((2, p), np.int64)
    keys = [] if ambiguous is None else [triple_key(p, *row) for row in ambiguous.tolist()]
    return Trail(
        start=start,
        walk=np.zeros(1, np.int64),
        taken=taken,
        reached=reached,
        behind=behind,
        ahead=ahead,
        came_from=came_from,
        ambiguous=np.array(sorted(keys), np.int64),
        stop=stop,
    )


@inlined
def triple_key(p: int, x: int, middle: int, z: int) -> int:
    return (min(x, z) * p + middle) * p + max(x, z)


@inlined
def is_reached(trail: Trail, v: int) -> bool:
    return bool(trail.reached[v] == trail.walk[0])


@inner
def is_uncovered(graph: Pag, trail: Trail, x: int, middle: int, z: int) -> bool:
    """Whether the triple is unshielded, and so no collider unless it is marked as one."""
    if not are_apart(graph, x, z):
        return False
    if len(trail.ambiguous) == 0:
        return True
    key = triple_key(len(graph.degree), x, middle, z)
    at = np.searchsorted(trail.ambiguous, key)
    return bool(at == len(trail.ambiguous) or trail.ambiguous[at] != key)


@inner
def follow_uncovered(graph: Pag, trail: Trail, a: int, b: int) -> None:
    """Reach the nodes of the uncovered, possibly directed walks a, b, ...

    If a causes b, it causes them all. A walk serves as well as a path, and takes linear time.
    """
    trail.walk[0] += 1
    walk, waiting = trail.walk[0], 1
    trail.behind[0], trail.ahead[0], trail.reached[b] = a, b, walk
    while waiting:
        waiting -= 1
        u, v = trail.behind[waiting], trail.ahead[waiting]
        for i in range(graph.degree[v]):
            w, step = graph.adjacent[v, i], trail.start[v] + i
            is_new = w != a and trail.taken[step] != walk
            if is_new and may_lead(graph, v, w) and is_uncovered(graph, trail, u, v, w):
                trail.taken[step] = trail.reached[w] = walk
                trail.behind[waiting], trail.ahead[waiting] = v, w
                waiting += 1


@inner
def discriminating_path(graph: Pag, trail: Trail, a: int, b: int, c: int) -> int:
    """The far end d of a shortest path d *-> ... <-> a <-* b, or -1. `came_from` leads back to a.

    d is apart from c, and each node between d and b is a collider and a parent of c.
    """
    trail.walk[0] += 1
    trail.reached[a] = trail.reached[b] = trail.reached[c] = trail.walk[0]
    trail.ahead[0], done, count = a, 0, 1
    while done < count:
        v = trail.ahead[done]
        done += 1
        for d in graph.adjacent[v, : graph.degree[v]]:
            if graph.ends[d, v] != HEAD or is_reached(trail, d):
                continue
            trail.came_from[d] = v
            if are_apart(graph, d, c):
                return int(d)
            if graph.ends[v, d] == HEAD and is_parent(graph, d, c):
                trail.reached[d], trail.ahead[count] = trail.walk[0], d
                count += 1
    return -1


@inlined
def inducing_path(graph: Pag, causes: Bools, trail: Trail, a: int, b: int) -> int:
    """The last inner node of a path a *-> ... <-* b, or -1. `came_from` leads back to a.

    Each inner node is a collider and a cause of a or b, so that no set separates the two.
    """
    trail.walk[0] += 1
    trail.ahead[0], trail.reached[a], done, count = a, trail.walk[0], 0, 1
    while done < count:
        v = trail.ahead[done]
        done += 1
        for w in graph.adjacent[v, : graph.degree[v]]:
            is_collider = graph.ends[v, w] == HEAD and (v == a or graph.ends[w, v] == HEAD)
            if is_collider and (causes[w, a] or causes[w, b]) and not is_reached(trail, w):
                trail.came_from[w] = v
                if graph.ends[b, w] == HEAD:
                    return int(w)
                trail.reached[w], trail.ahead[count] = trail.walk[0], w
                count += 1
    return -1
