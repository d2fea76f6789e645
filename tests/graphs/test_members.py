import random
from itertools import combinations, islice, pairwise
from math import factorial

import pytest

from core.graph.pdag.members import class_of, reversals
from core.models.errors import InvalidInput
from core.models.graph import GraphInput
from tests.graphs.brute_force import (
    all_classes,
    arrows_of,
    call,
    colliders,
    graph_of,
    parse,
    random_class,
    random_dag,
    union_graph,
)


def names(p):
    return [f"V{v:04}" for v in range(p)]


def count(graph):
    return call("members", graph=graph, limit=0).count


def test_every_class_on_four_nodes_is_counted_and_listed():
    for dags in all_classes("ABCD"):
        graph = union_graph(dags, "ABCD")
        assert count(graph) == len(dags)
        assert set(map(arrows_of, call("members", graph=graph).dags)) == set(dags)


def test_random_cpdags_and_mpdags_match_brute_force():
    rng = random.Random(1)
    for _ in range(120):
        dags = random_class(rng, "ABCDEF")
        graph = union_graph(dags, "ABCDEF")
        found = call("members", graph=graph)
        listed = set(map(arrows_of, found.dags))
        assert count(graph) == found.count == len(dags)
        assert listed <= dags
        assert len(listed) == len(found.dags) == min(len(dags), 100)
        assert found.truncated == (len(dags) > 100)


def test_counting_and_listing_agree_on_larger_graphs():
    rng, sizes = random.Random(2), []
    for _ in range(150):
        dag = random_dag(rng, "ABCDEFGHIJ")
        known = {*rng.sample(sorted(dag), rng.choice([0, 1, 2, 4]))}
        known |= {(end, v) for a, v, b in colliders(dag) for end in (a, b)}
        graph = graph_of(known, dag - known)
        sizes.append(len(list(islice(reversals(class_of(GraphInput(**graph))), 1000))))
        assert min(count(graph), 1000) == sizes[-1]
    assert sum(50 < size < 1000 for size in sizes) > 20


@pytest.mark.parametrize("p", [20, 200])
def test_a_clique_has_a_member_for_each_order(p):
    found = call("members", graph=graph_of(lines=list(combinations(names(p), 2))), limit=3)
    assert (found.count, len(found.dags), found.truncated) == (factorial(p), 3, True)
    assert f'"count":{factorial(p)},' in found.model_dump_json()


def test_tiers_within_a_large_clique_are_counted():
    early, late, free = names(41)[:20], names(41)[20:40], names(41)[40]
    lines = [*combinations(early, 2), *combinations(late, 2), *((v, free) for v in early + late)]
    arrows = [(a, b) for a in early for b in late]
    assert count(graph_of(arrows, lines)) == factorial(20) ** 2 * 41


def test_an_irregular_order_of_a_large_clique_is_listed_but_not_counted(monkeypatch):
    monkeypatch.setattr("core.graph.pdag.counting.MAX_ORDER_STEPS", 1000)
    nodes = names(20)
    zigzag = {(a, b) if at % 2 else (b, a) for at, (a, b) in enumerate(pairwise(nodes))}
    lines = set(combinations(nodes, 2)) - set(pairwise(nodes))
    found = call("members", graph=graph_of(zigzag, lines), limit=2)
    assert (found.count, len(found.dags), found.truncated) == (None, 2, True)


def test_a_long_chain_and_a_large_star_have_a_member_for_each_root():
    nodes = names(5000)
    assert count(graph_of(lines=list(pairwise(nodes)))) == 5000
    assert count(graph_of(lines=[(nodes[0], v) for v in nodes[1:]])) == 5000


def test_a_directed_graph_is_its_only_member():
    found = call("members", graph=parse("A>B B>C"))
    assert [(dag.kind, arrows_of(dag)) for dag in found.dags] == [("dag", {("A", "B"), ("B", "C")})]


@pytest.mark.parametrize(
    ("text", "reason"),
    [("A>B B>C C>A", "the cycle"), ("A-B B-C C-D D-A", "collider"), ("A>B B-C D>C", "collider")],
)
def test_a_graph_without_members_is_refused_with_the_reason(text, reason):
    with pytest.raises(InvalidInput, match=reason):
        call("members", graph=parse(text))
    with pytest.raises(InvalidInput, match=reason):
        call("adjustment", graph=parse(text), treatment="A", outcome="B")
