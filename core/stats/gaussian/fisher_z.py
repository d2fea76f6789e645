"""Fisher's z test of a partial correlation r. Its statistic is r ** 2."""

import math
from typing import NamedTuple

import numpy as np

from core.data.moments.matrix import Moments
from core.runtime.arrays import Floats, Ints
from core.runtime.cholesky import SINGULAR
from core.runtime.jit import implements, inlined
from core.stats.interface import MAX_GIVEN, condition, critical_value, dependence, z_value


class FisherZ(NamedTuple):
    correlation: Floats
    n: float
    # Cell [t, y] of each is y's share of the t-th step of a Cholesky factorisation on the
    # conditioning set, then y's residual variance and its covariance with x after that step.
    loading: Floats
    variance: Floats
    covariance: Floats


def fisher_z(moments: Moments) -> FisherZ:
    p = len(moments.correlation)
    loading, variance, covariance = np.empty((3, min(p, MAX_GIVEN), p))
    return FisherZ(moments.correlation, float(moments.n_eff), loading, variance, covariance)


@inlined
def _pivot_scale(test: FisherZ, t: int, k: int) -> float:
    """One over k's residual deviation. If k is determined, NaN spoils all that follows."""
    variance = test.variance[t - 1, k] if t > 0 else 1.0
    return 1 / math.sqrt(variance) if variance > SINGULAR else math.nan


@inlined
def _step(test: FisherZ, t: int, k: int, scale: float, y: int) -> tuple[float, float]:
    """y's loading on k, the t-th member of the set, and the variance that y has left."""
    loading = test.correlation[k, y]
    for s in range(t):
        loading -= test.loading[s, k] * test.loading[s, y]
    loading *= scale
    return loading, (test.variance[t - 1, y] if t > 0 else 1.0) - loading * loading


@inlined
def _covariance_before(test: FisherZ, t: int, x: int, y: int) -> float:
    covariance: float = test.covariance[t - 1, y] if t > 0 else test.correlation[x, y]
    return covariance


@implements(condition, FisherZ)
def _condition(test: FisherZ, x: int, given: Ints, others: Ints) -> None:
    t = len(given) - 1
    k = given[t]
    scale = _pivot_scale(test, t, k)
    x_loading, test.variance[t, x] = _step(test, t, k, scale, x)
    test.loading[t, x] = x_loading
    for y in others:
        loading, test.variance[t, y] = _step(test, t, k, scale, y)
        test.loading[t, y] = loading
        test.covariance[t, y] = _covariance_before(test, t, x, y) - loading * x_loading


@implements(dependence, FisherZ)
def _dependence(test: FisherZ, x: int, given: Ints, targets: Ints, out: Floats) -> None:
    t = len(given) - 1
    if test.n - len(given) - 3 <= 0:
        out[: len(targets)] = np.inf
    elif t < 0:
        for i in range(len(targets)):
            out[i] = test.correlation[x, targets[i]] ** 2
    else:
        k = given[t]
        scale = _pivot_scale(test, t, k)
        x_loading, x_variance = _step(test, t, k, scale, x)
        for i in range(len(targets)):
            loading, variance = _step(test, t, k, scale, targets[i])
            covariance = _covariance_before(test, t, x, targets[i]) - loading * x_loading
            possible = x_variance > SINGULAR and variance > SINGULAR
            out[i] = covariance * covariance / (variance * x_variance) if possible else np.inf


@implements(z_value, FisherZ)
def _z_value(test: FisherZ, statistic: float, size: int) -> float:
    if statistic == np.inf:
        return statistic
    r = min(math.sqrt(statistic), 1 - SINGULAR)
    return math.sqrt(test.n - size - 3) * 0.5 * math.log((1 + r) / (1 - r))


@implements(critical_value, FisherZ)
def _critical_value(test: FisherZ, z: float, size: int) -> float:
    freedom = test.n - size - 3
    return math.tanh(z / math.sqrt(freedom)) ** 2 if freedom > 0 else -1.0
