"""Background knowledge inside the searches."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.graph.named import from_model
from core.graph.pdag.equivalence import cpdag_of, extension, kind_of
from core.models.errors import InvalidInput
from tests.brute_force import class_of
from tests.cases import marks
from tests.searching import covariance_input, population_input, random_weights, run, sampled_input

generators = st.integers(0, 10**6).map(np.random.default_rng)
DEFAULTS = [("pc", {}), ("ges", {}), ("boss", {"restarts": 2})]
OTHERS = [
    *(("pc", {"colliders": rule}) for rule in ("sepset", "majority", "conservative")),
    ("pc", {"skeleton": "original"}),
    ("pc", {"max_depth": 0}),
    ("ges", {"turning": False}),
]


def arrows(*pairs):
    return [{"source": a, "target": b} for a, b in pairs]


def random_knowledge(rng, names):
    """Consistent with itself, and with nothing else."""
    order = rng.permutation(names).tolist()
    tiers = [[n for n in part.tolist() if rng.random() < 0.6] for part in np.array_split(order, 3)]
    closed = [t for t in range(3) if rng.random() < 0.2]
    pairs = list(permutations(order, 2))
    required = [
        (a, b)
        for a, b in pairs
        if order.index(a) < order.index(b)
        and not any({a, b} <= set(tiers[t]) for t in closed)
        and rng.random() < 0.08
    ]
    free = [(a, b) for a, b in pairs if (a, b) not in required]
    return {
        "tiers": tiers,
        "forbid_within_tiers": closed,
        "required": arrows(*required),
        "forbidden": arrows(*(pair for pair in free if rng.random() < 0.25)),
        "nonadjacent": [p for p in free if p[::-1] in free and rng.random() < 0.03],
    }


def assert_honours(found, knowledge):
    """`found` holds a line both ways, so this speaks of every member."""
    tier = {name: t for t, names in enumerate(knowledge["tiers"]) for name in names}
    for a, b in found:
        if a in tier and b in tier:
            assert tier[a] < tier[b] + (tier[a] not in knowledge["forbid_within_tiers"])
        assert not {(a, b), (b, a)} & set(knowledge["nonadjacent"])
        assert {"source": a, "target": b} not in knowledge["forbidden"]
    for arrow in knowledge["required"]:
        a, b = arrow.values()
        assert (a, b) in found
        assert (b, a) not in found


@settings(max_examples=150, deadline=None, derandomize=True)
@given(generators)
def test_no_result_breaks_the_knowledge(rng):
    p = rng.integers(3, 10)
    source = sampled_input(rng, random_weights(rng, p, rng.random()), int(rng.choice([40, 2000])))
    knowledge = random_knowledge(rng, source["variables"])
    for name, options in DEFAULTS + OTHERS:
        graph = run(source, name, knowledge, **options).graph
        assert_honours(marks(graph), knowledge)
        if "colliders" not in options:
            assert graph.kind == kind_of(from_model(graph)) != "pdag"


@settings(max_examples=60, deadline=None, derandomize=True)
@given(generators)
def test_column_order_decides_nothing(rng):
    source = sampled_input(rng, random_weights(rng, 8, 0.5), 500)
    names, matrix = source["variables"], np.array(source["matrix"])
    reversed_source = covariance_input(matrix[::-1, ::-1], 500, names[::-1])
    knowledge = random_knowledge(rng, names)
    for name, options in DEFAULTS:
        one, other = (run(s, name, knowledge, **options).graph for s in (source, reversed_source))
        assert marks(one) == marks(other), name


@settings(max_examples=40, deadline=None, derandomize=True)
@given(generators)
def test_true_knowledge_narrows_the_true_class(rng):
    weights = random_weights(rng, 6, 0.4)
    dag = weights != 0
    known = np.argwhere(dag & (rng.random(dag.shape) < 0.3))
    allowed = np.ones_like(dag)
    allowed[known[:, 1], known[:, 0]] = False
    knowledge = {"forbidden": arrows(*((f"V{b}", f"V{a}") for a, b in known))}
    for name in ("pc", "boss"):
        found = from_model(run(population_input(weights, 10**11), name, knowledge).graph)
        assert np.array_equal(found.marks, class_of(dag, allowed))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(generators)
def test_requiring_what_is_found_anyway_leaves_the_rest_alone(rng):
    source = sampled_input(rng, random_weights(rng, 10, 0.4), 200)
    for name, options in DEFAULTS:
        plain = run(source, name, **options).graph
        edge = plain.edges[rng.integers(len(plain.edges))]
        knowledge = {"required": arrows((edge.source, edge.target))}
        graph = run(source, name, knowledge, **options).graph
        assert np.array_equal(cpdag_of(extension(from_model(graph))).marks, from_model(plain).marks)
        assert edge.type == "undirected" or marks(graph) == marks(plain)


@pytest.mark.parametrize("name", ["pc", "ges", "boss"])
def test_forbidding_one_direction_leaves_the_other(name):
    source = covariance_input(np.array([[1, 0.5], [0.5, 1]]), 500, ["A", "B"])
    graph = run(source, name, {"forbidden": arrows("AB")}).graph
    assert (graph.kind, marks(graph), graph.edges[0].reason) == ("mpdag", {("B", "A")}, "knowledge")


def chain():
    return population_input(np.diag([0.7, 0.7], 1), 1000)


def test_pc_never_conditions_on_a_later_tier():
    assert len(run(chain(), "pc").graph.edges) == 2
    assert len(run(chain(), "pc", {"tiers": [["V0", "V2"], ["V1"]]}).graph.edges) == 3
    assert len(run(chain(), "pc", {"tiers": [["V0"], ["V1"]]}).graph.edges) == 2


def test_pc_does_not_test_an_excluded_pair():
    result = run(chain(), "pc", {"nonadjacent": [["V0", "V2"]]}, include=["separating_sets"])
    assert (result.stats.ci_tests, result.separating_sets) == (6, [])


@pytest.mark.parametrize("rule", ["max_p", "sepset", "majority"])
def test_an_excluded_pair_is_no_reason_for_a_collider(rule):
    graph = run(chain(), "pc", {"nonadjacent": [["V0", "V2"]]}, colliders=rule).graph
    assert [edge.type for edge in graph.edges] == ["undirected", "undirected"]


@pytest.mark.parametrize("name", ["pc", "ges", "boss"])
def test_a_required_edge_that_the_data_deny_is_a_conflict(name):
    result = run(chain(), name, {"required": arrows(("V0", "V2"), ("V1", "V2"))})
    assert [(c.code, c.variables) for c in result.conflicts] == [
        ("required_edge_unsupported", ["V0", "V2"])
    ]


@pytest.mark.parametrize("name", ["pc", "ges", "boss"])
def test_tiers_against_a_collider_are_a_conflict(name):
    source = covariance_input(np.array([[1, 0, 0.5], [0, 1, 0.5], [0.5, 0.5, 1]]), 500, [*"ABC"])
    assert run(source, name, {"tiers": [["A", "B"], ["C"]]}).conflicts == []
    conflicts = run(source, name, {"tiers": [["C"], ["A", "B"]]}).conflicts
    expected = [[*"ACB"]] if name == "pc" else [[*"AC"], [*"BC"]]
    assert [conflict.variables for conflict in conflicts] == expected


def test_a_cycle_of_forced_arrows_loses_its_weakest_edge():
    source = covariance_input(
        np.array([[1, 0.6, 0.5], [0.6, 1, 0.55], [0.5, 0.55, 1]]), 5000, [*"ABC"]
    )
    result = run(source, "pc", {"forbidden": arrows("BA", "CB", "AC")})
    assert marks(result.graph) == {("A", "B"), ("B", "C")}
    assert ("edge_removed", ["C", "A"]) in [(c.code, c.variables) for c in result.conflicts]


@pytest.mark.parametrize(
    ("knowledge", "code", "words"),
    [
        ({"required": arrows("AB", "BC", "CA")}, "cyclic_knowledge", "A -> B"),
        ({"required": arrows("AA")}, "cyclic_knowledge", "A -> A"),
        (
            {"required": arrows("AB", "BC"), "tiers": [["C"], ["A"]]},
            "cyclic_knowledge",
            "A -> B -> C -> A",
        ),
        (
            {"required": arrows("AB"), "forbidden": arrows("AB")},
            "contradictory_knowledge",
            "A -> B",
        ),
        (
            {"required": arrows("AB"), "nonadjacent": [["B", "A"]]},
            "contradictory_knowledge",
            "A -> B",
        ),
        (
            {"required": arrows("AB"), "tiers": [["A", "B"]], "forbid_within_tiers": [0]},
            "contradictory_knowledge",
            "within their tier",
        ),
        ({"tiers": [["A"], ["A"]]}, "contradictory_knowledge", "two tiers"),
        ({"forbid_within_tiers": [0]}, "unknown_tier", "0 tiers"),
        ({"tiers": [["Z"]]}, "unknown_variables", "'Z'"),
    ],
)
def test_bad_knowledge_is_refused_with_its_cause(knowledge, code, words):
    with pytest.raises(InvalidInput, match=words) as refusal:
        run(covariance_input(np.eye(3), 100, [*"ABC"]), "pc", knowledge)
    assert refusal.value.code == code
