"""PC's evidence, limits and conflicts."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import norm

from tests.searching import covariance_input, population_input, random_weights, run, sampled_input


def p_value(source, names):
    """Fisher's z for the first two names given the rest."""
    columns = [source["variables"].index(name) for name in names]
    precision = np.linalg.inv(np.array(source["matrix"])[np.ix_(columns, columns)])
    r = precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    return 2 * norm.sf(np.sqrt(source["n"] - len(names) - 1) * abs(np.arctanh(r)))


@pytest.fixture
def source():
    rng = np.random.default_rng(5)
    return sampled_input(rng, random_weights(rng, 10, 0.35), 300)


def test_every_missing_edge_has_one_separating_set(source):
    result = run(source, "pc", include=["separating_sets"])
    pairs = [(s.x, s.y) for s in result.separating_sets]
    pairs += [tuple(sorted((edge.source, edge.target))) for edge in result.graph.edges]
    assert sorted(pairs) == list(combinations(source["variables"], 2))
    for s in result.separating_sets:
        assert s.p_value == pytest.approx(p_value(source, [s.x, s.y, *s.given]))
        assert s.p_value >= 0.01


def test_an_edges_p_value_is_the_largest_of_its_tests():
    source = covariance_input(np.array([[1, 0.5, 0.4], [0.5, 1, 0.45], [0.4, 0.45, 1]]), 200)
    edges = run(source, "pc").graph.edges
    assert len(edges) == 3
    for edge in edges:
        ends = [edge.source, edge.target]
        tests = [p_value(source, ends), p_value(source, [*ends, *{"V0", "V1", "V2"} - {*ends}])]
        assert edge.p_value == pytest.approx(max(tests))


@pytest.mark.parametrize("depth", [0, 1])
def test_max_depth_bounds_the_sets(source, depth):
    result = run(source, "pc", include=["separating_sets"], max_depth=depth)
    assert max(len(s.given) for s in result.separating_sets) == depth
    assert result.graph.kind == "cpdag"


def test_a_test_with_too_few_rows_removes_no_edge():
    matrix = np.full((5, 5), 0.99999) + np.eye(5) * 0.00001
    result = run(covariance_input(matrix, 4), "pc", include=["separating_sets"])
    assert len(result.graph.edges) == 10


def test_a_chordless_cycle_gets_the_collider_it_needs():
    ring = np.roll(np.eye(4), 1, axis=0)
    result = run(covariance_input(np.linalg.inv(np.eye(4) - 0.3 * (ring + ring.T)), 5000), "pc")
    reasons = [edge.reason for edge in result.graph.edges]
    assert (reasons.count("consistency"), reasons.count(None)) == (2, 2)
    assert [conflict.code for conflict in result.conflicts] == ["collider_forced"]


def test_of_two_clashing_colliders_the_stronger_stays():
    matrix = np.eye(4) + np.diag([0.5, 0.4, 0.2], 1) + np.diag([0.5, 0.4, 0.2], -1)
    result = run(covariance_input(matrix, 5000), "pc")
    arrows = [(e.source, e.target) for e in result.graph.edges if e.type == "directed"]
    assert arrows == [("V0", "V1"), ("V2", "V1")]
    assert [(c.code, c.variables) for c in result.conflicts] == [
        ("collider_skipped", ["V1", "V2", "V3"])
    ]


def test_a_hub_is_truncated_unless_exhaustive():
    weights = np.zeros((22, 22))
    weights[0, 1:] = np.linspace(0.5, 1, 21)
    bounded, whole = (run(population_input(weights), "pc", exhaustive=e) for e in (False, True))
    assert [(w.code, w.variables) for w in bounded.warnings] == [("search_truncated", ["V0"])]
    assert whole.warnings == []
    assert whole.stats.ci_tests > 21 * 2**20 > bounded.stats.ci_tests
    assert len(bounded.graph.edges) == len(whole.graph.edges) == 21
