"""Scores on data with gaps.

Costs compare only on the same rows, and a gap read as a level would let a parent's own parents
stand in for it. So the gaps are filled several times, and all versions are counted together.
"""

import math
from dataclasses import replace

import numpy as np

from core.data.counts import MISSING, Counts
from core.runtime.arrays import Bytes, Floats, Ints
from core.runtime.jit import kernel
from core.stats.discrete.crosstab import once_for_each
from core.stats.discrete.score import TableScore, complete_score, rank_additions

_IMPUTATIONS = 4
_SWEEPS_TO_SETTLE = 3
# A predictor too many costs an imputation less than one too few, so BIC is halved.
_PENALTY = 0.5
_MOST_PREDICTORS = 8


def table_score(counts: Counts, penalty: float, is_bdeu: bool) -> TableScore:
    return complete_score(_imputed(counts) if counts.has_gaps.any() else counts, penalty, is_bdeu)


@once_for_each
def _imputed(counts: Counts) -> Counts:
    """Chained equations: draw each variable's gaps in turn from a table of its best predictors."""
    # Names, not positions, fix the order of the draws.
    by_name = np.argsort(counts.names)
    gappy = by_name[counts.has_gaps[by_name]].tolist()
    codes, random = counts.codes.copy(), np.random.default_rng(0)
    weights = counts.row_totals(1) if counts.is_weighted else None
    predictors = dict.fromkeys(gappy, by_name[:0])
    # Plausible values already come in several versions.
    wanted = -(-_IMPUTATIONS // counts.draws)
    versions = np.empty((len(codes), wanted, codes.shape[1]), np.uint8)
    for sweep in range(_SWEEPS_TO_SETTLE + wanted):
        if 0 < sweep < _SWEEPS_TO_SETTLE:
            score = complete_score(replace(counts, codes=codes), _PENALTY, is_bdeu=False)
            predictors = {v: _predictors(score, v, by_name) for v in gappy}
        for v in gappy:
            _draw_gaps(codes, counts, v, predictors[v], weights, random)
        if sweep >= _SWEEPS_TO_SETTLE:
            versions[:, sweep - _SWEEPS_TO_SETTLE] = codes
    return replace(counts, codes=versions.reshape(len(codes), -1), draws=counts.draws * wanted)


def _predictors(score: TableScore, v: int, by_name: Ints) -> Ints:
    chosen, merit = by_name[:0], np.empty(len(by_name))
    while len(chosen) < _MOST_PREDICTORS:
        _merits(score, v, chosen, merit)
        # Rounded, so that ties go by name.
        best = by_name[merit[by_name].round(6).argmax()]
        if merit[best] <= 1e-6:
            break
        chosen = np.append(chosen, best)
    return chosen


@kernel
def _merits(score: TableScore, v: int, parents: Ints, out: Floats) -> None:
    rank_additions(score, v, parents, out)


def _draw_gaps(
    codes: Bytes,
    counts: Counts,
    v: int,
    predictors: Ints,
    weights: Floats | None,
    random: np.random.Generator,
) -> None:
    given, width = counts.codes[v], int(counts.codes[v].max()) + 1
    levels = [int(codes[u].max()) for u in predictors]
    size = math.prod(levels)
    # The narrowest numbers that serve are several times quicker.
    stratum = np.zeros(len(given), np.min_scalar_type(size * width))
    for u, count in zip(predictors, levels, strict=True):
        stratum = stratum * count + (codes[u] - 1)
    table = np.bincount(stratum * width + given, weights, size * width).reshape(size, width)[:, 1:]
    # A sliver of the margin serves the strata in which v is never seen.
    margin = table.sum(axis=0) + 1e-9
    cumulative = np.cumsum(table + 0.1 * margin / margin.sum(), axis=1)
    gaps = np.flatnonzero(given == MISSING)
    bounds = cumulative[stratum[gaps]]
    point = random.random(len(gaps)) * bounds[:, -1]
    codes[v, gaps] = 1 + (bounds[:, :-1] < point[:, None]).sum(axis=1)
