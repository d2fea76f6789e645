"""One thread's local search over orders."""

import math

import numpy as np

from core.arrays import Bools, Ints
from core.context import Context
from core.search.boss.families import Families, new_families
from core.search.boss.memo import new_memo
from core.search.boss.reinsertion import LEFTMOST_BEST, RIGHTMOST_BEST, reinsert
from core.search.boss.start import build_order
from core.search.problem import Problem
from core.stats.interface import Score


class Climber:
    def __init__(
        self, problem: Problem, score: Score, max_parents: int, tolerance: float, context: Context
    ) -> None:
        self._problem, self._score, self._context = problem, score, context
        self._tolerance, self._p = tolerance, len(problem.names)
        self._memo = new_memo(problem.constraints, problem.rank, max_parents)
        self.families = new_families(self._p)

    def start(self) -> None:
        waits_for = self._problem.constraints.required.sum(axis=0)
        build_order(
            self.families,
            self._memo,
            self._score,
            self._problem.by_name,
            waits_for,
            np.empty(self._p),
            self._tolerance,
            self._context.stop,
        )
        self._context.raise_if_stopped()

    def perturb(self, best: Families, rng: np.random.Generator) -> None:
        """Start from `best` with about log p random pairs of variables swapped."""
        assign(self.families, best)
        swaps = rng.integers(self._p, size=(max(1, round(math.log(self._p))), 2))
        self._reinsert(best.order[swaps.ravel()], swaps[:, ::-1].flatten())

    def climb(self) -> None:
        """Put each variable in its best position, until a whole sweep gains nothing."""
        place, before = LEFTMOST_BEST, math.inf
        while is_lower(self.families, before, self._tolerance):
            before = total_cost(self.families)
            self._reinsert(self.families.order.copy(), np.full(self._p, place))
            place = RIGHTMOST_BEST if place == LEFTMOST_BEST else LEFTMOST_BEST

    def _reinsert(self, variables: Ints, places: Ints) -> None:
        stop = self._context.stop
        reinsert(self.families, self._memo, self._score, variables, places, self._tolerance, stop)
        self._context.raise_if_stopped()


def total_cost(families: Families) -> float:
    return float(families.cost[: len(families.order)].sum())


def is_lower(families: Families, cost: float, tolerance: float) -> bool:
    """Whether the total is below `cost` by more than the rounding error of all its terms."""
    return total_cost(families) < cost - len(families.order) * tolerance


def assign(families: Families, source: Families) -> None:
    for name, array in zip(Families._fields, source, strict=True):
        used = np.s_[:, : source.size.max()] if name == "parents" else np.s_[:]
        getattr(families, name)[used] = array[used]


def arrows(families: Families) -> Bools:
    p = len(families.order)
    marks = np.zeros((p, p), np.bool_)
    for v in range(p):
        marks[families.parents[v, : families.size[v]], v] = True
    return marks
