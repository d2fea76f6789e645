"""One thread's local search over orders."""

import math

import numpy as np

from core.runtime.arrays import Ints
from core.runtime.context import Context
from core.search.boss.families import Families, new_families
from core.search.boss.memo import new_memo
from core.search.boss.reinsertion import LEFTMOST_BEST, RIGHTMOST_BEST, reinsert
from core.search.boss.start import build_order
from core.search.space import SearchSpace
from core.stats.interface import Score

# A variable stops sliding after so many swaps in a row that leave the cost above its best. Good
# positions lie beyond longer runs in denser graphs, so it is at least twice the mean degree.
_LEAST_PATIENCE = 8


class Climber:
    def __init__(
        self, space: SearchSpace, score: Score, max_parents: int, tolerance: float, context: Context
    ) -> None:
        self._problem, self._score, self._context = space, score, context
        self._tolerance, self._p = tolerance, len(space.names)
        self._memo = new_memo(space.constraints, space.rank, max_parents)
        # The given nodes start the order, and never move.
        self._first = self._p - len(space.variables)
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
        swaps = rng.integers(
            self._first, self._p, size=(max(1, round(math.log(self._p - self._first))), 2)
        )
        self._reinsert(best.order[swaps.ravel()], swaps[:, ::-1].flatten())

    def climb(self, settled: Families | None = None) -> None:
        """Put variables in their best positions, sweep after sweep, until one gains nothing.

        A sweep takes the variables near those whose parents have changed: since `settled` for the
        first sweep, and then since the sweep before.
        """
        families, p = self.families, self._p
        keys = np.zeros(p, np.int64) if settled is None else settled.key[:p]
        place, before = LEFTMOST_BEST, math.inf
        while is_lower(families, before, self._tolerance):
            awake = changed = families.key[:p] != keys
            keys, before = families.key[:p].copy(), total_cost(families)
            parent, child = arrows(families)
            near = changed[parent] | changed[child]
            awake[parent[near]] = awake[child[near]] = True
            movable = families.order[self._first :]
            variables = movable[awake[movable]]
            self._reinsert(variables, np.full(len(variables), place))
            place = RIGHTMOST_BEST if place == LEFTMOST_BEST else LEFTMOST_BEST

    def _reinsert(self, variables: Ints, places: Ints) -> None:
        mean_degree = 2 * int(self.families.size[: self._p].sum()) // self._p
        patience, stop = max(_LEAST_PATIENCE, 2 * mean_degree), self._context.stop
        reinsert(
            self.families,
            self._memo,
            self._score,
            variables,
            places,
            self._first,
            self._tolerance,
            patience,
            stop,
        )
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


def arrows(families: Families) -> tuple[Ints, Ints]:
    """Each arrow's parent, and its child."""
    size = families.size[: len(families.order)]
    child, place = (np.arange(size.max()) < size[:, None]).nonzero()
    return families.parents[child, place], child
