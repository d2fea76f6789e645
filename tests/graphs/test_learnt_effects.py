"""Effects on a graph that the service learns, and on graphs that show no path."""

import json
from itertools import combinations

import numpy as np
import pytest
from pydantic import ValidationError

from benchmarks.effects import coverage
from core.effects.finding import Query
from core.effects.identification import finding_of
from core.models.discovery import DiscoverRequest
from core.models.errors import InvalidInput
from core.models.graph import GraphInput
from core.runtime.context import Context, EarlierJob
from tests.cases import cases, shared_file
from tests.data.making import refusal
from tests.graphs.brute_force import call, graph_of, parse
from tests.graphs.test_effects import confounded, table

TIERS = {"tiers": [["Z"], ["X"], ["Y"]]}


def learnt(source, treatment="X", outcome="Y", **request):
    return call("effects", input=source, treatment=treatment, outcome=outcome, **request)


def collider():
    x, z, noise = np.random.default_rng(0).normal(size=(3, 1000))
    return table(X=x, Z=z, Y=x + z + noise)


def test_a_missed_edge_is_estimated_anyway():
    z, x, noise = np.random.default_rng(1).normal(size=(3, 300))
    source = table(X=x + z, Y=0.08 * (x + z) + z + noise, Z=z)
    for request in ({"knowledge": TIERS}, {"graph": parse("Z>X Z>Y")}):
        found = learnt(source, **request)
        assert [warning.code for warning in found.warnings] == ["no_path_in_graph"]
        assert found.adjustment_set == ["Z"]
        assert found.interval[0] < 0.08 < found.interval[1]
        assert found.bounds[0] <= found.estimate <= found.bounds[1]
        assert found.includes_search == ("knowledge" in request)


def test_only_the_users_knowledge_makes_a_certain_zero():
    source = collider()
    graph = call("discover", input=source, method="boss").graph.model_dump()
    for request in ({}, {"graph": graph}):
        found = learnt(source, "Y", "X", **request)
        assert (found.estimate, found.standard_error) == (0, None)
        assert found.interval[0] <= 0 < 0.3 < found.interval[1]
        assert "rests on a collider" in found.explanation
    agreed = call("bootstrap", input=source, method="boss", resamples=5).consensus.model_dump()
    assert learnt(source, "Y", "X", graph=agreed).interval[1] > 0.3
    for request in (
        {"graph": parse("X>Y Z>Y")},
        {"knowledge": TIERS},
        {"knowledge": {"required": [{"source": "X", "target": "Y"}]}},
        {"knowledge": {"forbidden": [{"source": "Y", "target": end} for end in "XZ"]}},
    ):
        found = learnt(source, "Y", "X", **request)
        assert (found.interval, found.bounds[0] <= 0 <= found.bounds[1]) == ((0, 0), True)
        assert "rests on your" in found.explanation
    one_arrow = {"forbidden": [{"source": "Y", "target": "X"}]}
    assert learnt(source, "Y", "X", knowledge=one_arrow).interval != (0, 0)


def test_an_open_class_gets_an_interval_that_spans_it():
    found = learnt(table(**confounded(np.random.default_rng(2), 500)))
    assert (found.identifiable, found.estimate, found.method.name) == (False, None, "boss")
    assert found.interval[0] <= found.bounds[0] < 0.3 < found.bounds[1] < found.interval[1]


def test_a_job_brings_its_input_method_and_knowledge():
    rng = np.random.default_rng(3)
    source = table({"weights": "W"}, **confounded(rng, 300), W=rng.uniform(0.2, 5, 300))
    request = {"input": source, "method": "ges", "knowledge": TIERS}
    job = EarlierJob("discover", DiscoverRequest(**request), call("discover", **request))
    ask = {"job": "earlier", "treatment": "X", "outcome": "Y"}
    found = call("effects", Context(earlier_job=lambda _: job), **ask)
    assert found == call("effects", treatment="X", outcome="Y", **request)
    assert found.includes_search
    oracle = {"input": {"type": "dag", "graph": parse("X>Y")}}
    job = EarlierJob("discover", DiscoverRequest(**oracle), call("discover", **oracle))
    context = Context(earlier_job=lambda _: job)
    assert refusal(call, "effects", context, **ask)[0] == "job_not_applicable"


@pytest.mark.parametrize(
    "fields", [{"input": None}, {"job": "1"}, {"graph": parse("X>Y"), "method": "pc"}]
)
def test_the_graph_comes_in_one_way(fields):
    with pytest.raises(ValidationError):
        call("effects", **{"input": collider(), "treatment": "X", "outcome": "Y"} | fields)


def test_a_treatment_that_was_left_out_is_named():
    source = table({"exclude": ["X"]}, **confounded(np.random.default_rng(5), 50))
    with pytest.raises(InvalidInput, match="'X' must be among the variables"):
        learnt(source)


def test_the_users_set_is_checked_against_the_graph():
    source = table(**confounded(np.random.default_rng(4), 300))
    assert refusal(learnt, source, graph=parse("Z>X Z>Y X>Y"), adjust=[])[0] == "invalid_adjustment"
    for adjust, warnings in (([], ["invalid_adjustment"]), (["Z"], [])):
        found = learnt(source, knowledge=TIERS, adjust=adjust)
        assert [warning.code for warning in found.warnings] == warnings
        assert (found.adjustment_set, found.includes_search) == (adjust, False)


@pytest.mark.parametrize("case", cases("downstream").values(), ids=cases("downstream"))
def test_sets_are_valid_by_pcalg(case):
    names, cpdag = case["variables"], case["cpdag"]
    graph = GraphInput(**graph_of(cpdag["directed"], cpdag["undirected"], names))
    for pair in case["pcalg"]["effects"]:
        finding = finding_of(graph, Query(pair["x"], pair["y"], is_learnt=True))
        if finding.verdict == "path":
            valid = set(map(frozenset, pair["valid_adjustment_sets"]))
            rest = set(names) - {pair["x"], pair["y"]}
            every = {frozenset(c) for k in range(len(rest) + 1) for c in combinations(rest, k)}
            assert finding.adjustment in valid
            assert {each for each in every if finding.objection(each) is None} == valid


def test_intervals_cover_after_a_search():
    covered, width = coverage("learnt: linear and normal", 40)
    assert (covered >= 0.9, width < 0.45) == (True, True)


def test_nhefs_with_only_its_tiers():
    rows = np.genfromtxt(shared_file("data/known/nhefs.csv"), delimiter=",", names=True)
    tiers = json.loads(shared_file("data/known/nhefs_tiers.json").read_text())
    source = table(**{name: rows[name] for name in rows.dtype.names})
    found = learnt(source, "qsmk", "wt82_71", knowledge=tiers)
    assert found.estimate == pytest.approx(3.46, abs=0.25)
    assert found.interval[0] < 3.46 < found.interval[1]
