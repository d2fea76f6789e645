"""Compiling every kernel ahead of the first request."""

import numpy as np

from core.analysis.discover import discover
from core.context import Context
from core.models.discovery import DiscoverRequest


def warm_kernels() -> None:
    """Compile each kernel, or load it from the cache, by running small analyses."""
    a, b, noise, more = np.random.default_rng(0).standard_normal((4, 300))
    rows = np.column_stack((a, b, a + b + noise, a + b + noise + more)).tolist()
    table = {"type": "table", "columns": ["A", "B", "C", "D"], "rows": rows}
    knowledge = {"required": [{"source": "D", "target": "A"}]}
    for name in ("pc", "ges", "boss"):
        request = {"input": table, "method": {"name": name}, "knowledge": knowledge}
        discover(DiscoverRequest.model_validate(request), Context())
