"""Many graphs summed up: how often each pair was joined, and one graph of the frequent pairs."""

import math

import numpy as np
from numpy.typing import NDArray

from core.graph.marks import CIRCLE, HEAD, JOININGS, TAIL, EndMark, marked_pairs
from core.graph.pag.graph import NO_EDGE, Pag, pag_from_ends
from core.graph.pdag.graph import Pdag, from_marks
from core.graph.pdag.impose import impose_arrows
from core.runtime.arrays import Ints
from core.search.space import SearchSpace


def count_marks(edges: NDArray[np.int16], p: int) -> tuple[Ints, Ints]:
    """The pairs a < b in many edge lists, most frequent first, and their counts.

    counts[pair, m, k] is how often the pair had the `EndMark` m at a and k at b.
    """
    a, b, at_a, at_b = marked_pairs(edges.astype(np.int64)).T
    keys, which = np.unique(a * p + b, return_inverse=True)
    shape = len(keys), len(EndMark), len(EndMark)
    cells = (which * len(EndMark) + at_a) * len(EndMark) + at_b
    counts = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
    order = np.argsort(-counts.sum(axis=(1, 2)), kind="stable")
    return np.column_stack(np.divmod(keys[order], p)), counts[order]


def named_shares(counts: Ints, resamples: int) -> list[dict[str, float]]:
    """Each pair's counts as the fields of `EdgeShares`."""
    at_a, at_b = np.array(list(JOININGS.values())).T
    shares = np.column_stack((counts.sum(axis=(1, 2)), counts[:, at_a, at_b])) / resamples
    return [dict(zip(("adjacent", *JOININGS), row, strict=True)) for row in shares.tolist()]


def consensus(pairs: Ints, counts: Ints, space: SearchSpace) -> Pdag:
    """Give each pair its most frequent mark, and a tie a line.

    Arrows go in most frequent first. One that would close a cycle stays a line or, if knowledge
    rules out its reverse, is dropped.
    """
    allowed, required, _, _ = space.constraints
    forward, backward = counts[:, TAIL, HEAD], counts[:, HEAD, TAIL]
    undirected = counts[:, TAIL, TAIL]
    count = np.maximum(forward, backward)
    directed = (count > undirected) & (forward != backward)
    arrows = np.where((forward > backward)[:, None], pairs, pairs[:, ::-1])[directed]
    a, b = arrows.T
    known = ~allowed[b, a]
    order = np.lexsort((*space.rank[arrows].T, -count[directed], ~known, ~required[a, b]))
    marks = np.zeros_like(allowed)
    marks[pairs, pairs[:, ::-1]] = True
    graph = from_marks(marks)
    refused = order[~impose_arrows(graph, arrows[order])]
    dropped = arrows[refused[known[refused]]]
    graph.marks[dropped, dropped[:, ::-1]] = False
    return from_marks(graph.marks)


def pag_consensus(pairs: Ints, counts: Ints, space: SearchSpace) -> Pag:
    """Give each pair its most frequent marks, and a tie the marks that its sides share.

    Tails go in most frequent first. One that would make a variable the cause of another that
    points at it stays a circle.
    """
    p, (a, b) = len(space.names), pairs.T
    is_top = counts == counts.max(axis=(1, 2), keepdims=True)
    ends = np.full((p, p), NO_EDGE, np.int8)
    for far, near, seen in ((b, a, is_top.any(axis=2)), (a, b, is_top.any(axis=1))):
        ends[far, near] = np.where(seen.sum(axis=1) == 1, seen.argmax(axis=1), CIRCLE)
    count = np.zeros((p, p), np.int64)
    count[a, b], count[b, a] = counts[:, TAIL, HEAD], counts[:, HEAD, TAIL]
    arrows = np.argwhere(ends.T == TAIL)
    source, target = arrows.T
    required = space.constraints.required[source, target]
    order = np.lexsort((*space.rank[arrows].T, -count[source, target], ~required))
    causes = np.eye(p, dtype=np.bool_)
    for source, target in arrows[order].tolist():
        above, below = np.flatnonzero(causes[:, source]), np.flatnonzero(causes[target])
        if (ends[np.ix_(below, above)] == HEAD).any():
            ends[target, source] = CIRCLE
        else:
            causes[np.ix_(above, below)] = True
    return pag_from_ends(ends)
