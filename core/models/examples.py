"""The small requests that the OpenAPI document shows."""

from typing import Any

from pydantic import ConfigDict

EXAMPLE_INPUT: dict[str, Any] = {
    "type": "correlation",
    "variables": ["A", "B", "C"],
    "matrix": [[1, 0, 0.5], [0, 1, 0.5], [0.5, 0.5, 1]],
    "n": 500,
}
EXAMPLE_GRAPH: dict[str, Any] = {
    "nodes": ["A", "B", "C"],
    "edges": [
        {"source": "A", "target": "C", "type": "directed"},
        {"source": "B", "target": "C", "type": "directed"},
    ],
}


def example(**fields: Any) -> ConfigDict:
    """The configuration of a model with this example."""
    return ConfigDict(json_schema_extra={"examples": [fields]})
