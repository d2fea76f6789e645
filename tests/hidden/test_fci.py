"""FCI and RFCI against pcalg, against an oracle, and on data that fit no graph well."""

import numpy as np
import pytest

from core.graph.pag.ancestral import mag_of_observed
from core.graph.pag.equivalence import pag_of
from tests.cases import cases, matrix_input
from tests.hidden.brute_force import GO, as_dict, model_ends, reference_dag, reference_ends
from tests.searching import random_weights, run

each_case = pytest.mark.parametrize("case", cases("hidden").values(), ids=cases("hidden"))


@each_case
@pytest.mark.parametrize("variant", ["fci", "rfci"])
def test_it_matches_pcalg(case, variant):
    options = {"alpha": case["alpha"], "colliders": "sepset", "exhaustive": True}
    found = run(matrix_input(case), "fci", variant=variant, test="fisher_z", **options)
    assert model_ends(found.graph) == reference_ends(case["pcalg"][variant])


@each_case
@pytest.mark.parametrize("colliders", ["max_p", "sepset", "majority"])
def test_an_oracle_gives_pcalgs_true_pag(case, colliders):
    source = {"type": "dag", "graph": reference_dag(case), "hidden": case["hidden"]}
    found = run(source, "fci", colliders=colliders)
    assert model_ends(found.graph) == reference_ends(case["true_pag"])
    assert (found.graph.kind, found.conflicts, found.warnings) == ("pag", [], [])


def test_an_oracle_gives_the_true_pag_of_random_graphs():
    for seed in range(60):
        arrows = random_weights(np.random.default_rng(seed), 14, 0.25) != 0
        edges = [{"source": str(a), "target": str(b)} for a, b in np.argwhere(arrows)]
        nodes = [*map(str, range(14))]
        found = run(
            {"type": "dag", "graph": {"nodes": nodes, "edges": edges}, "hidden": nodes[10:]}, "fci"
        )
        truth = as_dict(pag_of(mag_of_observed(arrows, 10, GO), GO))
        assert model_ends(found.graph) == {(str(a), str(b)): mark for (a, b), mark in truth.items()}
