import random
from itertools import permutations

import pytest

from core.graph.knowledge.constraints import constraints_from
from core.models.errors import InvalidInput
from core.models.graph import GraphInput
from core.models.knowledge import Knowledge
from tests.cases import cases, marks, matrix_input
from tests.graphs.brute_force import (
    as_knowledge,
    call,
    parse,
    random_class,
    text_of,
    union_graph,
)
from tests.searching import run

NODES = "ABCDEF"
PISA_TIERS = [["GENDER", "IMMIG"], ["HISEI", "HOMEPOS"], ["GRADE"], ["MATH"]]


def overridden(text, **knowledge):
    found = call("orient", graph=parse(text), knowledge=knowledge, on_conflict="override")
    return text_of(found.graph), [(c.code, "".join(c.variables)) for c in found.conflicts]


def random_knowledge(rng):
    pairs, order = list(permutations(NODES, 2)), rng.sample(NODES, 4)
    return {
        "tiers": rng.choice([[], [], [order[:1], order[1:2]], [order[:2], order[2:]]]),
        "required": as_knowledge(rng.sample(pairs, rng.choice([0, 0, 1, 2]))),
        "forbidden": as_knowledge(rng.sample(pairs, rng.choice([0, 2, 4, 9]))),
        "nonadjacent": rng.sample(pairs, rng.choice([0, 0, 0, 1])),
    }


def test_the_result_is_the_members_that_honour_the_knowledge_or_a_reported_repair():
    rng, outcomes = random.Random(5), set()
    for _ in range(200):
        dags, knowledge = random_class(rng, NODES), random_knowledge(rng)
        try:
            known = constraints_from(Knowledge(**knowledge), NODES)
        except InvalidInput:
            continue
        allowed, required = (
            {(a, b) for a, b in permutations(NODES, 2) if cells[NODES.index(a), NODES.index(b)]}
            for cells in (known.allowed, known.required)
        )
        request = {"graph": union_graph(dags, NODES), "knowledge": knowledge}
        found = call("orient", **request, on_conflict="override")
        assert required <= marks(found.graph) <= allowed
        assert found.graph.kind != "pdag"
        fitting = [dag for dag in dags if required <= dag <= allowed]
        assert bool(found.conflicts) == (not fitting)
        if fitting:
            assert marks(found.graph) == marks(GraphInput(**union_graph(fitting, NODES)))
            assert call("orient", **request) == found
        else:
            with pytest.raises(InvalidInput, match="override"):
                call("orient", **request)
        outcomes.add(bool(fitting))
    assert outcomes == {True, False}


@pytest.mark.parametrize("colliders", ["max_p", "sepset"])
def test_tiers_leave_one_pisa_edge_undirected(colliders):
    source = matrix_input(cases("gaussian")["pisa_table_19_2"])
    graph = run(source, "pc", colliders=colliders).graph
    request = {"graph": graph.model_dump(), "knowledge": {"tiers": PISA_TIERS}}
    found = call("orient", **request, on_conflict="override")
    assert [edge for edge in text_of(found.graph).split() if "-" in edge] == ["HISEI-HOMEPOS"]
    tier = {name: at for at, names in enumerate(PISA_TIERS) for name in names}
    arrows = [[e.source, e.target] for e in graph.edges if e.type == "directed"]
    overruled = [c.variables for c in found.conflicts if c.code == "arrow_overruled"]
    assert overruled == [[a, b] for a, b in arrows if tier[a] > tier[b]] != []


def test_each_kind_of_conflict_is_resolved_and_listed():
    assert overridden("A>B", tiers=[["B"], ["A"]]) == ("B>A", [("arrow_overruled", "AB")])
    assert overridden("A-B B-C", nonadjacent=[["A", "B"]]) == ("B-C", [("edge_removed", "AB")])
    added = overridden("A-B B-C", required=as_knowledge(["AC"]))
    assert added == ("A-B A>C B-C", [("edge_added", "AC")])
    collider = overridden("A-B B-C", tiers=[["A", "C"], ["B"]])
    assert collider == ("A>B C>B", [("collider_forced", "ABC")])


def test_a_cycle_of_forbidden_directions_costs_an_edge_that_is_not_required():
    knowledge = {"required": as_knowledge(["AB", "BC"]), "forbidden": as_knowledge(["AC"])}
    assert overridden("A-B B-C A-C", **knowledge) == ("A>B B>C", [("edge_removed", "CA")])


def test_faults_that_a_graph_came_with_are_not_blamed_on_the_knowledge():
    found = call("orient", graph=parse("A-B B-C C-D D-A"), knowledge={"tiers": [["A"], ["B"]]})
    assert (text_of(found.graph), found.graph.kind) == ("A-D A>B B-C C-D", "pdag")


def test_an_arrow_that_followed_from_overruled_ones_is_forgotten_only_in_a_cpdag():
    cpdag = "A>C B>C C>D"
    assert overridden(cpdag, tiers=[["C"], ["A", "B"]])[0] == "C-D C>A C>B"
    assert overridden(cpdag, tiers=[["C"], ["A"]])[0] == "B>C C>A C>D"
    assert overridden("A>C C>D", tiers=[["C"], ["A"]])[0] == "C>A C>D"
