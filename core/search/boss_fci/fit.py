"""A linear Gaussian model on an acyclic graph of --> and <->, fitted one variable at a time.

Each variable is a sum over its parents plus an error, and <-> lets two errors covary. With the rest
of the model held fixed, the best fit of v is a regression on its parents and on one pseudo-variable
for each <-> (RICF; Drton, Eichler and Richardson, 2009). So choosing v's edges is choosing
regressors, and the likelihood changes by exactly what the regression shows.

With K the inverse of the errors' covariance, the pseudo-variables are K times the errors, once v's
own error is taken out. Regressor u is the variable u, and regressor p + u its pseudo-variable.
"""

import math
from typing import NamedTuple

import numpy as np

from core.graph.pdag.graph import Pdag, assign, empty_graph
from core.runtime.arrays import Bools, Floats, Ints
from core.runtime.jit import inlined, inner

# A smaller weight in K is what rounding leaves of a <-> that has gone.
_NEGLIGIBLE = 1e-11


class Fit(NamedTuple):
    arrows: Pdag
    # Each <-> as a line. A pair may have an arrow too.
    confounded: Pdag
    precision: Floats
    # The sample covariances of the pseudo-variables with the variables, and with each other.
    crossed: Floats
    pseudo: Floats
    # In its one cell, the BIC less the empty graph's.
    cost: Floats


class Changes(NamedTuple):
    """The rows in which a fit may differ from its copy, and scratch for changing more."""

    is_changed: Bools
    # How much of v's pseudo-variable each other one is to lose, and those that lose any.
    weights: Floats
    rows: Ints
    pivot: Floats
    # In its one cell, the cells of the matrices touched so far: the measure of work.
    work: Ints


def empty_fit(correlation: Floats) -> Fit:
    p = len(correlation)
    graphs = empty_graph(p), empty_graph(p)
    return Fit(*graphs, np.eye(p), correlation.copy(), correlation.copy(), np.zeros(1))


def new_changes(p: int) -> Changes:
    weights, pivot = np.zeros((2, p))
    rows, work = np.empty(p, np.int64), np.zeros(1, np.int64)
    return Changes(np.zeros(p, np.bool_), weights, rows, pivot, work)


@inlined
def covariance(fit: Fit, correlation: Floats, i: int, j: int) -> float:
    """Of two regressors."""
    p, low, high = len(correlation), min(i, j), max(i, j)
    if high < p:
        return float(correlation[low, high])
    return float(fit.crossed[high - p, low] if low < p else fit.pseudo[high - p, low - p])


@inlined
def covariances(fit: Fit, correlation: Floats, i: int, out: Floats) -> None:
    """Of one regressor with every other."""
    p = len(correlation)
    if i < p:
        for u in range(p):
            out[u], out[p + u] = correlation[i, u], fit.crossed[u, i]
    else:
        for u in range(p):
            out[u], out[p + u] = fit.crossed[i - p, u], fit.pseudo[i - p, u]


@inner
def detach(fit: Fit, changes: Changes, v: int) -> float:
    """Take v's error out of the model. Return its share of -2 log likelihood for each row."""
    own = fit.precision[v, v]
    for u in range(len(changes.weights)):
        changes.weights[u] = fit.precision[v, u] / own
    _subtract(fit, changes, v)
    return float(fit.pseudo[v, v] / own - math.log(own))


@inner
def attach(fit: Fit, changes: Changes, v: int, residual: Floats, variance: float) -> float:
    """Put v back, given its residual's covariances, and `changes.weights`. Return its share."""
    p = len(changes.weights)
    for u in range(p):
        fit.precision[v, u] = fit.precision[u, v] = 0.0
        fit.crossed[v, u] = residual[u] / variance
        fit.pseudo[v, u] = fit.pseudo[u, v] = residual[p + u] / variance
    fit.precision[v, v] = fit.pseudo[v, v] = 1 / variance
    _subtract(fit, changes, v)
    return 1 + math.log(variance)


@inner
def _subtract(fit: Fit, changes: Changes, v: int) -> None:
    """Take `weights` times v's pseudo-variable from each other one."""
    weights, count, p = changes.weights, 0, len(changes.weights)
    weights[v], changes.is_changed[v] = 0.0, True
    for u in range(p):
        if abs(weights[u]) > _NEGLIGIBLE:
            changes.rows[count], changes.is_changed[u] = u, True
            count += 1
        else:
            weights[u] = 0.0
    changes.work[0] += (count + 1) * p
    if count:
        for u in changes.rows[:count]:
            row, own, weight = fit.crossed[u], fit.crossed[v], weights[u]
            for w in range(p):
                row[w] -= weight * own[w]
        _subtract_on_both_sides(fit.precision, changes, v, count)
        _subtract_on_both_sides(fit.pseudo, changes, v, count)
        for u in changes.rows[:count]:
            fit.precision[v, u] = fit.precision[u, v]
            for w in range(p):
                fit.pseudo[w, u] = fit.pseudo[u, w]


@inlined
def _subtract_on_both_sides(matrix: Floats, changes: Changes, v: int, count: int) -> None:
    weights, pivot, half = changes.weights, changes.pivot, matrix[v, v] / 2
    for w in range(len(weights)):
        pivot[w] = matrix[v, w] - weights[w] * half
    for u in changes.rows[:count]:
        row, weight, own = matrix[u], weights[u], pivot[u]
        for w in range(len(weights)):
            row[w] -= weight * pivot[w] + own * weights[w]


@inner
def copy_changes(fit: Fit, source: Fit, changes: Changes) -> None:
    """Make two fits equal again."""
    p = len(changes.weights)
    for u in range(p):
        if changes.is_changed[u]:
            changes.is_changed[u] = False
            changes.work[0] += p
            for w in range(p):
                fit.precision[u, w], fit.crossed[u, w] = (
                    source.precision[u, w],
                    source.crossed[u, w],
                )
            for w in range(p):
                fit.pseudo[u, w] = fit.pseudo[w, u] = source.pseudo[u, w]
    assign(fit.arrows, source.arrows)
    assign(fit.confounded, source.confounded)
    fit.cost[0] = source.cost[0]
