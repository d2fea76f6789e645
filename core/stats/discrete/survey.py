"""Rao and Scott's correction for clusters and strata, from replicate weights.

In each replicate, the table's departures from independence change by a vector. The sum of those
vectors' squares is the mean of the test statistic under the design, and their inner products give
its variance.
"""

from typing import NamedTuple

import numpy as np

from core.data.counts import Counts, Singles
from core.runtime.arrays import Floats
from core.runtime.jit import inlined, inner
from core.stats.discrete.crosstab import WEIGHT, Crosstab


class Survey(NamedTuple):
    # As in `DesignVariance`; no rows if there is no design.
    terms: Singles
    degrees_of_freedom: float
    # The terms' totals in each cell; code 0 holds the margins.
    totals: Floats
    change: Floats
    # The lower triangle of the replicates' inner products. Cell [0, 0] is what its trace would
    # be for independent rows.
    products: Floats
    # What each row's weight is multiplied by in this test; empty if nothing.
    factors: Floats


def new_survey(counts: Counts, side: int) -> Survey:
    design = counts.design
    terms = design.terms if design else np.empty((0, 1), np.float32)
    size, freedom = terms.shape[1], float(design.degrees_of_freedom) if design else np.inf
    totals, products = np.empty((side, side, size)), np.empty((size, size))
    return Survey(terms, freedom, totals, np.empty(size), products, np.empty(0))


@inlined
def _add(total: Floats, terms: Floats | Singles, factor: float) -> None:
    # The first term is a squared weight.
    total[0] += factor * (factor - 1) * terms[0]
    for k in range(len(total)):
        total[k] += factor * terms[k]


@inner
def add_stratum(survey: Survey, crosstab: Crosstab, s: int, x: int, y: int, scale: float) -> None:
    """Add the stratum whose table was just counted; `scale` turns weights into effective rows."""
    data, totals, change, products = crosstab.data, survey.totals, survey.change, survey.products
    r, c, n = data.levels[x], data.levels[y], len(survey.terms)
    totals[: r + 1, : c + 1] = 0.0
    for row in crosstab.order[crosstab.starts[s] : crosstab.starts[s + 1]]:
        i, j = data.codes[x, row], data.codes[y, row]
        if 0 < i <= r and 0 < j <= c:
            factor = survey.factors[row] if len(survey.factors) else 1.0
            _add(totals[i, j], survey.terms[row if row < n else row % n], factor)
    weights = crosstab.table[:, :, WEIGHT]
    weights[0, :] = weights[:, 0] = 0.0
    for i in range(1, r + 1):
        for j in range(1, c + 1):
            for a, b in ((i, 0), (0, j), (0, 0)):
                _add(totals[a, b], totals[i, j], 1.0)
                weights[a, b] += weights[i, j]
    total = weights[0, 0]
    for i in range(1, r + 1):
        for j in range(1, c + 1):
            p, q = weights[i, 0] / total, weights[0, j] / total
            if p * q == 0:
                continue
            unit = scale / (total * p * q)
            products[0, 0] += unit * totals[i, j, 0] * (1 - p) * (1 - q)
            for k in range(1, len(change)):
                margins = p * totals[0, j, k] + q * totals[i, 0, k] - p * q * totals[0, 0, k]
                change[k] = totals[i, j, k] - margins
                factor, line = unit * change[k], products[k, 1:]
                for m in range(k):
                    line[m] += factor * change[m + 1]


@inner
def design_effect(survey: Survey) -> tuple[float, float]:
    """The mean design effect, and the degrees of freedom that unequal effects leave."""
    products, freedom = survey.products, survey.degrees_of_freedom
    trace = squares = 0.0
    for k in range(1, len(products)):
        trace += products[k, k]
        for m in range(1, k + 1):
            squares += (1 + (m < k)) * products[k, m] ** 2
    if not trace > 0 or not products[0, 0] > 0:
        return 1.0, np.inf
    # Sampling error alone makes estimated effects unequal (Srivastava, 2005).
    squares = (squares - trace**2 / freedom) * freedom**2 / ((freedom + 2) * (freedom - 1))
    return trace / products[0, 0], max(trace**2 / squares, 1.0) if squares > 0 else np.inf
