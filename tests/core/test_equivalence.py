"""The graph type's kernels against brute force."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from core.graph.pdag.equivalence import cpdag_of, extension, kind_of, new_dor_tarsi
from core.graph.pdag.graph import from_marks
from core.graph.pdag.meek import apply_meek_rules
from core.graph.pdag.protection import free_unprotected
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
def test_freeing_unprotected_arrows_in_any_order_gives_the_cpdag(rng):
    dag = random_weights(rng, 9, rng.uniform(0.2, 0.9)) != 0
    graph, scratch, is_touched = from_marks(dag), new_dor_tarsi(9), np.zeros(9, bool)
    scratch.order[:], scratch.is_waiting[:] = rng.permutation(9), False
    free_unprotected(graph, scratch, 9, is_touched)
    assert np.array_equal(graph.marks, cpdag_of(from_marks(dag)).marks)
    assert np.array_equal(is_touched, (graph.marks & graph.marks.T).any(axis=1))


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
