"""Under known interventions, a variable's causes show only in the rows where it was not set."""

from collections.abc import Iterator

import numpy as np

from core.data.rows import FEWEST_ROWS
from core.data.sample import Sample
from core.data.statistics import Statistics
from core.runtime.arrays import Bools, Ints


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
        if own := in_contexts(sample, statistics, ~is_set):
            yield np.flatnonzero(regime.ravel() == number), own


def in_contexts(sample: Sample, statistics: Statistics, chosen: Bools) -> Statistics | None:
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
