"""Scoring GES's moves (Chickering, 2002; the turning move is Hauser and Buehlmann's, 2012).

A move picks the member DAG in which v's parents are Pa(v) + K, for a clique K of its neighbours
Ne(v), and adds, removes or turns one edge u -> v. A path follows arrows forwards, and lines
either way.
"""

from core.graph.pdag.graph import Pdag, is_adjacent, is_line, parents_of
from core.graph.pdag.reach import BOTH, bar, begin, flood, is_barred, is_reached
from core.runtime.arrays import Ints
from core.runtime.jit import inlined, inner, is_raised, kernel
from core.search.ges.apply import apply_move
from core.search.ges.cliques import begin_cliques, next_clique
from core.search.ges.state import (
    BACKWARD,
    FORWARD,
    N_FAMILY,
    N_PARENTS,
    SOURCE,
    TARGET,
    GesState,
    Repair,
    Scratch,
)
from core.search.space import first_admitted
from core.stats.interface import Score, additions, cost, gain_at_most, removals

# With more neighbours, scoring a target's cliques twice costs more than following its paths.
_FEW_NEIGHBOURS = 3


@kernel
def make_moves(
    search: GesState,
    score: Score,
    scratch: Scratch,
    repair: Repair,
    phase: int,
    targets: Ints,
    most: int,
) -> int:
    """Score the stale `targets`, then make up to `most` of their best moves. Return how many."""
    gain, made, checked = search.gain, 0, -1
    while not is_raised(search.stop):
        v, top = -1, 0.0
        for target in targets:
            if search.is_stale[target]:
                gain[target] = _best_move(search, score, scratch, phase, target, False)
                search.is_stale[target] = False
            if gain[target] > top + search.tolerance:
                v, top = target, gain[target]
        if v < 0 or made == most:
            break
        if v == checked:
            made, checked = made + apply_move(search, scratch, repair, phase), -1
        else:
            # Looking for paths that rule an insertion out is slow, so only a leader gets that.
            gain[v], checked = _best_move(search, score, scratch, phase, v, True), v
    return made


@inner
def _best_move(
    search: GesState, score: Score, scratch: Scratch, phase: int, v: int, is_exact: bool
) -> float:
    """Leave v's best move in `scratch`, and return its gain: unless `is_exact`, a bound on that."""
    n_parents = parents_of(search.graph, v, scratch.family)
    neighbours = scratch.neighbours[: begin_cliques(search, scratch, v, n_parents)]
    is_exact |= len(neighbours) > _FEW_NEIGHBOURS
    n_beyond = _list_beyond(search, scratch, v, neighbours) if phase == FORWARD and is_exact else 0
    search.is_blocked[v] = False
    best, n_clique = 0.0, 0
    while n_clique >= 0 and not is_raised(search.stop):
        family = scratch.family[: n_parents + n_clique]
        first = first_admitted(family, search.max_parents, search.n_shown)
        if phase == BACKWARD:
            u, gain = _best_removal(search, score, scratch, v, family)
        elif phase == FORWARD:
            _bar_all(scratch, family[n_parents:])
            for u in range(first):
                bar(scratch.reach, u)
            beyond = scratch.beyond[:n_beyond]
            u, gain = _best_insertion(search, score, scratch, v, family, beyond, best, is_exact)
        elif first > 0:
            u, gain = -1, 0.0
        else:
            u, gain = _best_turn(search, score, scratch, v, family, n_parents, best)
        if gain > best + search.tolerance:
            best, move = gain, scratch.move
            move[SOURCE], move[TARGET] = u, v
            move[N_PARENTS], move[N_FAMILY] = n_parents, len(family)
            for i in range(len(family)):
                scratch.move_family[i] = family[i]
        n_clique = next_clique(search, scratch, n_parents, n_clique)
    return best


@inlined
def _leads(search: GesState, merit: float, u: int, best: float, leader: int) -> bool:
    """Whether u's positive merit beats the leader's; near ties go by name."""
    if merit > best * (1 + 1e-9):
        return True
    return bool(merit >= best * (1 - 1e-9) and search.rank[u] < search.rank[leader])


@inlined
def _gain_of_adding(score: Score, scratch: Scratch, v: int, family: Ints, u: int) -> float:
    """The fall in v's cost when u joins the other members of `family`."""
    size = 0
    for member in family:
        if member != u:
            scratch.trial[size] = member
            size += 1
    scratch.trial[size] = u
    without, with_u = scratch.trial[:size], scratch.trial[: size + 1]
    return cost(score, v, without) - cost(score, v, with_u)


@inlined
def _list_beyond(search: GesState, scratch: Scratch, v: int, neighbours: Ints) -> int:
    """List and count the nodes that a path from v reaches without meeting any clique."""
    _bar_all(scratch, neighbours)
    count = flood(search.graph, scratch.reach, v, BOTH)
    for i in range(count):
        scratch.beyond[i] = scratch.reach.queue[i]
    return count


@inlined
def _best_insertion(
    search: GesState,
    score: Score,
    scratch: Scratch,
    v: int,
    family: Ints,
    beyond: Ints,
    best: float,
    is_exact: bool,
) -> tuple[int, float]:
    """Add u -> v, if that may gain more than `best`. Every path from v to u must meet K.

    K is barred already, and `beyond` lists nodes that are known to fail.
    """
    for u in beyond:
        bar(scratch.reach, u)
    if not _has_source(search, scratch, v):
        return -1, 0.0
    additions(score, v, family, scratch.merit)
    u = _best_source(search, scratch, v)
    if u < 0 or gain_at_most(score, v, scratch.merit[u]) < best:
        return -1, 0.0
    if is_exact:
        flood(search.graph, scratch.reach, v, BOTH)
        if is_reached(scratch.reach, u):
            u = _best_source(search, scratch, v)
    return u, (_gain_of_adding(score, scratch, v, family, u) if u >= 0 else 0.0)


@inlined
def _has_source(search: GesState, scratch: Scratch, v: int) -> bool:
    for u in range(len(scratch.merit)):  # noqa: SIM110 (numba has no generators)
        if _may_join(search, scratch, v, u):
            return True
    return False


@inner
def _best_source(search: GesState, scratch: Scratch, v: int) -> int:
    merit, leader, best = scratch.merit, -1, 0.0
    for u in range(len(merit)):
        is_near = merit[u] > best * (1 - 2e-9)
        if (
            is_near
            and _leads(search, merit[u], u, best, leader)
            and _may_join(search, scratch, v, u)
        ):
            leader, best = u, merit[u]
    return leader


@inlined
def _may_join(search: GesState, scratch: Scratch, v: int, u: int) -> bool:
    """Whether u -> v is new and allowed, and no path from v to u has been found."""
    graph, reach = search.graph, scratch.reach
    if is_barred(reach, u) or is_reached(reach, u) or is_adjacent(graph, v, u):
        return False
    return bool(search.constraints.allowed[u, v] and not _is_two_steps_on(graph, scratch, v, u))


@inner
def _is_two_steps_on(graph: Pdag, scratch: Scratch, v: int, u: int) -> bool:
    """Whether v reaches u through one node that is not barred. In a dense graph, most paths do."""
    for w in graph.adjacent[v, : graph.degree[v]]:
        if graph.marks[v, w] & graph.marks[w, u] and not is_barred(scratch.reach, w):
            return True
    return False


@inlined
def _bar_all(scratch: Scratch, nodes: Ints) -> None:
    begin(scratch.reach)
    for node in nodes:
        bar(scratch.reach, node)


@inlined
def _best_removal(
    search: GesState, score: Score, scratch: Scratch, v: int, family: Ints
) -> tuple[int, float]:
    """Remove u -> v, for any u in Pa(v) + K."""
    removals(score, v, family, scratch.merit)
    leader, best = -1, 0.0
    for i in range(len(family)):
        u, merit = family[i], scratch.merit[i]
        is_free = not search.constraints.required[u, v]
        if merit > 0 and is_free and _leads(search, merit, u, best, leader):
            leader, best = u, merit
    return leader, (-_gain_of_adding(score, scratch, v, family, leader) if leader >= 0 else 0.0)


@inlined
def _best_turn(
    search: GesState,
    score: Score,
    scratch: Scratch,
    v: int,
    family: Ints,
    n_parents: int,
    best: float,
) -> tuple[int, float]:
    """Turn v -> u, or v - u, into u -> v, if that gains more than `best`."""
    graph, clique, leader = search.graph, family[n_parents:], -1
    for i in range(graph.degree[v]):
        u = graph.adjacent[v, i]
        if not (graph.marks[v, u] and search.constraints.allowed[u, v]):
            continue
        size = _parents_after_turn(graph, scratch, u, v, clique)
        if size < 0:
            continue
        # The empty clique comes first, and a child's parents are the same for every other.
        if len(clique) == 0 or is_line(graph, u, v):
            scratch.loss[u] = _gain_of_adding(score, scratch, u, scratch.trial[:size], v)
        gain = _gain_of_adding(score, scratch, v, family, u) - scratch.loss[u]
        ties = (
            leader >= 0 and gain > best - search.tolerance and search.rank[u] < search.rank[leader]
        )
        if gain > best + search.tolerance or ties:
            if _can_turn(graph, scratch, u, v, clique):
                leader, best = u, gain
            else:
                search.is_blocked[v] = True
    return leader, (best if leader >= 0 else 0.0)


@inner
def _parents_after_turn(graph: Pdag, scratch: Scratch, u: int, v: int, clique: Ints) -> int:
    """List u's parents in `trial`: Pa(u), and for a line the members of K that are u's neighbours.

    Return how many, or -1 for a line whose turning would leave the class as it is.
    """
    size = parents_of(graph, u, scratch.trial)
    if not is_line(graph, u, v):
        return size
    makes_collider = False
    for member in clique:
        if member == u:
            return -1
        makes_collider |= not is_adjacent(graph, member, u)
        if is_line(graph, member, u):
            scratch.trial[size] = member
            size += 1
    return size if makes_collider else -1


@inner
def _can_turn(graph: Pdag, scratch: Scratch, u: int, v: int, clique: Ints) -> bool:
    reach = scratch.reach
    _bar_all(scratch, clique)
    if is_line(graph, u, v):
        # K and v must separate u from the members of K that are not its neighbours.
        bar(reach, v)
        for member in clique:
            if not is_adjacent(graph, member, u):
                flood(graph, reach, member, BOTH)
        return not is_reached(reach, u)
    # Every other path from v to u must meet K or Ne(u).
    bar(reach, u)
    for i in range(graph.degree[u]):
        if is_line(graph, graph.adjacent[u, i], u):
            bar(reach, graph.adjacent[u, i])
    if _is_two_steps_on(graph, scratch, v, u):
        return False
    flood(graph, reach, v, BOTH)
    for i in range(graph.degree[u]):
        w = graph.adjacent[u, i]
        if w != v and graph.marks[w, u] and is_reached(reach, w):
            return False
    return True
