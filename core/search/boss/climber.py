"""One thread's local search over orders."""

import math
from typing import NamedTuple

import numpy as np

from core.runtime.arrays import Bools, Bytes, Ints
from core.runtime.bits import list_members
from core.runtime.context import Context
from core.runtime.jit import inner, kernel
from core.search.boss.families import Families, new_families
from core.search.boss.memo import Memo, new_memo
from core.search.boss.reinsertion import LEFTMOST_BEST, RIGHTMOST_BEST, reinsert
from core.search.boss.start import build_order
from core.search.space import SearchSpace
from core.stats.interface import Score


class Sweep(NamedTuple):
    # Each family's key when the last sweep began.
    keys: Ints
    is_awake: Bools
    # The variables to move, and where to.
    variables: Ints
    places: Ints


class Climber:
    def __init__(
        self, space: SearchSpace, score: Score, max_parents: int, tolerance: float, context: Context
    ) -> None:
        self._space, self._score, self._context = space, score, context
        self._tolerance, self._p = tolerance, len(space.names)
        self._memo = new_memo(space.constraints, space.rank, max_parents, space.n_shown)
        # The given nodes start the order, and never move.
        self._first = self._p - len(space.variables)
        self.families = new_families(self._p)

    def start(self) -> None:
        waits_for = self._space.constraints.required.sum(axis=0)
        build_order(
            self.families,
            self._memo,
            self._score,
            self._space.by_name,
            waits_for,
            np.empty(self._p),
            self._tolerance,
            self._context.stop,
        )
        self._context.raise_if_stopped()

    def restart(self, best: Families, rng: np.random.Generator) -> None:
        """Climb from `best` with about log p random pairs of variables swapped."""
        for own, source in zip(self.families, best, strict=True):
            np.copyto(own, source)
        swaps = rng.integers(
            self._first, self._p, size=(max(1, round(math.log(self._p - self._first))), 2)
        )
        self._climb(best.key.copy(), best.order[swaps.ravel()], swaps[:, ::-1].flatten())

    def climb(self) -> None:
        self._climb(np.zeros(self._p, np.int64), *np.empty((2, 0), np.int64))

    def _climb(self, keys: Ints, variables: Ints, places: Ints) -> None:
        sweep = Sweep(keys, np.empty(self._p, np.bool_), *np.empty((2, self._p + 1), np.int64))
        sweep.variables[: len(variables)], sweep.places[: len(places)] = variables, places
        _climb(
            self.families,
            self._memo,
            self._score,
            sweep,
            len(variables),
            self._first,
            self._tolerance,
            self._context.stop,
        )
        self._context.raise_if_stopped()


@kernel
def _climb(
    families: Families,
    memo: Memo,
    score: Score,
    sweep: Sweep,
    count: int,
    first: int,
    tolerance: float,
    stop: Bytes,
) -> None:
    """Make the `count` moves in `sweep`. Then put variables in their best positions, sweep after
    sweep, until one gains nothing.
    """
    place, before = LEFTMOST_BEST, np.inf
    while True:
        variables = sweep.variables[:count]
        reinsert(families, memo, score, variables, sweep.places, first, tolerance, stop)
        if not is_lower(families, before, tolerance):
            return
        before, count = total_cost(families), _list_awake(families, memo.members, sweep, first)
        sweep.places[:] = place
        place = RIGHTMOST_BEST if place == LEFTMOST_BEST else LEFTMOST_BEST


@inner
def _list_awake(families: Families, parents: Ints, sweep: Sweep, first: int) -> int:
    """A sweep takes the variables near those whose parents have changed since the one before.

    `parents` is scratch.
    """
    keys, is_awake, count = sweep.keys, sweep.is_awake, 0
    is_awake[:] = False
    for v in families.order:
        is_awake[v] |= families.key[v] != keys[v]
        for u in parents[: list_members(families.parents[v], parents)]:
            if families.key[v] != keys[v] or families.key[u] != keys[u]:
                is_awake[v] = is_awake[u] = True
    for at, v in enumerate(families.order):
        keys[v], sweep.variables[count] = families.key[v], v
        count += int(is_awake[v] and at >= first)
    return count


@inner
def total_cost(families: Families) -> float:
    return float(families.cost[: len(families.order)].sum())


@inner
def is_lower(families: Families, cost: float, tolerance: float) -> bool:
    """Whether the total is below `cost` by more than the rounding error of all its terms."""
    return total_cost(families) < cost - len(families.order) * tolerance
