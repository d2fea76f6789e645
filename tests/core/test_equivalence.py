"""The graph type's kernels against brute force."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from core.graph.pdag.equivalence import cpdag_of, extension, kind_of
from core.graph.pdag.graph import from_marks
from core.graph.pdag.meek import apply_meek_rules
from tests.brute_force import class_of, extensions_of
from tests.searching import random_weights

quickly = settings(max_examples=150, deadline=None, derandomize=True)
generators = st.integers(0, 10**6).map(np.random.default_rng)


@quickly
@given(generators)
def test_a_cpdag_is_the_union_of_its_members(rng):
    dag = random_weights(rng, 5, 0.55) != 0
    assert np.array_equal(cpdag_of(from_marks(dag)).marks, class_of(dag))


@quickly
@given(generators)
def test_meeks_rules_find_every_arrow_that_knowledge_implies(rng):
    dag = random_weights(rng, 5, 0.7) != 0
    allowed = ~(dag & (rng.random(dag.shape) < 0.25)).T
    graph = from_marks(class_of(dag) & allowed)
    apply_meek_rules(graph)
    assert np.array_equal(graph.marks, class_of(dag, allowed))


@quickly
@given(generators)
def test_any_graph_gets_its_true_kind_and_an_extension_if_it_has_one(rng):
    marks = (rng.random((5, 5)) < 0.35) & ~np.eye(5, dtype=bool)
    members, found = list(extensions_of(marks)), extension(from_marks(marks))
    if not members:
        assert found is None
        expected = "pdag"
    else:
        assert any(np.array_equal(found.marks, member) for member in members)
        is_closed = np.array_equal(np.any(members, axis=0), marks)
        is_whole = np.array_equal(class_of(members[0]), marks)
        expected = "cpdag" if is_whole else "mpdag" if is_closed else "pdag"
    assert kind_of(from_marks(marks)) == expected
