"""Guarded removals, after FCIT (Ramsey and others, 2025), for data that no one matrix sums up.

A DAG can fit a hidden cause only by adding an edge across a triangle. Tests look for those edges,
and one goes only if a MAG has the colliders that its removal implies, and no new ones elsewhere.
"""

from itertools import combinations

import numpy as np

from core.graph.knowledge.constraints import GIVEN, Constraints
from core.graph.pag.ancestral import nearest_mag
from core.graph.pag.equivalence import colliders_of
from core.graph.pag.graph import HEAD, NO_EDGE, TAIL, Pag
from core.runtime.arrays import Ints
from core.runtime.context import Context
from core.search.fci.legal import redrawn
from core.search.fci.separator import NOBODY, Separator, padded

# A test leaves out at most so many shared neighbours, and is not made with more than the second.
_MOST_LEFT_OUT, _MOST_SHARED = 3, 8
# Each attempt works on tables of p * p cells, and all attempts may touch this many.
_BUDGET = 500_000_000
_PASSES = 3
# A dependence this clear is no accident of testing many pairs.
_CLEAR_Z = 3.5
# The score chose each edge, so only a p-value this large may overrule it.
ALPHA = 0.2


def remove_guardedly(
    mag: Pag, separator: Separator, known: Constraints, context: Context
) -> tuple[Pag, bool]:
    """The MAG without those edges, and whether the budget left some untried."""
    attempts = _BUDGET // mag.ends.size
    for _ in range(_PASSES):
        before = mag
        for x, y, given in _separable(mag, separator, known):
            context.raise_if_stopped()
            if (attempts := attempts - 1) < 0:
                return mag, True
            mag = _without(mag, x, y, given, known, context) or mag
        if mag is before:
            break
    return mag, False


def _separable(mag: Pag, separator: Separator, known: Constraints) -> list[tuple[int, int, Ints]]:
    """The pairs to separate afresh, each with its best set, the most clearly separated first.

    A set holds what points at one end, less some neighbours that the ends share. It is no larger
    than the family that gave an edge its place, so the test has as much power as the score had.
    """
    pairs, sets = [], []
    is_adjacent = mag.ends != NO_EDGE
    for (x, y), into in _suspects(mag, separator, known):
        shared = into[is_adjacent[x, into] & (known.tier[into] != GIVEN)].tolist()
        for size in range(1, 1 + _MOST_LEFT_OUT * (len(shared) <= _MOST_SHARED)):
            for left_out in combinations(shared, size):
                pairs.append((x, y))
                sets.append([v for v in into.tolist() if v not in left_out])
    pools = padded(sets)
    answers = separator.ask(np.array(pairs, np.int64).reshape(-1, 2), pools, smallest=NOBODY)
    best: dict[frozenset[int], tuple[int, int, Ints]] = {}
    for row in answers.least_z.round(6).argsort(kind="stable").tolist():
        if answers.is_separated[row]:
            best.setdefault(frozenset(pairs[row]), (*pairs[row], pools[row]))
    return list(best.values())


def _suspects(
    mag: Pag, separator: Separator, known: Constraints
) -> list[tuple[tuple[int, int], Ints]]:
    """Pairs (x, y) across a triangle, each with all else that points at y.

    The edge between them may also be one that the score found too dear, though a test shows it.
    """
    joined, apart = [], []
    for y, row in enumerate(mag.ends.T):
        into = np.flatnonzero(row == HEAD)
        parents = into[mag.ends[y, into] == TAIL]
        for x in np.flatnonzero((mag.ends[into] != NO_EDGE).any(axis=0)).tolist():
            if row[x] != NO_EDGE and not (known.required[x, y] or known.required[y, x]):
                joined.append(((x, y), into[into != x]))
            elif row[x] == NO_EDGE and x != y and (mag.ends[x, parents] != NO_EDGE).any():
                apart.append(((x, y), parents))
    pairs = np.array([pair for pair, _ in apart], np.int64).reshape(-1, 2)
    z = separator.ask(pairs, padded([given for _, given in apart]), smallest=NOBODY).least_z
    return joined + [apart[row] for row in np.flatnonzero((z > _CLEAR_Z) & (z < np.inf))]


def _without(
    mag: Pag, x: int, y: int, given: Ints, known: Constraints, context: Context
) -> Pag | None:
    draft, wanted = redrawn(mag, {(min(x, y), max(x, y)): given}, known, context.stop)
    old = colliders_of(mag)
    middles = np.setdiff1d(np.flatnonzero((draft.ends[[x, y]] != NO_EDGE).all(axis=0)), given)
    smaller = nearest_mag(draft, known.allowed, context.stop)
    made, expected = ({*map(tuple, rows.tolist())} for rows in (colliders_of(smaller), wanted))
    is_as_implied = expected <= made and all(row[1] in middles for row in made - expected)
    is_new = made != {*map(tuple, old.tolist())} or mag.ends[x, y] != NO_EDGE
    return smaller if is_new and is_as_implied and (smaller.degree == draft.degree).all() else None
