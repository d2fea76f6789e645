"""A PAG in the other analyses, the graph operations and the exports."""

import csv
import io
import json

import networkx as nx
import numpy as np
import pygraphviz
import pytest

from core.graph.implied import implied_independences
from core.graph.marks import CIRCLE, HEAD, JOININGS, TAIL
from core.models.errors import InvalidInput
from core.models.graph import GraphInput
from core.runtime.context import Context
from service.cli.tables import as_text
from tests.cases import cases
from tests.graphs.brute_force import call
from tests.hidden.brute_force import (
    as_model,
    model_ends,
    reference_dag,
    reference_ends,
    separations,
    shared_marks,
    small_classes,
)
from tests.hidden.test_searches import table, y_structure

CASE = cases("hidden")["rule9_rule10"]
ENDS = reference_ends(CASE["true_pag"])
PAG = as_model(ENDS, CASE["variables"])
EDGES = {(edge["source"], edge["target"], edge["type"]) for edge in PAG["edges"]}
CHAIN = as_model(dict.fromkeys([("A", "B"), ("B", "A"), ("B", "C"), ("C", "B")], CIRCLE), "ABC")


def export(graph, format):
    return call("export", graph=graph, format=format).content.decode()


def test_listed_and_checked_independences_are_the_classs_own():
    for p, members in small_classes()[::7]:
        graph, true = as_model(shared_marks(members), range(p)), separations(members[0], range(p))
        listed = call("independences", graph=graph).statements
        assert {(int(s.x), int(s.y), frozenset(map(int, s.given))) for s in listed} == true
        implied = [
            (min(x, y), max(x, y), frozenset(given.tolist()))
            for x, given, others in implied_independences(GraphInput(**graph), graph["nodes"])
            for y in others.tolist()
        ]
        assert set(implied) <= true
        assert sorted(each[:2] for each in implied) == sorted({each[:2] for each in true})


def test_a_check_passes_the_pag_and_fails_the_same_edges_as_arrows():
    source = table(y_structure())
    graph = call("discover", input=source, method="boss_fci").graph.model_dump()
    assert call("check", input=source, graph=graph).fits
    arrows = [{"source": edge["source"], "target": edge["target"]} for edge in graph["edges"]]
    assert not call("check", input=source, graph={"nodes": graph["nodes"], "edges": arrows}).fits


def test_knowledge_orients_a_pag_or_names_its_conflict():
    oriented = call("orient", graph=CHAIN, knowledge={"tiers": [["A"], ["B"]]}).graph
    expected = {("A", "B"): HEAD, ("B", "A"): CIRCLE, ("B", "C"): HEAD, ("C", "B"): TAIL}
    assert (oriented.kind, model_ends(oriented)) == ("pag", expected)
    colliding = {"graph": CHAIN, "knowledge": {"tiers": [["A", "C"], ["B"]]}}
    with pytest.raises(InvalidInput, match="new collider"):
        call("orient", **colliding)
    overruled = call("orient", **colliding, on_conflict="override")
    assert [conflict.code for conflict in overruled.conflicts] == ["collider_forced"]
    assert {edge.type for edge in overruled.graph.edges} == {"partially_directed"}


def test_what_has_no_meaning_is_refused_by_name():
    ring = [("A", "B"), ("B", "C"), ("C", "D"), ("D", "A")]
    illegal = as_model(dict.fromkeys([*ring, *(pair[::-1] for pair in ring)], CIRCLE), "ABCD")
    for name, request, code in [
        ("members", {"graph": PAG}, "pag_not_supported"),
        ("independences", {"graph": illegal}, "illegal_pag"),
        ("export", {"graph": PAG | {"kind": "cpdag"}, "format": "csv"}, "unsupported_edge_type"),
    ]:
        with pytest.raises(InvalidInput) as raised:
            call(name, **request)
        assert raised.value.code == code


def test_a_pag_is_scored_against_a_dag_with_hidden_nodes_or_against_a_pag():
    for truth in (reference_dag(CASE), PAG):
        assert call("score", graph=PAG, truth=truth).shd == 0
    a, b = next(pair for pair in ENDS if ENDS[pair] == ENDS[pair[::-1]] == HEAD)
    wrong = as_model(ENDS | {(a, b): TAIL}, CASE["variables"])
    metrics = call("score", graph=wrong, truth=reference_dag(CASE))
    assert (metrics.shd, metrics.skeleton_f1, metrics.false_causes) == (1, 1, 1 / 4)


def test_a_simulation_hides_common_causes_and_a_study_shows_their_cost():
    context, size = Context(), {"n_variables": 10, "hidden": 2, "n_edges": 18, "signs": "mixed"}
    drawn = call("simulate", context, **size)
    assert drawn.truth.nodes == [*context.datasets.load(drawn.dataset_id).names, "H1", "H2"]
    assert all(sum(edge.source == h for edge in drawn.truth.edges) > 1 for h in drawn.hidden)
    study = call("monte-carlo", simulation=size, methods=["boss", "boss_fci"], replications=8)
    plain, allowing = (summary.mean for summary in study.summary)
    assert allowing.shd < plain.shd
    assert allowing.false_causes < plain.false_causes


@pytest.fixture(scope="module")
def stability():
    return call("bootstrap", input=table(y_structure(120)), method="fci", resamples=40)


def test_a_bootstrap_counts_each_pair_of_marks(stability):
    assert stability.consensus.kind == "pag"
    for pair in stability.pairs:
        assert sum(getattr(pair, way) for way in JOININGS) == pytest.approx(pair.adjacent)
    assert any(0 < pair.bidirected < 1 for pair in stability.pairs)
    for edge in stability.consensus.edges:
        way = {"directed": "forward", "partially_directed": "partially_forward"}
        shares = [getattr(edge.shares, name) for name in JOININGS]
        assert getattr(edge.shares, way.get(edge.type, edge.type)) == max(shares)
    assert "<->" in as_text(stability)


@pytest.mark.parametrize(
    "format",
    [
        "svg",
        "dot",
        "graphml",
        "gml",
        "node_link",
        "cytoscape",
        "mermaid",
        "dagitty",
        "tetrad",
        "csv",
    ],
)
def test_an_export_carries_the_shares(stability, format):
    graph = stability.consensus.model_dump()
    graph["edges"][0]["shares"] |= {"adjacent": 0.73, "bidirected": 0.73}
    assert "0.73" in export(graph, format)


@pytest.mark.parametrize(
    ("format", "read"),
    [
        ("graphml", nx.parse_graphml),
        ("gml", nx.parse_gml),
        ("node_link", lambda text: nx.node_link_graph(json.loads(text), edges="edges")),
        ("cytoscape", lambda text: nx.cytoscape_graph(json.loads(text))),
    ],
)
def test_networkx_reads_each_type_back(format, read):
    network = read(export(PAG, format))
    turned = {(b, a, kind) for a, b, kind in EDGES if kind in ("bidirected", "nondirected")}
    assert EDGES <= set(network.edges(data="type")) <= EDGES | turned
    assert network.graph["kind"] == "pag"


def test_graphviz_and_pcalgs_matrix_hold_each_mark():
    shapes, drawn = {"normal": HEAD, "odot": CIRCLE}, {}
    drawing = pygraphviz.AGraph(string=export(PAG, "dot"))
    for edge in drawing.edges():
        drawn[edge] = shapes[edge.attr["arrowhead"] or "normal"]
        drawn[edge[::-1]] = shapes[edge.attr["arrowtail"]] if edge.attr["dir"] == "both" else TAIL
    assert drawn == ENDS
    (_, *names), *rows = csv.reader(io.StringIO(export(PAG, "pcalg")))
    codes = np.array([row[1:] for row in rows], int)
    marks = [None, CIRCLE, HEAD, TAIL]
    assert {(names[a], names[b]): marks[codes[a, b]] for a, b in np.argwhere(codes)} == ENDS
