"""The Gaussian BIC: n * log(residual variance) + penalty * log(n) for each parent."""

import math
from typing import NamedTuple

import numpy as np

from core.data.moments.matrix import Moments
from core.runtime.arrays import Floats, Ints, vector_rows
from core.runtime.cholesky import SINGULAR, factorise
from core.runtime.jit import implements, inlined
from core.stats.interface import additions, cost, gain_at_most, removals


class Regimes(NamedTuple):
    """Sets of rows. A variable's cost is taken over one: all rows, unless some set it."""

    # For each regime, the correlations and the sample size.
    correlations: Floats
    n: Floats
    of_variable: Ints


class GaussianBic(NamedTuple):
    regimes: Regimes
    per_parent: float
    # For each regime: a parent pays for itself when its squared partial correlation is above this.
    threshold: Floats
    # The variables last factorised, then -1, and their factor. The last cell is their regime.
    family: Ints
    lower: Floats
    # Row t holds every variable's loading on the family's t-th member, net of the earlier ones.
    # The first loaded[0] rows are up to date.
    loading: Floats
    loaded: Ints
    variance: Floats
    covariance: Floats


def gaussian_bic(moments: Moments, penalty: float) -> GaussianBic:
    p, n = len(moments.correlation), float(moments.n_score)
    regimes = Regimes(moments.correlation[None], np.array([n]), np.zeros(p, np.int64))
    return regime_bic(regimes, penalty, n)


def regime_bic(regimes: Regimes, penalty: float, n: float) -> GaussianBic:
    p, per_parent = len(regimes.of_variable), penalty * math.log(n)
    rows = vector_rows(p + 2, p)
    return GaussianBic(
        regimes=regimes,
        per_parent=per_parent,
        threshold=-np.expm1(-per_parent / np.maximum(regimes.n, 1e-9)),
        family=np.full(p + 2, -1),
        lower=np.empty((p, p)),
        loading=rows[2:],
        loaded=np.zeros(1, np.int64),
        variance=rows[0],
        covariance=rows[1],
    )


@inlined
def _fit(score: GaussianBic, v: int, parents: Ints) -> float:
    """Factorise the parents and then v. Return v's residual variance, or 0 if it is undefined."""
    size, family, lower = len(parents), score.family, score.lower
    # A search asks about like families in a row, so the last factor's first rows often serve.
    shared, regime = 0, score.regimes.of_variable[v]
    if family[-1] != regime:
        family[0], family[-1] = -1, regime
    while shared <= size and family[shared] == (parents[shared] if shared < size else v):
        shared += 1
    if shared <= size:
        for i in range(shared, size):
            family[i] = parents[i]
        family[size], family[size + 1], score.loaded[0] = v, -1, min(score.loaded[0], shared)
        factorise(score.regimes.correlations[regime], family[: size + 1], lower, shared)
    for i in range(size + 1):
        if lower[i, i] == 0:
            return 0.0
    return float(1 / lower[size, size] ** 2)


@implements(cost, GaussianBic)
def _cost(score: GaussianBic, v: int, parents: Ints) -> float:
    variance = _fit(score, v, parents)
    if variance == 0:
        return np.inf
    n: float = score.regimes.n[score.regimes.of_variable[v]]
    return n * math.log(variance) + score.per_parent * len(parents)


@implements(additions, GaussianBic)
def _additions(score: GaussianBic, v: int, parents: Ints, out: Floats) -> None:
    """The merit is by how much the squared partial correlation exceeds the threshold."""
    regime, lower, size = score.regimes.of_variable[v], score.lower, len(parents)
    correlation, threshold = score.regimes.correlations[regime], score.threshold[regime]
    variance, covariance, p = score.variance, score.covariance, len(out)
    _fit(score, v, parents)
    _load(score, correlation, parents)
    variance[:] = 1.0
    for u in range(len(covariance)):
        covariance[u] = correlation[v, u] if u < p else 0.0
    for t in range(size):
        row, v_loading = score.loading[t], lower[size, t]
        for u in range(len(row)):
            share = row[u]
            variance[u] -= share * share
            covariance[u] -= share * v_loading
    left = variance[v]
    unit = 1 / left
    for u in range(len(covariance)):
        explained = covariance[u] ** 2 / variance[u]
        defined = (variance[u] > SINGULAR) & (left - explained > SINGULAR)
        covariance[u] = explained * unit - threshold if defined else 0.0
    for u in range(p):
        out[u] = covariance[u]
    out[v] = 0.0
    for k in parents:
        out[k] = 0.0


@inlined
def _load(score: GaussianBic, correlation: Floats, parents: Ints) -> None:
    """Bring `loading` up to date for the parents just factorised."""
    for t in range(score.loaded[0], len(parents)):
        row, k, scale = score.loading[t], parents[t], score.lower[t, t]
        for u in range(len(row)):
            row[u] = correlation[k, u] * scale if u < len(correlation) else 0.0
        for s in range(t):
            earlier, weight = score.loading[s], score.lower[t, s] * scale
            for u in range(len(row)):
                row[u] -= weight * earlier[u]
        score.loaded[0] = t + 1


@implements(gain_at_most, GaussianBic)
def _gain_at_most(score: GaussianBic, v: int, merit: float) -> float:
    regime = score.regimes.of_variable[v]
    unexplained = 1 - score.threshold[regime] - merit
    # Near a perfect fit, rounding error could be of any size.
    if unexplained < 1e-6:
        return np.inf
    gain: float = -score.regimes.n[regime] * math.log(unexplained) * (1 + 1e-6) - score.per_parent
    return gain


@implements(removals, GaussianBic)
def _removals(score: GaussianBic, v: int, parents: Ints, out: Floats) -> None:
    size, lower, column = len(parents), score.lower, score.variance
    left, threshold = _fit(score, v, parents), score.threshold[score.regimes.of_variable[v]]
    for i in range(size):
        # Column i of the factor's inverse gives parent i's coefficient and its precision.
        coefficient, precision = 0.0, 0.0
        for row in range(i, size):
            entry = 1.0 if row == i else 0.0
            for j in range(i, row):
                entry -= lower[row, j] * column[j]
            column[row] = entry = entry * lower[row, row]
            coefficient += entry * lower[size, row]
            precision += entry * entry
        explained = coefficient * coefficient / precision
        out[i] = threshold - explained / (left + explained) if left > 0 else 0.0
