"""Scoring GES's moves (Chickering, 2002; the turning move is Hauser and Buehlmann's, 2012).

A move picks the member DAG in which v's parents are Pa(v) + K, for a clique K of its neighbours
Ne(v), and adds, removes or turns one edge u -> v. A path follows arrows forwards, and lines
either way.
"""

from core.graph.pdag.graph import Pdag, is_adjacent, is_line, parents_of
from core.graph.pdag.reach import BOTH, bar, begin, flood, is_reached
from core.runtime.arrays import Ints
from core.runtime.jit import inlined, inner, is_raised, kernel
from core.search.ges.cliques import begin_cliques, next_clique
from core.search.ges.state import (
    BACKWARD,
    FORWARD,
    N_FAMILY,
    N_PARENTS,
    SOURCE,
    TARGET,
    GesState,
    Scratch,
)
from core.stats.interface import Score, additions, cost, removals


@kernel
def choose_move(
    search: GesState, score: Score, scratch: Scratch, phase: int, first: int, last: int
) -> float:
    """Leave in `scratch` the best move for the targets by_name[first:last], and return its gain."""
    targets, gain = search.by_name[first:last], search.gain
    scored = -1
    while not is_raised(search.stop):
        v, top = -1, 0.0
        for target in targets:
            if search.is_stale[target]:
                v = target
                break
            if gain[target] > top + search.tolerance:
                v, top = target, gain[target]
        if v < 0:
            break
        if v == scored:
            return top
        # The leader is scored afresh too, since a new path may have ruled its move out.
        search.is_stale[v] = True
        for target in targets:
            if search.is_stale[target]:
                gain[target] = _best_move(search, score, scratch, phase, target)
                search.is_stale[target], scored = False, target
    return 0.0


@inlined
def _best_move(search: GesState, score: Score, scratch: Scratch, phase: int, v: int) -> float:
    n_parents = parents_of(search.graph, v, scratch.family)
    begin_cliques(search, scratch, v, n_parents)
    search.is_blocked[v] = False
    best, n_clique = 0.0, 0
    while n_clique >= 0 and not is_raised(search.stop):
        family = scratch.family[: n_parents + n_clique]
        if phase == BACKWARD:
            u, gain = _best_removal(search, score, scratch, v, family)
        elif len(family) >= search.max_parents:
            u, gain = -1, 0.0
        elif phase == FORWARD:
            u, gain = _best_insertion(search, score, scratch, v, family, n_parents)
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
def _best_insertion(
    search: GesState, score: Score, scratch: Scratch, v: int, family: Ints, n_parents: int
) -> tuple[int, float]:
    """Add u -> v. It is valid if every path from v to u meets K."""
    additions(score, v, family, scratch.merit)
    u = _best_valid_source(search, scratch, v, family[n_parents:])
    return u, (_gain_of_adding(score, scratch, v, family, u) if u >= 0 else 0.0)


@inner
def _best_valid_source(search: GesState, scratch: Scratch, v: int, clique: Ints) -> int:
    graph, merit, reach = search.graph, scratch.merit, scratch.reach
    leader, best, is_flooded = -1, 0.0, False
    for u in range(len(merit)):
        if merit[u] <= 0 or not _leads(search, merit[u], u, best, leader):
            continue
        if is_adjacent(graph, v, u) or not search.constraints.allowed[u, v]:
            continue
        if not is_flooded:
            _bar_all(scratch, clique)
            flood(graph, reach, v, BOTH)
            is_flooded = True
        if not is_reached(reach, u):
            leader, best = u, merit[u]
    return leader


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
        loss = _gain_of_adding(score, scratch, u, scratch.trial[:size], v)
        gain = _gain_of_adding(score, scratch, v, family, u) - loss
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
    flood(graph, reach, v, BOTH)
    for i in range(graph.degree[u]):
        w = graph.adjacent[u, i]
        if w != v and graph.marks[w, u] and is_reached(reach, w):
            return False
    return True
