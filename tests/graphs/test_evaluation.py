import numpy as np
import pytest

from core.analysis import compare
from core.models.errors import InvalidInput
from core.runtime.context import Context
from tests.cases import cases, matrix_input, textbook_replications
from tests.graphs.brute_force import as_knowledge, call, graph_of, parse

TEXTBOOK_METHODS = [{"name": "pc", "colliders": "sepset"}, {"name": "ges"}]


def published_scores(case):
    truth = graph_of(case["truth"], nodes=case["variables"])
    found = call("compare", input=matrix_input(case), methods=TEXTBOOK_METHODS, truth=truth)
    return [score for m in found.metrics for score in (m.skeleton_f1, m.lenient_f1)]


def test_the_textbooks_example_scores_as_published():
    if "textbook_example" not in cases("gaussian"):
        pytest.skip("needs ../shared/reference")
    scores = published_scores(cases("gaussian")["textbook_example"])
    assert np.round(scores, 3).tolist() == [0.952, 0.857, 0.800, 0.720]


def test_the_textbooks_replications_score_as_published():
    means = np.mean([published_scores(case) for case in textbook_replications()], axis=0)
    assert means.round(3).tolist() == [0.947, 0.903, 0.933, 0.825]


def test_each_metric_on_a_small_example():
    truth = parse("A>C B>C C>D A>E")
    found = call("score", graph=parse("A>C B-C D>C A>B B>D", "ABCDE"), truth=truth)
    assert found.model_dump() == pytest.approx(
        {
            "skeleton_precision": 3 / 5,
            "skeleton_recall": 3 / 4,
            "skeleton_f1": 6 / 9,
            "shd": 5,
            "cpdag_f1": 2 / 9,
            "lenient_f1": 4 / 9,
            # D -> C and A -> B. B does cause D, through C.
            "false_causes": 2 / 4,
        }
    )


def test_orienting_nothing_is_perfect_only_by_the_lenient_score():
    found = call("score", graph=parse("A-C B-C"), truth=parse("A>C B>C"))
    assert (found.lenient_f1, found.cpdag_f1, found.shd) == (1, 0, 2)


def test_the_truth_is_its_cpdag_oriented_by_the_knowledge():
    def shd(text, *required):
        knowledge = {"required": as_knowledge(required)}
        return call("score", graph=parse(text), truth=parse("A>B B>C"), knowledge=knowledge).shd

    assert (shd("A-B B-C"), shd("A>B B>C")) == (0, 2)
    assert (shd("A-B B-C", "AB"), shd("A>B B>C", "AB")) == (2, 0)
    assert shd("A>B C>B", "AB", "CB") == 1


def test_empty_graphs_have_scores():
    empty = parse("", "AB")
    assert call("score", graph=empty, truth=empty).skeleton_f1 == 1
    assert call("score", graph=empty, truth=parse("A>B")).skeleton_precision == 0


def test_a_truth_on_other_variables_is_refused():
    with pytest.raises(InvalidInput, match="'B', 'C'"):
        call("score", graph=parse("A>B"), truth=parse("A>C"))


def test_pc_and_ges_agree_on_pisas_adjacencies_from_one_reduction(monkeypatch):
    reductions, sample_for = [], compare.sample_for
    monkeypatch.setattr(
        compare, "sample_for", lambda *given: reductions.append(1) or sample_for(*given)
    )
    found = call("compare", input=matrix_input(cases("gaussian")["pisa_table_19_2"]))
    assert (found.agreement.edge_counts, found.agreement.in_all, reductions) == ([9, 9], 9, [1])
    assert {pair.about for pair in found.agreement.disagreements} == {"direction"}
    assert (
        compare.COMPARE.graph_in(found, "ges")
        is compare.COMPARE.graph_in(found, "1")
        is found.results[1].graph
    )
    with pytest.raises(InvalidInput, match="no graph 'boss'"):
        compare.COMPARE.graph_in(found, "boss")


def test_simulated_data_follow_the_reported_model_with_unit_noise():
    context = Context()
    found = call("simulate", context, n=20_000, signs="mixed", seed=3)
    table = context.datasets.load(found.dataset_id)
    columns = dict(zip(table.names, table.values, strict=True))
    noise = {name: column.copy() for name, column in columns.items()}
    for edge in found.coefficients:
        noise[edge.target] -= edge.weight * columns[edge.source]
        assert 0.25 <= abs(edge.weight) <= 1
    assert np.cov(list(noise.values())) == pytest.approx(np.eye(8), abs=0.04)
    assert {edge.weight > 0 for edge in found.coefficients} == {True, False}
    assert {edge.source < edge.target for edge in found.truth.edges} == {True, False}
    assert call("simulate", n=10, signs="mixed", seed=3).coefficients == found.coefficients


@pytest.mark.parametrize(
    "size",
    [
        {"n": 10**9},
        {"n_variables": 5001},
        {"n_variables": 5000, "n": 10},
        {"n_variables": 300, "n": 10, "edge_probability": 1},
    ],
)
def test_simulations_past_a_limit_are_refused(size):
    with pytest.raises(InvalidInput):
        call("simulate", **size)


def test_a_study_summarises_its_runs_and_is_the_same_on_any_cores():
    study = call("monte-carlo", Context(cores=lambda: 2), replications=30, seed=1)
    shorter = call("monte-carlo", Context(cores=lambda: 1), replications=10, seed=1)
    assert shorter.runs == study.runs[:20]
    pc, ges = study.summary
    shds = [run.shd for run in study.runs if run.method.name == "ges"]
    assert ges.mean.shd == pytest.approx(np.mean(shds))
    assert ges.standard_error.shd == pytest.approx(np.std(shds, ddof=1) / 30**0.5)
    assert ges.mean.ci_tests is None
    assert abs(pc.mean.ci_tests - 230.6) < 4 * pc.standard_error.ci_tests
    assert abs(pc.mean.skeleton_f1 - 0.947) < 4 * pc.standard_error.skeleton_f1


def test_a_study_that_cannot_run_says_why():
    with pytest.raises(InvalidInput, match=r"No replication.*levels"):
        call("monte-carlo", methods=[{"name": "pc", "test": "g2"}], replications=2)
