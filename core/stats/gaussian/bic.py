"""The Gaussian BIC: n * log(residual variance) + penalty * log(n) for each parent."""

import math
from typing import NamedTuple

import numpy as np

from core.data.moments.matrix import Moments
from core.runtime.arrays import Floats, Ints
from core.runtime.cholesky import SINGULAR, factorise
from core.runtime.jit import implements, inlined
from core.stats.gaussian.partialling import Partials, new_partials, partial_out, precision_of
from core.stats.interface import additions, appraise, cost, gain_at_most, removals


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
    partials: Partials


def gaussian_bic(moments: Moments, penalty: float) -> GaussianBic:
    p, n = len(moments.correlation), float(moments.n_score)
    regimes = Regimes(moments.correlation[None], np.array([n]), np.zeros(p, np.int64))
    return regime_bic(regimes, penalty, n)


def regime_bic(regimes: Regimes, penalty: float, n: float) -> GaussianBic:
    p, per_parent = len(regimes.of_variable), penalty * math.log(n)
    return GaussianBic(
        regimes=regimes,
        per_parent=per_parent,
        threshold=-np.expm1(-per_parent / np.maximum(regimes.n, 1e-9)),
        family=np.full(p + 2, -1),
        lower=np.empty((p, p)),
        partials=new_partials(p),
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
        family[size], family[size + 1] = v, -1
        factorise(score.regimes.correlations[regime], family[: size + 1], lower, shared)
    for i in range(size + 1):
        if lower[i, i] == 0:
            return 0.0
    return float(1 / lower[size, size] ** 2)


@inlined
def _cost_of(score: GaussianBic, v: int, size: int, variance: float) -> float:
    if variance == 0:
        return np.inf
    n: float = score.regimes.n[score.regimes.of_variable[v]]
    return n * math.log(variance) + score.per_parent * size


@implements(cost, GaussianBic)
def _cost(score: GaussianBic, v: int, parents: Ints) -> float:
    return _cost_of(score, v, len(parents), _fit(score, v, parents))


@inlined
def _partial_out(score: GaussianBic, v: int, parents: Ints) -> float:
    regime = score.regimes.of_variable[v]
    return partial_out(score.partials, score.regimes.correlations[regime], regime, v, parents)


@implements(appraise, GaussianBic)
def _appraise(score: GaussianBic, v: int, parents: Ints, joining: Floats, leaving: Floats) -> float:
    left = _partial_out(score, v, parents)
    _rank_additions(score, v, parents, joining)
    _rank_removals(score, v, parents, left, leaving)
    return _cost_of(score, v, len(parents), left)


@implements(additions, GaussianBic)
def _additions(score: GaussianBic, v: int, parents: Ints, out: Floats) -> None:
    _partial_out(score, v, parents)
    _rank_additions(score, v, parents, out)


@implements(removals, GaussianBic)
def _removals(score: GaussianBic, v: int, parents: Ints, out: Floats) -> None:
    _rank_removals(score, v, parents, _partial_out(score, v, parents), out)


@inlined
def _rank_additions(score: GaussianBic, v: int, parents: Ints, out: Floats) -> None:
    """The merit is by how much the squared partial correlation exceeds the threshold."""
    variance, covariance = score.partials.variance, score.partials.covariance
    left, threshold = variance[v], score.threshold[score.regimes.of_variable[v]]
    unit = 1 / left
    for u in range(len(out)):
        explained = covariance[u] ** 2 / variance[u]
        defined = (variance[u] > SINGULAR) & (left - explained > SINGULAR)
        out[u] = explained * unit - threshold if defined else 0.0
    out[v] = 0.0
    for k in parents:
        out[k] = 0.0


@inlined
def _rank_removals(score: GaussianBic, v: int, parents: Ints, left: float, out: Floats) -> None:
    threshold = score.threshold[score.regimes.of_variable[v]]
    for i, k in enumerate(parents):
        squared = score.partials.covariance[k] ** 2
        share = squared / (left * precision_of(score.partials, k) + squared)
        out[i] = threshold - share if left > 0 else 0.0


@implements(gain_at_most, GaussianBic)
def _gain_at_most(score: GaussianBic, v: int, merit: float) -> float:
    regime = score.regimes.of_variable[v]
    unexplained = 1 - score.threshold[regime] - merit
    # Near a perfect fit, rounding error could be of any size.
    if unexplained < 1e-6:
        return np.inf
    gain: float = -score.regimes.n[regime] * math.log(unexplained) * (1 + 1e-6) - score.per_parent
    return gain
