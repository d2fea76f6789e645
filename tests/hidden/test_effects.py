"""Adjustment in a PAG against the reference, and effects through the whole analysis."""

import numpy as np
import pytest

from core.effects import pags
from core.effects.finding import Query
from core.models.errors import InvalidInput
from core.models.graph import GraphInput
from tests.cases import cases
from tests.graphs.brute_force import call
from tests.hidden.brute_force import as_model, reference_ends, subsets
from tests.hidden.test_searches import table, y_structure
from tests.searching import mixing


def true_covariance(case):
    nodes = case["variables"] + case["hidden"]
    weights = np.zeros((len(nodes),) * 2)
    for (a, b, _, _), weight in zip(case["truth"], case["weights"], strict=True):
        weights[nodes.index(a), nodes.index(b)] = weight
    return mixing(weights).T @ mixing(weights)


@pytest.mark.parametrize("case", cases("hidden").values(), ids=cases("hidden"))
def test_the_criterion_matches_the_reference_and_its_sets_give_the_true_effect(case):
    names, covariance = case["variables"], true_covariance(case)
    graph = GraphInput(**as_model(reference_ends(case["true_pag"]), names))
    for pair in case["adjustment"]:
        x, y = pair["x"], pair["y"]
        found, finding = pags.identify(graph, x, y), pags.finding(graph, Query(x, y, True))
        assert found.is_amenable == pair["amenable"]
        if found.is_amenable:
            assert {names[v] for v in found.forbidden} == set(pair["forbidden"])
        for each in pair["sets"]:
            assert (finding.objection(frozenset(each["z"])) is None) == each["valid"]
        listed = call("adjustment", graph=graph, treatment=x, outcome=y)
        if len(names) < 9:
            others = subsets([name for name in names if name not in (x, y)])
            valid = [z for z in others if finding.objection(frozenset(z)) is None]
            least = [z for z in valid if not any(other < z for other in valid)]
            assert sorted(map(sorted, listed.minimal_sets)) == sorted(map(sorted, least))
        if finding.verdict == "no_cause":
            assert pair["true_effect"] == pytest.approx(0, abs=1e-12)
        for z in [*listed.minimal_sets, *[finding.adjustment] * ("path" in finding.verdict)]:
            at = [names.index(name) for name in (x, *z)]
            slope = np.linalg.solve(covariance[np.ix_(at, at)], covariance[at, names.index(y)])[0]
            assert slope == pytest.approx(pair["true_effect"], abs=1e-9)


@pytest.mark.parametrize("method", ["boss_fci", "fci"])
def test_a_hidden_cause_is_not_taken_for_an_effect(method):
    effect = call("effects", input=table(y_structure()), method=method, treatment="X", outcome="Y")
    assert (effect.estimate, effect.adjustment_set, effect.includes_search) == (0, None, True)
    assert effect.interval == (0, 0)
    assert "X <-> Y" in effect.explanation


def test_an_edge_that_may_be_confounded_gives_no_number():
    effect = call("effects", input=table(y_structure()), method="fci", treatment="A", outcome="X")
    assert (effect.estimate, effect.interval, effect.bounds) == (None, None, None)
    assert not effect.identifiable
    assert [warning.code for warning in effect.warnings] == ["hidden_cause_possible"]


def test_an_arrow_gives_an_effect_in_a_pag_only_if_it_is_visible():
    a, b, x, y = np.random.default_rng(0).standard_normal((4, 2000))
    source = table(np.column_stack((a, a + b + x, 0.5 * (a + b + x) + y, b)))
    request = {"input": source, "treatment": "X", "outcome": "Y"}
    learnt = call("effects", **request, method="boss_fci")
    assert learnt.interval[0] < 0.5 < learnt.interval[1] < 0.6
    given = call("effects", **request, graph=learnt.graph.model_dump())
    assert given.estimate == pytest.approx(0.5, abs=0.05)
    alone = {"nodes": ["X", "Y"], "edges": [{"source": "X", "target": "Y"}]}
    assert call("effects", **request, graph=alone).estimate is not None
    assert call("effects", **request, graph=alone | {"kind": "pag"}).estimate is None
    with pytest.raises(InvalidInput, match="hidden common cause"):
        call("effects", **request, graph=alone | {"kind": "pag"}, adjust=[])
