"""The search's one move: take a variable out of the order, and put it back elsewhere."""

from typing import NamedTuple

import numpy as np

from core.runtime.arrays import Bytes, Ints
from core.runtime.bits import has
from core.runtime.jit import expect_short_loops, inlined, inner, is_raised
from core.search.boss.families import MOVER, PASSED, Families, copy_family, refit, toggle
from core.search.boss.memo import Memo
from core.stats.interface import Score

LEFTMOST_BEST, RIGHTMOST_BEST = -1, -2
# A variable stops sliding after so many swaps in a row that leave the cost above its best. Good
# positions lie beyond longer runs in denser graphs, so it is at least twice the mean degree.
_LEAST_PATIENCE = 8


class Best(NamedTuple):
    """The best position seen for a variable, and the change in cost that moving there brings."""

    position: int
    change: float


class Scan(NamedTuple):
    """A trial run towards one end of the order."""

    end: int
    # A position this much worse than the best still replaces it, which settles ties.
    slack: float
    # The run stops after so many swaps in a row that leave the cost above its best.
    patience: int


@inner
def reinsert(
    families: Families,
    memo: Memo,
    score: Score,
    variables: Ints,
    places: Ints,
    first: int,
    tolerance: float,
    stop: Bytes,
) -> None:
    """Move each variable in turn to its place: a position, or an end of its best positions.

    Moving between equally good positions turns covered edges, which opens new improvements.
    The positions before `first` belong to the given nodes.
    """
    last = len(families.order) - 1
    mean_degree = 2 * families.size[: last + 1].sum() // (last + 1)
    patience = max(_LEAST_PATIENCE, 2 * mean_degree)
    for i in range(len(variables)):
        if is_raised(stop):
            return
        v, place = variables[i], places[i]
        if place < 0:
            ends = (last, first) if place == LEFTMOST_BEST else (first, last)
            best = Best(families.position[v], 0.0)
            for end in ends:
                scan = Scan(end, tolerance if end == ends[1] else -tolerance, patience)
                best = _try_positions(families, memo, score, v, scan, best)
            place = best.position
        _move(families, memo, score, v, place)


@inlined
def _try_positions(
    families: Families, memo: Memo, score: Score, v: int, scan: Scan, best: Best
) -> Best:
    """Work out the cost of each position on the way, and leave the order as it was."""
    home = families.position[v]
    copy_family(families, MOVER, v)
    at, step = home, _lift(families, v, scan.end)
    change, setbacks = 0.0, 0
    while True:
        is_best = change < best.change + scan.slack
        setbacks = 0 if is_best else setbacks
        if setbacks == scan.patience:
            break
        # The positions from here to the next swap all cost the same.
        nearest, at = at, _slide(families, v, MOVER, at, scan.end, step)
        if is_best:
            best = Best(at if scan.slack > 0 else nearest, min(change, best.change))
        if at == scan.end or _are_tied(memo, v, families.order[at + step]):
            break
        change += _swap(families, memo, score, v, families.order[at + step], int(np.int64(MOVER)))
        at, setbacks = at + step, setbacks + 1
    families.position[v] = home
    return best


@inlined
def _move(families: Families, memo: Memo, score: Score, v: int, place: int) -> None:
    """Move v towards `place`, as far as knowledge allows."""
    order, position = families.order, families.position
    home = position[v]
    step = _lift(families, v, place)
    at = _slide(families, v, v, home, place, step)
    while at != place and not _are_tied(memo, v, order[at + step]):
        _swap(families, memo, score, v, order[at + step], v)
        at = _slide(families, v, v, at + step, place, step)
    for j in range(home, at, step):
        order[j] = order[j + step]
        position[order[j]] = j
    order[at], position[v] = v, at


@inlined
def _slide(families: Families, v: int, row: int, at: int, end: int, step: int) -> int:
    """How far v can go from `at` before it meets a variable that matters. `row` is its family."""
    senses, sensed_by = families.senses[row], families.sensed_by[v]
    while at != end:
        w = families.order[np.uint64(at + step)]
        if has(senses, w) | has(sensed_by, w):
            break
        at += step
    return at


@inlined
def _lift(families: Families, v: int, end: int) -> int:
    """Return the step towards `end`. To each variable that it passes, v is then last, or first."""
    goes_right = end > families.position[v]
    families.position[v] = len(families.order) if goes_right else -1
    return 1 if goes_right else -1


@inlined
def _are_tied(memo: Memo, v: int, w: int) -> bool:
    required = memo.constraints.required
    return bool(memo.constraints.binding and (required[v, w] or required[w, v]))


@inner
def _swap(families: Families, memo: Memo, score: Score, v: int, w: int, row: int) -> float:
    """Let v pass w, and return the change in cost. v's family is in `row`: MOVER in a trial."""
    expect_short_loops()
    position, change = families.position, 0.0
    if has(families.senses[row], w):
        toggle(families, memo, row, w)
        change += refit(families, memo, score, row, v, position[w] + (position[v] > position[w]))
    if has(families.sensed_by[v], w):
        w_row = PASSED if row == MOVER else w
        if w_row == PASSED:
            copy_family(families, PASSED, w)
        toggle(families, memo, w_row, v)
        change += refit(families, memo, score, w_row, w, position[w])
    return change
