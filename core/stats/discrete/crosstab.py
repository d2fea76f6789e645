"""Counting: the table of x against y in each stratum of a conditioning set.

Few cells are counted as the bits that masks of rows have in common, and more in one pass over the
rows. Cells that outnumber the rows, and weighted rows, are counted from rows sorted by stratum,
where memory does not grow with the number of strata.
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
_MOST_CELLS_BY_BITS = 320
# Past this many for each row, a sort is quicker than a look at each cell.
_MOST_CELLS_FOR_ROW = 4
_BY_BITS, _BY_PASS, _BY_SORT = range(3)
# These cover any thin cell's likely counts.
_FEWEST_LOGARITHMS = 128


class CodedRows(NamedTuple):
    """What all threads share."""

    codes: Bytes
    # The codes of CONSTANT and DRAW, kept apart so that the data's need no copy.
    added: Bytes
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
    # Line s * levels[x] + i holds the rows of stratum s in which x has level i + 1. Either each
    # line has a mask, or each row has its line's number.
    masks: Words
    mask_sizes: Ints
    lines: Positions
    # For each line, its count of every code of y.
    counts: Positions
    # Otherwise stratum s is order[starts[s] : starts[s + 1]].
    order: Positions
    starts: Positions
    spare: Positions
    places: Ints
    # Indexed by the codes of x and y, then by layer.
    table: Floats


class Strata(NamedTuple):
    size: int
    way: int


def once_for_each(make: Callable[[Counts], Made]) -> Callable[[Counts], Made]:
    """Each thread of a search builds its own test or score; this lets them share a part."""
    made: WeakKeyDictionary[Counts, Made] = WeakKeyDictionary()
    return lambda counts: made[counts] if counts in made else made.setdefault(counts, make(counts))


@once_for_each
def shared_data(counts: Counts) -> CodedRows:
    n, draws = counts.codes.shape[1], counts.draws
    draw = np.repeat(np.arange(1, draws + 1, dtype=np.uint8), n // draws)
    codes = np.require(counts.codes, requirements=("C", "W"))
    added = np.vstack([np.full(n, COMMONEST, np.uint8), draw])
    levels = np.append(counts.levels, [1, draws])
    first_bits = np.cumsum(levels) - levels
    if counts.is_weighted:
        masses = np.column_stack([counts.row_totals(power) for power in _POWERS])
        bits, most_masks = np.empty((0, 0), np.uint64), 0
    else:
        masses, bits = np.empty((0, LAYERS)), _bit_masks([*codes, *added], levels, first_bits)
        most_masks = int(_MOST_CELLS_BY_BITS / max(counts.levels.mean() - 1, 1))
    n_log_n = np.arange(max(n + 1, _FEWEST_LOGARITHMS), dtype=np.float64)
    n_log_n[1:] *= np.log(n_log_n[1:])
    has_gaps = np.append(counts.has_gaps, [False, False])
    return CodedRows(codes, added, levels, has_gaps, masses, bits, first_bits, most_masks, n_log_n)


def _bit_masks(codes: list[Bytes], levels: Ints, first_bits: Ints) -> Words:
    n, every = len(codes[0]), np.arange(1, levels.max() + 1, dtype=np.uint8)[:, None]
    octets = vector_rows(levels.sum(), -(-n // 64)).view(np.uint8)
    octets[:, n // 8 :] = 0
    for own, size, first in zip(codes, levels.tolist(), first_bits.tolist(), strict=True):
        octets[first : first + size, : -(-n // 8)] = np.packbits(own == every[:size], axis=1)
    return octets.view(np.uint64)


def new_crosstab(data: CodedRows) -> Crosstab:
    n, side = data.codes.shape[1], max(int(data.codes.max()), int(data.levels.max())) + 1
    masks = vector_rows(data.most_masks, data.bits.shape[1]).view(np.uint64)
    lines, order, starts, spare = np.empty((4, n + 1), np.uint32)
    counts = np.empty(max(_MOST_CELLS_FOR_ROW * n, (len(masks) + 1) * side), np.uint32)
    sizes, places = np.empty(len(masks), np.int64), np.empty(side + 1, np.int64)
    table = np.zeros((side, side, LAYERS))
    return Crosstab(data, masks, sizes, lines, counts, order, starts, spare, places, table)


@inlined
def _codes_of(data: CodedRows, v: int) -> tuple[Bytes]:
    """In a tuple, since compiled code cannot return a bare array."""
    p = len(data.codes)
    return (data.codes[v] if 0 <= v < p else data.added[v if v < 0 else v - p],)


@inlined
def x_log_x(data: CodedRows, x: float, are_masses: bool) -> float:
    """Of a count of rows, or of a sum of their masses."""
    whole = int(x)
    if not are_masses or (whole == x and whole < len(data.n_log_n)):
        return float(data.n_log_n[np.uint64(whole)])
    return x * math.log(x)


@inner
def stratify(crosstab: Crosstab, given: Ints, x: int) -> Strata:
    """Split the rows by `given`, ready for `tabulate` to count x against any other variable."""
    data = crosstab.data
    lines = 1.0 * data.levels[x]
    for v in given:
        lines *= data.levels[v]
    if len(data.masses) or (lines + 1) * len(crosstab.table) > len(crosstab.counts):
        return Strata(_sort_strata(crosstab, given), _BY_SORT)
    if lines <= data.most_masks:
        return Strata(_mask_strata(crosstab, given, x), _BY_BITS)
    return Strata(_number_strata(crosstab, given, x), _BY_PASS)


@inner
def tabulate(crosstab: Crosstab, strata: Strata, x: int, y: int) -> None:
    """Count x against y, ready for `cross`. Sorted rows are left for it to count."""
    lines = strata.size * crosstab.data.levels[x]
    if strata.way == _BY_BITS:
        _count_bits(crosstab, lines, y)
    elif strata.way == _BY_PASS:
        _count_rows(crosstab, lines, y)


@inlined
def cross(crosstab: Crosstab, strata: Strata, s: int, x: int, y: int) -> bool:
    """Fill the table for stratum s. False if it is empty."""
    if strata.way == _BY_SORT:
        _cross_rows(crosstab, s, x, y)
        return True
    r, c, rows = crosstab.data.levels[x], crosstab.data.levels[y], 0
    at = s * r * (c + 1)
    for i in range(r):
        for j in range(c):
            count = crosstab.counts[np.uint64(at + j + 1)]
            crosstab.table[i + 1, j + 1, WEIGHT] = count
            rows |= count
        at += c + 1
    return rows > 0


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
def _count_bits(crosstab: Crosstab, lines: int, y: int) -> None:
    data, levels = crosstab.data, crosstab.data.levels[y]
    # With no gaps in y, its commonest level is what the others leave.
    first = COMMONEST if data.has_gaps[y] else COMMONEST + 1
    for line in range(lines):
        mask, left = crosstab.masks[line], crosstab.mask_sizes[line]
        for j in range(levels, first - 1, -1):
            split, total = data.bits[data.first_bits[y] + j - 1], 0
            if left > 0:
                for word in range(len(mask)):
                    total += _bit_count(mask[word] & split[word])
            crosstab.counts[line * (levels + 1) + j] = total
            left -= total
        crosstab.counts[line * (levels + 1) + first - 1] = left


@inlined
def _number_strata(crosstab: Crosstab, given: Ints, x: int) -> int:
    """The rows that miss a variable go to a line after the last."""
    data, lines, size = crosstab.data, crosstab.lines, np.uint32(1)
    lines[:] = 0
    for depth in range(len(given) + 1):
        v = given[depth] if depth < len(given) else x
        codes, levels = _codes_of(data, v)[0], np.uint32(data.levels[v])
        size = np.uint32(size * levels)
        for row in range(len(codes)):
            line = np.uint32(lines[row] * levels + codes[row] - np.uint32(1))
            lines[row] = size if codes[row] == MISSING else min(line, size)
    return int(size // data.levels[x])


@inlined
def _count_rows(crosstab: Crosstab, lines: int, y: int) -> None:
    codes, counts = _codes_of(crosstab.data, y)[0], crosstab.counts
    width = np.uint32(crosstab.data.levels[y] + 1)
    counts[: (lines + 1) * width] = 0
    for row in range(len(codes)):
        counts[crosstab.lines[row] * width + codes[row]] += np.uint32(1)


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
        codes = _codes_of(data, v)[0]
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
        codes = _codes_of(data, v)[0]
        for at in range(1, size):
            is_new[at] |= codes[source[at]] != codes[source[at - 1]]
    count = 0
    for at in range(size):
        crosstab.starts[count] = at
        count += at == 0 or is_new[at]
    crosstab.starts[count] = size
    return count


@inlined
def _cross_rows(crosstab: Crosstab, s: int, x: int, y: int) -> None:
    data, table = crosstab.data, crosstab.table
    xs, ys, masses = data.codes[x], _codes_of(data, y)[0], data.masses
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
