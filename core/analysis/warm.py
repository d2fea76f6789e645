"""Compiling every kernel ahead of the first request."""

import multiprocessing
from collections.abc import Iterator
from typing import Any

import numpy as np

from core.analysis.discover import discover
from core.analysis.graph_operations import independences
from core.analysis.plan import make_plan
from core.context import Context
from core.data.sample import reduce
from core.models.discovery import DiscoverRequest
from core.models.graph_operations import IndependencesRequest
from core.models.inputs import TableInput
from core.models.knowledge import Knowledge
from core.models.methods import BOSS, GES

_KNOWLEDGE = {"required": [{"source": "D", "target": "A"}]}


def warm_kernels() -> None:
    """Compile each kernel, or load it from the cache, by running small analyses."""
    _warm_pc()
    _warm_score_searches()


def fill_cache() -> None:
    """Compile every kernel, on two cores.

    numba does not lock its cache, so no kernel may be compiled for different types in both halves.
    """
    helper = multiprocessing.get_context("fork").Process(target=_warm_score_searches, daemon=True)
    helper.start()
    _warm_pc()
    helper.join()
    _warm_score_searches()


def _warm_pc() -> None:
    graph = {"nodes": [*"ABCD"], "edges": [{"source": "A", "target": "B"}]}
    for source in (*_tables(), {"type": "dag", "graph": graph}):
        request = DiscoverRequest.model_validate({"input": source, "knowledge": _KNOWLEDGE})
        discover(request, Context().nested())
    independences(IndependencesRequest.model_validate({"graph": graph}), Context().nested())


def _warm_score_searches() -> None:
    context, knowledge = Context().nested(), Knowledge.model_validate(_KNOWLEDGE)
    for table in _tables():
        sample = reduce(TableInput.model_validate(table), "auto", context)
        for method in (GES(name="ges"), BOSS(name="boss", restarts=1)):
            make_plan(sample, method, knowledge).search(sample.statistics, context)


def _tables() -> Iterator[dict[str, Any]]:
    """A table for each class of test and score."""
    a, b, noise, more = np.random.default_rng(0).standard_normal((4, 300))
    numbers = np.column_stack((a, b, a + b + noise, a + b + noise + more))
    levels = np.digitize(numbers, [-0.5, 0.5])
    mixed = np.column_stack((levels[:, 0], numbers[:, 1:]))
    for values in (numbers, mixed, levels):
        rows = values.tolist()
        if values is not numbers:
            rows[0][1] = None
        yield {"type": "table", "columns": [*"ABCD"], "rows": rows}
