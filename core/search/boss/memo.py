"""A cache of what the score says about a variable and a set of parents.

An order search meets the same families again and again, in every sweep and restart. The cache
only saves time: when it is full it is emptied, and no answer changes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Ints
from core.graph.constraints import Constraints
from core.jit import inlined, inner
from core.stats.interface import Score, additions, cost, removals

# A family's key, its cost, its range of `Memo.improvers`, and the parent best removed.
ENTRY = np.dtype(
    [("key", "i8"), ("cost", "f8"), ("first", "i4"), ("last", "i4"), ("useless", "i4")], align=True
)
IMPROVER = np.dtype([("merit", "f4"), ("variable", "i4")], align=True)
NONE, UNKNOWN = -1, -2
# Stands in for an undefined cost, so that differences of costs stay numbers.
_WORST = 1e15


class Memo(NamedTuple):
    constraints: Constraints
    rank: Ints
    max_parents: int
    # A family's key is the exclusive or of random words: row 0 for the child, row 1 for parents.
    words: Ints
    # Open addressing by key; the key 0 marks a free cell.
    entries: NDArray[np.void]
    # The variables that would lower each family's cost by joining it.
    improvers: NDArray[np.void]
    # How many entries and improvers are in use.
    used: Ints
    merit: Floats


def new_memo(constraints: Constraints, rank: Ints, max_parents: int) -> Memo:
    p = len(rank)
    size = 1 << min((p * min(p, 64) * 64).bit_length(), 22)
    words = np.random.default_rng(0).integers(1, 2**63, (2, p))
    entries, improvers = np.zeros(size, ENTRY), np.empty(size * min(p, 64) // 4 + p, IMPROVER)
    used = np.zeros(2, np.int64)
    return Memo(constraints, rank, max_parents, words, entries, improvers, used, np.empty(p))


@inlined
def look_up(memo: Memo, score: Score, key: int, v: int, parents: Ints) -> int:
    """The place of the family's entry, valid until the next look-up."""
    mask = len(memo.entries) - 1
    at = key & mask
    while memo.entries[at]["key"] != key:
        if memo.entries[at]["key"] == 0:
            return _enter(memo, score, at, key, v, parents)
        at = (at + 1) & mask
    return at


@inner
def _enter(memo: Memo, score: Score, at: int, key: int, v: int, parents: Ints) -> int:
    used, merit = memo.used, memo.merit
    if 2 * used[0] > len(memo.entries) or used[1] + len(merit) > len(memo.improvers):
        for cell in range(len(memo.entries)):
            memo.entries[cell]["key"] = 0
        used[0] = used[1] = 0
        at = key & (len(memo.entries) - 1)
    entry = memo.entries[at]
    entry["key"], entry["useless"] = key, UNKNOWN
    entry["cost"] = min(cost(score, v, parents), _WORST)
    entry["first"] = last = used[1]
    if len(parents) < memo.max_parents:
        additions(score, v, parents, merit)
        for u in range(len(merit)):
            if merit[u] > 0 and (not memo.constraints.binding or memo.constraints.allowed[u, v]):
                memo.improvers[last]["merit"], memo.improvers[last]["variable"] = merit[u], u
                last += 1
    entry["last"] = used[1] = last
    used[0] += 1
    return at


@inlined
def best_improver(memo: Memo, at: int, position: Ints, limit: int) -> int:
    """The best new parent among the variables before position `limit`, or NONE."""
    leader, best = NONE, 0.0
    for i in range(memo.entries[at]["first"], memo.entries[at]["last"]):
        u, merit = memo.improvers[i]["variable"], memo.improvers[i]["merit"]
        if position[u] < limit and merit >= best:  # noqa: SIM102
            if merit > best or memo.rank[u] < memo.rank[leader]:
                leader, best = u, merit
    return leader


@inlined
def useless_parent(memo: Memo, score: Score, at: int, v: int, parents: Ints) -> int:
    """The parent whose removal lowers the cost most, or NONE."""
    if memo.entries[at]["useless"] == UNKNOWN:
        memo.entries[at]["useless"] = _find_useless(memo, score, v, parents)
    return int(memo.entries[at]["useless"])


@inner
def _find_useless(memo: Memo, score: Score, v: int, parents: Ints) -> int:
    removals(score, v, parents, memo.merit)
    leader, best = NONE, np.float32(0)
    for i in range(len(parents)):
        u, merit = parents[i], np.float32(memo.merit[i])
        if merit > 0 and merit >= best and not memo.constraints.required[u, v]:  # noqa: SIM102
            if merit > best or memo.rank[u] < memo.rank[leader]:
                leader, best = u, merit
    return leader
