"""Counting: the table of x against y in each stratum of a conditioning set.

Few cells are counted as the bits that masks of rows have in common. Many cells, and weighted rows,
are counted from rows sorted by stratum, where memory does not grow with the number of strata.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numba import int64
from numpy.typing import NDArray

from core.data.counts import COMMONEST, MISSING, Counts
from core.runtime.arrays import Bools, Bytes, Floats, Ints, vector_rows
from core.runtime.jit import inlined, inner, primitive

Made = TypeVar("Made")
Words = NDArray[np.uint64]
# Unsigned, which spares each look-up the check for a negative index.
Positions = NDArray[np.uint32]

# The layers of a table sum these powers of the weights. Unweighted rows fill only the first.
_POWERS = (1, 2, 4, 0)
LAYERS = len(_POWERS)
WEIGHT, SQUARE, FOURTH, ROWS = range(LAYERS)
# Two more variables follow the data's: one that never varies, and the number of the draw.
CONSTANT, DRAW = -2, -1
# Past about this many cells, one pass over the rows is quicker than a pass over bits for each.
_MOST_CELLS_BY_BITS = 1536
# At least, which covers any thin cell's likely counts; and at most.
_TABULATED_LOGARITHMS = 128, 1 << 16


class CodedRows(NamedTuple):
    """What all threads share."""

    codes: Bytes
    levels: Ints
    has_gaps: Bools
    # (rows, layers), or no rows if they are unweighted.
    masses: Floats
    # Row first_bits[v] + i marks the rows in which v has level i + 1.
    bits: Words
    first_bits: Ints
    most_masks: int
    n_log_n: Floats


class Crosstab(NamedTuple):
    data: CodedRows
    # Row s * levels[x] + i of `masks` marks the rows of stratum s in which x has level i + 1.
    masks: Words
    mask_sizes: Ints
    # Otherwise stratum s is order[starts[s] : starts[s + 1]].
    order: Positions
    starts: Positions
    spare: Positions
    places: Ints
    # Indexed by the codes of x and y, then by layer.
    table: Floats


class Strata(NamedTuple):
    size: int
    by_bits: bool


def once_for_each(make: Callable[[Counts], Made]) -> Callable[[Counts], Made]:
    """Each thread of a search builds its own test or score; this lets them share a part."""
    made: WeakKeyDictionary[Counts, Made] = WeakKeyDictionary()
    return lambda counts: made[counts] if counts in made else made.setdefault(counts, make(counts))


@once_for_each
def shared_data(counts: Counts) -> CodedRows:
    n, draws = counts.codes.shape[1], counts.draws
    draw = np.repeat(np.arange(1, draws + 1, dtype=np.uint8), n // draws)
    codes = np.vstack([counts.codes, np.full(n, COMMONEST, np.uint8), draw])
    levels = np.append(counts.levels, [1, draws])
    first_bits = np.cumsum(levels) - levels
    if counts.is_weighted:
        masses = np.column_stack([counts.row_totals(power) for power in _POWERS])
        bits, most_masks = np.empty((0, 0), np.uint64), 0
    else:
        masses, bits = np.empty((0, LAYERS)), _bit_masks(codes, levels, first_bits)
        most_masks = int(_MOST_CELLS_BY_BITS / max(counts.levels.mean() - 1, 2))
    whole = np.arange(np.clip(n + 1, *_TABULATED_LOGARITHMS))
    n_log_n = whole * np.log(np.maximum(whole, 1))
    has_gaps = np.append(counts.has_gaps, [False, False])
    return CodedRows(codes, levels, has_gaps, masses, bits, first_bits, most_masks, n_log_n)


def _bit_masks(codes: Bytes, levels: Ints, first_bits: Ints) -> Words:
    n = codes.shape[1]
    octets = vector_rows(levels.sum(), -(-n // 64)).view(np.uint8)
    octets[:] = 0
    for level in range(levels.max()):
        having = np.flatnonzero(levels > level)
        packed = np.packbits(codes[having] == level + 1, axis=1)
        octets[first_bits[having] + level, : packed.shape[1]] = packed
    return octets.view(np.uint64)


def new_crosstab(data: CodedRows) -> Crosstab:
    side = max(int(data.codes.max()), int(data.levels.max())) + 1
    masks = vector_rows(data.most_masks, data.bits.shape[1]).view(np.uint64)
    order, starts, spare = np.empty((3, data.codes.shape[1] + 1), np.uint32)
    sizes, places = np.empty(len(masks), np.int64), np.empty(side + 1, np.int64)
    return Crosstab(
        data, masks, sizes, order, starts, spare, places, np.zeros((side, side, LAYERS))
    )


@inlined
def x_log_x(data: CodedRows, x: float) -> float:
    whole = int(x)
    if whole == x and whole < len(data.n_log_n):
        return float(data.n_log_n[whole])
    return x * math.log(x)


@inner
def stratify(crosstab: Crosstab, given: Ints, x: int) -> Strata:
    """Split the rows by `given`, ready for `cross` to count x against any other variable."""
    cells = 1.0 * crosstab.data.levels[x]
    for v in given:
        cells *= crosstab.data.levels[v]
    if cells <= crosstab.data.most_masks:
        return Strata(_mask_strata(crosstab, given, x), True)
    return Strata(_sort_strata(crosstab, given), False)


@inlined
def cross(crosstab: Crosstab, strata: Strata, s: int, x: int, y: int) -> bool:
    """Fill the table for stratum s. False if it is empty."""
    if strata.by_bits:
        return _cross_bits(crosstab, s, x, y)
    _cross_rows(crosstab, s, x, y)
    return True


@inlined
def _mask_strata(crosstab: Crosstab, given: Ints, x: int) -> int:
    data, masks = crosstab.data, crosstab.masks
    words, size = masks.shape[1], 1
    for word in range(words):
        masks[0, word] = data.bits[data.first_bits[CONSTANT], word]
    for depth in range(len(given) + 1):
        v = given[depth] if depth < len(given) else x
        levels = data.levels[v]
        size *= levels
        # From the back, so that no mask is overwritten before it has been split.
        for child in range(size - 1, -1, -1):
            parent, split = masks[child // levels], data.bits[data.first_bits[v] + child % levels]
            mask, total = masks[child], 0
            if child > 0:
                for word in range(words):
                    mask[word] = common = parent[word] & split[word]
                    total += _bit_count(common)
            else:
                for word in range(words):
                    mask[word] = common = mask[word] & split[word]
                    total += _bit_count(common)
            crosstab.mask_sizes[child] = total
    return int(size // data.levels[x])


@inlined
def _cross_bits(crosstab: Crosstab, s: int, x: int, y: int) -> bool:
    data, table, rows = crosstab.data, crosstab.table, 0
    # With no gaps in y, its commonest level is what the others leave.
    first = COMMONEST if data.has_gaps[y] else COMMONEST + 1
    for i in range(1, data.levels[x] + 1):
        at = s * data.levels[x] + i - 1
        mask, left = crosstab.masks[at], crosstab.mask_sizes[at]
        rows += left
        for j in range(data.levels[y], first - 1, -1):
            split, total = data.bits[data.first_bits[y] + j - 1], 0
            if left > 0:
                for word in range(len(mask)):
                    total += _bit_count(mask[word] & split[word])
            table[i, j, WEIGHT] = total
            left -= total
        table[i, first - 1, WEIGHT] = left
    return rows > 0


@inlined
def _sort_strata(crosstab: Crosstab, given: Ints) -> int:
    """A counting sort for each variable, which drops the rows that miss it."""
    data, places, n = crosstab.data, crosstab.places, crosstab.data.codes.shape[1]
    source, target = (
        (crosstab.spare, crosstab.order) if len(given) % 2 else (crosstab.order, crosstab.spare)
    )
    size = 0
    for row in range(n):
        source[size] = row
        size += 1
    for v in given[::-1]:
        codes = data.codes[v]
        places[:] = 0
        for row in source[:size]:
            places[codes[row] + 1] += 1
        places[MISSING + 1] = 0
        for code in range(1, len(places)):
            places[code] += places[code - 1]
        for row in source[:size]:
            if codes[row] != MISSING:
                target[places[codes[row]]] = row
                places[codes[row]] += 1
        source, target, size = target, source, places[-1]
    is_new = crosstab.spare[:size]
    is_new[:] = 0
    for v in given:
        for at in range(1, size):
            is_new[at] |= data.codes[v, source[at]] != data.codes[v, source[at - 1]]
    count = 0
    for at in range(size):
        crosstab.starts[count] = at
        count += at == 0 or is_new[at]
    crosstab.starts[count] = size
    return count


@inlined
def _cross_rows(crosstab: Crosstab, s: int, x: int, y: int) -> None:
    data, table = crosstab.data, crosstab.table
    xs, ys, masses = data.codes[x], data.codes[y], data.masses
    rows = crosstab.order[crosstab.starts[s] : crosstab.starts[s + 1]]
    for i in range(data.levels[x] + 1):
        for j in range(data.levels[y] + 1):
            for layer in range(LAYERS):
                table[i, j, layer] = 0.0
    if len(masses):
        for row in rows:
            i, j = xs[row], ys[row]
            for layer in range(LAYERS):
                table[i, j, layer] += masses[row, layer]
    else:
        for row in rows:
            table[xs[row], ys[row], WEIGHT] += 1.0


@primitive(int64, lambda context, builder, _, arguments: builder.ctpop(arguments[0]))
def _bit_count(word: np.uint64) -> int:
    return int(word).bit_count()
