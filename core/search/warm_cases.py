"""Small requests that between them use every search with every class of test and score."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from core.search.registry import SEARCHES

GRAPH = {"nodes": [*"ABCD"], "edges": [{"source": "A", "target": "B"}]}
_KNOWLEDGE = {"required": [{"source": "D", "target": "A"}]}


def warm_requests() -> Iterator[dict[str, Any]]:
    """Those of one class come together, so that one process compiles what they share."""
    for table in _tables():
        for name in SEARCHES:
            yield {"input": table, "method": {"name": name}, "knowledge": _KNOWLEDGE}
        yield {"input": table, "include": ["fit"]}
        yield {"input": table | {"time": {"lags": 1}}, "method": {"name": "pc"}}
    oracle = {"type": "dag", "graph": GRAPH}
    for name, search in SEARCHES.items():
        if not search.needs_score:
            yield {"input": oracle, "method": {"name": name}, "knowledge": _KNOWLEDGE}


def _tables() -> Iterator[dict[str, Any]]:
    """A table for each class of test and score."""
    a, b, noise, more = np.random.default_rng(0).standard_normal((4, 300))
    numbers = np.column_stack((a, b, a + b + noise, a + b + noise + more))
    levels = np.digitize(numbers, [-0.5, 0.5])
    mixed = np.column_stack((levels[:, 0], numbers[:, 1:]))
    curved = np.column_stack((numbers[:, :3], a * a + more))
    for values in (numbers, mixed, levels, curved):
        rows = values.tolist()
        if values is mixed or values is levels:
            rows[0][1] = None
        table = {"type": "table", "columns": [*"ABCD"], "rows": rows}
        yield table
        if values is levels:
            # Left to itself, `auto` takes these for ordinals.
            yield table | {"types": dict.fromkeys("ABCD", "categorical")}
