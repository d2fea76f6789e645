"""Each variable's parents among its predecessors, kept up by growing and shrinking."""

from typing import NamedTuple

import numpy as np

from core.runtime.arrays import Bytes, Floats, Ints
from core.runtime.jit import inlined
from core.search.boss.memo import (
    COST,
    END,
    NONE,
    OFFERS,
    USELESS,
    Memo,
    best_improver,
    look_up,
    variable_of,
)
from core.stats.interface import Score

# Two rows after the variables' own hold trial families.
MOVER, PASSED = -1, -2
SENSES, SENSED = 1, 2


class Families(NamedTuple):
    """An order of the variables, and the DAG that it gives."""

    order: Ints
    position: Ints
    # Row v starts with v's parents, ascending.
    parents: Ints
    size: Ints
    key: Ints
    cost: Floats
    # v is sensitive to u if u is a parent of v, or would improve on v's parents. Only then can it
    # matter to v which of the two comes first. That sets SENSES in cell [v, u], and SENSED in
    # cell [u, v], so that a variable's own row shows all that its moves can change.
    sensitive: Bytes


def new_families(p: int) -> Families:
    order, position = np.zeros((2, p), np.int64)
    size, key = np.zeros((2, p + 2), np.int64)
    parents, sensitive = np.empty((p + 2, p), np.int64), np.zeros((p + 2, p), np.uint8)
    return Families(order, position, parents, size, key, np.zeros(p + 2), sensitive)


@inlined
def copy_family(families: Families, row: int, source: int) -> None:
    families.size[row], families.key[row] = families.size[source], families.key[source]
    families.cost[row] = families.cost[source]
    for i in range(families.size[source]):
        families.parents[row, i] = families.parents[source, i]


@inlined
def toggle(families: Families, memo: Memo, row: int, u: int) -> None:
    """Remove u from the row's parents if it is one, and add it if not."""
    parents, size, at = families.parents[row], families.size[row], 0
    families.key[row] ^= memo.words[1, u]
    while at < size and parents[at] < u:
        at += 1
    if at < size and parents[at] == u:
        for i in range(at, size - 1):
            parents[i] = parents[i + 1]
        families.size[row] = size - 1
    else:
        for i in range(size, at, -1):
            parents[i] = parents[i - 1]
        parents[at] = u
        families.size[row] = size + 1


@inlined
def refit(families: Families, memo: Memo, score: Score, row: int, v: int, limit: int) -> float:
    """Grow and shrink v's parents among the variables before `limit`. Return the change in cost."""
    cost = np.inf
    while True:
        parents = families.parents[row, : families.size[row]]
        at = look_up(memo, score, families.key[row], v, parents)
        # Only rounding error can fail to lower the cost, and it must not make us go in circles.
        has_fallen, cost = memo.numbers[at + COST] < cost, memo.numbers[at + COST]
        u = best_improver(memo, at, families.position, limit)
        if u == NONE:
            u = memo.cells[at + USELESS]
        if u == NONE or not has_fallen:
            break
        toggle(families, memo, row, u)
    if row != PASSED:
        _forget_senses(families, row)
        for u in parents:
            _sense(families, row, u)
        for offer in memo.cells[at + OFFERS : memo.cells[at + END]]:
            _sense(families, row, variable_of(offer))
    change: float = cost - families.cost[row]
    families.cost[row] = cost
    return change


@inlined
def _forget_senses(families: Families, row: int) -> None:
    sensitive = families.sensitive
    if row == MOVER:
        cells = sensitive[row]
        cells[:] = 0
        return
    for u in range(len(families.order)):
        if sensitive[row, u] & SENSES:
            sensitive[row, u] &= SENSED
            sensitive[u, row] &= SENSES


@inlined
def _sense(families: Families, row: int, u: int) -> None:
    if row == MOVER:
        families.sensitive[row, u] = SENSES
    else:
        families.sensitive[row, u] |= SENSES
        families.sensitive[u, row] |= SENSED
