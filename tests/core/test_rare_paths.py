"""Refusals and fallbacks that ordinary analyses never reach."""

from typing import NamedTuple

import numpy as np
import pytest

from core.analysis.registry import ANALYSES
from core.models.errors import SepsetError
from core.runtime.context import Context
from core.runtime.jit import implements
from core.search.boss import climber
from core.stats.interface import additions, cost
from tests.searching import random_weights, run, sampled_input

MATRIX = {"type": "correlation", "variables": [*"ABC"], "matrix": np.eye(3).tolist(), "n": 50}
DAG = {"type": "dag", "graph": {"nodes": [*"AB"], "edges": [{"source": "A", "target": "B"}]}}
INTO_C = {"required": [{"source": name, "target": "C"} for name in "AB"]}
LOOP = {"nodes": ["A"], "edges": [{"source": "A", "target": "A"}]}
OVERFLOWING = {"n_variables": 30, "n": 9, "edge_probability": 1, "weight_range": [99, 99]}


def analyse(kind, **fields):
    analysis = ANALYSES[kind]
    request = analysis.request.model_validate(fields)
    analysis.check(request, Context())
    return analysis.run(request, Context())


@pytest.mark.parametrize(
    ("kind", "fields", "code"),
    [
        ("discover", {"input": MATRIX | {"matrix": [[1, 0, 0]]}}, "matrix_not_square"),
        ("discover", {"input": DAG, "method": {"name": "ges"}}, "method_not_applicable"),
        ("discover", {"input": {"type": "dag", "graph": LOOP}}, "invalid_graph"),
        ("discover", {"input": {"type": "dataset", "id": "none"}}, "dataset_not_found"),
        ("compare", {"input": DAG}, "method_not_applicable"),
        (
            "discover",
            {"input": MATRIX, "method": {"name": "boss", "max_parents": 1}, "knowledge": INTO_C},
            "contradictory_knowledge",
        ),
        ("monte-carlo", {"simulation": OVERFLOWING, "replications": 2}, "replications_failed"),
    ],
)
def test_a_refusal_has_its_code(kind, fields, code):
    with pytest.raises(SepsetError) as raised:
        analyse(kind, **fields)
    assert raised.value.code == code


@pytest.mark.parametrize(
    "option", [{"orient": "asymmetry"}, {"serial": True}, {"ranks": True}, {"inflation": 2}]
)
def test_an_option_that_needs_rows_is_refused_before_a_job_exists(option):
    method = {"name": "pc", **option}
    for kind, fields in [
        ("discover", {"input": MATRIX, "method": method}),
        ("discover", {"input": DAG, "method": method}),
        ("bootstrap", {"input": MATRIX, "method": method}),
        ("compare", {"input": MATRIX, "methods": [{"name": "boss"}, method]}),
        ("effects", {"input": MATRIX, "method": method, "treatment": "A", "outcome": "B"}),
    ]:
        with pytest.raises(SepsetError) as raised:
            ANALYSES[kind].check(ANALYSES[kind].request.model_validate(fields), Context())
        assert raised.value.code == "needs_rows"
        assert f"`{next(iter(option))}`" in raised.value.message


def test_methods_can_be_compared_on_an_oracle():
    methods = [{"name": "pc"}, {"name": "pc", "colliders": "sepset"}]
    assert analyse("compare", input=DAG, methods=methods).agreement.edge_counts == [1, 1]


def test_categories_have_no_correlation_matrix_to_include():
    rows = np.random.default_rng(0).choice([*"xyz"], (60, 2)).tolist()
    found = run({"type": "table", "columns": [*"AB"], "rows": rows}, "pc", include=["correlation"])
    assert found.correlation is None
    assert "no_correlation_matrix" in {warning.code for warning in found.warnings}


def test_a_full_memo_changes_no_answer(monkeypatch):
    rng, roomy = np.random.default_rng(0), climber.new_memo
    source = sampled_input(rng, random_weights(rng, 8, 0.4), 500)
    expected = run(source, "boss").graph
    cramped = {"table": np.zeros(16, np.int32)}
    monkeypatch.setattr(climber, "new_memo", lambda *given: roomy(*given)._replace(**cramped))
    assert run(source, "boss").graph == expected


class Prices(NamedTuple):
    """A score with nothing but `cost`."""

    of_parent: np.ndarray
    trial: np.ndarray


@implements(cost, Prices)
def _cost(score, v, parents):
    return score.of_parent[parents].sum()


def test_additions_follow_from_a_scores_cost():
    score, merits = Prices(np.array([-1, -2, -3, 4, np.inf]), np.empty(5, int)), np.empty(5)
    additions(score, 0, np.array([1]), merits)
    assert merits.tolist() == [0, 0, 3, -4, 0]
