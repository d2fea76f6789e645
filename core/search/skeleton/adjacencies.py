"""PC's first phase: remove each edge whose ends some set of neighbours separates.

One walk over the subsets of x's neighbours serves all of x's edges. Each edge keeps the first
set that separates it, so the sets and the test count are those of the sequential algorithm.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.graph.knowledge.constraints import GIVEN, Constraints
from core.graph.pdag.graph import Pdag, add_arrow, is_line
from core.runtime.arrays import Floats, Ints, Shorts
from core.runtime.jit import inlined, inner, is_raised, kernel
from core.search.skeleton.subsets import (
    SIZE,
    TESTS,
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


class Level(NamedTuple):
    """The tests with sets of one size. From size 1, slot start[x] + i is x's side of its i-th edge.

    During a level the neighbour lists stay frozen, and a side that separates its pair only
    clears its own mark.
    """

    cursor: Ints
    is_stable: bool
    keeps_sets: bool
    constraints: Constraints
    # Each variable's place in the order in which sets are tried.
    place: Ints
    order: Ints
    start: Ints
    tests: Ints
    # The least statistic, which ends as a z value.
    least: Floats
    sets: Shorts


@dataclass(frozen=True)
class Skeleton:
    graph: Pdag
    ci_tests: int
    separations: list[Separations]


def find_skeleton(
    testers: Testers,
    rules: Rules,
    constraints: Constraints,
    *,
    is_stable: bool,
    keep_sets_from: int | None,
    order: Ints | None = None,
) -> Skeleton:
    """Separating sets can be millions, so they are recorded only from a given size up.

    Which set comes first follows `order`, by default that of the columns.
    """
    p, allowed = len(rules.tier), constraints.allowed
    marks = allowed | allowed.T if constraints.binding else allowed.copy()
    graph = Pdag(marks, np.empty((p, p), np.int16), np.zeros(p, np.int64))
    order, pairs = np.arange(p) if order is None else order, np.count_nonzero(marks) // 2
    start, cursor = np.zeros(p + 1, np.int64), np.array([0, pairs, pairs])
    slots = np.empty(2 * pairs, np.int64), np.empty(2 * pairs), np.empty((0, 0), np.int16)
    level = Level(cursor, is_stable, False, constraints, order.argsort(), order, start, *slots)
    separations = []

    def work(test: Test, subsets: Subsets, first: int, last: int, limit: int) -> None:
        _test_levels(test, subsets, graph, rules, level, first, last, limit)

    def close() -> None:
        if level.keeps_sets:
            separations.append(_separations(graph, rules, level))
        _close_level(graph, rules, level)

    while cursor[WORK]:
        if keep_sets_from is not None and cursor[SIZE] >= keep_sets_from:
            level = level._replace(
                keeps_sets=True, sets=np.empty((start[p], cursor[SIZE]), np.int16)
            )
        testers.run_level(
            "skeleton",
            cursor,
            work,
            close,
            may_go_on=keep_sets_from is None,
            is_serial=not is_stable,
        )
    return Skeleton(graph, int(cursor[TESTS]), separations)


def _separations(graph: Pdag, rules: Rules, level: Level) -> Separations:
    if level.cursor[SIZE] == 0:
        allowed, comes_first = level.constraints.allowed, level.place[:, None] < level.place
        gone = (allowed | allowed.T) & comes_first & ~graph.marks
        pairs = np.sort(np.argwhere(gone), axis=1)
        return Separations(pairs, pairs[:, :0], rules.least_z[gone])
    x = np.repeat(np.arange(len(graph.degree)), graph.degree)
    y = graph.adjacent[x, np.arange(len(x)) - level.start[x]]
    first = ~graph.marks[x, y] & ((level.place[x] < level.place[y]) | graph.marks[y, x])
    pairs = np.sort(np.column_stack((x[first], y[first])), axis=1)
    return Separations(pairs, level.sets[first].astype(np.int64), level.least[: len(x)][first])


@inlined
def _is_settled(graph: Pdag, level: Level, x: int, y: int) -> bool:
    """Whether y's side, which comes first, has left x's side nothing to do."""
    return bool(level.place[y] < level.place[x] and not graph.marks[y, x])


@kernel
def _test_levels(
    test: Test,
    subsets: Subsets,
    graph: Pdag,
    rules: Rules,
    level: Level,
    first: int,
    last: int,
    limit: int,
) -> None:
    while True:
        for x in range(first, last):
            if level.cursor[SIZE] == 0:
                _test_marginals(test, subsets, graph, rules, level, x)
            elif graph.degree[x] > level.cursor[SIZE]:
                _test_edges(test, subsets, graph, rules, level, x)
        if limit > 0:
            _close_level(graph, rules, level)
        if not 0 < level.cursor[WORK] < limit:
            return


@inner
def _test_marginals(
    test: Test, subsets: Subsets, graph: Pdag, rules: Rules, level: Level, x: int
) -> None:
    """Leave x a mark for each later variable that it depends on.

    Most pairs end here, so they get no slots, and only x's own rows are written.
    """
    count, critical = 0, critical_value(test, rules.critical_z, 0)
    for y in level.order[level.place[x] + 1 :]:
        subsets.targets[count] = y
        count += graph.marks[x, y]
    graph.marks[x] = False
    if count == 0 or is_raised(rules.stop):
        return
    dependence(test, x, subsets.given[:0], subsets.targets[:count], subsets.statistics)
    for t in range(count):
        y, statistic = subsets.targets[t], subsets.statistics[t]
        stays = not statistic <= critical or _is_required(level, x, y)
        if stays or level.keeps_sets:
            graph.marks[x, y], rules.least_z[x, y] = stays, z_value(test, statistic, 0)


@inner
def _test_edges(
    test: Test, subsets: Subsets, graph: Pdag, rules: Rules, level: Level, x: int
) -> None:
    size, degree, start, pending = level.cursor[SIZE], graph.degree[x], level.start[x], 0
    for i in range(degree):
        y = subsets.others[i] = graph.adjacent[x, i]
        if not _is_settled(graph, level, x, y):
            level.tests[start + i], level.least[start + i] = 0, np.inf
            subsets.pending[pending] = i
            pending += 1
    count = draw_candidates(graph, rules, subsets, x, size, degree)
    # The original skeleton takes one edge at a time, as each removal changes the next's sets.
    batch = max(pending, 1) if level.is_stable else 1
    for at in range(0, pending, batch):
        if not level.is_stable:
            count = _keep_adjacent(graph, subsets, x, count)
        _separate(test, subsets, graph, rules, level, x, count, subsets.pending[at : at + batch])
    for i in range(degree):
        y = subsets.others[i]
        if not _is_settled(graph, level, x, y) and (graph.marks[x, y] or level.keeps_sets):
            level.least[start + i] = z_value(test, level.least[start + i], size)


@inlined
def _keep_adjacent(graph: Pdag, subsets: Subsets, x: int, count: int) -> int:
    kept = 0
    for u in subsets.candidates[:count]:
        subsets.candidates[kept] = u
        kept += is_line(graph, x, u)
    return kept


@inner
def _separate(
    test: Test,
    subsets: Subsets,
    graph: Pdag,
    rules: Rules,
    level: Level,
    x: int,
    count: int,
    edges: Ints,
) -> None:
    """Try x's sets in order against `edges`, dropping each edge once it is separated."""
    size, start, left = level.cursor[SIZE], level.start[x], len(edges)
    others, critical = (
        subsets.others[: graph.degree[x]],
        critical_value(test, rules.critical_z, size),
    )
    changed = advance(subsets, count, size, True)
    while changed >= 0 and left > 0 and not is_raised(rules.stop):
        prepare(test, subsets, x, size, changed, others)
        latest, tested = later_tier(rules, subsets, x, size), 0
        for i in edges[:left]:
            subsets.targets[tested], subsets.slots[tested] = others[i], start + i
            tested += may_test(rules, subsets, others[i], latest)
        dependence(test, x, subsets.given[:size], subsets.targets[:tested], subsets.statistics)
        any_separated = False
        for t in range(tested):
            y, slot, statistic = subsets.targets[t], subsets.slots[t], subsets.statistics[t]
            level.tests[slot] += 1
            level.least[slot] = min(level.least[slot], statistic)
            if statistic <= critical and not _is_required(level, x, y):
                graph.marks[x, y] = False
                any_separated = True
                for member in range(size if level.keeps_sets else 0):
                    level.sets[slot, member] = subsets.given[member]
        if any_separated:
            before, left = left, 0
            for i in edges[:before]:
                edges[left] = i
                left += graph.marks[x, others[i]]
        changed = advance(subsets, count, size, False)


@inlined
def _is_required(level: Level, x: int, y: int) -> bool:
    required = level.constraints.required
    return bool(level.constraints.binding and (required[x, y] or required[y, x]))


@kernel
def _close_level(graph: Pdag, rules: Rules, level: Level) -> None:
    size, work = level.cursor[SIZE], 0.0
    if size == 0:
        _join_dependent(graph, rules, level)
    else:
        _remove_separated(graph, rules, level)
    for x, degree in enumerate(graph.degree):
        level.start[x + 1] = level.start[x] + degree
        if degree > size + 1 and rules.tier[x] != GIVEN:
            work += min(degree * choose(degree - 1, size + 1), rules.budget)
    next_level(level.cursor, rules, work)


@inner
def _join_dependent(graph: Pdag, rules: Rules, level: Level) -> None:
    """Each list of neighbours comes out in the level's order."""
    for at, x in enumerate(level.order):
        for y in level.order[at + 1 :]:
            if graph.marks[x, y]:
                add_arrow(graph, y, x)
                rules.least_z[y, x] = rules.least_z[x, y]
                # The sequential algorithm repeats this very test from the other end.
                level.cursor[TESTS] += 1


@inner
def _remove_separated(graph: Pdag, rules: Rules, level: Level) -> None:
    p, size, tests = len(graph.degree), level.cursor[SIZE], 0
    for x in range(p):
        for i in range(graph.degree[x] if graph.degree[x] > size else 0):
            y, slot = graph.adjacent[x, i], level.start[x] + i
            if _is_settled(graph, level, x, y):
                continue
            tests += level.tests[slot]
            if graph.marks[x, y]:
                least = min(rules.least_z[x, y], level.least[slot])
                rules.least_z[x, y] = rules.least_z[y, x] = least
    level.cursor[TESTS] += tests
    for x in range(p):
        degree = 0
        for y in graph.adjacent[x, : graph.degree[x]]:
            graph.marks[x, y] = stays = is_line(graph, x, y)
            graph.adjacent[x, degree] = y
            degree += stays
        graph.degree[x] = degree
