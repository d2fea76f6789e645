"""The walk over conditioning sets that PC's skeleton and collider phases share."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from core.graph.knowledge.constraints import FREE, GIVEN
from core.graph.pdag.graph import Pdag
from core.models.methods import ConstraintSearch
from core.runtime.arrays import Bools, Bytes, Floats, Ints
from core.runtime.context import Context, Lender
from core.runtime.jit import inlined, inner, is_raised
from core.search.space import SearchSpace
from core.stats.bound import IndependenceTest
from core.stats.interface import MAX_GIVEN, Test, condition

# Starting threads costs about as much as this share of one variable's budget.
_WORTH_THREADS = 1 / 64
# A variable past its budget gets this share of it: its many levels must all be quick.
_FALLBACK_SHARE = 1 / 16

# A phase's cursor: the size of this level's sets, a bound on its tests (0 when the phase is
# over), and the tests made so far.
SIZE, WORK, TESTS = range(3)


class Rules(NamedTuple):
    """What decides a test, and which tests may be made."""

    critical_z: float
    budget: float
    max_size: int
    tier: Ints
    rank: Ints
    # For adjacent pairs, the least z so far: the strength of the edge.
    least_z: Floats
    # Set for each variable whose sets the budget cut short.
    truncated: Bools
    stop: Bytes


def rules_for(
    test: IndependenceTest, method: ConstraintSearch, space: SearchSpace, context: Context
) -> Rules:
    assert method.alpha != "auto"
    p, constraints = len(space.names), space.constraints
    return Rules(
        critical_z=-NormalDist().inv_cdf(max(method.alpha / 2, 5e-324)),
        budget=np.inf if method.exhaustive else float(test.budget),
        max_size=min(size for size in (p, method.max_depth, test.max_given) if size is not None),
        tier=constraints.tier,
        rank=space.rank,
        least_z=np.empty((p, p)),
        truncated=np.zeros(p, np.bool_),
        stop=context.stop,
    )


class Subsets(NamedTuple):
    """One thread's scratch."""

    # The variables that sets are drawn from; the current set, by position there and by number.
    candidates: Ints
    chosen: Ints
    given: Ints
    is_given: Bools
    # Every variable that a test may touch.
    others: Ints
    # Each phase's own list of what is still to be decided.
    pending: Ints
    # The variables to test against the current set, where each stands in the phase's own lists,
    # and the answers.
    targets: Ints
    slots: Ints
    statistics: Floats


def new_subsets(p: int) -> Subsets:
    candidates, chosen, given, others, pending, targets, slots = np.empty((7, p), np.int64)
    is_given = np.zeros(p, np.bool_)
    return Subsets(
        candidates=candidates,
        chosen=chosen,
        given=given,
        is_given=is_given,
        others=others,
        pending=pending,
        targets=targets,
        slots=slots,
        statistics=np.empty(p),
    )


class Testers:
    """Runs a phase's kernel level after level, on several threads where the work is worth it.

    The kernel takes a test, its scratch, a range of variables and a limit. Given a positive limit
    and all the variables, it closes the level too, and goes on while the levels' work is below it:
    a small search then makes one call, not two for each level.
    """

    def __init__(self, make_test: Callable[[], Test], p: int, budget: int, context: Context):
        self._testers = Lender(lambda: (make_test(), new_subsets(p)))
        self._p, self._small, self._context = p, int(budget * _WORTH_THREADS) + 1, context

    def borrow(self) -> AbstractContextManager[tuple[Test, Subsets]]:
        return self._testers.borrow()

    def run_level(
        self,
        phase: str,
        cursor: Ints,
        work: Callable[[Test, Subsets, int, int, int], None],
        close: Callable[[], None],
        *,
        may_go_on: bool = True,
        is_serial: bool = False,
    ) -> None:
        p, context, stage = self._p, self._context, f"{phase}, sets of {cursor[SIZE]}"
        is_small = cursor[WORK] < self._small
        parts = 1 if is_small else min(p, 64, 4 * int(cursor[WORK]) // self._small)
        limit = self._small if is_small and may_go_on else 0

        def run_part(part: int) -> None:
            first, last = p * part // parts, p * (part + 1) // parts
            context.progress(stage, first, p)
            with self.borrow() as (test, subsets):
                work(test, subsets, first, last, limit)

        (context.nested() if is_serial else context).map(run_part, range(parts))
        if not limit:
            close()


@inlined
def next_level(cursor: Ints, rules: Rules, work: float) -> None:
    cursor[SIZE] += 1
    is_over = cursor[SIZE] > rules.max_size or is_raised(rules.stop)
    cursor[WORK] = 0 if is_over else math.ceil(min(work, 1e18))


@inlined
def choose(count: int, size: int) -> float:
    ways = 1.0
    for i in range(size):
        ways *= (count - i) / (i + 1)
    return ways


@inlined
def tests_needed(count: int, size: int, tests: int) -> float:
    # Sets past half the candidates grow fewer again, but reaching them costs no less.
    return tests * choose(count, min(size, count // 2)) if size > 0 else 0.0


@inner
def draw_candidates(
    graph: Pdag, rules: Rules, subsets: Subsets, x: int, size: int, tests: int
) -> int:
    """List the neighbours of x that its sets may hold, when each set costs `tests` tests.

    They are all its neighbours, or only the strongest if all would break the budget.
    """
    candidates, count = subsets.candidates, 0
    if rules.tier[x] == GIVEN:
        # Its neighbours are all its effects. Their own parents separate them from it.
        return 0
    for i in range(graph.degree[x]):
        candidates[count] = graph.adjacent[x, i]
        count += 1
    keep = count
    if size > MAX_GIVEN or tests_needed(count, size, tests) > rules.budget:
        keep = 0 if size > MAX_GIVEN else count
        while keep > 0 and tests_needed(keep, size, tests) > rules.budget * _FALLBACK_SHARE:
            keep -= 1
        rules.truncated[x] = True
        for i in range(keep):
            for j in range(i + 1, count):
                a, b = candidates[i], candidates[j]
                gap = rules.least_z[x, b] - rules.least_z[x, a]
                if gap > 1e-6 or (not gap < -1e-6 and rules.rank[b] < rules.rank[a]):
                    candidates[i], candidates[j] = b, a
    return keep


@inlined
def advance(subsets: Subsets, count: int, size: int, is_first: bool) -> int:
    """Step to the next set, lexicographically. Return the first changed place; -1 at the end."""
    chosen, place = subsets.chosen, 0
    if is_first:
        subsets.is_given[:] = False
        if count < size:
            return -1
        chosen[0] = -1
    else:
        place = size - 1
        while place >= 0 and chosen[place] == count - size + place:
            place -= 1
        if place < 0:
            return -1
        for i in range(place, size):
            subsets.is_given[subsets.given[i]] = False
    start = chosen[place] + 1
    for i in range(place, size):
        chosen[i] = start + i - place
        subsets.given[i] = subsets.candidates[chosen[i]]
        subsets.is_given[subsets.given[i]] = True
    return place


@inlined
def prepare(test: Test, subsets: Subsets, x: int, size: int, changed: int, others: Ints) -> None:
    for length in range(changed + 1, size):
        condition(test, x, subsets.given[:length], others)


@inlined
def later_tier(rules: Rules, subsets: Subsets, x: int, size: int) -> int:
    """The set's latest tier if that is after x's, or else FREE."""
    latest = FREE
    if rules.tier[x] != FREE:
        for i in range(size):
            latest = max(latest, rules.tier[subsets.given[i]])
    return latest if latest > rules.tier[x] else FREE


@inlined
def may_test(rules: Rules, subsets: Subsets, y: int, latest: int) -> bool:
    """A set holds neither y, nor a variable later than both x and y."""
    return not subsets.is_given[y] and (latest == FREE or not FREE < rules.tier[y] < latest)
