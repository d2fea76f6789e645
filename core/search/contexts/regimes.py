"""Under known interventions, a variable's causes show only in the rows where it was not set."""

from collections.abc import Iterator

import numpy as np

from core.data.rows import FEWEST_ROWS
from core.data.sample import Sample
from core.data.statistics import Statistics
from core.runtime.arrays import Bools, Ints
from core.search.space import SearchSpace
from core.stats.bound import IndependenceTest
from core.stats.interface import MAX_GIVEN
from core.stats.registry import bind_test

# The z of a p-value of 0.0001.
_CLEAR = 3.89


def regimes(sample: Sample, statistics: Statistics) -> Iterator[tuple[Ints, Statistics]]:
    """The nodes that were set in the same contexts, with the statistics of the other rows.

    `statistics` may be a resample's. Nodes that were set in nearly all rows are left out.
    """
    contexts = sample.givens and sample.givens.contexts
    if not (contexts and contexts.targets.any()):
        yield np.arange(len(sample.names)), statistics
        return
    patterns, regime = np.unique(contexts.targets.T, axis=0, return_inverse=True)
    for number, is_set in enumerate(patterns):
        if own := _in_contexts(sample, statistics, ~is_set):
            yield np.flatnonzero(regime.ravel() == number), own


def own_tests(sample: Sample, statistics: Statistics, name: str) -> dict[int, IndependenceTest]:
    tests: dict[int, IndependenceTest] = {}
    for nodes, own in regimes(sample, statistics):
        tests |= dict.fromkeys(nodes.tolist(), bind_test(name, own))
    return tests


def refuted_causes(sample: Sample, statistics: Statistics, name: str, space: SearchSpace) -> Bools:
    """The arrows into a variable from those that are related to it where it was set.

    Those are its effects. If two variables each seem the other's, neither arrow is refuted.
    """
    assert space.contexts
    allowed, p = space.constraints.allowed, len(space.variables)
    refuted, targets = np.zeros_like(allowed), space.contexts.targets
    for v in np.flatnonzero(targets.any(axis=0)).tolist():
        if where_set := _in_contexts(sample, statistics, targets[:, v]):
            # What it was set to may follow the context and its own past.
            given = np.r_[v + p : space.n_shown : p, space.n_shown : len(allowed)][-MAX_GIVEN:]
            others = np.flatnonzero(allowed[v, :p])
            z = bind_test(name, where_set).deviates(v, given, others)
            refuted[others, v] = (z > _CLEAR) & (z < np.inf)
    return refuted & ~refuted.T


def _in_contexts(sample: Sample, statistics: Statistics, chosen: Bools) -> Statistics | None:
    """None if the chosen contexts hold too few rows."""
    if chosen.all():
        return statistics
    assert sample.rows
    times = chosen[sample.rows.values[-1].astype(np.int64)].astype(np.float64)
    if statistics.times is not None:
        times *= statistics.times
    if np.count_nonzero(times) < FEWEST_ROWS:
        return None
    return sample.statistics.among(sample.rows, times)
