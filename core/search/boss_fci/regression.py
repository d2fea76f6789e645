"""The choice of one variable's parents and <-> partners, by stepwise regression on the BIC."""

import math
from typing import NamedTuple

import numpy as np

from core.graph.pdag.graph import add_arrow, is_adjacent, remove_edge
from core.graph.pdag.reach import ARROWS, Reach, begin, flood, is_reached, new_reach
from core.runtime.arrays import Bools, Floats, Ints
from core.runtime.cholesky import SINGULAR
from core.runtime.jit import inlined, inner
from core.search.boss_fci.fit import Changes, Fit, attach, covariance, covariances, detach

NOBODY = -1
# The share of a pseudo-variable's variance that the other regressors must leave. With less, the
# data barely tell its <-> from an arrow, and the fit can diverge.
_LEAST_TOLERANCE = 0.01


class Model(NamedTuple):
    """What a climb is given."""

    correlation: Floats
    n: float
    # The penalty for an arrow, and for a <->.
    per_edge: float
    per_confounder: float
    max_parents: int
    # By variable and regressor.
    allowed: Bools
    required: Bools


class Regression(NamedTuple):
    """Scratch."""

    changes: Changes
    descendants: Reach
    # The variable, then its regressors; and their covariances, with the regressors swept.
    members: Ints
    swept: Floats
    # The rest have a cell for each possible regressor.
    is_member: Bools
    loading: Floats
    variance: Floats
    residual: Floats


class Terms(NamedTuple):
    """What one refit must do."""

    # The variable whose regressors it tries as well, and which may not itself be a regressor...
    partner: int
    # ...except as this one, which must stay.
    forced: int
    # Whether to look for regressors anywhere.
    grows: bool


def new_regression(changes: Changes, most: int) -> Regression:
    """For up to `most` regressors."""
    p = len(changes.weights)
    return Regression(
        changes=changes,
        descendants=new_reach(p),
        members=np.empty(most + 1, np.int64),
        swept=np.empty((most + 1, most + 1)),
        is_member=np.zeros(2 * p, np.bool_),
        loading=np.empty((most + 1, 2 * p)),
        variance=np.empty(2 * p),
        residual=np.empty(2 * p),
    )


@inner
def refit(fit: Fit, model: Model, scratch: Regression, v: int, terms: Terms) -> None:
    """Choose and fit the edges into v again."""
    share = detach(fit, scratch.changes, v)
    begin(scratch.descendants)
    flood(fit.arrows, scratch.descendants, v, ARROWS)
    scratch.members[0], count = v, 1
    if terms.forced != NOBODY:
        count = _enlist(model, scratch, count, terms.forced, NOBODY)
    count = _enlist_all(fit, model, scratch, count, v, terms.partner)
    if terms.partner != NOBODY:
        count = _enlist_all(fit, model, scratch, count, terms.partner, terms.partner)
    count = _prune(fit, model, scratch, count, terms.forced)
    cost = _local_cost(model, scratch, count)
    while terms.grows and count < len(scratch.members):
        best = _best_addition(fit, model, scratch, count, terms.partner)
        if best == NOBODY:
            break
        count = _enlist(model, scratch, count, best, terms.partner)
        count = _prune(fit, model, scratch, count, terms.forced)
        before, cost = cost, _local_cost(model, scratch, count)
        if not cost < before - 1e-6:
            break
    added = _rewire(fit, model, scratch, count)
    share -= _put_back(fit, model, scratch, count)
    fit.cost[0] += added - model.n * share


@inlined
def _local_cost(model: Model, scratch: Regression, count: int) -> float:
    cost = model.n * math.log(scratch.swept[0, 0])
    for j in scratch.members[1:count]:
        cost += model.per_edge if j < len(model.correlation) else model.per_confounder
    return cost


@inlined
def _may_join(model: Model, scratch: Regression, j: int, barred: int) -> bool:
    p = len(model.correlation)
    u = j if j < p else j - p
    is_cyclic = j < p and is_reached(scratch.descendants, j)
    is_free = u != barred and not scratch.is_member[j] and not is_cyclic
    return bool(is_free and model.allowed[scratch.members[0], j])


@inner
def _enlist(model: Model, scratch: Regression, count: int, j: int, barred: int) -> int:
    if count < len(scratch.members) and _may_join(model, scratch, j, barred):
        scratch.members[count], scratch.is_member[j] = j, True
        return count + 1
    return count


@inner
def _enlist_all(
    fit: Fit, model: Model, scratch: Regression, count: int, v: int, barred: int
) -> int:
    """The regressors that v has now."""
    for u in fit.arrows.adjacent[v, : fit.arrows.degree[v]]:
        if fit.arrows.marks[u, v]:
            count = _enlist(model, scratch, count, int(np.int64(u)), barred)
    for u in fit.confounded.adjacent[v, : fit.confounded.degree[v]]:
        count = _enlist(model, scratch, count, len(model.correlation) + u, barred)
    return count


@inner
def _sweep(swept: Floats, count: int, k: int, sign: float) -> None:
    """Take regressor k into the regression, or with a sign of -1 out of it (Goodnight, 1979)."""
    inverse, own = 1 / swept[k, k], swept[k]
    for i in range(count):
        if i != k:
            row = swept[i]
            weight = row[k] * inverse
            for j in range(count):
                row[j] -= weight * own[j]
            row[k] = sign * weight
    for j in range(count):
        own[j] = swept[j, k]
    own[k] = -inverse


@inlined
def _discharge(scratch: Regression, count: int, k: int) -> int:
    """Move the last member into the place of k, which is not swept."""
    last, swept = count - 1, scratch.swept
    scratch.is_member[scratch.members[k]], scratch.members[k] = False, scratch.members[last]
    for i in range(count):
        swept[k, i] = swept[last, i]
    for i in range(count):
        swept[i, k] = swept[i, last]
    return last


@inlined
def _least_variance(fit: Fit, j: int) -> float:
    p = len(fit.pseudo)
    return SINGULAR if j < p else _LEAST_TOLERANCE * fit.pseudo[j - p, j - p]


@inner
def _prune(fit: Fit, model: Model, scratch: Regression, count: int, forced: int) -> int:
    """Regress on the members, and drop the weakest until each pays for itself."""
    members, swept, p = scratch.members, scratch.swept, len(model.correlation)
    for i in range(count):
        for j in range(i + 1):
            swept[i, j] = swept[j, i] = covariance(fit, model.correlation, members[i], members[j])
    scratch.changes.work[0] += count**3 // 4
    k = 1
    while k < count:
        is_new = swept[k, k] > _least_variance(fit, members[k])
        if is_new and swept[0, 0] - swept[0, k] ** 2 / swept[k, k] > SINGULAR:
            _sweep(swept, count, k, 1.0)
            k += 1
        else:
            count = _discharge(scratch, count, k)
    worth = math.expm1(model.per_edge / model.n), math.expm1(model.per_confounder / model.n)
    while True:
        parents = 0
        for k in range(1, count):
            parents += members[k] < p
        is_crowded = parents > model.max_parents
        weakest, least = 0, np.inf if is_crowded else swept[0, 0]
        for k in range(1, count):
            j = members[k]
            # As a multiple of what the regressor must explain.
            loss = -(swept[0, k] ** 2) / swept[k, k] / (worth[0] if j < p else worth[1])
            may_go = j < p if is_crowded else j != forced
            if loss < least and may_go and not model.required[members[0], j]:
                weakest, least = k, loss
        if weakest == 0:
            return count
        _sweep(swept, count, weakest, -1.0)
        count = _discharge(scratch, count, weakest)


@inner
def _best_addition(fit: Fit, model: Model, scratch: Regression, count: int, barred: int) -> int:
    """The regressor that would lower the BIC most, if any would."""
    p, variance, residual = len(model.correlation), scratch.variance, scratch.residual
    covariances(fit, model.correlation, scratch.members[0], residual)
    for u in range(p):
        variance[u], variance[p + u] = 1.0, fit.pseudo[u, u]
    scratch.changes.work[0] += count * count * p // 8
    for t in range(1, count):
        k, loading = scratch.members[t], scratch.loading[t]
        covariances(fit, model.correlation, k, loading)
        for s in range(1, t):
            earlier = scratch.loading[s]
            weight = earlier[k]
            for j in range(2 * p):
                loading[j] -= weight * earlier[j]
        scale = 1 / math.sqrt(variance[k])
        own = residual[k] * scale
        for j in range(2 * p):
            loading[j] = share = loading[j] * scale
            variance[j] -= share * share
            residual[j] -= share * own
    best, most = NOBODY, scratch.swept[0, 0]
    worth = -math.expm1(-model.per_edge / model.n), -math.expm1(-model.per_confounder / model.n)
    for j in range(2 * p):
        needed = variance[j] * (worth[0] if j < p else worth[1])
        is_better = residual[j] ** 2 > most * needed and variance[j] > _least_variance(fit, j)
        if is_better and _may_join(model, scratch, j, barred):
            best, most = j, residual[j] ** 2 / needed
    return best


@inner
def _rewire(fit: Fit, model: Model, scratch: Regression, count: int) -> float:
    """Give the graphs the chosen edges. Return by how much that raises the penalty."""
    v, p = scratch.members[0], len(fit.pseudo)
    arrows, pairs = fit.arrows.degree[v], fit.confounded.degree[v]
    for graph, first in ((fit.arrows, 0), (fit.confounded, p)):
        for i in range(graph.degree[v] - 1, -1, -1):
            u = int(np.int64(graph.adjacent[v, i]))
            if graph.marks[u, v] and not scratch.is_member[first + u]:
                remove_edge(graph, u, v)
    for j in scratch.members[1:count]:
        scratch.is_member[j] = False
        if j < p and not is_adjacent(fit.arrows, j, v):
            add_arrow(fit.arrows, j, v)
        elif j >= p and not is_adjacent(fit.confounded, j - p, v):
            add_arrow(fit.confounded, j - p, v)
            fit.confounded.marks[v, j - p] = True
    arrows, pairs = fit.arrows.degree[v] - arrows, fit.confounded.degree[v] - pairs
    return float(arrows * model.per_edge + pairs * model.per_confounder)


@inner
def _put_back(fit: Fit, model: Model, scratch: Regression, count: int) -> float:
    p, v, weights = len(model.correlation), scratch.members[0], scratch.changes.weights
    residual, other = scratch.residual, scratch.variance
    covariances(fit, model.correlation, v, residual)
    weights[:] = 0.0
    scratch.changes.work[0] += count * p
    for k in range(1, count):
        j, coefficient = scratch.members[k], scratch.swept[0, k]
        covariances(fit, model.correlation, j, other)
        for i in range(2 * p):
            residual[i] -= coefficient * other[i]
        for u in range(p if j >= p else 0):
            weights[u] += coefficient * fit.precision[j - p, u]
    return attach(fit, scratch.changes, v, residual, scratch.swept[0, 0])
