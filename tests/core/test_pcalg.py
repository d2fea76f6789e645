"""PC and GES against pcalg's stored answers."""

import numpy as np
import pytest

from tests.cases import cases, marks, matrix_input, pcalg_marks, textbook_replications
from tests.searching import run

GAUSSIAN = cases("gaussian")
every_case = pytest.mark.parametrize(
    "group",
    [*([case] for case in GAUSSIAN.values()), textbook_replications()],
    ids=[*GAUSSIAN, "textbook_replications"],
)


def run_pc(case, **options):
    return run(matrix_input(case), "pc", alpha=case["pcalg"]["pc_default"]["alpha"], **options)


@every_case
def test_sepset_rule_gives_pcalgs_graph_and_test_count(group):
    for case in group:
        expected, result = case["pcalg"]["pc_default"], run_pc(case, colliders="sepset")
        assert marks(result.graph) == pcalg_marks(expected["graph"])
        assert result.stats.ci_tests == expected["ci_tests"]
        assert result.graph.kind == ("cpdag" if expected["is_valid_cpdag"] else "pdag")
        assert "search_truncated" not in [warning.code for warning in result.warnings]


@every_case
def test_original_skeleton(group):
    for case in group:
        edges = run_pc(case, skeleton="original").graph.edges
        expected = case["pcalg"]["pc_original_skeleton"]
        assert {frozenset((e.source, e.target)) for e in edges} == set(map(frozenset, expected))


@every_case
@pytest.mark.parametrize("rule", ["majority", "conservative"])
def test_voting_rules(group, rule):
    for case in group:
        expected, result = case["pcalg"][f"pc_{rule}"]["graph"], run_pc(case, colliders=rule)
        assert marks(result.graph) == pcalg_marks(expected)
        both_ways = [c.variables for c in result.conflicts if c.code == "oriented_both_ways"]
        assert sorted(both_ways) == sorted(expected["bidirected"])


@every_case
@pytest.mark.parametrize(("key", "turning"), [("ges_default", True), ("ges_two_phase", False)])
def test_ges(group, key, turning):
    for case in group:
        if (expected := case["pcalg"][key]) is None:
            pytest.skip("pcalg's GES needs more rows than columns")
        result = run(matrix_input(case), "ges", penalty=1, turning=turning)
        assert marks(result.graph) == pcalg_marks(expected["graph"])
        assert result.stats.bic == pytest.approx(expected["bic"], abs=1e-6, rel=1e-9)


def test_textbook_replications_average_230_6_tests():
    counts = [run_pc(case).stats.ci_tests for case in textbook_replications()]
    assert np.mean(counts) == pytest.approx(230.6, abs=0.05)


def total_shd(graph_of):
    simulations = [case for name, case in GAUSSIAN.items() if name.startswith("sim_")]
    wrong = [graph_of(case) ^ pcalg_marks(case["truth_cpdag"]) for case in simulations]
    return sum(len(set(map(frozenset, pairs))) for pairs in wrong)


def pcalgs_shd(key):
    return total_shd(lambda case: pcalg_marks(case["pcalg"][key]["graph"]))


def test_default_pc_makes_fewer_errors_than_pcalg():
    assert total_shd(lambda case: marks(run_pc(case).graph)) <= 0.8 * pcalgs_shd("pc_default")
