"""What tests say of the earlier end of a lagged edge.

Both rules are Claassen and Heskes's (2011), and concern a set that separates w from v. A member
that it cannot do without causes w or v. A node that would undo the separation causes neither.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, islice

import numpy as np

from core.graph.pag.graph import NO_EDGE, TAIL, Pag
from core.runtime.arrays import Ints
from core.stats.interface import MAX_GIVEN

# The z of two nodes, given a set.
Deviate = Callable[[int, int, Iterable[int]], float]
# In z: a pair counts as separated below the first, and as surely dependent beyond the last. Less
# than that lets a series that is only a good proxy of a hidden one pass for a cause.
_SEPARATED, _SUSPECT, _CLEAR = 1.96, 2.5, 5.0
# The sets that are tried on one edge.
_MOST_SETS = 256


class Family:
    """The variable v, and its parents in a MAG whose given nodes are all causes."""

    def __init__(self, mag: Pag, v: int, lag: Ints, deviate: Deviate) -> None:
        """`lag` is negative for the context and baselines, which every set keeps."""
        self._mag, self._v, self._lag, self._deviate = mag, v, lag, deviate
        self.parents = set(np.flatnonzero(mag.ends[v] == TAIL).tolist())
        self.past = {u for u in self.parents if lag[u] > 0}

    def causes(self, earlier: Callable[[int], Iterable[int]]) -> set[int]:
        """The past parents that screen v off from one of the `earlier` nodes that point at them.

        Such a parent cannot cause the earlier node, so it causes v.
        """
        found, v = set[int](), self._v
        for parent in sorted(self.past) if len(self.parents) < MAX_GIVEN else ():
            witnesses = [w for w in earlier(parent) if self._mag.ends[w, v] == NO_EDGE]
            # An edge that the search found too weak may be the very sign of a hidden cause.
            is_screened = all(self._deviate(v, w, self.parents) < _SUSPECT for w in witnesses)
            if is_screened and any(parent in self._needed(w) for w in witnesses):
                found.add(parent)
        return found

    def _needed(self, w: int) -> set[int]:
        """The parents that a smallest separating set of w and v clearly needs."""
        given, v = set(self.parents), self._v
        while True:
            z = {u: round(self._deviate(v, w, given - {u}), 6) for u in given if self._lag[u] >= 0}
            weakest = min(z, key=lambda u: (z[u], u), default=None)
            if weakest is None or z[weakest] > _SUSPECT:
                break
            given.remove(weakest)
        is_separated = self._deviate(v, w, given) < _SEPARATED
        return {u for u in z if is_separated and _CLEAR < z[u] < np.inf}

    def separation(self, w: int, doubtful: set[int]) -> set[int] | None:
        """A set that separates w from v, and that each past parent left out of it would undo.

        It differs from the parents in as few of the `doubtful` nodes as can be. Two paths may also
        cancel by chance, so the dependence must fall to a small part of what it was.
        """
        parents, doubtful, v = self.parents - {w}, doubtful - {w}, self._v
        if len(parents | doubtful) >= MAX_GIVEN or self.past.isdisjoint(doubtful):
            return None
        if not _CLEAR < (held := self._deviate(v, w, parents)) < np.inf:
            return None
        changes = (some for some in _subsets(doubtful) if not self.past.isdisjoint(some))
        for given in map(parents.symmetric_difference, islice(changes, _MOST_SETS)):
            if (z := self._deviate(v, w, given)) < _SEPARATED:
                undone = (self._deviate(v, w, given | {u}) for u in self.past - given - {w})
                if min(held, *undone) > _CLEAR * (1 + z):
                    return given
        return None


def _subsets(nodes: set[int]) -> Iterator[tuple[int, ...]]:
    for size in range(1, len(nodes) + 1):
        yield from combinations(sorted(nodes), size)
