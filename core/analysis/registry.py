"""Every analysis, by its route's name."""

import gc
from functools import partial
from typing import Any

from core.analysis.bootstrap import BOOTSTRAP
from core.analysis.check import CHECK
from core.analysis.compare import COMPARE
from core.analysis.discover import DISCOVER
from core.analysis.effects import EFFECTS
from core.analysis.graph_operations import independences
from core.analysis.monte_carlo import MONTE_CARLO
from core.analysis.simulate import SIMULATE
from core.models.discovery import DiscoverRequest
from core.models.effects import EffectRequest
from core.models.graph_operations import IndependencesRequest
from core.runtime.context import Context
from core.runtime.definition import Analysis
from core.runtime.warmup import Step, fill_cache, warm_up
from core.search.warm_cases import GRAPH, warm_requests

ANALYSES: dict[str, Analysis[Any, Any]] = {
    analysis.kind: analysis
    for analysis in (DISCOVER, BOOTSTRAP, COMPARE, CHECK, EFFECTS, SIMULATE, MONTE_CARLO)
}

# It has no kernel of its own, but the splines are slow to import.
WARM_EFFECT = {
    "input": {"type": "table", "columns": ["X", "Y"], "rows": [[x / 2, x % 7] for x in range(20)]},
    "adjust": [],
    "treatment": "X",
    "outcome": "Y",
}


def warm_steps() -> list[Step]:
    """Small analyses that between them use every kernel."""
    context, listing = Context().nested(), IndependencesRequest.model_validate({"graph": GRAPH})
    requests = map(DiscoverRequest.model_validate, warm_requests())
    searches = [partial(DISCOVER.run, request, context) for request in requests]
    effect = partial(EFFECTS.run, EffectRequest.model_validate(WARM_EFFECT), context)
    return [partial(independences, listing, context), *searches, effect]


def preload() -> None:
    """Do now what a first job would otherwise wait for, so that forked children inherit it."""
    fill_cache(warm_steps)
    warm_up(warm_steps())
    for analysis in ANALYSES.values():
        analysis.request.model_rebuild()
        analysis.result.model_rebuild()
    # A full collection would stall on these objects, and unshare their pages in every child.
    gc.freeze()
