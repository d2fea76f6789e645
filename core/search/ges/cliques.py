"""The cliques K of a target's neighbours Ne(v): the ways its lines can point inwards.

A dense class has exponentially many. Past a budget, the walk keeps to single neighbours and, for
each variable u, to the neighbours adjacent to u: the clique of the plainest move for u.
"""

from core.graph.pdag.graph import Pdag, is_adjacent, is_line
from core.runtime.jit import inlined, inner
from core.search.ges.state import GesState, Scratch

_MOST_CLIQUES = 4096
# The cells of `Scratch.cursor`: the size of Ne(v), the largest clique of the depth-first walk, and
# the next u by name once that walk is over.
_N_NEIGHBOURS, _LARGEST, _NEXT_U = range(3)


@inner
def begin_cliques(search: GesState, scratch: Scratch, v: int, n_parents: int) -> int:
    """Start at the empty clique, and return the size of Ne(v).

    Each clique is written to `scratch.family`, after the parents.
    """
    graph, neighbours, cursor, count = search.graph, scratch.neighbours, scratch.cursor, 0
    for i in range(graph.degree[v]):
        u = graph.adjacent[v, i]
        if is_line(graph, u, v):
            at = count
            while at > 0 and search.rank[neighbours[at - 1]] > search.rank[u]:
                neighbours[at] = neighbours[at - 1]
                at -= 1
            neighbours[at] = u
            count += 1
    cursor[_N_NEIGHBOURS], cursor[_LARGEST], cursor[_NEXT_U] = count, count, -1
    if 2.0**count > _MOST_CLIQUES:
        size, cliques = 0, 0
        while size >= 0 and cliques <= _MOST_CLIQUES:
            size = _step_depth_first(graph, scratch, n_parents, size)
            # A clique holds all its subsets, so one large enough settles the matter.
            cliques = max(cliques + (size > 1), (1 << max(size, 0)) - size - 1)
        if size >= 0:
            search.truncated[v], cursor[_LARGEST] = True, 1
    return count


@inner
def next_clique(search: GesState, scratch: Scratch, n_parents: int, size: int) -> int:
    """Step on from a clique of this size. Return the next one's size, or -1 after the last."""
    graph, cursor = search.graph, scratch.cursor
    if cursor[_NEXT_U] < 0:
        size = _step_depth_first(graph, scratch, n_parents, size)
        if size >= 0 or cursor[_LARGEST] == cursor[_N_NEIGHBOURS]:
            return size
        cursor[_NEXT_U] = 0
    for u in search.by_name[cursor[_NEXT_U] :]:
        cursor[_NEXT_U] += 1
        size = 0
        for w in scratch.neighbours[: cursor[_N_NEIGHBOURS]]:
            if w == u or is_adjacent(graph, w, u):
                size += _extend(graph, scratch, n_parents, size, w)
        if size > 1:
            return size
    return -1


@inlined
def _step_depth_first(graph: Pdag, scratch: Scratch, n_parents: int, size: int) -> int:
    places, cursor = scratch.places, scratch.cursor
    place = places[size - 1] + 1 if size > 0 else 0
    while True:
        if place == cursor[_N_NEIGHBOURS] or size == cursor[_LARGEST]:
            size -= 1
            if size < 0:
                return -1
            place = places[size]
        elif _extend(graph, scratch, n_parents, size, scratch.neighbours[place]):
            places[size] = place
            return size + 1
        place += 1


@inlined
def _extend(graph: Pdag, scratch: Scratch, n_parents: int, size: int, u: int) -> bool:
    """Append u to the clique if it is adjacent to every member."""
    for member in scratch.family[n_parents : n_parents + size]:
        if not is_adjacent(graph, u, member):
            return False
    scratch.family[n_parents + size] = u
    return True
