"""RFCI (Colombo and others, 2012): in place of Possible-D-SEP, test only what a mark rests on."""

from itertools import pairwise

import numpy as np

from core.graph.pag.graph import NO_EDGE, Pag, remove_edge
from core.runtime.arrays import Bools, Ints
from core.search.fci.separator import NOBODY, Questions, Separator


def check_triples(graph: Pag, triples: Ints, separator: Separator, may_go: Bools) -> Ints:
    """Remove each edge of an unshielded triple that the rest of its ends' set also separates.

    That uncovers more triples, which are checked in turn. Return those that still stand.
    """
    every = [triples]
    while True:
        sets = separator.sets_of(triples[:, ::2])
        sets[sets == triples[:, 1:2]] = NOBODY
        has_rest = (sets != NOBODY).any(axis=1)
        triples, pools = triples[has_rest], sets[has_rest].repeat(2, axis=0)
        pairs = triples[:, [0, 1, 2, 1]].reshape(-1, 2)
        whole = separator.ask(pairs, pools, smallest=NOBODY)
        must_stay = ~may_go[pairs[:, 0], pairs[:, 1]]
        whole.least_z[must_stay] = np.inf
        separator.weaken(whole)
        failed = np.flatnonzero(whole.is_separated & ~must_stay)
        if not len(failed):
            found = np.concatenate(every)
            return found[_stands(graph, found)]
        least = separator.ask(pairs[failed], pools[failed], smallest=1)
        removed, uncovered, current = [], [], -1
        for row, side in enumerate(failed.tolist()):
            # A triple that has lost an edge to an earlier one no longer counts.
            if current == side // 2 or _stands(graph, triples[side // 2, None])[0]:
                current = side // 2
                removed.append(row)
                uncovered += _remove(graph, *pairs[side].tolist())
        separator.keep(least, np.array(removed, np.int64))
        triples = np.array(uncovered, np.int64).reshape(-1, 3)
        every.append(triples)


def check_path(
    graph: Pag, path: list[int], separator: Separator, may_go: Bools, budget: float
) -> Ints | None:
    """Remove an edge of a discriminating path if part of its ends' set separates it too.

    Return the unshielded triples that this uncovers, or None if the path stands.
    """
    pairs = np.array([pair for pair in pairwise(path) if may_go[pair]], np.int64).reshape(-1, 2)
    pools = separator.sets_of(np.array([[path[0], path[-1]]])).repeat(len(pairs), axis=0)
    answers: Questions = separator.ask(pairs, pools, smallest=1, budget=budget)
    if not len(first := np.flatnonzero(answers.is_separated)[:1]):
        return None
    separator.keep(answers, first)
    uncovered = np.array(_remove(graph, *pairs[first[0]].tolist()), np.int64).reshape(-1, 3)
    return check_triples(graph, uncovered, separator, may_go)


def _remove(graph: Pag, a: int, b: int) -> list[tuple[int, int, int]]:
    remove_edge(graph, a, b)
    shared = np.flatnonzero((graph.ends[a] != NO_EDGE) & (graph.ends[b] != NO_EDGE))
    return [(min(a, b), middle, max(a, b)) for middle in shared.tolist()]


def _stands(graph: Pag, triples: Ints) -> Bools:
    return np.asarray((graph.ends[triples[:, ::2], triples[:, 1:2]] != NO_EDGE).all(axis=1))
