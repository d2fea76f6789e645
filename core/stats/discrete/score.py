"""The cost of a variable given its parents, by BIC or BDeu, on data without gaps."""

import math
from typing import NamedTuple

import numpy as np

from core.data.counts import Counts
from core.runtime.arrays import Floats, Ints
from core.runtime.jit import implements, inlined, inner
from core.stats.discrete.crosstab import (
    CONSTANT,
    WEIGHT,
    Crosstab,
    Strata,
    cross,
    new_crosstab,
    shared_data,
    stratify,
    tabulate,
    x_log_x,
)
from core.stats.interface import additions, cost

# BDeu's equivalent sample size.
_PRIOR_ROWS = 1.0


class TableScore(NamedTuple):
    crosstab: Crosstab
    is_bdeu: bool
    # What turns counts into effective rows, and the price of one parameter.
    scale: float
    price: float
    trial: Ints


def complete_score(counts: Counts, penalty: float, is_bdeu: bool) -> TableScore:
    scale = counts.n_score / counts.row_totals(1).sum()
    # BDeu already charges as BIC does, so only a penalty above 1 adds to it.
    price = (max(penalty - 1, 0.0) if is_bdeu else penalty) * math.log(max(counts.n_score, 2))
    trial = np.empty(len(counts.levels), np.int64)
    return TableScore(new_crosstab(shared_data(counts)), is_bdeu, float(scale), float(price), trial)


@inlined
def _configurations(score: TableScore, parents: Ints) -> float:
    product = 1.0
    for u in parents:
        product *= score.crosstab.data.levels[u]
    return product


@inlined
def _charge(score: TableScore, v: int, configurations: float) -> float:
    return float(score.price * (score.crosstab.data.levels[v] - 1) * configurations)


@inner
def _misfit(score: TableScore, strata: Strata, v: int, u: int, configurations: float) -> float:
    """Minus twice the log likelihood of v given the strata and u: the greatest, or the marginal."""
    crosstab, data = score.crosstab, score.crosstab.data
    prior = _PRIOR_ROWS / configurations
    cell_prior = prior / data.levels[v]
    at_prior = math.lgamma(prior) if score.is_bdeu else 0.0
    at_cell_prior = math.lgamma(cell_prior) if score.is_bdeu else 0.0
    total, has_masses = 0.0, len(data.masses) > 0
    tabulate(crosstab, strata, v, u)
    for s in range(strata.size):
        if not cross(crosstab, strata, s, v, u):
            continue
        for j in range(1, data.levels[u] + 1):
            rows = 0.0
            for i in range(1, data.levels[v] + 1):
                count = crosstab.table[i, j, WEIGHT]
                rows += count
                if not score.is_bdeu:
                    total -= x_log_x(data, count, has_masses)
                elif count > 0:
                    total -= math.lgamma(cell_prior + count * score.scale) - at_cell_prior
            if not score.is_bdeu:
                total += x_log_x(data, rows, has_masses)
            elif rows > 0:
                total += math.lgamma(prior + rows * score.scale) - at_prior
    return 2 * total * (1.0 if score.is_bdeu else score.scale)


@inner
def _family_cost(score: TableScore, v: int, parents: Ints) -> float:
    size, configurations = len(parents), _configurations(score, parents)
    strata = stratify(score.crosstab, parents[: max(size - 1, 0)], v)
    last = parents[size - 1] if size else CONSTANT
    return _misfit(score, strata, v, last, configurations) + _charge(score, v, configurations)


@inner
def rank_additions(score: TableScore, v: int, parents: Ints, out: Floats) -> None:
    levels, configurations = score.crosstab.data.levels, _configurations(score, parents)
    strata = stratify(score.crosstab, parents, v)
    before = _misfit(score, strata, v, len(levels) + CONSTANT, configurations)
    before += _charge(score, v, configurations)
    out[:] = 1.0
    out[v] = 0.0
    for u in parents:
        out[u] = 0.0
    for u in range(len(out)):
        widened = configurations * levels[u]
        # Not even a perfect fit repays a charge above the present cost.
        most = before - _charge(score, v, widened)
        if out[u] > 0 and most > 0 and levels[u] > 1 and levels[v] > 1:
            out[u] = most - _misfit(score, strata, v, u, widened)
        else:
            out[u] = 0.0


@implements(cost, TableScore)
def _cost(score: TableScore, v: int, parents: Ints) -> float:
    return _family_cost(score, v, parents)


@implements(additions, TableScore)
def _additions(score: TableScore, v: int, parents: Ints, out: Floats) -> None:
    rank_additions(score, v, parents, out)
