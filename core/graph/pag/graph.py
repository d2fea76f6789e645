"""The graph type for hidden causes, over the variables 0, 1, ..."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.graph.marks import END_MARKS, Ends
from core.runtime.arrays import Ints

NO_EDGE = -1


class Pag(NamedTuple):
    # ends[a, b] is the `EndMark` at b of the edge between a and b, or NO_EDGE.
    ends: NDArray[np.int8]


def pag_from_edges(edges: Ints, p: int) -> Pag:
    ends = np.full((p, p), NO_EDGE, np.int8)
    source, target, place = edges.T
    ends[target, source], ends[source, target] = np.array(list(END_MARKS.values()))[place].T
    return Pag(ends)


def pag_edges(graph: Pag) -> Ints:
    """The edge list, by ascending pair. An edge with equal marks starts at its lower end."""
    places = {ends: place for place, ends in enumerate(END_MARKS.values())}
    rows = []
    for a, b in np.argwhere(np.triu(graph.ends != NO_EDGE)).tolist():
        marks = Ends(graph.ends[b, a], graph.ends[a, b])
        turned = Ends(marks.target, marks.source)
        rows.append((a, b, places[marks]) if marks in places else (b, a, places[turned]))
    return np.array(rows, np.int64).reshape(-1, 3)
