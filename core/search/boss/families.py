"""Each variable's parents among its predecessors, kept up by growing and shrinking."""

from typing import NamedTuple

import numpy as np

from core.runtime.arrays import Floats, Ints
from core.runtime.bits import all_members, empty_sets, flip, has, list_members
from core.runtime.jit import inlined
from core.search.boss.memo import COST, END, NONE, OFFERS, Memo, look_up, next_change, variable_of
from core.stats.interface import Score

# Two rows after the variables' own hold trial families.
MOVER, PASSED = -1, -2


class Families(NamedTuple):
    """An order of the variables, and the DAG that it gives."""

    order: Ints
    position: Ints
    # Row v is the set of v's parents.
    parents: Ints
    size: Ints
    key: Ints
    cost: Floats
    # v senses u if u is a parent of v, or would improve on v's parents. Only then can it matter
    # to v which of the two comes first. Row u of `sensed_by` is the set of those v.
    senses: Ints
    sensed_by: Ints


def new_families(p: int) -> Families:
    order, position = np.zeros((2, p), np.int64)
    size, key = np.zeros((2, p + 2), np.int64)
    parents, senses, sensed_by = (empty_sets(p + 2, p) for _ in range(3))
    return Families(order, position, parents, size, key, np.zeros(p + 2), senses, sensed_by)


def arrows(families: Families) -> tuple[Ints, Ints]:
    """Each arrow's parent, and its child."""
    return all_members(families.parents[: len(families.order)])[::-1]


@inlined
def copy_family(families: Families, row: int, source: int) -> None:
    families.size[row], families.key[row] = families.size[source], families.key[source]
    families.cost[row] = families.cost[source]
    _copy(families.parents[row], families.parents[source])
    if row == MOVER:
        _copy(families.senses[row], families.senses[source])


@inlined
def _copy(words: Ints, source: Ints) -> None:
    for i in range(len(words)):
        words[i] = source[i]


@inlined
def toggle(families: Families, memo: Memo, row: int, u: int) -> None:
    """Remove u from the row's parents if it is one, and add it if not."""
    families.key[row] ^= memo.words[1, u]
    families.size[row] += 1 - 2 * has(families.parents[row], u)
    flip(families.parents[row], u)


@inlined
def refit(families: Families, memo: Memo, score: Score, row: int, v: int, limit: int) -> float:
    """Grow and shrink v's parents among the variables before `limit`. Return the change in cost."""
    cost = np.inf
    while True:
        at = look_up(memo, score, families.key[row], v, families.parents[row])
        # Only rounding error can fail to lower the cost, and it must not make us go in circles.
        has_fallen, cost = memo.numbers[at + COST] < cost, memo.numbers[at + COST]
        u = next_change(memo, at, families.position, limit)
        if u == NONE or not has_fallen:
            break
        toggle(families, memo, row, u)
    if row != PASSED:
        _tell_sensed(families, memo, row)
        senses = families.senses[row]
        _copy(senses, families.parents[row])
        for offer in memo.cells[at + OFFERS : memo.cells[at + END]]:
            flip(senses, variable_of(offer))
        _tell_sensed(families, memo, row)
    change: float = cost - families.cost[row]
    families.cost[row] = cost
    return change


@inlined
def _tell_sensed(families: Families, memo: Memo, row: int) -> None:
    """Put a variable into `sensed_by` for all that it senses, or take it out again."""
    if row != MOVER:
        for u in memo.members[: list_members(families.senses[row], memo.members)]:
            flip(families.sensed_by[u], row)
