"""Whole searches on categorical data."""

import numpy as np
import pytest

from core.analysis.bootstrap import BOOTSTRAP
from core.io.files import read_file
from core.models.datasets import ReadOptions
from core.models.stability import BootstrapRequest
from core.runtime.context import Context
from tests.cases import REFERENCE, cases, marks, shared_file
from tests.discrete.probe import draw_child
from tests.searching import run

METHODS = ["pc", "ges", "boss"]


def table(columns, **options):
    cells = np.column_stack(list(columns.values())).astype(float)
    rows = np.where(np.isnan(cells), None, cells).tolist()
    return {"type": "table", "columns": list(columns), "rows": rows, **options}


def pairs(result):
    return {"".join(sorted((edge.source, edge.target))) for edge in result.graph.edges}


def noisy(rng, x, levels=3):
    return np.where(rng.random(len(x)) < 0.7, x, rng.integers(levels, size=len(x)))


def chain(rng, n):
    a, d = rng.integers(3, size=(2, n))
    return {"A": a, "B": (b := noisy(rng, a)), "C": noisy(rng, b), "D": d}


def test_fewer_adjacency_errors_than_pcalg():
    totals = dict.fromkeys(["pcalg", "pc", "boss"], 0)
    for case in cases("discrete").values():
        if case["truth"] is None:
            continue
        path = REFERENCE.parent / case["data"]
        context = Context()
        dataset, _ = read_file(path if path.exists() else shared_file(case["data"]), ReadOptions())
        source = {"type": "dataset", "id": context.datasets.save(dataset)}
        found = {
            "pcalg": case["pcalg"]["adapt_df_false"]["skeleton"],
            "pc": marks(run(source, "pc", context=context, test="g2").graph),
            "boss": marks(run(source, "boss", context=context, score="discrete").graph),
        }
        for method, edges in found.items():
            totals[method] += len(set(map(frozenset, edges)) ^ set(map(frozenset, case["truth"])))
    assert totals["pc"] <= totals["pcalg"]
    assert totals["boss"] < totals["pcalg"]


def test_sums_of_coins():
    right = 0
    for seed in range(20):
        a, b, c, u, v = np.random.default_rng(seed).integers(2, size=(5, 500))
        result = run(table({"A": a, "B": b, "C": c, "D": a + b + c + u, "E": a + b + v}), "pc")
        right += {"".join(arrow) for arrow in marks(result.graph)} == {"AD", "BD", "CD", "AE", "BE"}
    assert right >= 16


@pytest.mark.parametrize("method", METHODS)
def test_a_logical_or_keeps_its_child(method):
    rng = np.random.default_rng(1)
    a, b = rng.random((2, 3000)) < 0.3
    columns = {"A": a, "B": b, "E": a | b, "X": noisy(rng, a | b, 2)}
    assert pairs(run(table(columns), method)) == {"AE", "BE", "EX"}


@pytest.mark.parametrize("method", METHODS)
def test_a_handful_of_rows_makes_no_edge(method):
    a, b = np.random.default_rng(0).integers(2, size=(2, 1000))
    a[:4] = b[:4] = 2
    result = run(table({"A": a, "B": b, "C": a == 2}), method)
    assert not result.graph.edges
    assert "rare_levels" in [warning.code for warning in result.warnings]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_neither_labels_nor_column_order_matter(method, gaps):
    rng = np.random.default_rng(1)
    columns = list(rng.integers(3, size=(2, 400)))
    for _ in range(8):
        i, j = rng.choice(len(columns), 2, replace=False)
        columns.append(draw_child(rng, 3, 3 * columns[i] + columns[j], 0.7))
    codes = np.where(rng.random((10, 400)) < gaps, 3, columns)
    first, second = (
        run(
            table({f"V{v}": np.append(rng.permutation(3), np.nan)[codes[v]] for v in order}), method
        )
        for order in (range(10), rng.permutation(10))
    )
    assert marks(first.graph) == marks(second.graph) != set()
    assert first.stats.bic == pytest.approx(second.stats.bic)


@pytest.mark.parametrize("method", METHODS)
def test_gaps_in_a_mediator_make_no_edge(method):
    rng = np.random.default_rng(2)
    columns = chain(rng, 20_000)
    columns["B"] = np.where(
        rng.random(20_000) < 0.2 + 0.3 * (columns["A"] == 0), np.nan, columns["B"]
    )
    assert pairs(run(table(columns), method)) == {"AB", "BC"}


@pytest.mark.parametrize("method", METHODS)
def test_weights_undo_selection(method):
    rng = np.random.default_rng(3)
    columns = chain(rng, 8000)
    chance = np.where(columns["A"] == columns["D"], 0.9, 0.3)
    kept = rng.random(8000) < chance
    sampled = {name: values[kept] for name, values in (columns | {"w": 1 / chance}).items()}
    assert "AD" in pairs(run(table(sampled, variables=list("ABCD")), method))
    assert pairs(run(table(sampled, weights="w"), method)) == {"AB", "BC"}


@pytest.mark.parametrize("method", METHODS)
def test_a_whole_survey(method):
    rng = np.random.default_rng(4)
    columns = {name: values.repeat(5) for name, values in chain(rng, 800).items()}
    columns |= {f"C{draw}": noisy(rng, columns["C"]) for draw in range(3)}
    columns |= {"school": np.arange(4000) // 5, "w": rng.lognormal(0, 0.3, 4000)}
    del columns["C"]
    columns["A"] = np.where(rng.random(4000) < 0.05, np.nan, columns["A"])
    design = {"weights": "w", "clusters": "school", "plausible_values": {"C": ["C0", "C1", "C2"]}}
    result = run(table(columns, **design), method)
    assert pairs(result) == {"AB", "BC"}
    assert 600 < result.sample.n_eff < 1600


@pytest.mark.parametrize("scheme", ["rows", "subsample", "design", "parametric"])
@pytest.mark.parametrize("method", ["pc", "ges"])
def test_bootstrap(scheme, method):
    columns = chain(np.random.default_rng(5), 1500) | {"school": np.arange(1500) // 10}
    options = {"clusters": "school"} if scheme == "design" else {"variables": list("ABCD")}
    request = BootstrapRequest(
        input=table(columns, **options), method={"name": method}, scheme=scheme, resamples=20
    )
    result = BOOTSTRAP.run(request, Context())
    stable = {"".join(sorted((p.source, p.target))) for p in result.pairs if p.adjacent > 0.6}
    assert (stable, result.failed_resamples) == ({"AB", "BC"}, 0)
