"""Compiling every kernel ahead of the first request."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from core.analysis.discover import discover
from core.analysis.graph_operations import independences
from core.context import Context
from core.models.discovery import DiscoverRequest
from core.models.graph_operations import IndependencesRequest


def warm_kernels() -> None:
    """Compile each kernel, or load it from the cache, by running small analyses."""
    for request in _requests():
        discover(DiscoverRequest.model_validate(request), Context())
    graph = {"nodes": ["A", "B"], "edges": [{"source": "A", "target": "B"}]}
    discover(DiscoverRequest.model_validate({"input": {"type": "dag", "graph": graph}}), Context())
    independences(IndependencesRequest.model_validate({"graph": {**graph, "edges": []}}), Context())


def _requests() -> Iterator[dict[str, Any]]:
    """Each search with each class of test and score."""
    a, b, noise, more = np.random.default_rng(0).standard_normal((4, 300))
    numbers = np.column_stack((a, b, a + b + noise, a + b + noise + more))
    levels = np.digitize(numbers, [-0.5, 0.5])
    incomplete = [[None, *levels[0, 1:].tolist()], *levels[1:].tolist()]
    mixed = np.column_stack((levels[:, 0], numbers[:, 1:]))
    knowledge = {"required": [{"source": "D", "target": "A"}]}
    for rows in (numbers.tolist(), mixed.tolist(), incomplete):
        table = {"type": "table", "columns": ["A", "B", "C", "D"], "rows": rows}
        for name in ("pc", "ges", "boss"):
            yield {"input": table, "method": {"name": name}, "knowledge": knowledge}
