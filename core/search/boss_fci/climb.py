"""Simulated annealing on the BIC, from a DAG over all acyclic graphs of --> and <->.

A move gives one edge another type, lets its ends borrow each other's incoming edges, and prunes.
"""

from typing import NamedTuple

import numpy as np

from core.graph.pdag.graph import Pdag, add_arrow, assign, copy_graph, is_adjacent
from core.runtime.arrays import Bools, Bytes, Floats, Ints
from core.runtime.context import Context
from core.runtime.jit import inner, is_raised, kernel
from core.search.boss_fci.fit import Fit, copy_changes, empty_fit, new_changes
from core.search.boss_fci.regression import (
    NOBODY,
    Model,
    Regression,
    Terms,
    new_regression,
    refit,
)

ARROW, CONFOUNDED, ABSENT = range(3)
# For each direction of an edge, the chance that a round tries each type. Hidden causes leave
# triangles, so an edge that is in none gets a share of that.
_CHANCES, _OUTSIDE_TRIANGLES = (1, 1, 0.25), 0.15
# Each round's mean allowance for a worse cost, in edges: the first descent's, and a restart's.
_DESCENT, _RESTART = (0, 0, 0), (1, 0.5, 0)
# A move that falls short by more edges than this is not worth settling.
_SLACK = 2
# In cells touched, of which a second sees about a billion.
_WORK_FOR_EACH_RESTART, _WORK_FOR_DESCENT = 15_000_000, 10_000_000_000


class Climbed(NamedTuple):
    arrows: Bools
    confounded: Bools
    # The BIC less the empty graph's.
    cost: float
    # Whether the budget ended even the first descent.
    is_truncated: bool


class Climb(NamedTuple):
    trial: Fit
    accepted: Fit
    best_arrows: Pdag
    best_confounded: Pdag
    best_cost: Floats
    stop: Bytes


def climb(
    model: Model, dag: Pdag, order: Ints, restarts: int, seed: int, context: Context
) -> Climbed:
    """The best graph met, which is never worse than the DAG. `order` has parents first."""
    p, random = len(order), np.random.default_rng(seed)
    trial, accepted = empty_fit(model.correlation), empty_fit(model.correlation)
    graphs = copy_graph(dag), copy_graph(trial.confounded)
    state = Climb(trial, accepted, *graphs, np.zeros(1), context.stop)
    scratch = new_regression(new_changes(p), min(2 * p, 32 + 2 * int(dag.degree.max())))
    work = scratch.changes.work
    _start(state, model, scratch, dag, order)

    def anneal(heats: tuple[float, ...], budget: int) -> None:
        for heat in heats:
            moves = _moves(accepted, random)
            allowances = heat * model.per_edge * random.standard_exponential(len(moves))
            _try_moves(state, model, scratch, moves, allowances, budget)
            context.raise_if_stopped()

    context.progress("hidden causes", 0, restarts + 1)
    anneal(_DESCENT, _WORK_FOR_DESCENT)
    each = int(work[0])
    budget = each + restarts * _WORK_FOR_EACH_RESTART
    for restart in range(restarts):
        if work[0] + each > budget:
            break
        context.progress("hidden causes", restart + 1, restarts + 1)
        anneal(_RESTART, 2 * budget)
    best = state.best_arrows.marks, state.best_confounded.marks
    return Climbed(*best, float(state.best_cost[0]), each >= _WORK_FOR_DESCENT)


def _moves(fit: Fit, random: np.random.Generator) -> Ints:
    """Rows (a, b, type), shuffled."""
    is_adjacent = fit.arrows.marks | fit.arrows.marks.T | fit.confounded.marks
    pairs = np.argwhere(is_adjacent)
    packed = np.packbits(is_adjacent, axis=1)
    is_in_triangle = (packed[pairs[:, 0]] & packed[pairs[:, 1]]).any(axis=1)
    chances = np.where(is_in_triangle, 1, _OUTSIDE_TRIANGLES)[:, None] * _CHANCES
    row, kind = np.nonzero(random.random(chances.shape) < chances)
    return random.permutation(np.column_stack((pairs[row], kind)))


@kernel
def _start(state: Climb, model: Model, scratch: Regression, dag: Pdag, order: Ints) -> None:
    fit = state.trial
    for v in order:
        for u in dag.adjacent[v, : dag.degree[v]]:
            if dag.marks[u, v]:
                add_arrow(fit.arrows, u, v)
                fit.cost[0] += model.per_edge
        refit(fit, model, scratch, v, Terms(NOBODY, NOBODY, False))
    copy_changes(state.accepted, fit, scratch.changes)
    state.best_cost[0] = fit.cost[0]


@kernel
def _try_moves(
    state: Climb, model: Model, scratch: Regression, moves: Ints, allowances: Floats, budget: int
) -> None:
    """Accept each move that raises the cost by less than its allowance."""
    trial, accepted = state.trial, state.accepted
    for row in range(len(moves)):
        a, b, kind = moves[row, 0], moves[row, 1], moves[row, 2]
        if is_raised(state.stop) or scratch.changes.work[0] >= budget:
            return
        if not _is_change(trial, model, a, b, kind):
            continue
        bar = accepted.cost[0] + allowances[row] + 1e-6
        _retype(trial, model, scratch, a, b, kind)
        if trial.cost[0] < bar + _SLACK * model.per_edge:
            _settle(trial, model, scratch, a, b)
        if trial.cost[0] < bar:
            copy_changes(accepted, trial, scratch.changes)
        else:
            copy_changes(trial, accepted, scratch.changes)
        if accepted.cost[0] < state.best_cost[0] - 1e-6:
            state.best_cost[0] = accepted.cost[0]
            assign(state.best_arrows, accepted.arrows)
            assign(state.best_confounded, accepted.confounded)


@inner
def _is_change(fit: Fit, model: Model, a: int, b: int, kind: int) -> bool:
    is_confounded, has_arrow = fit.confounded.marks[a, b], is_adjacent(fit.arrows, a, b)
    if model.required[a, b] or model.required[b, a] or not (is_confounded or has_arrow):
        return False
    if kind == ARROW:
        return bool(model.allowed[b, a] and (is_confounded or fit.arrows.marks[b, a]))
    return bool(has_arrow or kind == ABSENT)


@inner
def _retype(fit: Fit, model: Model, scratch: Regression, a: int, b: int, kind: int) -> None:
    p = len(model.correlation)
    into_a = p + b if kind == CONFOUNDED else NOBODY
    into_b = p + a if kind == CONFOUNDED else a if kind == ARROW else NOBODY
    refit(fit, model, scratch, a, Terms(b, NOBODY, False))
    refit(fit, model, scratch, b, Terms(a, into_b, True))
    refit(fit, model, scratch, a, Terms(b, into_a, True))


@inner
def _settle(fit: Fit, model: Model, scratch: Regression, a: int, b: int) -> None:
    """Let the variables whose pseudo-variables have moved most follow, and then the ends."""
    free = Terms(NOBODY, NOBODY, True)
    for end in (b, a):
        i = 0
        while i < fit.confounded.degree[end]:
            v = int(np.int64(fit.confounded.adjacent[end, i]))
            if v != a and v != b:
                refit(fit, model, scratch, v, free)
            i += 1
    refit(fit, model, scratch, b, free)
    refit(fit, model, scratch, a, free)
