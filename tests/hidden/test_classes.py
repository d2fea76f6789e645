"""The rules and conversions, against every MAG of small graphs."""

from itertools import product

import numpy as np
import pytest

from core.graph.knowledge.constraints import FREE, Constraints
from core.graph.marks import CIRCLE, HEAD, TAIL
from core.graph.pag.ancestral import mag_of_observed, nearest_mag
from core.graph.pag.equivalence import one_mag, pag_of
from core.models.errors import InvalidInput
from tests.hidden.brute_force import (
    GO,
    as_dict,
    as_pag,
    classes_on,
    mag_by_definition,
    shared_marks,
    small_classes,
)
from tests.searching import random_weights

ANY_MARKS = [
    (TAIL, HEAD),
    (HEAD, TAIL),
    (HEAD, HEAD),
    (CIRCLE, HEAD),
    (HEAD, CIRCLE),
    (CIRCLE,) * 2,
]


def test_a_pag_has_the_marks_that_its_class_shares_and_gives_back_a_member():
    for p, members in small_classes():
        shared = shared_marks(members)
        for member in (members[0], members[-1]):
            assert as_dict(pag_of(as_pag(member, p), GO)) == shared
        assert as_dict(one_mag(as_pag(shared, p), "ABCDE", GO)) in members


def test_knowledge_adds_the_marks_of_the_members_that_honour_it():
    rng = np.random.default_rng(0)
    for p, members in small_classes():
        mag = members[rng.integers(len(members))]
        allowed, required = ~np.eye(p, dtype=bool), np.zeros((p, p), bool)
        for (a, b), mark in mag.items():
            if rng.random() < 0.25:
                required[b, a] = mark == TAIL
                allowed[(a, b) if mark == TAIL else (b, a)] = False
        fitting = [
            member
            for member in members
            if all(
                allowed[b, a] if m == TAIL else not required[b, a] for (a, b), m in member.items()
            )
        ]
        found = pag_of(as_pag(mag, p), GO, Constraints(allowed, required, np.full(p, FREE), True))
        assert as_dict(found) == shared_marks(fitting)
        assert as_dict(one_mag(as_pag(as_dict(found), p), "ABCDE", GO)) in fitting


def test_hiding_nodes_gives_the_mag_of_the_definition():
    for seed in range(60):
        arrows = random_weights(np.random.default_rng(seed), 8, 0.35) != 0
        expected = mag_by_definition([*map(tuple, np.argwhere(arrows).tolist())], range(5))
        assert as_dict(mag_of_observed(arrows, 5, GO)) == expected


@pytest.mark.parametrize("pairs", ["01 12 23 03", "01 12 23 02 13"])
def test_any_marks_give_a_mag_but_only_a_class_is_accepted(pairs):
    pairs = tuple(sorted((int(a), int(b)) for a, b in pairs.split()))
    classes = classes_on(pairs, 4)
    for marks in list(product(ANY_MARKS, repeat=len(pairs)))[:: len(pairs) ** 2 // 8 * 2 + 1]:
        draft = {}
        for (a, b), (at_a, at_b) in zip(pairs, marks, strict=True):
            draft[b, a], draft[a, b] = at_a, at_b
        mag = as_dict(nearest_mag(as_pag(draft, 4), np.ones((4, 4), bool), GO))
        assert any(mag in members for members in classes)
        try:
            member = as_dict(one_mag(as_pag(draft, 4), "ABCD", GO))
        except InvalidInput:
            assert draft not in map(shared_marks, classes)
        else:
            shared = shared_marks(next(members for members in classes if member in members))
            assert shared_marks([draft, member]) == draft
            assert shared_marks([draft, shared]) == shared
