"""Whether a graph fits."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from pydantic import ValidationError
from scipy.signal import lfilter

from benchmarks.worlds import world
from core.graph.implied import implied_independences
from core.graph.named import from_model, to_model
from core.graph.pdag.equivalence import cpdag_of
from core.models.discovery import DiscoverRequest
from core.models.errors import InvalidInput
from core.models.graph import GraphInput
from core.runtime.context import Context, EarlierJob
from tests.data.making import stored
from tests.graphs.brute_force import call, graph_of, parse
from tests.searching import covariance_input


def checked(columns, graph, test="auto", **options):
    source, context = stored(columns, **options)
    return call("check", context, input=source, graph=graph, test=test)


def columns_and_arrows(drawn):
    arrows = [(drawn.names[arc.cause], drawn.names[arc.effect]) for arc in drawn.arcs]
    return dict(zip(drawn.names, drawn.values, strict=True)), arrows


def class_of(arrows, names):
    return to_model(cpdag_of(from_model(GraphInput(**graph_of(arrows, nodes=names)))), names)


def chain(n=1000, seed=0, shortcut=0.0):
    a, b, c = np.random.default_rng(seed).standard_normal((3, n))
    return {"A": a, "B": a + b, "C": a + b + c + shortcut * a}


@pytest.mark.parametrize("seed", range(10))
def test_each_missing_edge_has_one_statement_and_it_is_a_separation(seed):
    drawn = world("linear Gaussian", seed, n=4, n_variables=7, n_edges=seed + 4)
    names, (_, arrows) = drawn.names, columns_and_arrows(drawn)
    dag = nx.DiGraph(arrows)
    dag.add_nodes_from(names)
    graph = class_of(arrows, names)
    pairs = []
    for x, given, others in implied_independences(graph, names):
        for y in others:
            assert nx.is_d_separator(dag, names[x], names[y], {names[v] for v in given})
            pairs.append(tuple(sorted((names[x], names[y]))))
    apart = set(combinations(names, 2)) - {tuple(sorted(arrow)) for arrow in arrows}
    assert sorted(pairs) == sorted(apart)


def test_a_violation_has_the_partial_correlation_and_its_p_value():
    covariance = [[1, 0.5, 0.4], [0.5, 1, 0.5], [0.4, 0.5, 1]]
    source = covariance_input(np.array(covariance), 200, [*"ABC"])
    found = call("check", input=source, graph=parse("A-B B-C"))
    (violation,) = found.violations
    assert (violation.x, violation.y, violation.given) == ("A", "C", ["B"])
    assert violation.strength == pytest.approx(0.2)
    assert found.p_value == pytest.approx(violation.p_value) == pytest.approx(0.004536, rel=1e-3)
    assert (found.fits, found.tests, found.test) == (False, 1, "fisher_z")
    assert "A and C are dependent given B" in found.summary
    assert call("check", input=source, graph=parse("A-B B-C"), alpha=0.001).fits


def test_a_wrong_collider_fails():
    assert checked(chain(), parse("A>B B>C")).fits
    assert not checked(chain(), parse("A>B C>B")).fits


def test_a_graph_that_claims_nothing_is_not_said_to_be_tested():
    found = checked(chain(), parse("A>B B>C A>C"))
    assert (found.tests, found.p_value) == (0, 1)
    assert "cannot be checked" in found.summary


def test_the_order_of_columns_and_nodes_changes_nothing():
    columns, arrows = columns_and_arrows(world("linear Gaussian", 0, n_variables=8, n_edges=8))
    graph = class_of(arrows, list(columns)).model_dump()
    turned = checked(dict(reversed(columns.items())), graph | {"nodes": graph["nodes"][::-1]})
    assert turned.p_value == pytest.approx(checked(columns, graph).p_value)


def test_clusters_are_allowed_for():
    rng, passed = np.random.default_rng(0), np.zeros(2)
    for _ in range(30):
        values = rng.standard_normal((4, 100)).repeat(10, axis=1) + rng.standard_normal((4, 1000))
        order = rng.permutation(1000)
        columns = dict(zip("ABCD", values[:, order], strict=True)) | {"school": order // 10}
        graph = graph_of(nodes=[*"ABCD"])
        passed += checked(columns, graph, clusters="school").fits, checked(columns, graph).fits
    assert passed[0] >= 26
    assert passed[1] <= 15


def test_categories_are_checked_by_tables():
    rng = np.random.default_rng(0)
    a, b = rng.integers(2, size=(2, 1000))
    columns = {"A": a, "B": b, "C": (a & b) ^ (rng.random(1000) < 0.1)}
    assert checked(columns, parse("A>C B>C")).fits
    (violation,) = checked(columns, parse("A>C C>B")).violations
    assert 0.1 < violation.strength < 1


def test_a_search_includes_what_its_job_is_told():
    source, context = stored(chain(shortcut=0.5))
    request = {"input": source, "knowledge": {"nonadjacent": [["A", "C"]]}, "include": ["fit"]}
    found = call("discover", context, **request)
    earlier = EarlierJob("discover", DiscoverRequest(**request), found)
    later = Context(datasets=context.datasets, earlier_job=lambda _: earlier)
    assert not found.fit.fits
    assert found.fit.model_dump().items() <= call("check", later, job="1").model_dump().items()
    assert call("bootstrap", context, **request, resamples=2).fit == found.fit


def test_a_search_without_data_says_why_it_has_no_fit():
    found = call("discover", input={"type": "dag", "graph": parse("A>B")}, include=["fit"])
    assert (found.fit, [notice.code for notice in found.warnings]) == (None, ["no_fit"])


@pytest.mark.parametrize(
    ("graph", "code"), [("A>B B>C C>A", "cyclic_graph"), ("A>B B>Z", "unknown_variables")]
)
def test_a_bad_graph_is_refused(graph, code):
    with pytest.raises(InvalidInput) as raised:
        checked(chain(), parse(graph))
    assert raised.value.code == code


def test_a_request_has_one_source():
    with pytest.raises(ValidationError, match="either job"):
        call("check", job="1", graph=parse("A>B"))


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("linear Gaussian", None),
        ("skewed", "skewed"),
        ("outliers", "outliers"),
        ("five-point items", None),
        ("curved", "nonlinear"),
        ("curved with other noise", "nonlinear"),
    ],
)
def test_in_each_world_true_graphs_pass_and_those_without_an_edge_fail(name, broken):
    passed = 0
    for seed in range(6):
        columns, arrows = columns_and_arrows(world(name, seed, n_variables=10, n_edges=14))
        found = checked(columns, graph_of(arrows, nodes=list(columns)))
        passed += found.fits
        codes = [notice.code for notice in found.assumptions if notice.variables]
        assert broken in codes if broken else not codes
    assert passed >= 5
    lacking = checked(columns, graph_of(arrows[1:], nodes=list(columns)))
    assert set(arrows[0]) in [{each.x, each.y} for each in lacking.violations]


def test_ratings_are_allowed_their_coarseness_unless_a_test_is_named():
    columns = {name: np.clip(own.round(), -2, 2) for name, own in chain(20_000).items()}
    types = dict.fromkeys(columns, "ordinal")
    assert checked(columns, parse("A>B B>C"), types=types).fits
    assert not checked(columns, parse("A>B B>C"), "mixed", types=types).fits


def test_unrelated_series_fit_the_empty_graph():
    noise = np.random.default_rng(0).standard_normal((5, 1000))
    columns = dict(zip("ABCDE", lfilter([1], [1, -0.9], noise), strict=True))
    empty = graph_of(nodes=[*"ABCDE"])
    adapted, named = checked(columns, empty), checked(columns, empty, "fisher_z")
    assert (adapted.fits, named.fits) == (True, False)
    assert adapted.assumptions == named.assumptions
    assert [(n.code, n.variables) for n in named.assumptions] == [("serial_dependence", [*"ABCDE"])]


def test_an_outlier_is_not_called_skewness():
    columns = chain()
    columns["B"][0] = 100
    found = checked(columns, parse("A>B B>C"))
    assert [(n.code, n.variables) for n in found.assumptions] == [("outliers", ["B"])]
