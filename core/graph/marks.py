"""The marks at an edge's two ends. Whatever treats edge types differently reads this table."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from core.models.graph import Joining
from core.runtime.arrays import Ints


class EndMark(IntEnum):
    TAIL = 0
    HEAD = 1
    # In a PAG: a tail in some members, and a head in others.
    CIRCLE = 2


TAIL, HEAD, CIRCLE = EndMark


class Ends(NamedTuple):
    source: EndMark
    target: EndMark


# An edge list has rows (source, target, the type's place here). Stored resamples hold those
# places, so a new type goes last.
END_MARKS = {
    "undirected": Ends(TAIL, TAIL),
    "directed": Ends(TAIL, HEAD),
    "bidirected": Ends(HEAD, HEAD),
    "partially_directed": Ends(CIRCLE, HEAD),
    "nondirected": Ends(CIRCLE, CIRCLE),
}
EDGE_TYPES = tuple(END_MARKS)

# The ways to join a pair whose order is given, which edge types alone cannot tell apart.
JOININGS: dict[Joining, Ends] = {
    "forward": Ends(TAIL, HEAD),
    "backward": Ends(HEAD, TAIL),
    "undirected": Ends(TAIL, TAIL),
    "bidirected": Ends(HEAD, HEAD),
    "partially_forward": Ends(CIRCLE, HEAD),
    "partially_backward": Ends(HEAD, CIRCLE),
    "nondirected": Ends(CIRCLE, CIRCLE),
}

# Each of them, seen from the other end.
TURNED: dict[Joining, Joining] = {
    name: other
    for name in JOININGS
    for other in JOININGS
    if JOININGS[name] == JOININGS[other][::-1]
}

_BY_PLACE = np.array(list(END_MARKS.values()))
_PLACE_OF = np.full((len(EndMark), len(EndMark)), -1)
_PLACE_OF[tuple(_BY_PLACE.T)] = range(len(END_MARKS))


def marked_pairs(edges: Ints) -> Ints:
    """An edge list as rows (a, b, the mark at a, the mark at b), with a < b."""
    rows = np.column_stack((edges[:, :2], _BY_PLACE[edges[:, 2]]))
    return np.where(rows[:, :1] < rows[:, 1:2], rows, rows[:, [1, 0, 3, 2]])


def typed_edges(rows: Ints) -> Ints:
    """The inverse of `marked_pairs`."""
    is_turned = _PLACE_OF[rows[:, 2:3], rows[:, 3:]] < 0
    a, b, at_a, at_b = np.where(is_turned, rows[:, [1, 0, 3, 2]], rows).T
    return np.column_stack((a, b, _PLACE_OF[at_a, at_b]))


def link(ends: Ends, shaft: str = "-", tail: str = "-", circle: str = "o") -> str:
    """An edge in text, from its source to its target: -->, <-> or o->."""
    left, right = ({TAIL: tail, HEAD: head, CIRCLE: circle} for head in "<>")
    return left[ends.source] + shaft + right[ends.target]
