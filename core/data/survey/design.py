"""Sampling designs: clusters within strata, and the replicate weights that stand for them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.runtime.arrays import Floats, Ints

# Up to this many clusters each get a member. More are dealt into groups, for a quicker test.
MOST_CLUSTERS = 200
GROUPS = 128
FEWEST_GROUPS = 32
# A series is cut into this many stretches: few enough to be nearly independent.
STRETCHES = 24


@dataclass(frozen=True)
class WeightReplicates:
    """Reweightings whose spread is the design's variance: sum of coefficient * deviation ** 2."""

    weights: Floats  # (replicates, rows)
    coefficients: Floats  # (replicates,)
    degrees_of_freedom: float


@dataclass(frozen=True)
class Contrasts:
    """Differences between clusters of one stratum, summed into a few groups.

    With each row's value times its factor, the groups' squared totals add up to an unbiased
    estimate of the variance of the sample's total.
    """

    groups: Ints
    factors: Floats
    count: int
    degrees_of_freedom: float


@dataclass(frozen=True)
class Design:
    """Clusters drawn with replacement within strata, at least two in each."""

    # Each row's cluster. A stratum's clusters are numbered consecutively.
    clusters: Ints
    # How many clusters each stratum has.
    sizes: Ints
    # Whether the clusters are only stretches of one sequence, whose ends could lie anywhere.
    is_series: bool = False

    @classmethod
    def of_single_rows(cls, n: int) -> "Design":
        return cls(np.arange(n), np.array([n]))

    @classmethod
    def of_stretches(cls, n: int, count: int = STRETCHES) -> "Design":
        count = min(count, n)
        return cls(np.arange(n) * count // n, np.array([count]), is_series=True)

    @cached_property
    def strata(self) -> Ints:
        """Each cluster's stratum."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def starts(self) -> Ints:
        """Each stratum's first cluster."""
        return np.cumsum(self.sizes) - self.sizes

    @property
    def n_clusters(self) -> int:
        return len(self.strata)

    @property
    def degrees_of_freedom(self) -> float:
        return float(self.n_clusters - len(self.sizes))

    def deviations(self, totals: Floats) -> Floats:
        """From clusters' totals on the last axis, terms whose squares sum to the variance."""
        means = np.add.reduceat(totals, self.starts, axis=-1) / self.sizes
        return (totals - means[..., self.strata]) * self._stretch[self.strata] ** 0.5

    def draw(self, random: np.random.Generator) -> Floats:
        """How often each row counts in Rao and Wu's bootstrap: all but one cluster a stratum."""
        strata = np.delete(self.strata, self.starts)
        drawn = self.starts[strata] + random.integers(self.sizes[strata])
        times = np.bincount(drawn, minlength=self.n_clusters) * self._stretch[self.strata]
        return times[self.clusters]

    def contrasts(self, most: int) -> Contrasts:
        """Pair off each stratum's clusters, and deal the pairs into at most `most` groups."""
        # Neighbours in a sorted file are alike, so the pairs are drawn at random.
        order = np.lexsort((np.random.default_rng(0).random(self.n_clusters), self.strata))
        place = order - self.starts[self.strata]
        size = self.sizes[self.strata]
        factors = np.where(place % 2 == 0, 1.0, -1.0)
        # An odd stratum ends with a trio, whose squared factors add up to 3.
        in_trio = (size % 2 == 1) & (place >= size - 3)
        factors[in_trio] = np.array([1, -2, 1])[(place - size)[in_trio] + 3] / np.sqrt(2)
        pairs = self.sizes // 2
        pair = (np.cumsum(pairs) - pairs)[self.strata] + np.minimum(place // 2, size // 2 - 1)
        members = np.bincount(groups := pair % most)
        freedom = float(members.sum() ** 2 / (members @ members))
        return Contrasts(groups[self.clusters], factors[self.clusters], len(members), freedom)

    def replicates(self, weights: Floats, most: int) -> WeightReplicates:
        """The stratified jackknife, or with more than `most` clusters, grouped contrasts."""
        if self.n_clusters > most:
            contrasts = self.contrasts(most)
            replicated = np.tile(weights, (contrasts.count, 1))
            # Half a step keeps every weight positive.
            replicated[contrasts.groups, np.arange(len(weights))] *= 1 + contrasts.factors / 2
            coefficients = np.full(contrasts.count, 4.0)
            return WeightReplicates(replicated, coefficients, contrasts.degrees_of_freedom)
        stretch = self._stretch[self.strata]
        factors = np.where(self.strata[:, None] == self.strata, stretch, 1.0)
        np.fill_diagonal(factors, 0.0)
        replicated = np.take(factors, self.clusters, axis=1)
        replicated *= weights
        return WeightReplicates(replicated, 1 / stretch, self.degrees_of_freedom)

    @property
    def _stretch(self) -> Floats:
        return self.sizes / (self.sizes - 1)
