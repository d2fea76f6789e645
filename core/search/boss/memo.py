"""A cache of what the score says about a variable and a set of parents.

An order search meets the same families again and again, in every sweep and restart. The cache
only saves time: when it is full it is emptied, and no answer changes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.graph.knowledge.constraints import Constraints
from core.runtime.arrays import LANES, Bytes, Floats, Ints, vector_rows
from core.runtime.bits import list_members, lowest_bit
from core.runtime.jit import inlined, inner, prefetch
from core.runtime.lanes import load_ragged, positive
from core.search.space import first_admitted
from core.stats.interface import Score, appraise, cost, removals

# An entry is a run of cells: the family's key and cost, the parent best removed, where the run
# ends, the entry that was last wanted after this one, and then an offer from each variable that
# would lower the cost by joining. The first entry is a blank.
KEY, COST, USELESS, END, NEXT, OFFERS = range(6)
ENTRIES, FREE, SLOTS, LAST = range(4)
NONE = -1
# Stands in for an undefined cost, so that differences of costs stay numbers.
_WORST = 1e15
_FEWEST_SLOTS = 16
_SIGN = -(2**63)


class Memo(NamedTuple):
    constraints: Constraints
    rank: Ints
    # Only parents among the first `n_shown` nodes count towards it.
    max_parents: int
    n_shown: int
    # A family's key is the exclusive or of random words: row 0 for the child, row 1 for parents.
    words: Ints
    # Where each entry starts, by open addressing on its key. A slot's tag is a few more bits of the
    # key, or 0 if it is free. Tags are small enough to stay in the processor's cache.
    tags: Bytes
    table: NDArray[np.int32]
    cells: Ints
    # The same cells, read as numbers.
    numbers: Floats
    # How many entries there are, where the next one starts, how many slots are in use, and the
    # entry last looked up.
    used: Ints
    # The merits of each variable's joining a family, and of each parent's leaving.
    joining: Floats
    leaving: Floats
    # Scratch, for listing a set.
    members: Ints


def new_memo(constraints: Constraints, rank: Ints, max_parents: int, n_shown: int) -> Memo:
    p = len(rank)
    slots = 1 << min((p * min(p, 32) * 160).bit_length(), 22)
    words = np.random.default_rng(0).integers(1, 2**63, (2, p))
    table, cells = np.empty(slots, np.int32), np.empty(min(16 * slots, 2**25), np.int64)
    numbers, used = cells.view(np.float64), np.array([0, OFFERS, _FEWEST_SLOTS, 0])
    cells[:OFFERS] = 0
    return Memo(
        constraints,
        rank,
        max_parents,
        n_shown,
        words=words,
        tags=np.zeros(slots, np.uint8),
        table=table,
        cells=cells,
        numbers=numbers,
        used=used,
        joining=vector_rows(1, p)[0, :p],
        leaving=np.empty(p),
        members=np.empty(p, np.int64),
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
def _tag(key: int) -> int:
    return key >> 55 | 1


@inlined
def _find(memo: Memo, key: int) -> int:
    """Where the key's entry starts, or 0."""
    mask = memo.used[SLOTS] - 1
    slot = key & mask
    prefetch(memo.table, slot)
    while memo.tags[slot] != 0:
        if memo.tags[slot] == _tag(key) and memo.cells[memo.table[slot] + KEY] == key:
            return int(memo.table[slot])
        slot = (slot + 1) & mask
    return 0


@inlined
def _index(memo: Memo, at: int) -> None:
    key, mask = memo.cells[at + KEY], memo.used[SLOTS] - 1
    slot = key & mask
    while memo.tags[slot] != 0:
        slot = (slot + 1) & mask
    memo.tags[slot], memo.table[slot] = _tag(key), at


@inlined
def look_up(memo: Memo, score: Score, key: int, v: int, parent_set: Ints) -> int:
    """Where the family's entry starts. That holds until the next look-up.

    Waiting for memory takes about as long as scoring a family. But searches repeat long runs of
    look-ups, so we guess the next entry, and fetch it while this one is being read.
    """
    cells, used = memo.cells, memo.used
    at = cells[used[LAST] + NEXT]
    if cells[at + KEY] != key:
        at = _find(memo, key) or _enter(memo, score, key, v, parent_set)
        cells[used[LAST] + NEXT] = at
    used[LAST] = at
    for ahead in range(0, 24, 8):
        prefetch(cells, cells[at + NEXT] + ahead)
    return int(at)


@inner
def _enter(memo: Memo, score: Score, key: int, v: int, parent_set: Ints) -> int:
    parents = memo.members[: list_members(parent_set, memo.members)]
    used, cells, joining, leaving = memo.used, memo.cells, memo.joining, memo.leaving
    _make_room(memo)
    at = used[FREE]
    end, known = at + OFFERS, memo.constraints
    first = first_admitted(parents, memo.max_parents, memo.n_shown)
    if first < len(joining):
        own = appraise(score, v, parents, joining, leaving)
        for start in range(first, len(joining), LANES):
            gaining = positive(load_ragged(joining, start))
            while gaining:
                u, gaining = start + lowest_bit(gaining), gaining & (gaining - 1)
                if not known.binding or known.allowed[u, v]:
                    cells[end] = _offer(memo, u, joining[u])
                    end += 1
    else:
        own = cost(score, v, parents)
        removals(score, v, parents, leaving)
    useless = 0
    for i, u in enumerate(parents):
        is_free = not (known.binding and known.required[u, v])
        useless = max(useless, _offer(memo, u, leaving[i]) * ((leaving[i] > 0) & is_free))
    cells[at + KEY], cells[at + USELESS], cells[at + NEXT] = key, variable_of(useless), 0
    memo.numbers[at + COST] = min(own, _WORST)
    cells[at + END] = used[FREE] = end
    used[ENTRIES] += 1
    _index(memo, at)
    return int(at)


@inlined
def _make_room(memo: Memo) -> None:
    """The table grows with the entries, since a small one stays in the processor's cache."""
    used = memo.used
    is_full = used[FREE] + OFFERS + len(memo.rank) > len(memo.cells)
    if is_full or 2 * used[ENTRIES] > len(memo.table):
        used[ENTRIES], used[FREE], used[LAST], memo.cells[NEXT] = 0, OFFERS, 0, 0
    elif 2 * used[ENTRIES] > used[SLOTS] < len(memo.table):
        used[SLOTS] = 2 * used[SLOTS]
    else:
        return
    memo.tags[: used[SLOTS]] = 0
    at = OFFERS
    while at < used[FREE]:
        _index(memo, at)
        at = memo.cells[at + END]


@inlined
def next_change(memo: Memo, at: int, position: Ints, limit: int) -> int:
    """The best new parent from before position `limit`, or else the most useless one, or NONE."""
    best = 0
    for offer in memo.cells[at + OFFERS : memo.cells[at + END]]:
        # A later variable's offer is made negative. A branch would be mispredicted half the time.
        sign = (limit - 1 - position[offer & 0xFFFF]) & _SIGN
        best = max(best, offer | sign)
    return variable_of(best) if best > 0 else int(memo.cells[at + USELESS])
