from itertools import combinations

import numpy as np
import pytest

from core.models.errors import InvalidInput
from tests.graphs.brute_force import call, graph_of, parse
from tests.searching import covariance_input

CONFOUNDED = "Z>X Z>Y X>Y"


def table(options=None, **columns):
    rows = [list(row) for row in zip(*(c.tolist() for c in columns.values()), strict=True)]
    return {"type": "table", "columns": list(columns), "rows": rows, **(options or {})}


def confounded(rng, n):
    z = rng.normal(size=n)
    x = 10 * (z + rng.normal(size=n))
    return {"X": x, "Y": 0.3 * x + 2 * z + rng.normal(size=n), "Z": z}


def effect(source, text=CONFOUNDED, treatment="X", outcome="Y"):
    return call("effects", input=source, graph=parse(text), treatment=treatment, outcome=outcome)


def test_the_interval_covers_the_truth_95_times_in_100():
    rng = np.random.default_rng(0)
    intervals = np.array([effect(table(**confounded(rng, 12))).interval for _ in range(400)])
    assert 0.92 <= np.mean((intervals[:, 0] < 0.3) & (intervals[:, 1] > 0.3)) <= 0.98


def test_weights_give_the_weighted_regression():
    rng = np.random.default_rng(1)
    columns, weights = confounded(rng, 300), rng.uniform(0.2, 5, 300)
    design = np.column_stack([columns["X"], columns["Z"], np.ones(300)])
    slopes = np.linalg.solve(design.T * weights @ design, design.T * weights @ columns["Y"])
    found = effect(table({"weights": "W"}, **columns, W=weights))
    assert (found.adjustment_set, found.estimate) == (["Z"], pytest.approx(slopes[0]))


def test_columns_outside_the_graph_are_ignored():
    columns = confounded(np.random.default_rng(2), 50)
    assert effect(table(Same=np.ones(50), **columns)) == effect(table(**columns))


def test_a_two_level_treatment_is_adjusted_for_a_category():
    rng = np.random.default_rng(3)
    group = rng.integers(3, size=4000)
    treated = rng.random(4000) < np.array([0.2, 0.8, 0.3])[group]
    outcome = 1.5 * treated + np.array([0, 5, 1])[group] + rng.normal(size=4000)
    source = table(X=np.where(treated, "yes", "no"), Y=outcome, Z=group)
    assert effect(source).estimate == pytest.approx(1.5, abs=0.12)


def test_a_few_whole_numbers_are_a_scale_but_labels_are_not():
    rng = np.random.default_rng(6)
    grade = rng.integers(3, size=500)
    score = 2 * grade + rng.normal(size=500)
    found = effect(table(X=grade, Y=score), "X>Y")
    assert found.estimate == pytest.approx(np.polyfit(grade, score, 1)[0])
    assert [warning.code for warning in found.warnings] == ["read_as_scale"]
    declared = table({"types": {"X": "categorical"}}, X=grade, Y=score)
    for source in (declared, table(X=np.array(["a", "b", "c"])[grade], Y=score)):
        with pytest.raises(InvalidInput, match="more than two levels"):
            effect(source, "X>Y")


def test_an_open_class_gives_each_possible_effect():
    found = effect(table(**confounded(np.random.default_rng(4), 5000)), "Z-X Z-Y X-Y")
    assert (found.identifiable, found.estimate, found.interval) == (False, None, None)
    estimates = {"".join(each.parents): each.estimate for each in found.possible_effects}
    assert estimates == pytest.approx({"": 0.4, "Z": 0.3, "Y": 0, "YZ": 0}, abs=0.01)
    assert found.bounds == (0, estimates[""])


def test_nothing_affects_its_own_cause():
    found = effect(table(**confounded(np.random.default_rng(5), 50)), treatment="Y", outcome="X")
    assert (found.identifiable, found.estimate, found.bounds) == (True, 0, (0, 0))


@pytest.mark.parametrize(("p", "warnings"), [(9, []), (20, ["bounds_truncated"])])
def test_a_clique_has_too_many_possible_effects_to_list(p, warnings):
    source = covariance_input(np.eye(p) + 1, 1000)
    graph = graph_of(lines=list(combinations(source["variables"], 2)))
    found = call("effects", input=source, graph=graph, treatment="V0", outcome="V1")
    assert (len(found.possible_effects), found.truncated) == (100, True)
    assert found.bounds == pytest.approx((0, 0.5))
    assert [warning.code for warning in found.warnings] == warnings


def test_a_node_without_data_is_refused():
    with pytest.raises(InvalidInput, match="'Q'"):
        effect(covariance_input(np.eye(2), 100, ["X", "Y"]), "X>Y Q>Y")
