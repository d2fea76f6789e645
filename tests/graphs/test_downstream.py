"""pcalg's answers on class sizes, adjustment, effects and knowledge."""

import pytest

from core.models.errors import InvalidInput
from tests.cases import cases, marks, pcalg_marks
from tests.graphs.brute_force import as_knowledge, call, graph_of, least

pytestmark = pytest.mark.parametrize("case", cases("downstream").values(), ids=cases("downstream"))


def cpdag(case):
    return graph_of(case["cpdag"]["directed"], case["cpdag"]["undirected"], case["variables"])


def test_class_size(case):
    assert call("members", graph=cpdag(case), limit=0).count == case["pcalg"]["n_dags"]


def test_adjustment_sets(case):
    for pair in case["pcalg"]["effects"]:
        found = call("adjustment", graph=cpdag(case), treatment=pair["x"], outcome=pair["y"])
        valid, optimal = pair["valid_adjustment_sets"], pair["optimal_adjustment_set"]
        assert found.identifiable == bool(valid)
        assert set(map(frozenset, found.minimal_sets)) == least(set(map(frozenset, valid)))
        assert found.optimal_set == (optimal and sorted(optimal, key=case["variables"].index))


def test_effects(case):
    source = {"type": "covariance", "variables": case["variables"], "matrix": case["covariance"]}
    source["n"] = case["n"] or 10**6
    for pair in case["pcalg"]["effects"]:
        x, y, expected = pair["x"], pair["y"], pair["ida_local"]
        found = call("effects", input=source, graph=cpdag(case), treatment=x, outcome=y)
        estimates = sorted(effect.estimate for effect in found.possible_effects)
        if [y, x] in case["cpdag"]["directed"]:
            # pcalg gives one zero for all the parent sets.
            expected = expected * len(estimates)
        assert estimates == pytest.approx(expected, abs=1e-9)
        held = [*expected, found.estimate] if found.identifiable else expected
        assert found.bounds == pytest.approx((min(held), max(held)), abs=1e-9)
        assert found.identifiable == pair["amenable"]
        if found.identifiable and case["n"] is None:
            assert found.estimate == pytest.approx(pair["true_effect"], abs=1e-9)


def test_background_knowledge(case):
    for known in case["pcalg"]["background_knowledge"]:
        request = {"graph": cpdag(case), "knowledge": {"required": as_knowledge(known["add"])}}
        if known["graph"] is None:
            with pytest.raises(InvalidInput):
                call("orient", **request)
            continue
        graph = call("orient", **request).graph
        assert marks(graph) == pcalg_marks(known["graph"])
        assert call("members", graph=graph.model_dump(), limit=0).count == known["n_dags"]
