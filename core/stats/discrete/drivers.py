"""What the gaps depend on: a variable's drivers are the others that predict where it is missing."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from core.data.counts import COMMONEST, MISSING, Counts
from core.runtime.arrays import Ints
from core.stats.bound import IndependenceTest
from core.stats.discrete.crosstab import once_for_each
from core.stats.discrete.independence import TableTest, new_test
from core.stats.discrete.response import MOST_DRIVERS, Drivers, classify

# The chance of a false first driver, and of a false further one. Once gaps are known to be
# uneven, a driver too many costs less than one too few.
_FIRST_LEVEL, _FURTHER_LEVEL = 0.01, 0.1
# Two drivers may show only together. Trying every pair may read about this many cells.
_CELLS_FOR_PAIRS = 2**28


def table_test(counts: Counts, is_pearson: bool) -> TableTest:
    return new_test(counts, _classified(counts), is_pearson)


@once_for_each
def _classified(counts: Counts) -> Drivers:
    return classify(counts, find_drivers(counts) if counts.has_gaps.any() else {})


def find_drivers(counts: Counts) -> dict[int, Ints]:
    """Forward selection, by tests of each gappy variable's indicator against the others."""
    by_name = np.argsort(counts.names)
    gappy = by_name[counts.has_gaps[by_name]]
    indicated = _with_indicators(counts, gappy)
    test = IndependenceTest(lambda: new_test(indicated, classify(indicated, {}), False), budget=0)
    p, n = len(by_name), indicated.codes.shape[1]
    tries_pairs = len(gappy) * p * p * (n + 5000) <= _CELLS_FOR_PAIRS
    found = {}
    for indicator, v in enumerate(gappy.tolist(), p):
        others = by_name[by_name != v]
        chosen = _extended(test, indicator, [others[:0]], others, _FIRST_LEVEL)
        if chosen is None and tries_pairs:
            chosen = _extended(test, indicator, list(others[:, None]), others, _FIRST_LEVEL)
        while chosen is not None and len(chosen) <= MOST_DRIVERS:
            found[v] = chosen
            chosen = _extended(test, indicator, [chosen], others, _FURTHER_LEVEL)
    return found


def _with_indicators(counts: Counts, gappy: Ints) -> Counts:
    """The first draw, unweighted, and then a variable for where each of `gappy` is missing."""
    codes = counts.codes[:, : counts.codes.shape[1] // counts.draws]
    indicators = (codes[gappy] == MISSING).astype(np.uint8) + COMMONEST
    return replace(
        counts,
        codes=np.vstack([codes, indicators]),
        levels=np.append(counts.levels, np.full(len(gappy), 2)),
        draws=1,
        weights=None,
        times=None,
        design=None,
    )


def _extended(
    test: IndependenceTest, indicator: int, starts: list[Ints], others: Ints, level: float
) -> Ints | None:
    """The best of the sets that add one variable to a start, if it passes Bonferroni's bound."""
    best, most = None, -ndtri(level / max(2 * len(starts) * len(others), 1))
    for start in starts:
        candidates = others[(others[:, None] != start).all(axis=1)]
        z = test.deviates(indicator, start, candidates)
        # Rounded, so that ties go by name.
        z = np.where(z < np.inf, z.round(6), 0.0)
        if z.max(initial=0.0) > most:
            best, most = np.append(start, candidates[z.argmax()]), z.max()
    return best
