"""FCI's second phase. With hidden causes, a separating set may need more than neighbours."""

import numpy as np

from core.graph.knowledge.constraints import GIVEN
from core.graph.pag.graph import HEAD, NO_EDGE, Pag
from core.graph.pag.paths import Trail, new_trail
from core.runtime.arrays import Bools, Bytes, Ints, Shorts
from core.runtime.jit import is_raised, kernel
from core.search.fci.separator import Separator, padded

_FAR = 2**14 - 1
# Under a budget, no pool is larger.
_MOST_CANDIDATES = 64


def separate_by_possible_d_sep(
    graph: Pag, separator: Separator, may_go: Bools, tier: Ints, budget: float, stop: Bytes
) -> Ints:
    """The adjacent pairs that a subset of either end's Possible-D-SEP separates.

    The graph has its colliders marked. All edges share the budget, and try the nearest variables.
    Every set holds the given nodes that are joined to either end.
    """
    p = len(graph.degree)
    distance = np.full((p, p), _FAR, np.int16)
    is_given = tier == GIVEN
    _measure(graph, new_trail(graph, stop), is_given, distance)
    is_tested = (graph.ends != NO_EDGE) & may_go
    if budget < np.inf:
        # A variable that a separating set needs lies on a cycle with the edge.
        is_off = ~_may_be_on_cycle(graph)
        distance[:, is_off], is_tested[is_off], is_tested[:, is_off] = _FAR, False, False
    separated, each = [], max(budget / max(is_tested.sum(), 1), _MOST_CANDIDATES)
    # The lower end goes first, as in pcalg.
    pairs = np.argwhere(np.triu(is_tested))
    for _ in range(2):
        pools = [_pool(distance, tier, x, y, budget < np.inf) for x, y in pairs.tolist()]
        fixed: list[int] = []
        for at, pair in enumerate(pairs if is_given.any() else ()):
            held = np.flatnonzero(is_given & (graph.ends[pair] != NO_EDGE).any(axis=0))
            pools[at] = np.append(held, pools[at][~np.isin(pools[at], held)])
            fixed.append(len(held))
        answers = separator.ask(pairs, padded(pools), 0 if fixed else 1, each, fixed)
        separator.keep(answers, np.flatnonzero(answers.is_separated))
        separator.weaken(answers)
        separated.append(pairs[answers.is_separated])
        pairs = pairs[~answers.is_separated, ::-1]
    return np.concatenate(separated)


def _pool(distance: Shorts, tier: Ints, x: int, y: int, nearest_first: bool) -> Ints:
    """x's Possible-D-SEP, less what is later than both ends. Empty if it is only neighbours."""
    pool = np.flatnonzero(distance[x] < _FAR)
    if min(tier[x], tier[y]) >= 0:
        pool = pool[tier[pool] <= max(tier[x], tier[y])]
    if not (distance[x, pool] > 1).any():
        return pool[:0]
    if nearest_first:
        return pool[np.lexsort((distance[y, pool], distance[x, pool]))][:_MOST_CANDIDATES]
    return pool


def _may_be_on_cycle(graph: Pag) -> Bools:
    """What is left when leaves are plucked until none remains."""
    degree = graph.degree.copy()
    leaves = np.flatnonzero(degree == 1).tolist()
    while leaves:
        leaf = leaves.pop()
        for v in graph.adjacent[leaf, : graph.degree[leaf]].tolist():
            degree[v] -= 1
            if degree[v] == 1:
                leaves.append(v)
    return degree > 1


@kernel
def _measure(graph: Pag, trail: Trail, is_given: Bools, distance: Shorts) -> None:
    """The shortest walks whose every inner node is a collider or in a triangle, and not given."""
    for x in range(len(distance)):
        trail.walk[0] += 1
        trail.behind[0], trail.ahead[0] = x, x
        done, count, length, level_end = 0, 1, 1, 1
        while done < count and not is_raised(trail.stop):
            if done == level_end:
                length, level_end = length + 1, count
            u, v = trail.behind[done], trail.ahead[done]
            done += 1
            if is_given[v]:
                continue
            for i, w in enumerate(graph.adjacent[v, : graph.degree[v]]):
                is_collider = graph.ends[u, v] == HEAD and graph.ends[w, v] == HEAD
                passes = w != u and (is_collider or graph.ends[u, w] != NO_EDGE)
                if passes and w != x and trail.taken[trail.start[v] + i] != trail.walk[0]:
                    trail.taken[trail.start[v] + i] = trail.walk[0]
                    trail.behind[count], trail.ahead[count] = v, w
                    distance[x, w] = min(distance[x, w], length)
                    count += 1
