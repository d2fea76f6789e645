"""The parents that a class leaves possible for each variable, and the mechanisms they give."""

from functools import cache, cached_property
from itertools import combinations

import numpy as np

from core.data.moments.covariance import covariance, standardise
from core.graph.pdag.graph import Pdag
from core.graph.pdag.relatives import relatives_of
from core.runtime.arrays import Floats
from core.stats.invariance import Mechanism, Observed
from core.stats.invariance.regressors import indicators, residuals

# A variable with more lines has too many sets of parents to try them all.
_MOST_SIBLINGS = 6


class Families:
    """The context is the graph's last node, and counts as no parent here."""

    def __init__(self, graph: Pdag, observed: Observed) -> None:
        self.observed = observed
        self.contexts = range(len(observed.rows.levels[len(graph.degree) - 1]))
        self.update(graph)
        self._mechanism = cache(lambda v, parents: Mechanism(observed, v, parents))
        self._last = -1

    def update(self, graph: Pdag) -> None:
        self.relatives = relatives_of(graph)
        for nodes in (*self.relatives.parents, *self.relatives.adjacent):
            nodes.discard(len(graph.degree) - 1)

    @cached_property
    def correlation(self) -> Floats:
        """Of all nodes but the context, within contexts. A missing cell counts as the mean."""
        values, weights = self.observed.values, self.observed.weights
        centred = np.nan_to_num(values[:-1] - np.nanmean(values[:-1], axis=1, keepdims=True))
        contexts = np.vstack((np.ones(len(weights)), indicators(values[-1])))
        return standardise(covariance(residuals(centred, contexts, weights), weights))[0]

    def mechanism(self, v: int, parents: set[int]) -> Mechanism:
        """A mechanism holds several copies of its rows, so only one variable's are kept."""
        if v != self._last:
            self._mechanism.cache_clear()
            self._last = v
        return self._mechanism(v, frozenset(parents))

    def is_complete(self, v: int) -> bool:
        """Whether `parent_sets` lists them all."""
        return len(self.relatives.siblings[v]) <= _MOST_SIBLINGS

    def parent_sets(self, v: int) -> list[set[int]]:
        """v's parents, with each clique of the nodes that lines join to it."""
        siblings = sorted(self.relatives.siblings[v])
        return [
            self.relatives.parents[v].union(clique)
            for size in range(1 + (len(siblings) if self.is_complete(v) else 1))
            for clique in combinations(siblings, size)
            if self.may_all_be_parents(clique)
        ]

    def may_all_be_parents(self, siblings: tuple[int, ...]) -> bool:
        return all(a in self.relatives.adjacent[b] for a, b in combinations(siblings, 2))
