"""`fci` and `boss_fci` on rows in time and in contexts, and what follows from their graphs."""

import json
from xml.etree import ElementTree

import numpy as np
import pygraphviz
import pytest

from core.graph.marks import CIRCLE, END_MARKS, HEAD, TAIL, link
from core.graph.pag.ancestral import causes_in
from core.models.graph import lagged_name
from core.models.graph_operations import ExportFormat
from service.cli.tables import as_text
from tests.graphs.brute_force import call
from tests.hidden.brute_force import model_ends

METHODS = ["boss_fci", "fci", {"name": "fci", "variant": "rfci"}]


def table(columns, **options):
    rows = [list(row) for row in zip(*(c.tolist() for c in columns.values()), strict=True)]
    return {"type": "table", "columns": list(columns), "rows": rows, **options}


def drawn(graph):
    ends = ((lagged_name(e.source, e.lag or 0), e.target, END_MARKS[e.type]) for e in graph.edges)
    return {f"{a} {link(marks)} {b}" for a, b, marks in ends}


def series(n=4000, **options):
    """z causes x a step later, and x causes w. A hidden series reaches x a step before y."""
    z, x, y, w, h = np.random.default_rng(0).standard_normal((5, n))
    x[1:] += 1.2 * z[:-1] + 1.5 * h[1:]
    y[1:] += 1.5 * h[:-1]
    w[1:] += 0.8 * x[:-1]
    return table({"z": z, "x": x, "y": y, "w": w}, **{"time": {}} | options)


SERIES = series()
WINDOW = {"z[t-1] o-> x", "x[t-1] <-> y", "x[t-1] --> w"}


@pytest.mark.parametrize("method", METHODS)
def test_a_hidden_series_is_told_from_a_lagged_cause(method):
    assert "x[t-1] --> y" in drawn(call("discover", input=SERIES, method="boss").graph)
    found = call("discover", input=SERIES, method=method, include=["fit", "separating_sets"])
    assert (found.graph.kind, drawn(found.graph)) == ("pag", WINDOW)
    assert (found.conflicts, found.warnings, found.fit.fits) == ([], [], True)
    reasons = {e.target: (e.mark_reasons.source, e.reason) for e in found.graph.edges}
    assert reasons == {"x": ("undetermined", "time"), "y": ("collider", "time"), "w": ("time",) * 2}
    for each in found.separating_sets or ():
        assert {each.x, each.y} != {"y", "z[t-2]"} or "x[t-1]" not in each.given
    again = SERIES | {"time": {"lags": found.graph.lags}, "variables": [*"wyxz"]}
    assert drawn(call("discover", input=again, method=found.method).graph) == WINDOW


def test_without_an_earlier_step_no_tail_shows():
    found = call("discover", input=series(time={"lags": 1}), method="boss_fci")
    assert drawn(found.graph) == {"z[t-1] o-> x", "x[t-1] o-> y", "x[t-1] o-> w"}


def test_auto_takes_a_spare_lag_only_where_the_series_can_afford_it():
    x, y = np.random.default_rng(0).standard_normal((2, 900))
    for steps, lags in ((3, 1), (30, 2)):
        source = table({"x": x, "y": y, "who": np.arange(900) // steps}, time={"series": "who"})
        assert call("discover", input=source, method="fci").graph.lags == lags


@pytest.mark.parametrize("method", METHODS[:2])
def test_knowledge_holds_at_every_lag(method):
    def found(lags=1, **knowledge):
        source = series(time={"lags": lags})
        return call("discover", input=source, method=method, knowledge=knowledge)

    assert "x[t-1] <-> y" in drawn(found(tiers=[["y"], ["x"]]).graph)
    assert "x[t-1] <-> y" in drawn(found(forbidden=[{"source": "x", "target": "y"}]).graph)
    assert not any(
        e.target == "w" and e.source == "x" for e in found(nonadjacent=[["x", "w"]]).graph.edges
    )
    required = found(2, required=[{"source": "z", "target": "x"}])
    assert drawn(required.graph) == WINDOW - {"z[t-1] o-> x"} | {"z[t-1] --> x"}
    assert required.conflicts == []


def test_a_lagged_effect_is_estimated_only_where_no_hidden_cause_can_share_it():
    def effect(treatment, outcome, **fields):
        fields = fields or {"method": "boss_fci"}
        return call("effects", input=SERIES, treatment=treatment, outcome=outcome, lag=1, **fields)

    caused = effect("x", "w")
    assert caused.interval[0] < 0.8 < caused.interval[1] < caused.interval[0] + 0.1
    assert effect("x", "y", graph=caused.graph).estimate == 0
    doubtful = effect("z", "x")
    assert (doubtful.identifiable, doubtful.estimate) == (False, None)
    assert [warning.code for warning in doubtful.warnings] == ["hidden_cause_possible"]


def test_an_arrow_is_not_visible_from_beyond_the_depth_searched():
    edges = [{"source": "z", "target": "x", "lag": 1, "type": "partially_directed"}]
    graph = {"nodes": [*"zxw"], "edges": [*edges, {"source": "x", "target": "w", "lag": 1}]}
    asked = {"input": SERIES, "treatment": "x", "outcome": "w", "lag": 1}
    assert not call("effects", graph=graph, **asked).identifiable
    assert call("effects", graph=graph | {"lags": 2}, **asked).identifiable


def test_the_check_finds_a_lagged_edge_that_a_pag_lacks():
    graph = call("discover", input=SERIES, method="boss_fci").graph.model_dump()
    assert call("check", input=SERIES, graph=graph).fits
    graph["edges"] = [edge for edge in graph["edges"] if edge["target"] != "w"]
    worst = call("check", input=SERIES, graph=graph).violations[0]
    assert (worst.x, worst.y) == ("w", "x[t-1]")


def test_resamples_comparisons_and_exports_keep_a_lagged_edges_marks():
    stable = call("bootstrap", input=SERIES, method="boss_fci", resamples=12)
    assert drawn(stable.consensus) >= WINDOW - {"x[t-1] <-> y"}
    pairs = {(pair.source, pair.target, pair.lag): pair for pair in stable.pairs}
    assert pairs["z", "x", 1].partially_forward == pairs["x", "y", 1].adjacent == 1
    assert "o->" in as_text(stable)

    arrows = [("z", "x", 1), ("x", "w", 1), ("h", "x", 0), ("h", "y", 1)]
    edges = [{"source": a, "target": b, "lag": lag} for a, b, lag in arrows]
    truth = {"nodes": [*"zxywh"], "edges": edges}
    compared = call("compare", input=SERIES, methods=["boss", "boss_fci"], truth=truth)
    marks = {(d.source, d.target, d.lag): d.marks for d in compared.agreement.disagreements}
    assert marks["x", "y", 1] == ["forward", "bidirected"]
    assert marks["z", "x", 1] == ["forward", "partially_forward"]
    assert compared.metrics[0].false_causes > 0
    assert (compared.metrics[1].false_causes, compared.metrics[1].shd) == (0, 0)

    files = {
        format: call("export", graph=stable.graph, format=format).content
        for format in ExportFormat.__args__
    }
    assert b"x[t-1] <-> y" in files["tetrad"]
    assert b'"z[t-1]" @-> "x"' in files["dagitty"]
    odd = '<a>"\\N&lt;'
    picture, dot = (
        call("export", graph=stable.graph, format=format, labels={"x": odd}).content
        for format in ("svg", "dot")
    )
    for svg in (picture, pygraphviz.AGraph(dot.decode()).draw(format="svg", prog="dot")):
        assert f"lag 1 from {odd}" in "".join(ElementTree.fromstring(svg).itertext())
    assert b'<-->|"lag 1 from x"|' in files["mermaid"]
    links = json.loads(files["node_link"])["edges"]
    assert [(e["source"], e["lag"]) for e in links if e["type"] == "bidirected"] == [("x", 1)]


def groups(n=3000, levels=3, **options):
    """The last group moves a, which causes b. A hidden cause joins c and d, and c moves too."""
    group, (a, b, c, d, h) = np.arange(n) % levels, np.random.default_rng(1).standard_normal((5, n))
    a += 1.5 * (group == levels - 1)
    c += 1.5 * (group == 0) + h
    columns = {"a": a, "b": b + 0.8 * a, "c": c, "d": d + h, "group": group}
    return table(columns, context="group", **options)


@pytest.mark.parametrize("levels", [2, 3])
@pytest.mark.parametrize("method", METHODS)
def test_a_shift_that_is_passed_on_shows_a_cause_and_one_that_is_not_shows_none(method, levels):
    found = call("discover", input=groups(levels=levels), method=method, include=["fit"])
    assert drawn(found.graph) == {"a --> b", "d o-> c"}
    assert {edge.reason for edge in found.graph.edges} == {"intervention"}
    assert {shift.variable for shift in found.shifts} == {"a", "c"}
    assert found.fit.fits


def test_the_context_is_not_one_of_max_parents():
    found = call("discover", input=groups(), method={"name": "boss_fci", "max_parents": 1})
    assert drawn(found.graph) == {"a --> b", "d o-> c"}


def two_contexts(seed, is_set, n=5000):
    """A DAG on four variables and a hidden fifth, the one that moves, and rows of exact moments."""
    random, weights = np.random.default_rng(seed), np.zeros((5, 5))
    weights[:4, :4] = np.triu(random.random((4, 4)) < 0.45, 1)
    weights[4, random.choice(4, 2, replace=False)] = 1
    weights *= random.uniform(0.5, 0.9, (5, 5)) * random.choice([-1, 1], (5, 5))
    moved, blocks = random.integers(4), []
    for code in range(2):
        noise, own = random.standard_normal((n, 5)), weights.copy()
        noise = np.linalg.qr(noise - noise.mean(axis=0))[0] * n**0.5
        noise[:, moved] += 1.5 * code
        own[:, moved] *= not (code and is_set)
        blocks.append(noise @ np.linalg.inv(np.eye(5) - own))
    columns = dict(zip("0123", np.vstack(blocks).T, strict=False)) | {"g": np.arange(2 * n) // n}
    interventions = {"1": [str(moved)]} if is_set else {}
    return weights != 0, str(moved), table(columns, context="g", interventions=interventions)


@pytest.mark.parametrize("is_set", [False, True])
def test_contexts_give_true_marks_on_random_graphs_with_a_hidden_cause(is_set):
    """The tests need rows, so about one graph in thirty, whose paths nearly cancel, would fail."""
    reasons = []
    for seed in range(9):
        arrows, moved, source = two_contexts(seed, is_set)
        found, causes = call("discover", input=source, method="boss_fci"), causes_in(arrows)
        for (a, b), mark in model_ends(found.graph).items():
            assert mark in (CIRCLE, TAIL if causes[int(b), int(a)] else HEAD), seed
        assert found.shifts[0].variable == moved
        reasons += [reason for edge in found.graph.edges for _, reason in edge.mark_reasons]
    assert reasons.count("intervention") > 5


@pytest.mark.parametrize("method", METHODS[:2])
def test_an_experiment_shows_a_cause_in_spite_of_a_hidden_one(method):
    """a and b share a hidden cause, as do a and c. Setting a shows that it causes only b."""
    random, is_set = np.random.default_rng(0), np.arange(3000) % 2 == 1
    a, b, c, h, k = random.standard_normal((5, 3000))
    a += (h + k) * ~is_set
    columns = {"a": a, "b": b + 0.7 * a + h, "c": c + k, "arm": np.where(is_set, "set", "free")}
    source = table(columns, context="arm", interventions={"set": ["a"]})
    edges = drawn(call("discover", input=source, method=method).graph)
    assert "a --> b" in edges
    assert edges & {"c o-> a", "a <-> c"}


@pytest.mark.parametrize("method", METHODS[:2])
def test_an_edge_whose_slopes_differ_in_sign_is_found(method):
    group, (a, b, c) = np.arange(1000) % 2, np.random.default_rng(0).standard_normal((3, 1000))
    source = table({"a": a, "b": b + (group - 0.5) * a, "c": c, "g": group}, context="g")
    edges = call("discover", input=source, method=method).graph.edges
    assert [{edge.source, edge.target} for edge in edges] == [{"a", "b"}]


@pytest.mark.parametrize("method", METHODS[:2])
def test_time_and_a_context_go_together(method):
    source = series()
    for t, row in enumerate(source["rows"]):
        row[3] += 2 * (t >= 3500)
        row.append("incident" if t >= 3500 else "normal")
    source |= {"columns": [*source["columns"], "period"], "context": "period"}
    found = call("discover", input=source, method=method, include=["fit"])
    assert (drawn(found.graph), found.fit.fits) == (WINDOW, True)
    assert [(shift.variable, shift.contexts) for shift in found.shifts] == [("w", ["incident"])]
