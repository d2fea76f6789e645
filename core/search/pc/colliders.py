"""The evidence on whether each unshielded triple x - middle - z is a collider."""

from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.graph.pdag import Pdag
from core.graph.triples import unshielded_triples
from core.jit import inlined, inner, is_raised, kernel
from core.search.pc.subsets import (
    SIZE,
    WORK,
    Rules,
    Testers,
    Walk,
    advance,
    choose,
    draw_candidates,
    later_tier,
    may_test,
    next_level,
    prepare,
)
from core.search.problem import Separations
from core.stats.interface import Test, critical_value, dependence, z_value

WITHOUT, WITH = 0, 1
# Beyond any z that matters, yet safe to subtract and to count in millionths.
_CERTAIN = 1e6


class Triples(NamedTuple):
    """Triples, and their sides: side 2t is triple t seen from x, and 2t + 1 from z."""

    rows: Ints
    # The sides seen from v are sides[start[v]:start[v + 1]].
    start: Ints
    sides: Ints


class Tally(NamedTuple):
    """For each side, what the sets without and with the middle variable showed."""

    cursor: Ints
    every_set: bool
    # For each triple: whether it is still being tested, and whether a smaller set separated it.
    is_open: Bools
    was_separated: Bools
    statistic: Floats
    least_z: Floats
    separating: Ints


def list_triples(graph: Pdag) -> Triples:
    rows = unshielded_triples(graph)
    ends = rows[:, ::2].ravel()
    sides = ends.argsort(kind="stable")
    return Triples(rows, ends[sides].searchsorted(np.arange(len(graph.degree) + 1)), sides)


def tally_sets(
    testers: Testers, rules: Rules, graph: Pdag, triples: Triples, every_set: bool
) -> Tally:
    """Test each triple's ends given subsets of either one's neighbours, smallest first.

    Unless `every_set` is asked for, a pair is left once it has been separated and sets of one more
    variable have had their say: larger ones cost exponentially more, and add mostly noise.
    """
    count = len(triples.rows)
    statistic, least_z = np.full((2, 2 * count, 2), np.inf)
    flags = np.ones(count, np.bool_), np.zeros(count, np.bool_)
    separating = np.zeros((2 * count, 2), np.int64)
    tally = Tally(np.array([0, 2 * count]), every_set, *flags, statistic, least_z, separating)

    def work(test: Test, walk: Walk, first: int, last: int, limit: int) -> None:
        _tally_levels(test, walk, graph, rules, triples, tally, first, last, limit)

    def close() -> None:
        _close_level(graph, rules, triples.rows, tally)

    while tally.cursor[WORK]:
        testers.run_level("colliders", tally.cursor, work, close)
    return tally


def max_p_scores(tally: Tally) -> Ints:
    """How much better the best set without the middle separates than the best with it.

    The scores are whole millionths of a z, so that rounding error breaks no ties.
    """
    best = np.minimum(np.minimum(tally.least_z[::2], tally.least_z[1::2]), _CERTAIN)
    scores: Ints = np.rint((best[:, WITH] - best[:, WITHOUT]) * 1e6).astype(np.int64)
    return scores


def vote(tally: Tally, unanimous: bool) -> tuple[Bools, Bools]:
    """Which triples are colliders by the separating sets' votes, and which are ambiguous."""
    without, including = (tally.separating[::2] + tally.separating[1::2]).T
    ambiguous = (without > 0) == (including > 0) if unanimous else without == including
    return (without > including) & ~ambiguous, ambiguous


def outside_separating_set(rows: Ints, separations: list[Separations], p: int) -> Bools:
    """Whether each middle variable is missing from the one set that separated the ends."""
    digits = np.array([p * p, p, 1])
    inside = [(s.pairs @ digits[::2])[:, None] + s.sets * p for s in separations]
    keys = np.concatenate([np.empty(0, np.int64), *(block.ravel() for block in inside)])
    return ~np.isin(rows @ digits, keys)


@inlined
def far_end(rows: Ints, side: int) -> int:
    end: int = rows[side >> 1, 0 if side & 1 else 2]
    return end


@kernel
def _tally_levels(
    test: Test,
    walk: Walk,
    graph: Pdag,
    rules: Rules,
    triples: Triples,
    tally: Tally,
    first: int,
    last: int,
    limit: int,
) -> None:
    while True:
        _tally_level(test, walk, graph, rules, triples, tally, first, last)
        if limit > 0:
            _close_level(graph, rules, triples.rows, tally)
        if not 0 < tally.cursor[WORK] < limit:
            return


@inner
def _tally_level(
    test: Test,
    walk: Walk,
    graph: Pdag,
    rules: Rules,
    triples: Triples,
    tally: Tally,
    first: int,
    last: int,
) -> None:
    size = tally.cursor[SIZE]
    critical = critical_value(test, rules.critical_z, size)
    for x in range(first, last):
        if graph.degree[x] < size:
            continue
        sides = _open_sides(triples, tally, x)
        ends = _list_far_ends(walk, graph, triples.rows, x, triples.sides[triples.start[x] : sides])
        if ends == 0:
            continue
        count = draw_candidates(graph, rules, walk, x, size, ends)
        changed = advance(walk, count, size, True)
        while changed >= 0 and not is_raised(rules.stop):
            prepare(test, walk, x, size, changed, walk.others[: ends + graph.degree[x]])
            latest, tested = later_tier(rules, walk, x, size), 0
            for z in walk.others[:ends]:
                walk.slots[z] = -1
                if may_test(rules, walk, z, latest):
                    walk.targets[tested], walk.slots[z] = z, tested
                    tested += 1
            dependence(test, x, walk.given[:size], walk.targets[:tested], walk.statistics)
            for side in triples.sides[triples.start[x] : sides]:
                slot = walk.slots[far_end(triples.rows, side)]
                if slot >= 0:
                    statistic = walk.statistics[slot]
                    kind = WITH if walk.is_given[triples.rows[side >> 1, 1]] else WITHOUT
                    tally.statistic[side, kind] = min(tally.statistic[side, kind], statistic)
                    tally.separating[side, kind] += statistic <= critical
            changed = advance(walk, count, size, False)
        for side in triples.sides[triples.start[x] : sides]:
            for kind in (WITHOUT, WITH):
                z_least = z_value(test, tally.statistic[side, kind], size)
                tally.least_z[side, kind] = min(tally.least_z[side, kind], z_least)


@inner
def _open_sides(triples: Triples, tally: Tally, x: int) -> int:
    """Move x's open sides to the front of its list, ready for a level. Return where they end."""
    sides, end = triples.sides, triples.start[x]
    for at in range(triples.start[x], triples.start[x + 1]):
        side = sides[at]
        if tally.is_open[side >> 1]:
            tally.statistic[side, WITHOUT] = tally.statistic[side, WITH] = np.inf
            sides[at], sides[end] = sides[end], side
            end += 1
    return int(end)


@inner
def _list_far_ends(walk: Walk, graph: Pdag, rows: Ints, x: int, sides: Ints) -> int:
    """Fill `walk.others` with the far ends, once each, then x's neighbours. Count the former."""
    for side in sides:
        walk.slots[far_end(rows, side)] = -1
    count = 0
    for side in sides:
        z = far_end(rows, side)
        if walk.slots[z] < 0:
            walk.others[count], walk.slots[z] = z, count
            count += 1
    for i in range(graph.degree[x]):
        walk.others[count + i] = graph.adjacent[x, i]
    return count


@kernel
def _close_level(graph: Pdag, rules: Rules, rows: Ints, tally: Tally) -> None:
    """Close the triples that are decided."""
    size, work = tally.cursor[SIZE], 0.0
    for t in range(len(rows)):
        tally.is_open[t] = tally.every_set or not tally.was_separated[t]
        for side in (2 * t, 2 * t + 1):
            votes = tally.separating[side, WITHOUT] + tally.separating[side, WITH]
            tally.was_separated[t] |= votes > 0
            degree = graph.degree[far_end(rows, side)]
            if tally.is_open[t] and degree > size:
                work += min(choose(degree, size + 1), rules.budget)
    next_level(tally.cursor, rules, work)
