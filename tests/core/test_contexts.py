"""Contexts, shifts and known interventions."""

from functools import partial

import numpy as np
import pytest

from benchmarks.autoregressions import autoregression, link_errors
from benchmarks.contexts import as_marks, distance, essential_graph, interventional_bic
from benchmarks.grouped import experiments, linear_model
from benchmarks.structured import links_of, search, stored
from core.analysis.discover import discover
from core.graph.pdag.equivalence import extension
from core.graph.pdag.graph import from_marks
from core.io.inputs import sample_from
from core.models.discovery import DiscoverRequest
from core.models.errors import InvalidInput
from core.models.inputs import DatasetInput
from core.models.methods import GES
from core.runtime.context import Context
from core.search.contexts import _with_indicators
from core.search.definition import Task
from core.search.ges import ges
from core.search.ges.moves import make_moves
from core.search.givens import space_of
from core.stats.bound import LocalScore
from core.stats.fit import cost_of_class
from core.stats.gaussian.bic import regime_bic
from core.stats.gaussian.interventional import TOLERANCE, regimes_of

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


def test_a_trend_is_no_shift_between_before_and_after():
    trend = np.linspace(0, 2, 2000)[:, None] ** 3
    runs = [grouped(noise(5, seed=seed) + trend, time={}) for seed in range(10)]
    assert sum(bool(result.shifts) for result in runs) <= 1


def test_pc_restores_an_edge_that_a_path_cancels_and_says_what_parts_the_rest():
    rows = noise(5, seed=1)
    rows[:, 1] += rows[:, 0] + rows[:, 3]
    rows[:, 2] += rows[:, 1] - rows[:, 0] + rows[:, 4]
    source, context = stored(rows, {"group": PERIOD})
    request = {"input": source | {"context": "group"}, "include": ["separating_sets", "colliders"]}
    result = discover(DiscoverRequest.model_validate(request), context)
    assert links_of(result.graph) == {(0, 1, 0), (3, 1, 0), (1, 2, 0), (0, 2, 0), (4, 2, 0)}
    assert all(edge.p_value < 1e-6 for edge in result.graph.edges)
    assert {c.middle for c in result.colliders} == {"x1", "x2"}
    parted = [(s.x[1] + s.y[1]) for s in result.separating_sets]
    assert parted == ["03", "04", "14", "23", "34"]
    assert all(s.p_value > 0.01 for s in result.separating_sets)


def test_pc_tests_a_variable_where_it_was_not_set():
    """In pooled rows, x0 stays related to x2 given x1, as the slope of x2 differs."""
    groups, rows = np.arange(6000) % 3, noise(3, 6000)
    rows[:, 1] += rows[:, 0] * (groups == 0)
    rows[:, 2] += rows[:, 1] * (groups != 2)
    result = grouped(rows, "pc", groups, interventions={"1": ["x1"], "2": ["x1", "x2"]})
    assert links_of(result.graph) == {(0, 1, 0), (1, 2, 0)}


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


@pytest.mark.parametrize("method", ["pc", "boss"])
@pytest.mark.parametrize("level", [0.0, 2.0])
@pytest.mark.parametrize("seed", range(3))
def test_the_interventional_class_is_found(seed, level, method):
    model, rows, contexts, is_set, known = experiment(seed, level)
    found = as_marks(links_of(grouped(rows, method, contexts, interventions=known).graph), 8)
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


@pytest.mark.parametrize("method", ["ges", "boss"])
@pytest.mark.parametrize("known", [{}, {"1": ["x2"]}])
def test_the_context_is_none_of_the_parents_that_are_counted(method, known):
    groups = np.arange(2000) % 2
    rows = chain(noise(3)) + 2 * groups[:, None]
    rows[1::2, 2] = noise(1, 1000, seed=1)[:, 0] if known else rows[1::2, 2]
    for most, edges in enumerate(([], [(0, 1, 0), (1, 2, 0)])):
        result = grouped(rows, {"name": method, "max_parents": most}, groups, interventions=known)
        assert link_errors(links_of(result.graph), edges) == 0


@pytest.mark.parametrize("method", ["ges", "boss"])
@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_a_shift_of_the_other_end_does_not_turn_an_edge(method, order):
    groups, rows = np.arange(2000) % 2, noise(2)
    rows[:, 0] += 2 * groups
    rows[:, 1] += rows[:, 0] * (1 - groups)
    result = grouped(rows[:, order], method, groups, interventions={"1": [f"x{order[1]}"]})
    assert links_of(result.graph) == {(*order, 0)}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("turned", [False, True])
def test_the_bic_leaves_out_the_rows_where_a_variable_was_set(method, turned):
    _, rows, contexts, is_set, known = experiment(0, 2.0)
    if turned:
        contexts, known = 3 - contexts, {str(3 - int(c)): names for c, names in known.items()}
    result = grouped(rows, method, contexts, interventions=known)
    dag, total = extension(from_marks(as_marks(links_of(result.graph), 8))).marks, 0.0
    for v, parents in enumerate(dag.T):
        own, levels = rows[~is_set[:, v]], np.eye(4)[contexts[~is_set[:, v]]]
        columns = np.hstack((own[:, parents], levels))
        left = own[:, v] - columns @ np.linalg.lstsq(columns, own[:, v])[0]
        total += len(own) * np.log(left.var() / own[:, v].var())
        total += np.log(len(rows)) * (parents.sum() + 3)
    assert result.stats.bic == pytest.approx(total, rel=1e-3)


def watched_ges(monkeypatch, score, space):
    """The class's cost at the start and after each move, one move at a time."""
    costs = []

    def one_move(search, built, *others):
        assert len(costs) < 500
        costs.extend([] if costs else [cost_of_class(built, search.graph)])
        made = make_moves(search, built, *others[:-1], 1)
        costs.extend([cost_of_class(built, search.graph)] * made)
        return made

    monkeypatch.setattr("core.search.ges.make_moves", one_move)
    ges(Task(space, score=score), GES(name="ges"), Context())
    return costs


def random_experiments(seed):
    """Small samples in which contexts set several variables, and shift others."""
    model = linear_model(6, 8, seed)
    targets = model.random.random((4, 6)) < 0.25
    levels = model.random.normal(0, 2, (4, 6)) * (model.random.random((4, 6)) < 0.5)
    rows = np.vstack([model.draw(60, a, is_set=b) for a, b in zip(levels, targets, strict=True)])
    source, context = stored(rows, {"group": np.arange(240) // 60})
    sample = sample_from(DatasetInput(**source, context="group"), "continuous", context)
    regimes = regimes_of(sample.statistics, sample.rows, targets, context.limits)
    score = LocalScore(partial(regime_bic, regimes, 1.0, 240), TOLERANCE * 240)
    return score, partial(_with_indicators, space=space_of(sample.names, None, sample)), targets


@pytest.mark.parametrize("may_shift", [False, True])
def test_each_move_of_ges_lowers_the_interventional_score(monkeypatch, may_shift):
    for seed in range(40):
        score, widened, targets = random_experiments(seed)
        costs = watched_ges(monkeypatch, score, widened(targets, may_shift))
        assert len(costs) > 1
        assert (np.diff(costs) < 0).all()


def test_ges_ends_even_if_the_members_of_a_class_differ_in_score(monkeypatch):
    rises = 0
    for seed in range(40):
        score, widened, targets = random_experiments(seed)
        # The classes now know nothing of the targets that the score uses.
        costs = watched_ges(monkeypatch, score, widened(targets & False, True))
        rises += (np.diff(costs) >= 0).any()
    assert rises
