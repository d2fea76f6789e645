"""What every search promises: a valid class, whatever the column order, units or cores."""

import numpy as np
import pytest

from core.graph.named import from_model
from core.graph.pdag.equivalence import cpdag_of, extension, kind_of
from core.graph.pdag.graph import from_marks
from core.models.errors import Stopped
from core.runtime.context import Context
from tests.cases import cases, marks, matrix_input, textbook_replications
from tests.core.test_pcalg import pcalgs_shd, total_shd
from tests.searching import (
    covariance_input,
    mixing,
    population_input,
    random_weights,
    run,
    sampled_input,
)

every_search = pytest.mark.parametrize("name", ["pc", "ges", "boss"])
CASES = [*cases("gaussian").values(), *textbook_replications()]


def shuffled(rng, covariance, names, n):
    order, units = rng.permutation(len(names)), 10.0 ** rng.integers(-9, 10, len(names))
    matrix = (covariance * np.outer(units, units))[order][:, order]
    return covariance_input(matrix, n, [names[v] for v in order])


def findings(result):
    edges = {(frozenset((e.source, e.target)), e.reason) for e in result.graph.edges}
    return marks(result.graph), edges, result.conflicts


@every_search
def test_a_valid_cpdag_for_any_column_order_and_units(name):
    rng = np.random.default_rng(0)
    for case in CASES:
        result = run(matrix_input(case), name)
        assert result.graph.kind == kind_of(from_model(result.graph)) == "cpdag"
        other = shuffled(rng, np.array(case["correlation"]), case["variables"], case["n"])
        assert findings(run(other, name)) == findings(result), case["name"]


@every_search
def test_exact_ties_go_by_name_not_by_column(name):
    rng, names = np.random.default_rng(0), list("ABCDEFG")
    ring = np.roll(np.eye(7), 1, axis=0)
    covariance = np.linalg.inv(np.eye(7) - 0.4 * (ring + ring.T))
    covariance = (covariance + covariance.T) / 2
    results = [run(shuffled(rng, covariance, names, 2000), name) for _ in range(10)]
    assert all(marks(result.graph) == marks(results[0].graph) for result in results)


@every_search
def test_the_population_covariance_gives_the_true_class(name):
    for seed in range(30):
        weights = random_weights(np.random.default_rng(seed), 9, 0.3)
        found = from_model(run(population_input(weights, 10**11), name).graph)
        assert np.array_equal(found.marks, cpdag_of(from_marks(weights != 0)).marks), seed


@pytest.mark.parametrize(("name", "p"), [("pc", 450), ("ges", 820), ("boss", 60)])
def test_threads_change_nothing(name, p):
    rng = np.random.default_rng(1)
    source = sampled_input(rng, random_weights(rng, p, 4 / p), 1000)
    options = {"include": ["separating_sets"]} if name == "pc" else {"penalty": 2}
    one, four = (
        run(source, name, context=Context(cores=lambda n=cores: n), **options) for cores in (1, 4)
    )
    one.stats.seconds = four.stats.seconds
    assert one == four


@every_search
def test_a_raised_stop_flag_ends_the_search(name):
    context = Context(progress=lambda *_: context.stop.fill(1))
    with pytest.raises(Stopped):
        run(matrix_input(CASES[-1]), name, context=context)


@every_search
def test_one_variable_or_none_related(name):
    for p in (1, 2, 3):
        assert run(covariance_input(np.eye(p), 100), name).graph.edges == []


def test_boss_makes_a_fifth_of_pcalgs_errors():
    best = min(pcalgs_shd("pc_default"), pcalgs_shd("ges_default"))
    assert total_shd(lambda case: marks(run(matrix_input(case), "boss").graph)) <= best / 5


def test_boss_recovers_a_dense_graph():
    rng = np.random.default_rng(0)
    weights = random_weights(rng, 25, 0.5)
    found = from_model(run(sampled_input(rng, weights, 20_000), "boss").graph)
    assert (found.marks != cpdag_of(from_marks(weights != 0)).marks).sum() <= 4


@pytest.mark.parametrize("name", ["ges", "boss"])
@pytest.mark.parametrize("most", [0, 1, 2])
def test_max_parents_bounds_every_member(name, most):
    case = cases("gaussian")["sim_26_p20_n2000_mixed"]
    dag = extension(from_model(run(matrix_input(case), name, max_parents=most).graph))
    assert dag.marks.sum(axis=0).max() == most


def test_the_default_penalty_is_stricter_with_more_variables_than_rows():
    rows = np.random.default_rng(0).standard_normal((20, 30))
    assert run(covariance_input(np.cov(rows.T), 20), "ges").method.penalty == pytest.approx(
        1 + 2 * np.log(30) / np.log(20)
    )
    assert run(covariance_input(np.eye(3), 20), "ges").method.penalty == 1


@every_search
def test_strength_is_the_partial_correlation_given_both_ends_parents(name):
    rng = np.random.default_rng(3)
    source = sampled_input(rng, random_weights(rng, 10, 0.4), 3000)
    graph = run(source, name).graph
    assert graph.edges
    for edge in graph.edges:
        ends = [edge.source, edge.target]
        parents = {e.source for e in graph.edges if e.type == "directed" and e.target in ends}
        columns = [graph.nodes.index(name) for name in [*ends, *(parents - set(ends))]]
        precision = np.linalg.inv(np.array(source["matrix"])[np.ix_(columns, columns)])
        expected = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
        assert edge.strength == pytest.approx(expected)


@every_search
def test_each_arrow_has_its_reason(name):
    weights = np.zeros((6, 6))
    weights[0, 2] = weights[1, 2] = weights[2, 3] = weights[4, 5] = 0.7
    edges = run(population_input(weights), name).graph.edges
    assert [edge.reason for edge in edges] == ["collider", "collider", "propagated", None]


@pytest.mark.parametrize("name", ["pc", "ges"])
def test_a_hidden_factor_ends_by_the_work_budget(name):
    weights = np.zeros((27, 27))
    weights[0, 1:] = np.linspace(0.6, 1, 26)
    covariance = (mixing(weights).T @ mixing(weights))[1:, 1:]
    result = run(covariance_input(covariance, 10**7), name)
    assert len(result.graph.edges) == 26 * 25 // 2
    assert result.graph.kind == "cpdag"
    assert [warning.code for warning in result.warnings] == ["search_truncated"]
