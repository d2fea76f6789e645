"""The evidence on whether each unshielded triple x - middle - z is a collider."""

from typing import NamedTuple

import numpy as np

from core.graph.knowledge.constraints import GIVEN
from core.graph.pdag.graph import Pdag
from core.graph.pdag.triples import unshielded_triples
from core.runtime.arrays import Bools, Floats, Ints
from core.runtime.jit import inlined, inner, is_raised, kernel
from core.search.skeleton.subsets import (
    SIZE,
    WORK,
    Rules,
    Subsets,
    Testers,
    advance,
    choose,
    draw_candidates,
    later_tier,
    may_test,
    next_level,
    prepare,
)
from core.search.space import Separations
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


class Votes(NamedTuple):
    """For each side, what the sets without and with the middle variable showed."""

    cursor: Ints
    every_set: bool
    # For each triple: whether it is still being tested, and whether a smaller set separated it.
    is_open: Bools
    was_separated: Bools
    statistic: Floats
    least_z: Floats
    separating: Ints
    # For each triple: whether it rests on an edge that could not be tested; both its sides
    # together, as `Evidence` keeps them; and how much better the best set without the middle
    # separates than the best with it, in whole millionths of a z, so that rounding breaks no ties.
    is_unfounded: Bools
    tallies: Floats
    scores: Ints


def list_triples(graph: Pdag, tier: Ints | None = None) -> Triples:
    """With `tier`, those are left out whose arrows all start at given nodes."""
    rows = unshielded_triples(graph)
    if tier is not None and tier[-1] == GIVEN:
        x, middle, z = (tier[rows] == GIVEN).T
        rows = rows[~(middle | (x & z))]
    start, sides = np.zeros(len(graph.degree) + 1, np.int64), np.empty(2 * len(rows), np.int64)
    _list_sides(triples := Triples(rows, start, sides))
    return triples


@kernel
def _list_sides(triples: Triples) -> None:
    """A counting sort by the near end, which is the far end of the other side."""
    rows, start, sides = triples
    for side in range(len(sides)):
        start[far_end(rows, side ^ 1)] += 1
    for v in range(1, len(start)):
        start[v] += start[v - 1]
    for side in range(len(sides) - 1, -1, -1):
        end = far_end(rows, side ^ 1)
        start[end] -= 1
        sides[start[end]] = side


def collect_votes(
    testers: Testers, rules: Rules, graph: Pdag, triples: Triples, every_set: bool
) -> Votes:
    """Test each triple's ends given subsets of either one's neighbours, smallest first.

    Unless `every_set` is asked for, a pair is left once it has been separated and sets of one more
    variable have had their say: larger ones cost exponentially more, and add mostly noise.
    """
    count = len(triples.rows)
    statistic, least_z = np.full((2, 2 * count, 2), np.inf)
    is_open, was_separated = np.zeros((2, count), np.bool_)
    is_open.fill(True)
    votes = Votes(
        cursor=np.array([0, 2 * count]),
        every_set=every_set,
        is_open=is_open,
        was_separated=was_separated,
        statistic=statistic,
        least_z=least_z,
        separating=np.zeros((2 * count, 2), np.int64),
        is_unfounded=has_untested_edge(triples.rows, rules),
        tallies=np.empty((count, 4)),
        scores=np.empty(count, np.int64),
    )

    def work(test: Test, subsets: Subsets, first: int, last: int, limit: int) -> None:
        _vote_levels(test, subsets, graph, rules, triples, votes, first, last, limit)

    def close() -> None:
        _close_level(graph, rules, triples.rows, votes)

    while votes.cursor[WORK]:
        testers.run_level("colliders", votes.cursor, work, close)
    return votes


def has_untested_edge(rows: Ints, rules: Rules) -> Bools:
    """An edge that stayed only because it could not be tested is no evidence for a collider."""
    x, middle, z = rows[:, 0], rows[:, 1], rows[:, 2]
    return np.isinf(rules.least_z[middle, x] + rules.least_z[middle, z])


def vote(votes: Votes, unanimous: bool) -> tuple[Bools, Bools]:
    """Which triples are colliders by the separating sets' votes, and which are ambiguous."""
    without, including = votes.tallies[:, 2:].T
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
def _vote_levels(
    test: Test,
    subsets: Subsets,
    graph: Pdag,
    rules: Rules,
    triples: Triples,
    votes: Votes,
    first: int,
    last: int,
    limit: int,
) -> None:
    while True:
        _vote_level(test, subsets, graph, rules, triples, votes, first, last)
        if limit > 0:
            _close_level(graph, rules, triples.rows, votes)
        if not 0 < votes.cursor[WORK] < limit:
            return


@inner
def _vote_level(
    test: Test,
    subsets: Subsets,
    graph: Pdag,
    rules: Rules,
    triples: Triples,
    votes: Votes,
    first: int,
    last: int,
) -> None:
    size = votes.cursor[SIZE]
    critical = critical_value(test, rules.critical_z, size)
    for x in range(first, last):
        if graph.degree[x] < size:
            continue
        sides = _open_sides(triples, votes, x)
        ends = _list_far_ends(
            subsets, graph, triples.rows, x, triples.sides[triples.start[x] : sides]
        )
        if ends == 0:
            continue
        count = draw_candidates(graph, rules, subsets, x, size, ends)
        changed = advance(subsets, count, size, True)
        while changed >= 0 and not is_raised(rules.stop):
            prepare(test, subsets, x, size, changed, subsets.others[: ends + graph.degree[x]])
            latest, tested = later_tier(rules, subsets, x, size), 0
            for z in subsets.others[:ends]:
                subsets.slots[z] = -1
                if may_test(rules, subsets, z, latest):
                    subsets.targets[tested], subsets.slots[z] = z, tested
                    tested += 1
            dependence(test, x, subsets.given[:size], subsets.targets[:tested], subsets.statistics)
            for side in triples.sides[triples.start[x] : sides]:
                slot = subsets.slots[far_end(triples.rows, side)]
                if slot >= 0:
                    statistic = subsets.statistics[slot]
                    kind = WITH if subsets.is_given[triples.rows[side >> 1, 1]] else WITHOUT
                    votes.statistic[side, kind] = min(votes.statistic[side, kind], statistic)
                    votes.separating[side, kind] += statistic <= critical
            changed = advance(subsets, count, size, False)
        for side in triples.sides[triples.start[x] : sides]:
            for kind in (WITHOUT, WITH):
                z_least = z_value(test, votes.statistic[side, kind], size)
                votes.least_z[side, kind] = min(votes.least_z[side, kind], z_least)


@inner
def _open_sides(triples: Triples, votes: Votes, x: int) -> int:
    """Move x's open sides to the front of its list, ready for a level. Return where they end."""
    sides, end = triples.sides, triples.start[x]
    for at in range(triples.start[x], triples.start[x + 1]):
        side = sides[at]
        if votes.is_open[side >> 1]:
            votes.statistic[side, WITHOUT] = votes.statistic[side, WITH] = np.inf
            sides[at], sides[end] = sides[end], side
            end += 1
    return int(end)


@inner
def _list_far_ends(subsets: Subsets, graph: Pdag, rows: Ints, x: int, sides: Ints) -> int:
    """Fill `subsets.others` with the far ends, once each, then x's neighbours. Count the former."""
    for side in sides:
        subsets.slots[far_end(rows, side)] = -1
    count = 0
    for side in sides:
        z = far_end(rows, side)
        if subsets.slots[z] < 0:
            subsets.others[count], subsets.slots[z] = z, count
            count += 1
    for i in range(graph.degree[x]):
        subsets.others[count + i] = graph.adjacent[x, i]
    return count


@kernel
def _close_level(graph: Pdag, rules: Rules, rows: Ints, votes: Votes) -> None:
    """Close the triples that are decided."""
    size, work = votes.cursor[SIZE], 0.0
    for t in range(len(rows)):
        if votes.is_open[t]:
            _tally(votes, t)
        votes.is_open[t] = votes.every_set or not votes.was_separated[t]
        for side in (2 * t, 2 * t + 1):
            separating = votes.separating[side, WITHOUT] + votes.separating[side, WITH]
            votes.was_separated[t] |= separating > 0
            degree = graph.degree[far_end(rows, side)]
            if votes.is_open[t] and degree > size:
                work += min(choose(degree, size + 1), rules.budget)
    next_level(votes.cursor, rules, work)


@inlined
def _tally(votes: Votes, t: int) -> None:
    tally = votes.tallies[t]
    for kind in (WITHOUT, WITH):
        tally[kind] = min(votes.least_z[2 * t, kind], votes.least_z[2 * t + 1, kind])
        tally[2 + kind] = votes.separating[2 * t, kind] + votes.separating[2 * t + 1, kind]
        if votes.is_unfounded[t]:
            # Either answer then seems as good as the other.
            tally[kind], tally[2 + kind] = np.inf, 0
    votes.scores[t] = round((min(tally[WITH], _CERTAIN) - min(tally[WITHOUT], _CERTAIN)) * 1e6)
