"""Directions from non-Gaussian noise and from curvature."""

import numpy as np
import pytest
from scipy.signal import lfilter

from benchmarks.worlds import world
from core.models.errors import InvalidInput
from tests.data.making import stored
from tests.graphs.brute_force import call
from tests.searching import covariance_input, run


def found(columns, method="boss", knowledge=None, orient="asymmetry", **options):
    source, context = stored(columns, **options)
    return run(source, method, knowledge, context=context, orient=orient).graph


def arrows(graph):
    return {(e.source, e.target): e.reason for e in graph.edges if e.type == "directed"}


def columns_of(drawn):
    return dict(zip(drawn.names, drawn.values, strict=True))


def chain(n=2000):
    a, b, c = np.random.default_rng(0).uniform(-1, 1, (3, n))
    return {"C": a + b + c, "A": a, "B": a + b}


@pytest.mark.parametrize("method", ["pc", "ges", "boss"])
def test_uniform_noise_directs_a_chain(method):
    graph = found(chain(), method)
    assert arrows(graph) == {("A", "B"): "asymmetry", ("B", "C"): "asymmetry"}
    assert graph.kind == "mpdag"
    assert not arrows(found(chain(), method, orient=None))


def test_a_curve_directs_a_pair_with_gaussian_noise():
    a, noise = np.random.default_rng(0).standard_normal((2, 2000))
    assert arrows(found({"B": np.tanh(2 * a) + 0.3 * noise, "A": a})) == {("A", "B"): "asymmetry"}


@pytest.mark.parametrize("seed", range(3))
def test_a_complete_graph_is_directed_despite_its_common_causes(seed):
    drawn = world("linear with other noise", seed, n_variables=4, n_edges=6)
    source, context = stored(columns_of(drawn))
    # At this level no edge is removed.
    graph = run(source, "pc", context=context, alpha=1 - 1e-9, orient="asymmetry").graph
    assert len(graph.edges) == 6
    assert arrows(graph).keys() == {(drawn.names[u], drawn.names[v]) for u, v, *_ in drawn.arcs}


@pytest.mark.parametrize("name", ["linear Gaussian", "skewed", "outliers", "five-point items"])
@pytest.mark.parametrize("seed", range(3))
def test_gaussian_causes_direct_nothing_however_they_are_recorded(name, seed):
    columns = columns_of(world(name, seed, n_variables=8, n_edges=6))
    plain = found(columns, orient=None)
    assert len(arrows(plain)) < len(plain.edges)
    assert found(columns) == plain


def test_knowledge_outranks_asymmetry():
    graph = found(chain(), knowledge={"tiers": [["C"], ["A", "B"]]})
    assert arrows(graph) == {("C", "B"): "knowledge", ("B", "A"): "propagated"}


def test_weights_and_gaps_are_allowed_for():
    rng = np.random.default_rng(0)
    a, noise = rng.standard_normal((2, 8000))
    chance = np.where(a + noise > 0.5, 0.9, 0.2)
    taken = rng.random(8000) < chance
    columns = {"A": a[taken], "B": (a + noise)[taken]}
    assert not arrows(found(columns | {"w": 1 / chance[taken]}, weights="w"))
    gappy = {name: np.where(rng.random(2000) < 0.1, np.nan, own) for name, own in chain().items()}
    assert arrows(found(gappy)).keys() == {("A", "B"), ("B", "C")}


def test_each_resample_has_its_own_asymmetry():
    a, noise = np.random.default_rng(0).uniform(-1, 1, (2, 200))
    source, context = stored({"A": a, "B": a + noise})
    method = {"name": "pc", "orient": "asymmetry"}
    (pair,) = call("bootstrap", context, input=source, method=method, resamples=30).pairs
    assert 0 < pair.forward < 1
    assert pair.backward == 0


def test_series_and_contexts_show_only_real_asymmetry():
    rng = np.random.default_rng(0)
    a, noise = lfilter([1], [1, -0.95], rng.standard_normal((2, 2000)))
    assert not arrows(found({"A": a, "B": a + noise}))
    lagged = found(chain(), time={"lags": 1})
    assert arrows(lagged) == {("A", "B"): "asymmetry", ("B", "C"): "asymmetry"}
    site = {"site": rng.integers(2, size=2000)}
    assert arrows(found(chain() | site, context="site")) == arrows(lagged)


def test_a_matrix_is_refused():
    with pytest.raises(InvalidInput, match="Rows of data are needed"):
        run(covariance_input(np.eye(2), 100), "pc", orient="asymmetry")


def test_measurements_among_many_categories_are_directed():
    codes = np.random.default_rng(1).integers(2, size=(12, 2000))
    columns = chain() | {f"K{k}": column for k, column in enumerate(codes)}
    source = {
        "type": "table",
        "columns": [*columns],
        "rows": np.array([*columns.values()]).T.tolist(),
    }
    assert arrows(run(source, "boss", orient="asymmetry").graph)["A", "B"] == "asymmetry"
