"""A cache of what the score says about a variable and a set of parents.

An order search meets the same families again and again, in every sweep and restart. The cache
only saves time: when it is full it is emptied, and no answer changes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.graph.knowledge.constraints import Constraints
from core.runtime.arrays import Floats, Ints
from core.runtime.jit import inlined, inner
from core.search.space import first_admitted
from core.stats.interface import Score, additions, cost, removals

# An entry is a run of cells: the family's key and cost, the parent best removed, where the run
# ends, and then an offer from each variable that would lower the cost by joining.
KEY, COST, USELESS, END, OFFERS = range(5)
NONE, UNKNOWN = -1, -2
# Stands in for an undefined cost, so that differences of costs stay numbers.
_WORST = 1e15


class Memo(NamedTuple):
    constraints: Constraints
    rank: Ints
    # Only parents among the first `n_shown` nodes count towards it.
    max_parents: int
    n_shown: int
    # A family's key is the exclusive or of random words: row 0 for the child, row 1 for parents.
    words: Ints
    # Where each entry starts, by open addressing on its key; 0 is a free slot.
    table: NDArray[np.int32]
    cells: Ints
    # The same cells, read as numbers.
    numbers: Floats
    # How many entries there are, and where the next one starts.
    used: Ints
    merit: Floats


def new_memo(constraints: Constraints, rank: Ints, max_parents: int, n_shown: int) -> Memo:
    p = len(rank)
    slots = 1 << min((p * min(p, 32) * 160).bit_length(), 22)
    words = np.random.default_rng(0).integers(1, 2**63, (2, p))
    table, cells = np.zeros(slots, np.int32), np.empty(min(16 * slots, 2**25), np.int64)
    numbers, used = cells.view(np.float64), np.array([0, 1])
    return Memo(
        constraints,
        rank,
        max_parents,
        n_shown,
        words=words,
        table=table,
        cells=cells,
        numbers=numbers,
        used=used,
        merit=np.empty(p),
    )


@inlined
def _offer(memo: Memo, u: int, merit: float) -> int:
    """One integer that orders variables by merit, to seven digits, and then by name."""
    bits = np.float32(merit).view(np.int32)
    return int((np.int64(bits) << 32) | ((0xFFFF - memo.rank[u]) << 16) | u)


@inlined
def variable_of(offer: int) -> int:
    return offer & 0xFFFF if offer > 0 else NONE


@inlined
def look_up(memo: Memo, score: Score, key: int, v: int, parents: Ints) -> int:
    """Where the family's entry starts. That holds until the next look-up."""
    mask = len(memo.table) - 1
    slot = key & mask
    while memo.table[slot] != 0:
        if memo.cells[memo.table[slot] + KEY] == key:
            return int(memo.table[slot])
        slot = (slot + 1) & mask
    return _enter(memo, score, slot, key, v, parents)


@inner
def _enter(memo: Memo, score: Score, slot: int, key: int, v: int, parents: Ints) -> int:
    used, cells, merit = memo.used, memo.cells, memo.merit
    if 2 * used[0] > len(memo.table) or used[1] + OFFERS + len(merit) > len(cells):
        memo.table[:] = 0
        used[0], used[1], slot = 0, 1, key & (len(memo.table) - 1)
    memo.table[slot] = at = used[1]
    cells[at + KEY], cells[at + USELESS] = key, UNKNOWN
    memo.numbers[at + COST] = min(cost(score, v, parents), _WORST)
    end, first = at + OFFERS, first_admitted(parents, memo.max_parents, memo.n_shown)
    if first < len(merit):
        additions(score, v, parents, merit)
        # Which variables gain is hard to predict, so they are first listed without a branch.
        listed = end
        for u in range(first, len(merit)):
            cells[np.uint64(listed)] = u
            listed += merit[u] > 0
        for u in cells[at + OFFERS : listed]:
            if not memo.constraints.binding or memo.constraints.allowed[u, v]:
                cells[end] = _offer(memo, u, merit[u])
                end += 1
    cells[at + END] = used[1] = end
    used[0] += 1
    return int(at)


@inlined
def best_improver(memo: Memo, at: int, position: Ints, limit: int) -> int:
    """The best new parent among the variables before position `limit`, or NONE."""
    best = 0
    for offer in memo.cells[at + OFFERS : memo.cells[at + END]]:
        best = max(best, offer * (position[offer & 0xFFFF] < limit))
    return variable_of(best)


@inlined
def useless_parent(memo: Memo, score: Score, at: int, v: int, parents: Ints) -> int:
    """The parent whose removal lowers the cost most, or NONE."""
    if memo.cells[at + USELESS] == UNKNOWN:
        memo.cells[at + USELESS] = _find_useless(memo, score, v, parents)
    return int(memo.cells[at + USELESS])


@inner
def _find_useless(memo: Memo, score: Score, v: int, parents: Ints) -> int:
    removals(score, v, parents, memo.merit)
    best = 0
    for i in range(len(parents)):
        if memo.merit[i] > 0 and not memo.constraints.required[parents[i], v]:
            best = max(best, _offer(memo, parents[i], memo.merit[i]))
    return variable_of(best)
