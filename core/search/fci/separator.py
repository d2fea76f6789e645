"""Tests of chosen pairs, and a record of the sets that separated them.

This is the only kernel that FCI and its relatives compile for each class of test. Sets are rows of
variables, in which NOBODY fills the unused cells.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.runtime.arrays import Bools, Floats, Ints
from core.runtime.context import Context
from core.runtime.jit import is_raised, kernel
from core.search.skeleton.subsets import Rules, Subsets, Testers, advance, prepare, tests_needed
from core.search.space import Separations
from core.stats.interface import MAX_GIVEN, Test, critical_value, dependence, z_value

NOBODY = -1
# The pairs handed to a thread at a time.
_BATCH = 32


class Questions(NamedTuple):
    """Which subsets of pools[q] to try on pairs[q], and the answers."""

    pairs: Ints
    pools: Ints
    # How many of each pool's first members are in every set. They count towards no size.
    fixed: Ints
    # The size to start from; or NOBODY, to try only the whole pool.
    smallest: int
    # The most sets of one size. Past it, the end of the pool is left out.
    budget: float
    is_separated: Bools
    sets: Ints
    least_z: Floats
    tests: Ints


class Separator:
    """Its variable v is the column `columns[v]`, so that a search can run in the order of names."""

    def __init__(self, testers: Testers, rules: Rules, columns: Ints, context: Context) -> None:
        self._testers, self._rules, self._context = testers, rules, context
        p = len(columns)
        # The last cell of each maps NOBODY to itself.
        self._column, self._place = np.append(columns, NOBODY), np.append(columns.argsort(), NOBODY)
        # A pair's row in `_sets`. Row 0, the empty set, serves every pair that has no other.
        self._row, self._sets = np.zeros((p, p), np.int32), np.empty((1, 0), np.int64)
        self.separations: list[Separations] = []
        self.tests = 0

    def record(self, separations: list[Separations]) -> None:
        """They are by column."""
        self.separations += separations
        width = max([self._sets.shape[1], *(level.sets.shape[1] for level in separations)])
        blocks = [_widened(self._sets, width)]
        for level in separations:
            x, y = self._place[level.pairs].T
            self._row[x, y] = self._row[y, x] = sum(map(len, blocks)) + np.arange(len(x))
            blocks.append(_widened(self._place[level.sets], width))
        self._sets = np.concatenate(blocks)

    def sets_of(self, pairs: Ints) -> Ints:
        return np.sort(self._sets[self._row[pairs[:, 0], pairs[:, 1]]])

    def lacks_middle(self, triples: Ints) -> Bools:
        """Whether each middle variable is missing from the set that separated the ends."""
        return np.asarray((self.sets_of(triples[:, ::2]) != triples[:, 1:2]).all(axis=1))

    def ask(
        self,
        pairs: Ints,
        pools: Ints,
        smallest: int,
        budget: float = np.inf,
        fixed: Sequence[int] = (),
    ) -> Questions:
        """For each pair, find the first subset of its pool that separates it, smallest first."""
        count, rules = len(pairs), self._rules
        questions = Questions(
            pairs=np.ascontiguousarray(self._column[pairs]),
            pools=np.ascontiguousarray(self._column[pools]),
            fixed=np.array(fixed or [0] * count, np.int64),
            smallest=smallest,
            budget=float(budget),
            is_separated=np.zeros(count, np.bool_),
            sets=np.full((count, min(pools.shape[1], MAX_GIVEN)), NOBODY),
            least_z=np.full(count, np.inf),
            tests=np.zeros(count, np.int64),
        )
        batch = max(count, 1) if smallest == NOBODY else _BATCH

        def answer(first: int) -> None:
            self._context.progress("further tests", first, count)
            with self._testers.borrow() as (test, subsets):
                _answer(test, subsets, rules, questions, first, min(first + batch, count))

        # Even no question makes a call, so that a warm-up compiles the kernel.
        self._context.map(answer, range(0, max(count, 1), batch))
        self.tests += int(questions.tests.sum())
        return questions

    def keep(self, questions: Questions, rows: Ints) -> None:
        """Record those answers, each of which separated a different pair."""
        pairs, sets, z = (
            np.sort(questions.pairs[rows]),
            questions.sets[rows],
            questions.least_z[rows],
        )
        sizes = (sets != NOBODY).sum(axis=1)
        levels = ((size, sizes == size) for size in set(sizes.tolist()))
        self.record([Separations(pairs[at], sets[at, :size], z[at]) for size, at in levels])

    def weaken(self, questions: Questions) -> None:
        """Let these tests count towards the p-values of the edges."""
        x, y = questions.pairs.T
        for cells in ((x, y), (y, x)):
            np.minimum.at(self._rules.least_z, cells, questions.least_z)


def padded(sets: Sequence[Sequence[int] | Ints]) -> Ints:
    rows = np.full((len(sets), max(map(len, sets), default=0)), NOBODY)
    for row, members in zip(rows, sets, strict=True):
        row[: len(members)] = members
    return rows


def _widened(sets: Ints, width: int) -> Ints:
    wider = np.full((len(sets), width), NOBODY)
    wider[:, : sets.shape[1]] = sets
    return wider


@kernel
def _answer(
    test: Test, subsets: Subsets, rules: Rules, questions: Questions, first: int, last: int
) -> None:
    for q in range(first, last):
        x, y, count = questions.pairs[q, 0], questions.pairs[q, 1], 0
        subsets.targets[0] = subsets.others[0] = y
        for v in questions.pools[q]:
            if v != NOBODY and v != x and v != y:
                subsets.candidates[count] = subsets.others[count + 1] = v
                count += 1
        fixed = questions.fixed[q]
        size = count if questions.smallest == NOBODY else fixed + questions.smallest
        largest = min(fixed + rules.max_size, MAX_GIVEN)
        while size <= min(count, largest) and not questions.is_separated[q]:
            while tests_needed(count - fixed, size - fixed, 1) > questions.budget:
                rules.truncated[x] = True
                count -= 1
            least, critical = np.inf, critical_value(test, rules.critical_z, size)
            changed = advance(subsets, count, size, True)
            while changed >= 0 and not is_raised(rules.stop):
                prepare(test, subsets, x, size, changed, subsets.others[: count + 1])
                dependence(test, x, subsets.given[:size], subsets.targets[:1], subsets.statistics)
                least = min(least, subsets.statistics[0])
                questions.tests[q] += 1
                if least <= critical:
                    questions.is_separated[q] = True
                    for i in range(size):
                        questions.sets[q, i] = subsets.given[i]
                    break
                changed = advance(subsets, count, size, False)
                # The sets that start with the fixed members come first.
                changed = changed if changed >= fixed else -1
            questions.least_z[q] = min(questions.least_z[q], z_value(test, least, size))
            size += 1
