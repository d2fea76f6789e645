import random
from itertools import pairwise, permutations

import pytest

from core.graph.pdag.members import class_of, parent_sets
from core.models.errors import InvalidInput
from core.models.graph import GraphInput
from tests.graphs.brute_force import (
    call,
    graph_of,
    least,
    parse,
    random_class,
    union_graph,
    valid_sets,
)

NODES = "ABCDEF"


def test_sets_are_those_valid_in_every_member():
    rng = random.Random(2)
    classes = [random_class(rng, NODES) for _ in range(40)]
    for dags in (dags for dags in classes if len(dags) <= 30):
        for x, y in rng.sample(list(permutations(NODES, 2)), 6):
            valid = set.intersection(*(valid_sets(dag, NODES, x, y) for dag in dags))
            found = call("adjustment", graph=union_graph(dags, NODES), treatment=x, outcome=y)
            assert found.identifiable == bool(valid)
            assert set(map(frozenset, found.minimal_sets)) == least(valid)
            assert found.optimal_set is None or frozenset(found.optimal_set) in valid


def test_minimal_sets_of_sparse_dags_match_brute_force():
    rng, nodes, most = random.Random(3), "ABCDEFGHI", 0
    for _ in range(40):
        dag = {(a, b) for a, b in permutations(nodes, 2) if a < b and rng.random() < 0.3}
        found = call("adjustment", graph=graph_of(dag, nodes=nodes), treatment="H", outcome="I")
        assert set(map(frozenset, found.minimal_sets)) == least(valid_sets(dag, nodes, "H", "I"))
        most = max(most, len(found.minimal_sets))
    assert most > 3


def test_parent_sets_are_those_of_the_members():
    rng = random.Random(4)
    for _ in range(60):
        dags = random_class(rng, NODES)
        whole = class_of(GraphInput(**union_graph(dags, NODES)))
        for v, name in enumerate(NODES):
            found = [sorted(NODES[u] for u in parents) for parents in parent_sets(whole, v)]
            expected = {tuple(sorted(a for a, b in dag if b == name)) for dag in dags}
            assert sorted(map(tuple, found)) == sorted(expected)


def test_the_arrows_of_a_dag_are_honoured():
    found = call("adjustment", graph=parse("Z>X Z>Y X>Y"), treatment="X", outcome="Y")
    assert (found.identifiable, found.optimal_set, found.minimal_sets) == (True, ["Z"], [["Z"]])


def test_an_open_direction_is_named():
    found = call("adjustment", graph=parse("X-M M-Y"), treatment="X", outcome="Y")
    assert not found.identifiable
    assert "X - M" in found.explanation


def test_a_long_back_door_has_too_many_minimal_sets_to_list():
    chain = [f"V{v}" for v in range(2000)]
    graph = graph_of([*pairwise([*chain, "X"]), (chain[0], "Y"), ("X", "Y")])
    found = call("adjustment", graph=graph, treatment="X", outcome="Y")
    assert (found.optimal_set, len(found.minimal_sets), found.truncated) == (["V0"], 100, True)


@pytest.mark.parametrize(("outcome", "message"), [("Q", "Unknown"), ("X", "both")])
def test_the_outcome_must_be_another_node(outcome, message):
    with pytest.raises(InvalidInput, match=message):
        call("adjustment", graph=parse("X>Y"), treatment="X", outcome=outcome)
