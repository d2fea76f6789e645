"""What `auto` chooses, and that the choice can be named."""

import itertools

import numpy as np
import pytest
from scipy.signal import lfilter

from benchmarks.accuracy import REAL, adjacency_errors, known_case, our_marks, shd, simulated_case
from benchmarks.workloads import Shape, draw
from core.analysis.bootstrap import bootstrap
from core.analysis.compare import compare
from core.analysis.discover import discover
from core.graph.named import from_model
from core.models.discovery import DiscoverRequest
from core.models.evaluation import CompareRequest
from core.models.stability import BootstrapRequest
from core.search.auto.screen import look_straight, margins_of
from core.stats.registry import bind_score, bind_test
from tests.cases import shared_file
from tests.data.making import refusal, sample_of, stored
from tests.searching import covariance_input, run

# For each world: the score, whether it is on ranks, and the most errors that boss may make.
EXPECTED = {
    "linear Gaussian": ("gaussian", False, 1),
    "skewed": ("spearman", True, 2),
    "outliers": ("spearman", True, 2),
    "five-point items": ("mixed", False, 3),
    "curved": ("spline", False, 2),
    "linear with other noise": ("gaussian", False, 2),
    "curved with other noise": ("spline", True, 5),
}


def search(columns, name="boss", source=(), **options):
    data, context = stored(columns, **dict(source))
    return run(data, name, context=context, **options)


def columns_of(case):
    return dict(zip(case.names, case.rows.T, strict=True))


def errors(result, case):
    return shd(from_model(result.graph).marks, case)


def pairs(result):
    return {"".join(sorted(edge.source + edge.target)) for edge in result.graph.edges}


def series(memory, seed, n=1000):
    return lfilter([1], [1, -memory], np.random.default_rng(seed).normal(size=(10, n)))


def bent_chain(n=1500, seed=0):
    """A -> B -> C, where A and B are uncorrelated."""
    a, b, c = np.random.default_rng(seed).normal(size=(3, n))
    b = a**2 + b
    return {"A": a, "B": b, "C": np.abs(b - 1) + c}


@pytest.mark.parametrize("world", EXPECTED)
def test_each_world_gets_its_form_and_its_graph(world):
    score, ranks, most = EXPECTED[world]
    cases = [simulated_case(world, seed) for seed in (0, 1, 3)]
    results = [search(columns_of(case)) for case in cases]
    assert {(r.method.score, r.method.ranks) for r in results} == {(score, ranks)}
    assert np.mean(list(map(errors, results, cases))) <= most


@pytest.mark.parametrize("name", ["pc", "ges", "boss", "fci", "boss_fci"])
@pytest.mark.parametrize("world", ["outliers", "five-point items", "curved with other noise", "AR"])
def test_the_method_of_a_result_gives_its_graph_again(world, name):
    if world == "AR":
        columns = dict(zip("ABCDEFGHIJ", series(0.9, 0, 400).cumsum(axis=0), strict=True))
    else:
        columns = columns_of(simulated_case(world, 0, n_variables=8, n_edges=9, n=800))
    first = search(columns, name)
    again = search(columns, **first.method.model_dump())
    assert (again.graph, again.method) == (first.graph, first.method)
    assert first.sample.choice.startswith("`auto` used")
    assert again.sample.choice is None


@pytest.mark.parametrize("name", ["pc", "ges"])
def test_pc_and_ges_follow_curves(name):
    cases = [simulated_case("curved", seed) for seed in range(3)]
    assert np.mean([errors(search(columns_of(case), name), case) for case in cases]) <= 6


def test_a_named_score_does_not_adapt():
    result = search(bent_chain(), score="gaussian", ranks=True)
    assert (result.method.ranks, result.method.serial, result.method.inflation) == (False, False, 1)
    assert result.graph == search(bent_chain(), score="gaussian").graph
    assert pairs(result) != pairs(search(bent_chain())) == {"AB", "BC"}


def test_the_spline_score_is_that_of_the_best_least_squares_fit():
    columns = columns_of(simulated_case("curved", 0, n_variables=5, n_edges=7, n=600))
    moments = sample_of(columns, "curves").statistics
    values, offsets = moments.completions.columns.values, moments.offsets
    score = bind_score("spline", moments)

    def cost(v, parents, curved):
        ends = [
            offsets[u + 1] if bends else offsets[u] + 1
            for u, bends in zip(parents, curved, strict=True)
        ]
        used = np.concatenate(list(map(np.arange, offsets[parents], ends)))
        child = values[offsets[v]]
        squares = np.linalg.lstsq(np.vstack((np.ones(600), values[used])).T, child)[1][0]
        return 600 * np.log(squares / 600 / child.var()) + len(used) * np.log(600)

    for v in range(5):
        for parents in map(list, itertools.combinations(set(range(5)) - {v}, 2)):
            best = min(cost(v, parents, c) for c in itertools.product([False, True], repeat=2))
            assert score(v, parents) == pytest.approx(best, abs=0.1)
            assert score(v, parents[::-1]) == score(v, parents)


def test_the_spline_test_is_symmetric_and_sees_a_square():
    test = bind_test("spline", sample_of(bent_chain(), "curves").statistics)
    assert test(0, 1).p_value < 1e-50
    assert test(0, 2, [1]).p_value > 0.01
    assert test(0, 2, [1]).z == pytest.approx(test(2, 0, [1]).z)


@pytest.mark.parametrize("name", ["pc", "boss"])
def test_curves_are_found_with_a_design_a_category_and_gaps(name):
    rng, columns = np.random.default_rng(1), bent_chain()
    columns["G"] = rng.integers(3, size=1500)
    columns["C"] = columns["C"] + np.array([0, 1, -1])[columns["G"]]
    columns["B"][rng.random(1500) < 0.1] = np.nan
    columns |= {"w": rng.uniform(1, 2, 1500), "school": np.arange(1500) // 15}
    result = search(columns, name, {"weights": "w", "clusters": "school"})
    assert pairs(result) == {"AB", "BC", "CG"}
    assert result.sample.types["G"] == "categorical"


def test_a_bootstrap_resamples_the_chosen_form():
    source, context = stored(bent_chain())
    result = bootstrap(BootstrapRequest(input=source, method="boss", resamples=10, seed=3), context)
    assert {p.source + p.target for p in result.pairs if p.adjacent == 1} == {"AB", "BC"}
    assert (result.method.score, result.seed) == ("spline", 3)


@pytest.mark.parametrize("memory", [0.9, 1])
@pytest.mark.parametrize("name", ["pc", "ges", "boss"])
def test_unrelated_series_get_hardly_an_edge(memory, name):
    tables = [dict(zip("ABCDEFGHIJ", series(memory, seed), strict=True)) for seed in range(5)]
    assert np.mean([len(search(columns, name).graph.edges) for columns in tables]) <= 1


def test_related_series_keep_their_edges_and_counters_are_series_too():
    a, b, c = series(1, 0)[:3]
    assert pairs(search({"A": a, "B": a + b, "C": a + b + c})) == {"AB", "BC"}
    totals = np.exp(series(0, 0, 400)[:4]).cumsum(axis=1)
    assert not search(dict(zip("ABCD", totals, strict=True))).graph.edges


@pytest.mark.parametrize("world", ["linear Gaussian", "five-point items", "curved"])
def test_sorting_the_rows_changes_nothing(world):
    case = simulated_case(world, 0, n_variables=8, n_edges=12)
    plain = search(columns_of(case), "pc")
    for keys in ([0], [5], [2, 3]):
        rows = case.rows[np.lexsort(case.rows[:, keys].T)]
        result = search(columns_of(case._replace(rows=rows)), "pc")
        assert result.method == plain.method
        assert np.array_equal(from_model(result.graph).marks, from_model(plain.graph).marks)


@pytest.mark.parametrize("levels", [3, 6])
def test_random_tables_stay_tables_when_numbered(levels):
    rows, _ = draw(Shape(8, 2, rows=3000, levels=levels), 0)
    result = search(dict(zip("ABCDEFGH", rows.T, strict=True)))
    assert result.method.score == "discrete"
    assert set(result.sample.types.values()) == {"categorical"}


def test_declared_categories_get_no_trend():
    case = simulated_case("five-point items", 0, n_variables=5, n_edges=5)
    result = search(columns_of(case), source={"types": {"V0": "categorical"}})
    assert "V0" not in result.method.trends
    assert (result.sample.types["V0"], result.sample.types["V1"]) == ("categorical", "ordinal")


def test_a_column_and_its_logarithm_are_not_refused_for_their_ranks():
    columns = columns_of(simulated_case("skewed", 0, n_variables=6, n_edges=6))
    assert search(columns | {"log": np.log(columns["V0"])}).method.ranks is False


def test_options_that_cannot_apply_are_refused():
    matrix = covariance_input(np.eye(3), 100)
    assert refusal(run, matrix, "boss", score="spline")[0] == "needs_rows"
    assert refusal(run, matrix, "pc", serial=True)[0] == "needs_rows"
    assert refusal(search, bent_chain(), trends=["Z"]) == ("unknown_variables", ["Z"])


def test_defaults_grow_with_the_number_of_variables():
    small, middle, large = (covariance_input(np.eye(p), 1000) for p in (10, 30, 200))
    assert [run(source, "pc").method.alpha for source in (middle, large)] == [0.01, 0.0025]
    penalties = [run(source, "ges").method.penalty for source in (small, middle, large)]
    assert 1 == penalties[0] < penalties[1] < penalties[2] == run(large, "boss").method.penalty


def test_a_name_is_short_for_a_method_and_a_result_records_its_making():
    matrix, knowledge = covariance_input(np.eye(3), 100), {"tiers": [["V0"], ["V1"]]}
    short = DiscoverRequest(input=matrix, method="boss")
    assert short == DiscoverRequest(input=matrix, method={"name": "boss"})
    result = run(matrix, "boss", knowledge, seed=4)
    assert (result.seed, result.knowledge.tiers) == (4, knowledge["tiers"])


def test_real_graphs():
    cases = [known_case(shared_file("data/known"), name) for name in REAL]
    wrong, f1 = np.transpose([adjacency_errors(our_marks(case, "boss"), case) for case in cases])
    assert wrong.sum() <= 200
    assert f1.mean() >= 0.56


def test_a_wide_table_looks_bent_only_if_it_is():
    tables = [draw(Shape(300, 3), seed)[0].T.copy() for seed in range(12)]
    assert all(look_straight(values, margins_of(values)) for values in tables)
    values = tables[0]
    values[0] += 0.3 * values[0].std() * (values[1] / values[1].std()) ** 2
    assert not look_straight(values, margins_of(values))


def test_compared_methods_choose_as_each_would_alone():
    case, methods = simulated_case("skewed", 0), ["pc", "boss", {"name": "ges", "ranks": False}]
    source, context = stored(dict(zip(case.names, case.rows.T, strict=True)))
    together = compare(CompareRequest(input=source, methods=methods), context).results
    alone = [discover(DiscoverRequest(input=source, method=each), context) for each in methods]
    assert [(r.method, r.graph) for r in together] == [(r.method, r.graph) for r in alone]
    assert [r.method.ranks for r in together] == [True, True, False]
