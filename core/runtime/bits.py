"""Sets of small numbers, as the bits of a row of words."""

import numpy as np
from numba import types
from numba.core.cgutils import true_bit

from core.runtime.arrays import Ints
from core.runtime.jit import inlined, primitive

WORD = 64


def empty_sets(count: int, universe: int) -> Ints:
    return np.zeros((count, -(-universe // WORD)), np.int64)


def all_members(sets: Ints) -> tuple[Ints, Ints]:
    """A pair for each member of each set: the set's row, and the member."""
    rows, places = sets.nonzero()
    which, bits = (sets[rows, places, None] >> np.arange(WORD) & 1).nonzero()
    return rows[which], places[which] * WORD + bits


@inlined
def has(words: Ints, member: int) -> int:
    """1 or 0."""
    # An unsigned index spares the check for a negative one.
    return int(words[np.uint64(member >> 6)] >> (member & 63) & 1)


@inlined
def flip(words: Ints, member: int) -> None:
    words[np.uint64(member >> 6)] ^= np.int64(1) << (member & 63)


@inlined
def list_members(words: Ints, out: Ints) -> int:
    """Start `out` with the members in ascending order, and return their number."""
    count = 0
    for i in range(len(words)):
        word = words[i]
        while word:
            out[np.uint64(count)] = i * WORD + lowest_bit(word)
            word, count = word & (word - 1), count + 1
    return count


@primitive(types.int64, lambda _, builder, __, given: builder.cttz(given[0], true_bit))
def lowest_bit(word: int) -> int:
    """The place of the lowest bit that is set."""
    return (int(word) & -int(word)).bit_length() - 1
