import random
from itertools import combinations, pairwise

import pytest

from core.models.errors import InvalidInput
from core.models.graph import GraphInput
from core.models.inputs import IndependencesInput
from core.runtime.context import Context
from core.stats.oracles import oracle_for
from tests.cases import marks
from tests.graphs.brute_force import (
    all_classes,
    call,
    d_separations,
    graph_of,
    parse,
    random_dag,
    subsets,
    text_of,
    union_graph,
)
from tests.searching import run


def listed(graph, max_given=None):
    found = call("independences", graph=graph, max_given=max_given)
    return {"type": "independences", **found.model_dump()}


def as_input(statements, nodes, max_given=None):
    rows = [{"x": x, "y": y, "given": sorted(given, reverse=True)} for x, y, given in statements]
    fields = {"variables": list(nodes), "statements": rows, "max_given": max_given}
    return {"type": "independences", **fields}


@pytest.mark.parametrize("max_given", [None, 0, 2])
def test_the_list_is_every_d_separation_once(max_given):
    rng = random.Random(6)
    for _ in range(15):
        dag = random_dag(rng, "ABCDEF")
        rows = listed(graph_of(dag, nodes="ABCDEF"), max_given)["statements"]
        expected = d_separations(dag, "ABCDEF", 9 if max_given is None else max_given)
        assert {(row["x"], row["y"], frozenset(row["given"])) for row in rows} == expected
        assert len(rows) == len(expected)


@pytest.mark.parametrize("nodes", ["A", "AB", "ABC", "ABCD"])
def test_both_oracles_give_every_dags_own_cpdag(nodes):
    for dags in all_classes(nodes):
        cpdag = union_graph(dags, nodes)
        from_list = run(listed(cpdag), "pc")
        assert from_list.faithful
        from_dags = [run({"type": "dag", "graph": graph_of(d, nodes=nodes)}, "pc") for d in dags]
        for found in (from_list, *from_dags):
            assert marks(found.graph) == marks(GraphInput(**cpdag))


def test_both_oracles_on_classes_of_five_nodes():
    for dags in random.Random(7).sample(all_classes("ABCDE"), 200):
        dag, expected = graph_of(dags[-1], nodes="ABCDE"), GraphInput(**union_graph(dags, "ABCDE"))
        for source in (listed(dag), {"type": "dag", "graph": dag}):
            assert marks(run(source, "pc").graph) == marks(expected)


def test_both_oracles_on_twelve_nodes():
    dag = parse("A>D D>B B>E C>E C>F D>H E>I F>I H>K I>L J>L G>J")
    for source in (listed(dag), {"type": "dag", "graph": dag}):
        expected = "A-D B-D B>E C-F C>E D-H E>I F>I G-J H-K I>L J>L"
        assert text_of(run(source, "pc").graph) == expected


@pytest.mark.parametrize("max_given", [0, 1, 2])
def test_faithful_means_that_some_dag_has_exactly_the_statements(max_given):
    nodes, rng = "ABCD", random.Random(8)
    lists = {d_separations(dags[0], nodes, max_given) for dags in all_classes(nodes)}
    possible = [
        (x, y, given)
        for x, y in combinations(nodes, 2)
        for given in subsets([v for v in nodes if v not in (x, y)])
        if len(given) <= max_given
    ]
    changed = {s ^ set(rng.sample(possible, k)) for s in lists for k in (1, 2)}
    assert changed - lists
    for statements in lists | changed:
        oracle = oracle_for(IndependencesInput(**as_input(statements, nodes, max_given)))
        assert oracle.is_faithful(Context()) == (statements in lists)


def test_an_unfaithful_list_is_reported():
    source = as_input([("A", "B", ""), ("A", "B", "C")], "ABC")
    assert run(source, "pc").faithful is False


@pytest.mark.parametrize(
    "source",
    [
        as_input([("A", "A", "")], "AB"),
        as_input([("A", "B", "B")], "AB"),
        as_input([("A", "B", "Q")], "AB"),
        {"type": "dag", "graph": parse("A-B")},
        {"type": "dag", "graph": parse("A>B B>C C>A")},
    ],
)
def test_bad_oracles_are_refused_before_any_job(source):
    with pytest.raises(InvalidInput):
        call("discover", input=source)


def test_too_long_a_list_is_refused_with_a_size_that_fits():
    chain = graph_of(list(pairwise(f"V{v}" for v in range(40))))
    with pytest.raises(InvalidInput, match=r"1,000,000 statements.*max_given 2"):
        call("independences", graph=chain)
