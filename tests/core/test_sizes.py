"""Answers do not grow without bound, and what cannot fit is refused before the work."""

from itertools import pairwise

import numpy as np
import pytest

from core.analysis.discover import DISCOVER
from core.analysis.graph_operations import GRAPH_OPERATIONS
from core.models.errors import InvalidInput
from core.runtime.context import Context
from core.runtime.limits import Limits
from core.search import conflicts
from tests.service.workloads import chain_rows


def found_in(order):
    matrix = np.corrcoef(chain_rows(300, 40)[:, order].T)
    names = [f"X{i}" for i in order]
    source = {"type": "correlation", "variables": names, "matrix": matrix.tolist(), "n": 3000}
    method = {"name": "pc", "max_depth": 0}
    request = DISCOVER.request.model_validate({"input": source, "method": method})
    return DISCOVER.run(request, Context())


def test_conflicts_are_counted_and_cut_alike_in_any_column_order(monkeypatch):
    listed, reversed_ = (found_in(list(range(40))[::way]) for way in (1, -1))
    monkeypatch.setattr(conflicts, "MOST_LISTED", 10**9)
    whole = found_in(list(range(40)))
    assert listed.conflicts == reversed_.conflicts
    assert len(listed.conflicts) <= 1000 < listed.n_conflicts == len(whole.conflicts)


@pytest.mark.parametrize("extra", ["separating_sets", "correlation"])
def test_an_extra_that_cannot_fit_is_refused_and_one_that_can_is_not(extra):
    rows = chain_rows(200, 60).tolist()
    table = {"type": "table", "columns": [f"long name {i}" for i in range(60)], "rows": rows}
    request = DISCOVER.request.model_validate({"input": table, "include": [extra]})
    size = len(DISCOVER.run(request, Context()).model_dump_json())
    DISCOVER.check(request, Context(limits=Limits(max_result_bytes=size)))
    with pytest.raises(InvalidInput, match="`include`"):
        DISCOVER.check(request, Context(limits=Limits(max_result_bytes=size // 2)))


@pytest.mark.parametrize("name", ["independences", "members"])
def test_a_listing_that_cannot_fit_is_refused_and_one_that_can_is_not(name):
    nodes = [f"{i} " + "é" * 80 for i in range(8)]
    edges = [{"source": a, "target": b, "type": "undirected"} for a, b in pairwise(nodes)]
    operation = GRAPH_OPERATIONS[name]
    request = operation.request.model_validate({"graph": {"nodes": nodes, "edges": edges}})
    size = len(operation.run(request, Context()).model_dump_json().encode())
    operation.run(request, Context(limits=Limits(max_result_bytes=int(size * 1.1))))
    with pytest.raises(InvalidInput, match="the limit is"):
        operation.run(request, Context(limits=Limits(max_result_bytes=int(size * 0.9))))
