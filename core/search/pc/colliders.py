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


def list_triples(graph: Pdag, tier: Ints | None = None) -> Triples:
    """With `tier`, those are left out whose arrows all start at given nodes."""
    rows = unshielded_triples(graph)
    if tier is not None and tier[-1] == GIVEN:
        x, middle, z = (tier[rows] == GIVEN).T
        rows = rows[~(middle | (x & z))]
    ends = rows[:, ::2].ravel()
    sides = ends.argsort(kind="stable")
    return Triples(rows, ends[sides].searchsorted(np.arange(len(graph.degree) + 1)), sides)


def collect_votes(
    testers: Testers, rules: Rules, graph: Pdag, triples: Triples, every_set: bool
) -> Votes:
    """Test each triple's ends given subsets of either one's neighbours, smallest first.

    Unless `every_set` is asked for, a pair is left once it has been separated and sets of one more
    variable have had their say: larger ones cost exponentially more, and add mostly noise.
    """
    count = len(triples.rows)
    statistic, least_z = np.full((2, 2 * count, 2), np.inf)
    flags = np.ones(count, np.bool_), np.zeros(count, np.bool_)
    separating = np.zeros((2 * count, 2), np.int64)
    votes = Votes(np.array([0, 2 * count]), every_set, *flags, statistic, least_z, separating)

    def work(test: Test, subsets: Subsets, first: int, last: int, limit: int) -> None:
        _vote_levels(test, subsets, graph, rules, triples, votes, first, last, limit)

    def close() -> None:
        _close_level(graph, rules, triples.rows, votes)

    while votes.cursor[WORK]:
        testers.run_level("colliders", votes.cursor, work, close)
    # Either answer then seems as good as the other.
    unfounded = np.repeat(has_untested_edge(triples.rows, rules), 2)
    votes.least_z[unfounded], votes.separating[unfounded] = np.inf, 0
    return votes


def has_untested_edge(rows: Ints, rules: Rules) -> Bools:
    """An edge that stayed only because it could not be tested is no evidence for a collider."""
    return np.asarray(np.isinf(rules.least_z[rows[:, ::2], rows[:, 1:2]]).any(axis=1))


def max_p_scores(votes: Votes) -> Ints:
    """How much better the best set without the middle separates than the best with it.

    The scores are whole millionths of a z, so that rounding error breaks no ties.
    """
    best = np.minimum(np.minimum(votes.least_z[::2], votes.least_z[1::2]), _CERTAIN)
    scores: Ints = np.rint((best[:, WITH] - best[:, WITHOUT]) * 1e6).astype(np.int64)
    return scores


def tallies(votes: Votes) -> Floats:
    """Both sides of each triple together, as `Evidence` keeps them."""
    least_z = np.minimum(votes.least_z[::2], votes.least_z[1::2])
    return np.hstack((least_z, votes.separating[::2] + votes.separating[1::2]))


def vote(votes: Votes, unanimous: bool) -> tuple[Bools, Bools]:
    """Which triples are colliders by the separating sets' votes, and which are ambiguous."""
    without, including = (votes.separating[::2] + votes.separating[1::2]).T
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
        votes.is_open[t] = votes.every_set or not votes.was_separated[t]
        for side in (2 * t, 2 * t + 1):
            separating = votes.separating[side, WITHOUT] + votes.separating[side, WITH]
            votes.was_separated[t] |= separating > 0
            degree = graph.degree[far_end(rows, side)]
            if votes.is_open[t] and degree > size:
                work += min(choose(degree, size + 1), rules.budget)
    next_level(votes.cursor, rules, work)
