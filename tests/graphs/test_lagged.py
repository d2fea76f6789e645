"""Lagged graphs in the other analyses and routes, and the difference of two graphs."""

import io
import json
from typing import get_args

import networkx as nx
import numpy as np
import pytest

from benchmarks.structured import stored
from core.analysis.graph_operations import GRAPH_OPERATIONS
from core.analysis.registry import ANALYSES
from core.models.errors import InvalidInput
from core.models.graph_operations import ExportFormat
from core.runtime.context import Context, MemoryDatasets


def graph(*edges, nodes=("x0", "x1", "x2")):
    fields = ("source", "target", "lag", "type")
    return {"nodes": nodes, "edges": [dict(zip(fields, edge, strict=False)) for edge in edges]}


LINKS = [("x2", "x2", 1), ("x0", "x0", 1), ("x1", "x1", 1), ("x2", "x0", 1), ("x0", "x1", 1)]
TRUTH = graph(*LINKS, ("x2", "x1", 2))
FEEDBACK = graph(("x0", "x1", 0, "undirected"), ("x0", "x1", 1), ("x1", "x0", 2), ("x0", "x0", 1))


def operate(name, **fields):
    operation = GRAPH_OPERATIONS[name]
    return operation.run(operation.request.model_validate(fields), Context())


def analyse(kind, context, **fields):
    analysis = ANALYSES[kind]
    analysis.check(request := analysis.request.model_validate(fields), context)
    return analysis.run(request, context)


@pytest.fixture(scope="module")
def series():
    rows = np.random.default_rng(0).standard_normal((4000, 3))
    for t in range(2, len(rows)):
        (x0, x1, x2), older = rows[t - 1], rows[t - 2, 2]
        rows[t] += 0.5 * x0 + 0.6 * x2, 0.4 * x1 + 0.7 * x0 + 0.5 * older, 0.8 * x2
    source, context = stored(rows)
    return source | {"time": {}}, context


@pytest.mark.parametrize("given", [{}, {"graph": TRUTH}])
@pytest.mark.parametrize(
    ("outcome", "lag", "effect"), [("x1", 0, 0), ("x1", 1, 0.7), ("x1", 2, 0.63), ("x0", 2, 0.25)]
)
def test_an_effect_follows_every_path_through_time(series, given, outcome, lag, effect):
    source, context = series
    result = analyse(
        "effects", context, input=source, treatment="x0", outcome=outcome, lag=lag, **given
    )
    assert (result.treatment, result.lag) == ("x0", lag)
    assert result.estimate == pytest.approx(effect, abs=0.05)
    assert 0.03 < result.interval[1] - result.interval[0] < 0.15


def test_a_set_must_block_the_paths_through_the_past(series):
    source, context = series
    fields = {"input": source, "graph": TRUTH, "treatment": "x0", "outcome": "x1", "lag": 1}
    valid = analyse("effects", context, **fields, adjust=["x1[t-1]", "x2[t-2]"])
    assert valid.estimate == pytest.approx(0.7, abs=0.05)
    for change, code in (
        ({"adjust": ["x2[t-2]"]}, "invalid_adjustment"),
        ({"input": source | {"time": None}}, "needs_time"),
    ):
        with pytest.raises(InvalidInput) as error:
            analyse("effects", context, **fields | change)
        assert error.value.code == code


@pytest.mark.parametrize("count", [2, 3])
def test_an_effect_is_net_of_contexts_and_skips_those_that_set_the_outcome(count):
    groups, rows = np.arange(3000) % count, np.random.default_rng(0).standard_normal((3000, 2))
    rows += 2 * groups[:, None]
    rows[:, 1] += 0.5 * rows[:, 0] * (groups != 1)
    source, context = stored(rows, {"group": groups})
    source |= {"context": "group", "interventions": {"1": ["x1"]}}
    result = analyse("effects", context, input=source, treatment="x0", outcome="x1")
    kept = groups != 1
    columns = np.column_stack((rows[:, 0], groups == 0, groups == 2))[kept]
    assert result.estimate == pytest.approx(np.linalg.lstsq(columns, rows[kept, 1])[0][0])
    assert result.adjustment_set == ["group"] * (count - 2)


def test_a_check_finds_the_lag_that_a_graph_lacks(series):
    source, context = series
    assert analyse("check", context, input=source, graph=TRUTH).fits
    worst = analyse("check", context, input=source, graph=graph(*LINKS)).violations[0]
    assert (worst.x, worst.y) == ("x1", "x2[t-2]")


def test_the_bootstrap_draws_blocks_and_counts_each_lag(series):
    source, context = series
    result = analyse("bootstrap", context, input=source, method="boss", resamples=10)
    assert (result.scheme, result.consensus.lags) == ("blocks", 2)
    firm = {(pair.source, pair.target, pair.lag) for pair in result.pairs if pair.forward == 1}
    assert firm == {(edge.source, edge.target, edge.lag) for edge in result.consensus.edges}
    assert firm == {*LINKS, ("x2", "x1", 2)}


def test_simulated_series_are_recovered_and_scored():
    simulation = {"n_variables": 6, "n_edges": 7, "lags": 2, "n": 3000}
    study = analyse(
        "monte-carlo",
        Context(datasets=MemoryDatasets()),
        simulation=simulation,
        methods=["boss"],
        replications=3,
    )
    assert study.summary[0].mean.shd <= 1
    moved = graph(*LINKS, ("x2", "x1", 1))
    assert [operate("score", graph=each, truth=TRUTH).shd for each in (TRUTH, moved)] == [0, 2]


def test_methods_disagree_lag_by_lag(series):
    source, context = series
    methods = ["boss", {"name": "boss", "max_parents": 2}]
    agreement = analyse("compare", context, input=source, methods=methods).agreement
    assert agreement.disagreements
    for pair in agreement.disagreements:
        if pair.marks[0] != "absent":
            assert (pair.source, pair.target, pair.lag) in {*LINKS, ("x2", "x1", 2)}
            assert pair.marks == ["forward", "absent"]


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("members", {}),
        ("independences", {}),
        ("orient", {"knowledge": {}}),
        ("adjustment", {"treatment": "x0", "outcome": "x1"}),
        ("score", {"truth": graph(("x0", "x1"))}),
    ],
)
def test_routes_of_one_step_refuse_lags(name, fields):
    with pytest.raises(InvalidInput) as error:
        operate(name, graph=FEEDBACK, **fields)
    assert error.value.code == "lags_not_supported"


@pytest.mark.parametrize("format", sorted(set(get_args(ExportFormat)) - {"png", "pdf"}))
def test_every_export_tells_one_lag_from_another(format):
    one, two = (
        operate("export", graph=graph(("x0", "x1", lag)) | {"lags": 2}, format=format).content
        for lag in (1, 2)
    )
    assert one != two
    assert operate("export", graph=FEEDBACK, format=format).content


def test_a_network_keeps_edges_that_share_their_ends():
    expected = [("x0", "x0", 1), ("x0", "x1", 0), ("x0", "x1", 1), ("x1", "x0", 0), ("x1", "x0", 2)]
    graphml, node_link = (
        operate("export", graph=FEEDBACK, format=name).content for name in ("graphml", "node_link")
    )
    for network in (
        nx.read_graphml(io.BytesIO(graphml)),
        nx.node_link_graph(json.loads(node_link)),
    ):
        assert sorted(network.edges(data="lag")) == expected


def test_a_difference_lists_each_change_once():
    before = graph(
        ("A", "B", 0, "undirected"), ("B", "C"), ("A", "C", 1), ("C", "D"), nodes=[*"ABCD"]
    )
    after = graph(
        ("B", "A", 0, "undirected"), ("C", "B"), ("C", "A", 1), ("E", "A"), nodes=[*"ECBA"]
    )
    changes = operate("diff", before=before, after=after)
    assert [edge.source + edge.target for edge in changes.added] == ["CA", "EA"]
    assert [edge.source + edge.target for edge in changes.removed] == ["AC", "CD"]
    assert [(each.before.source, each.after.source) for each in changes.changed] == [("B", "C")]
    assert (changes.nodes_added, changes.nodes_removed) == (["E"], ["D"])
    assert not any(operate("diff", before=FEEDBACK, after=FEEDBACK).model_dump().values())
    with pytest.raises(InvalidInput, match="PAGs"):
        operate("diff", before=graph(("x0", "x1")), after=graph(("x0", "x1")) | {"kind": "pag"})
