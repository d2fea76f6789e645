"""What a service does ahead of its first request."""

import gc
from functools import partial
from typing import Any

from core.analysis.graph_operations import GRAPH_OPERATIONS
from core.analysis.registry import ANALYSES
from core.models.examples import EXAMPLE_INPUT
from core.runtime.context import Context
from core.runtime.definition import Analysis, GraphOperation
from core.runtime.process import reuse_freed_memory
from core.runtime.warmup import Step, load_if_compiled
from core.search.warm_cases import GRAPH, warm_requests

# It has no kernel of its own, but the splines are slow to import.
_EFFECT = {
    "input": {"type": "table", "columns": ["X", "Y"], "rows": [[x / 2, x % 7] for x in range(20)]},
    "adjust": [],
    "treatment": "X",
    "outcome": "Y",
}
_PAG = GRAPH | {"edges": [{"source": "A", "target": "B", "type": "nondirected"}]}


def _step(work: Analysis[Any, Any] | GraphOperation[Any, Any], **request: Any) -> Step:
    return partial(work.run, work.request.model_validate(request), Context().nested())


def graph_steps() -> list[Step]:
    """Small operations that between them use every kernel of the graph routes."""
    questions: dict[str, dict[str, Any]] = {
        "orient": {"knowledge": {"tiers": [["A"], ["B"]]}},
        "score": {"truth": GRAPH},
        "independences": {},
        "adjustment": {"treatment": "A", "outcome": "B"},
    }
    return [
        _step(GRAPH_OPERATIONS[name], graph=graph, **fields)
        for graph in (GRAPH, _PAG)
        for name, fields in questions.items()
    ]


def warm_steps() -> list[Step]:
    """Small analyses that between them use every kernel, the most wanted first."""
    first, *searches = (
        _step(ANALYSES["discover"], **request)
        for request in ({"input": EXAMPLE_INPUT}, *warm_requests())
    )
    return [first, *graph_steps(), *searches, _step(ANALYSES["effects"], **_EFFECT)]


def build_models() -> None:
    for analysis in ANALYSES.values():
        analysis.request.model_rebuild()
        analysis.result.model_rebuild()


def preload() -> None:
    """Do now what a first job would otherwise wait for, so that forked children inherit it."""
    reuse_freed_memory()
    build_models()
    load_if_compiled(warm_steps)
    # A full collection would stall on these objects, and unshare their pages in every child.
    gc.freeze()
