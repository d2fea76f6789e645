"""PAGs in time, from the exact covariances of series with hidden ones among them."""

from functools import cache
from itertools import product

import numpy as np
import pytest

from core.data.givens import Givens
from core.data.moments.given import matrix_moments
from core.effects.finding import Query
from core.effects.identification import finding_of
from core.graph.implied import implied_independences
from core.graph.knowledge.givens import constraints_with_givens
from core.graph.metrics import score_graphs
from core.graph.pag.ancestral import causes_in, mag_of_observed
from core.graph.pag.graph import HEAD, NO_EDGE, TAIL
from core.models.graph import GraphInput, lagged_name
from core.models.methods import FCI, BossFCI
from core.runtime.context import Context
from core.search.definition import Task
from core.search.fci.givens import doubt_the_past
from core.search.givens import plain_graph
from core.search.plan import Plan
from core.search.space import SearchSpace
from core.stats.registry import bind_score, bind_test
from tests.hidden.brute_force import GO
from tests.hidden.windows import random_series

LAGS = 2
METHODS = {
    "fci": FCI(name="fci", alpha=0.01),
    "rfci": FCI(name="fci", alpha=0.01, variant="rfci"),
    "boss_fci": BossFCI(name="boss_fci", restarts=5),
}
# About one series in fifty has two paths that cancel to within a millionth, which no test can tell
# from an independence. None of these does.
SERIES = [(seed, p, hidden) for p, hidden in ((3, 1), (4, 1), (4, 2)) for seed in range(12)]


@cache
def searched(key, method="fci"):
    """The series, the window that the search finds, and that as a model."""
    series = random_series(*key)
    names = series.window_names(LAGS)
    known = constraints_with_givens(None, series.names, LAGS, len(names))
    space = SearchSpace(names, known, Givens(series.names, LAGS))
    moments = matrix_moments(series.covariance(LAGS), names, 1e12, [])
    task = Task(space, bind_test("fisher_z", moments), bind_score("gaussian", moments, 2.0))
    graph = Plan(METHODS[method], space, None, None, None).run(task, Context().nested()).graph
    doubt_the_past(graph, space)
    return series, graph.ends, plain_graph(graph, space)


def slope(covariance, x, y, given):
    at = [x, *given]
    return np.linalg.solve(covariance[np.ix_(at, at)], covariance[at, y])[0]


@pytest.mark.parametrize("method", METHODS)
def test_the_window_has_the_true_edges_and_no_false_mark(method):
    at_past, exact = [], 0
    for key in SERIES:
        series, ends, _ = searched(key, method)
        arrows, p, size = series.unrolled(LAGS) != 0, series.p, len(ends)
        true = mag_of_observed(arrows, size, GO).ends
        true[p:, p:] = NO_EDGE
        # The climb of `boss_fci` may stop at a local optimum, which has more edges.
        assert not ((ends == NO_EDGE) & (true != NO_EDGE)).any(), key
        if np.array_equal(ends == NO_EDGE, true == NO_EDGE):
            causes, exact = causes_in(arrows)[:size, :size], exact + 1
            assert causes[ends.T == TAIL].all(), key
            assert not causes[ends.T == HEAD].any(), key
            at_past += ends[:p, p:].ravel().tolist()
    assert exact >= len(SERIES) * (0.75 if method == "boss_fci" else 1)
    assert at_past.count(TAIL) > 100
    assert at_past.count(HEAD) > 10


def test_what_a_window_implies_holds():
    count = 0
    for key in SERIES:
        series, _, graph = searched(key)
        covariance = series.covariance(LAGS)
        for x, given, others in implied_independences(graph, series.window_names(LAGS)):
            count += len(others)
            assert all(abs(slope(covariance, y, x, given)) < 1e-5 for y in others), key
    assert count > 10 * len(SERIES)


def test_an_effect_that_a_window_identifies_is_the_true_one():
    verdicts = []
    for key, lag in product(SERIES, range(3)):
        series, _, graph = searched(key)
        names = series.window_names(LAGS + lag)
        covariance, effects = series.covariance(LAGS + lag), series.total_effects(LAGS + lag)
        for source, y in product(series.names, range(series.p)):
            if (x := names.index(lagged_name(source, lag))) == y:
                continue
            found = finding_of(graph, Query(names[x], names[y], is_learnt=True, lag=lag))
            verdicts.append((found.verdict, lag))
            estimate = 0
            if found.verdict in ("path", "no_path"):
                estimate = slope(covariance, x, y, sorted(map(names.index, found.adjustment)))
            if found.verdict != "confounded":
                assert estimate == pytest.approx(effects[x, y], abs=1e-6), (key, names[x], y)
    assert all(verdicts.count(each) > 10 for each in product(("path", "confounded"), range(3)))


def test_the_score_asks_for_what_can_be_learnt():
    differences = []
    for key in SERIES:
        series, _, graph = searched(key)
        truth = GraphInput.model_validate(series.truth())
        metrics, own = (score_graphs([graph], t, graph.nodes, None, GO)[0] for t in (truth, graph))
        assert (metrics.skeleton_f1, metrics.false_causes, own.skeleton_f1) == (1, 0, 1), key
        differences.append(metrics.shd)
    assert np.median(differences) == 0
