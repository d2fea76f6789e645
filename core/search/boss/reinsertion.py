"""The search's one move: take a variable out of the order, and put it back elsewhere."""

from core.arrays import Bytes, Ints
from core.jit import inner, is_raised, kernel
from core.search.boss.families import MOVER, PASSED, Families, copy_family, refit, toggle
from core.search.boss.memo import Memo
from core.stats.interface import Score

LEFTMOST_BEST, RIGHTMOST_BEST = -1, -2


@kernel
def reinsert(
    families: Families,
    memo: Memo,
    score: Score,
    variables: Ints,
    places: Ints,
    tolerance: float,
    patience: int,
    stop: Bytes,
) -> None:
    """Move each variable in turn to its place: a position, or an end of its best positions.

    Moving between equally good positions turns covered edges, which opens new improvements.
    """
    last = len(families.order) - 1
    for i in range(len(variables)):
        if is_raised(stop):
            return
        v, place = variables[i], places[i]
        if place < 0:
            ends = (last, 0) if place == LEFTMOST_BEST else (0, last)
            place, least = families.position[v], 0.0
            for end in ends:
                slack = tolerance if end == ends[1] else -tolerance
                place, least = _slide(
                    families, memo, score, v, end, False, place, least, slack, patience
                )
        _slide(families, memo, score, v, place, True, place, 0.0, 0.0, last + 1)


@inner
def _slide(
    families: Families,
    memo: Memo,
    score: Score,
    v: int,
    end: int,
    for_real: bool,
    best: int,
    least: float,
    slack: float,
    patience: int,
) -> tuple[int, float]:
    """Swap v past one variable after another towards position `end`, as far as knowledge allows.

    Return the position with the least change in cost, and that change, if it beats `least + slack`.
    """
    order, position, sensitive = families.order, families.position, families.sensitive
    home = at = position[v]
    step, mover = (1 if end > home else -1), (v if for_real else MOVER)
    if not for_real:
        copy_family(families, MOVER, v)
        for u in range(len(order)):
            sensitive[MOVER, u] = sensitive[v, u]
    # To each variable that it has passed, v is now last, or first.
    position[v] = len(order) if step > 0 else -1
    change, setbacks = 0.0, 0
    while at != end and setbacks < patience:
        w = order[at + step]
        if sensitive[mover, w] or sensitive[w, v]:
            if memo.constraints.required[v, w] or memo.constraints.required[w, v]:
                break
            setbacks += 1
            for row, child, other in ((mover, v, w), (w if for_real else PASSED, w, v)):
                if sensitive[mover if child == v else w, other]:
                    if row == PASSED:
                        copy_family(families, PASSED, w)
                    toggle(families, memo, row, other)
                    limit = position[w] + (child == v and step > 0)
                    change += refit(families, memo, score, row, child, limit)
        at += step
        if change < least + slack:
            best, least, setbacks = at, min(change, least), 0
    position[v] = home
    if for_real:
        for j in range(home, at, step):
            order[j] = order[j + step]
            position[order[j]] = j
        order[at], position[v] = v, at
    return best, least
