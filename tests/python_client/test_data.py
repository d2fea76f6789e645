"""Whatever holds the data gives the same graph, and a result converts to other libraries' types."""

import asyncio
import pickle
import warnings
from itertools import combinations, product

import networkx
import numpy as np
import pandas
import polars
import pytest

import sepset
from sepset import models

NAMES = ["age", "dose, mg", "pain", "sleep"]
EDGES = {("age", "pain"), ("dose, mg", "pain"), ("pain", "sleep")}
UPLOAD = ("POST", "/v1/datasets")


def rows(seed=0):
    values = np.random.default_rng(seed).normal(size=(800, 4))
    values[:, 2] += values[:, 0] - values[:, 1]
    values[:, 3] += values[:, 2]
    return values


FRAME = pandas.DataFrame(rows(), columns=NAMES, index=range(800, 0, -1))


def graph(kind, *edges, **more):
    nodes = sorted({end for edge in edges for end in edge[:2]})
    fields = [dict(zip(("source", "target", "type", "lag"), e, strict=False)) for e in edges]
    return models.GraphInput(kind=kind, nodes=nodes, edges=fields, **more)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (FRAME, {}),
        (polars.DataFrame(rows(), NAMES, orient="row"), {}),
        (rows(), {"columns": NAMES}),
        (np.asfortranarray(rows(), "f4"), {"columns": NAMES}),
        (np.rec.fromarrays(rows().T, names=NAMES), {}),
        (rows().tolist(), {"columns": NAMES}),
        (FRAME.to_csv(index=False).encode(), {}),
        (FRAME.corr(), {"n": 800}),
        (np.cov(rows().T), {"n": np.int64(800), "columns": FRAME.columns}),
    ],
    ids=[
        "pandas",
        "polars",
        "array",
        "single",
        "records",
        "lists",
        "bytes",
        "correlation",
        "covariance",
    ],
)
def test_every_kind_of_data_gives_the_graph(api, data, options):
    found = api.discover(data, "boss", **options)
    assert (found.graph.nodes, found.sample.n) == (NAMES, 800)
    assert set(found.to_networkx().edges) == EDGES


def test_an_array_keeps_its_digits_its_gaps_and_any_names(api):
    values, names = rows(), ["größe", "年齢", "it's", "a\\b"]
    values[1, 2] = np.nan
    stored = api.upload(values, columns=names)
    shown = api.preview(stored, rows=2)
    assert (stored.parsed_as.format, shown.columns) == ("npy", names)
    assert shown.rows == [values[0].tolist(), [*values[1, :2], None, values[1, 3]]]
    assert api.preview(api.upload(np.ma.masked_less(values, 9)[:3].T), rows=1).rows == [[None] * 3]


@pytest.mark.parametrize(
    ("matrix", "options"),
    [
        (FRAME.corr(), {"variables": NAMES[::-1]}),
        (FRAME.corr(), {"columns": NAMES[::-1]}),
        (FRAME.assign(other=rows(1)[:, 0]).corr(), {"exclude": ["other"]}),
        (np.corrcoef(rows().T), {"columns": NAMES, "variables": NAMES[::-1]}),
        (np.corrcoef(rows().T), {"variables": NAMES}),
    ],
)
def test_choosing_among_a_matrixs_variables_never_renames_them(api, matrix, options):
    assert set(api.discover(matrix, "boss", n=800, **options).to_networkx().edges) == EDGES


def test_events_hold_names_with_line_separators(api):
    names = ["a\N{LINE SEPARATOR}b", "c\x85d", "e", "f"]
    *_, ended = api.events(api.submit("discover", np.corrcoef(rows().T), n=800, columns=names))
    assert ended.result.graph.nodes == names


@pytest.mark.parametrize("suits_parquet", [True, False])
def test_a_frame_keeps_its_gaps_and_its_categories(api, suits_parquet):
    frame = FRAME.assign(
        site=pandas.Categorical(np.arange(800) % 8), sex=["f", "m", None, "m"] * 200
    )
    frame.iloc[:5, 0] = np.nan
    if not suits_parquet:
        frame["sleep"] = [str(frame["sleep"].iloc[0]), *frame["sleep"].iloc[1:]]
    sample = api.discover(frame).sample
    assert (sample.types["site"], sample.types["sex"]) == ("categorical", "categorical")
    assert (sample.n, sample.missing_cells) == (800, 205)


def test_a_frame_is_uploaded_once_until_it_changes_or_expires(api, calls):
    frame = FRAME.copy()
    first = api.discover(frame)
    api.discover(frame, "ges")
    assert calls.count(UPLOAD) == 1
    api.delete_dataset(api.request(first)["input"]["id"])
    assert api.discover(frame).graph == first.graph
    frame.iloc[0, 0] += 1
    api.discover(frame)
    assert calls.count(UPLOAD) == 3


def test_calls_at_the_same_time_share_one_upload(service):
    async def run():
        async with sepset.AsyncClient(service.url, trust_env=False) as api:
            results = await asyncio.gather(*(api.discover(FRAME, m) for m in ("pc", "ges", "boss")))
            return {(await api.request(result))["input"]["id"] for result in results}

    assert len(asyncio.run(run())) == 1


def test_errors_are_typed_and_name_the_columns(api):
    with pytest.raises(sepset.InvalidInput) as raised:
        api.discover(FRAME, tiers=[["agee"], ["pain"]])
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert (error.code, error.variables) == ("unknown_variables", ["agee"])
    with pytest.raises(sepset.InvalidInput, match="sample size"):
        api.discover(FRAME.corr())
    with pytest.raises(sepset.InvalidInput, match="two dimensions"):
        api.discover(FRAME["age"])
    with pytest.raises(sepset.NotFound):
        api.job("abc")


def test_a_result_draws_itself_and_becomes_a_frame(api):
    found = api.discover(FRAME)
    assert "dose, mg" in found._repr_svg_()
    assert pickle.loads(pickle.dumps(found)) == found
    for library, kind in ((None, pandas.DataFrame), ("polars", polars.DataFrame)):
        frame = found.edges_frame(library)
        assert isinstance(frame, kind)
        assert set(zip(frame["source"], frame["target"], strict=True)) == EDGES
    stability = api.bootstrap(FRAME, resamples=5)
    assert stability.edges_frame()["shares_adjacent"].tolist() == [1, 1, 1]
    assert len(stability.frame("pairs")) == len(stability.pairs)


def test_a_notebook_shows_warnings_as_text_and_the_jobs_own_picture(api):
    found = api.discover(
        FRAME.assign(**{"<same>": 1}), tiers=[["age", "dose, mg", "pain"], ["sleep"]]
    )
    page = found._repr_html_()
    assert "&lt;same&gt;" in page
    assert "<same>" not in page
    assert found._repr_svg_() in page
    assert found._repr_svg_() in api.job_graph(found).decode() == api.export(found).decode()
    effect = api.effect(found, "pain", "sleep")
    assert f"{effect.estimate:.4g}" in effect._repr_html_()


def test_a_pag_stays_one_when_it_is_sent_back(api):
    found = api.discover(FRAME, "boss_fci")
    assert set(found.edges_frame()["type"]) == {"partially_directed", "directed"}
    assert api.export(found, "dagitty").startswith(b"pag {")


def test_time_and_context_come_from_a_frames_columns(api):
    days = pandas.date_range("2024-01-01", periods=800)
    frame = FRAME.assign(day=days, next=FRAME["age"].shift() + rows(1)[:, 0]).iloc[::-1]
    edges = api.discover(frame, "boss", time={"column": "day", "lags": 1}).edges_frame()
    assert edges[edges["lag"] > 0][["source", "target"]].to_numpy().tolist() == [["age", "next"]]
    sites = FRAME.assign(site=pandas.Categorical(np.arange(800) % 2))
    assert api.discover(sites, "boss", context="site").graph.nodes == NAMES


def colliders(network):
    arrows = {(a, b) for a, b in network.edges if not network.has_edge(b, a)}
    adjacent = network.to_undirected().has_edge
    return {
        (a, b, c) for a, b in arrows for c, d in arrows if b == d and a < c and not adjacent(a, c)
    }


def test_a_dag_is_a_member_of_the_class_whenever_one_exists():
    pairs = list(combinations("ABCD", 2))
    for marks in list(product(range(4), repeat=6))[::13]:
        ways = [((a, b, "directed"), (b, a, "directed"), (a, b, "undirected")) for a, b in pairs]
        edges = [way[mark] for way, mark in zip(ways, marks, strict=True) if mark < 3]
        given = graph("pdag", *edges)
        choices = [[(a, b)] if kind == "directed" else [(a, b), (b, a)] for a, b, kind in edges]
        members = [
            set(arcs)
            for arcs in product(*choices)
            if networkx.is_directed_acyclic_graph(dag := networkx.DiGraph(arcs))
            and colliders(dag) == colliders(given.to_networkx())
        ]
        if not members:
            with pytest.raises(sepset.InvalidInput):
                given.to_dag()
            continue
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            assert set(given.to_dag().edges) in members
        assert bool(caught) == (2 in marks)


def test_a_pag_keeps_its_marks_and_is_no_dag():
    edges = ("A", "B", "partially_directed"), ("B", "C", "bidirected"), ("B", "D", "directed")
    pag = graph("pag", *edges)
    network = pag.to_networkx()
    assert set(network.edges(data="type")) == {*edges, ("C", "B", "bidirected")}
    assert network.graph["kind"] == "pag"
    with pytest.raises(sepset.InvalidInput, match="hidden"):
        pag.to_dag()


def test_lagged_edges_stay_apart():
    edges = ("A", "B", "undirected", 0), ("A", "B", "directed", 1), ("A", "A", "directed", 2)
    lagged = graph("cpdag", *edges, lags=2)
    assert set(lagged.to_networkx().edges) == {
        ("A", "B", 0),
        ("B", "A", 0),
        ("A", "B", 1),
        ("A", "A", 2),
    }
    assert lagged.edges_frame()["lag"].tolist() == [0, 1, 2]
    with pytest.raises(sepset.InvalidInput, match="lags"):
        lagged.to_dag()
