"""Contexts, shifts and known interventions."""

from functools import partial

import numpy as np
import pytest

from benchmarks.autoregressions import autoregression, link_errors
from benchmarks.contexts import as_marks, distance, essential_graph, interventional_bic
from benchmarks.grouped import experiments, linear_model
from benchmarks.structured import links_of, search, stored
from core.io.inputs import sample_from
from core.models.errors import InvalidInput
from core.models.inputs import DatasetInput
from core.stats.bound import LocalScore
from core.stats.gaussian.bic import regime_bic
from core.stats.gaussian.interventional import regimes_of

PERIOD = np.repeat([0, 1], [1700, 300])
METHODS = ["pc", "ges", "boss"]


def grouped(rows, method="boss", groups=PERIOD, columns=None, **options):
    return search(rows, method, {"group": groups, **(columns or {})}, context="group", **options)


def noise(p, n=2000, seed=0):
    return np.random.default_rng(seed).standard_normal((n, p))


def chain(errors, slope=0.8):
    rows = errors.copy()
    rows[:, 1] += slope * rows[:, 0]
    rows[:, 2] += 0.8 * rows[:, 1]
    return rows


def listed(result):
    return [(shift.variable, shift.contexts, shift.aspects[0]) for shift in result.shifts]


@pytest.mark.parametrize("method", ["pc", "boss"])
@pytest.mark.parametrize("as_levels", [False, True])
def test_pooling_invents_no_edge(method, as_levels):
    sites = np.arange(2000) % 5
    rows = noise(4) + 0.5 * sites[:, None]
    rows = rows > 1 if as_levels else rows
    assert search(rows, method).graph.edges
    result = grouped(rows, method, sites)
    assert (result.graph.nodes, result.graph.edges) == (["x0", "x1", "x2", "x3"], [])
    assert len(result.shifts) == 4


@pytest.mark.parametrize("method", ["pc", "boss"])
def test_slopes_that_differ_neither_add_nor_hide_an_edge(method):
    rows, groups = noise(5), np.arange(2000) % 2
    rows[:, 1:3] += (rows[:, 0] * (0.3 + groups))[:, None]
    rows[:, 4] += rows[:, 3] * (groups - 0.5)
    found = links_of(grouped(rows, method, groups).graph)
    assert link_errors(found, {(0, 1, 0), (0, 2, 0), (3, 4, 0)}) == 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("aspect", ["level", "slope", "noise"])
def test_only_the_changed_mechanism_is_listed(method, aspect):
    errors = noise(3)
    errors[1700:, 1] = errors[1700:, 1] * (1 + (aspect == "noise")) + 1.5 * (aspect == "level")
    result = grouped(chain(errors, 0.8 + PERIOD * 0.6 * (aspect == "slope")), method)
    assert listed(result) == [("x1", ["1"], aspect)]
    assert links_of(result.graph) == {(0, 1, 0), (1, 2, 0)}
    assert {edge.reason for edge in result.graph.edges} == {"intervention"}


def test_with_no_change_nothing_is_listed_or_directed():
    runs = [
        grouped(chain(noise(3, seed=seed) ** 3), {"name": "boss", "score": "gaussian"})
        for seed in range(20)
    ]
    assert sum(bool(result.shifts) for result in runs) <= 1
    assert all(edge.reason != "intervention" for result in runs for edge in result.graph.edges)


def test_a_curve_is_no_shift_when_its_cause_moves():
    rows = noise(2)
    rows[1700:, 0] += 1.5
    rows[:, 1] += rows[:, 0] + 0.5 * rows[:, 0] ** 2
    assert [shift.variable for shift in grouped(rows).shifts] == ["x0"]


def test_the_deviant_contexts_are_named():
    sites, errors = np.arange(2000) % 8, noise(3)
    errors[:, 2] += 2.0 * (sites == 5) + (sites == 2)
    assert listed(grouped(chain(errors), groups=sites)) == [("x2", ["5", "2"], "level")]


def test_clusters_that_differ_by_chance_are_no_shift():
    schools = np.arange(2000) // 50
    rows = noise(6) + noise(6, 40, seed=1)[schools]
    rows[:, 0] += 3 * (schools % 2)
    order = np.random.default_rng(0).permutation(2000)
    rows, schools = rows[order], schools[order]
    assert len(grouped(rows, groups=schools % 2).shifts) > 1
    result = grouped(rows, "boss", schools % 2, {"school": schools}, clusters="school")
    assert listed(result) == [("x0", ["1"], "level")]


def test_a_root_cause_is_found_in_time():
    rows = noise(3)
    rows[1700:, 1] += 1.5
    for t in range(1, 2000):
        rows[t] += 0.5 * rows[t - 1] + 0.6 * np.array([0, *rows[t - 1, :2]])
    result = grouped(rows + 0.002 * np.arange(2000)[:, None], time={})
    assert listed(result) == [("x1", ["1"], "level")]


def test_people_in_groups_are_compared_as_people():
    people = np.arange(2000) // 50
    rows = autoregression(4, 2000, 0)[0] + noise(4, 40, seed=1)[people]
    rows = np.column_stack((rows, noise(1, seed=2)[:, 0] + 3 * (people % 2)))
    result = grouped(rows, "boss", people % 2, {"person": people}, time={"series": "person"})
    assert listed(result) == [("x4", ["1"], "level")]


def experiment(seed, level):
    model = linear_model(8, 10, seed)
    rows, contexts, is_set = experiments(model, [1, 4, 6], 500, level)
    return model, rows, contexts, is_set, {"1": ["x1"], "2": ["x4"], "3": ["x6"]}


def test_a_variable_is_scored_where_it_was_not_set():
    model, rows, contexts, is_set, known = experiment(0, 2.0)
    source, context = stored(rows, {"group": contexts})
    source = DatasetInput(**source, context="group", interventions=known)
    sample = sample_from(source, "continuous", context)
    targets = sample.givens.contexts.targets
    regimes = regimes_of(sample.statistics, sample.rows, targets, context.limits)
    score, dag = LocalScore(partial(regime_bic, regimes, 1.0, len(rows)), 0.0), model.weights != 0
    ours = sum(score(v, np.flatnonzero(dag[:, v])) for v in range(8))
    by_hand = [interventional_bic(rows, is_set, marks) for marks in (dag, dag & False)]
    assert ours == pytest.approx(by_hand[0] - by_hand[1])


@pytest.mark.parametrize("level", [0.0, 2.0])
@pytest.mark.parametrize("seed", range(3))
def test_boss_finds_the_interventional_class(seed, level):
    model, rows, contexts, is_set, known = experiment(seed, level)
    found = as_marks(links_of(grouped(rows, "boss", contexts, interventions=known).graph), 8)
    assert distance(found, essential_graph(model.weights != 0, is_set)) == 0


@pytest.mark.parametrize("as_levels", [False, True])
def test_an_edge_is_directed_by_whether_it_survives_an_intervention(as_levels):
    groups, rows = np.arange(4000) % 2, noise(3, 4000)
    # x0 and x2 have shifts of their own, so no invariance tells the direction.
    rows[:, [0, 2]] += groups[:, None]
    rows[:, 1] += 1.5 * (rows[:, 0] > 0) * (1 - groups)
    rows[:, 2] += 1.5 * (rows[:, 1] > 0) - 1
    rows[:, 1] = rows[:, 1] > 0
    rows[:, 0] = rows[:, 0] > 0
    result = grouped(rows > 0 if as_levels else rows, "pc", groups, interventions={"1": ["x1"]})
    assert links_of(result.graph) == {(0, 1, 0), (1, 2, 0)}


@pytest.mark.parametrize("method", METHODS)
def test_setting_a_variable_directs_its_edges(method):
    groups = np.arange(2000) % 2
    result = grouped(
        chain(noise(3), 0.8 * (1 - groups)), method, groups, interventions={"1": ["x1"]}
    )
    assert links_of(result.graph) == {(0, 1, 0), (1, 2, 0)}
    assert {edge.reason for edge in result.graph.edges} == {"intervention"}


@pytest.mark.parametrize(
    ("groups", "known", "code"),
    [
        (PERIOD * 0, {}, "invalid_context"),
        (np.arange(2000), {}, "invalid_context"),
        (PERIOD, {"2": ["x0"]}, "unknown_context"),
        (PERIOD, {"1": ["x9"]}, "unknown_variables"),
    ],
)
def test_bad_contexts_are_refused(groups, known, code):
    with pytest.raises(InvalidInput) as error:
        grouped(noise(3), groups=groups, interventions=known)
    assert error.value.code == code
