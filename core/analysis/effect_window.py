"""The rows from which an effect is estimated, under `time` and `interventions`."""

import math
from dataclasses import replace

import numpy as np

from core.data.prepare.givens import context_label
from core.data.sample import Sample
from core.data.survey.design import Design
from core.data.table import Dataset, Table, distinct_in
from core.graph.lagged import split_name
from core.graph.marks import END_MARKS, HEAD
from core.graph.pdag.relatives import reachable
from core.io.inputs import at_depth
from core.models.base import Notice
from core.models.effects import EffectRequest
from core.models.errors import InvalidInput, quoted
from core.models.graph import AnyGraph, lagged_name
from core.models.inputs import DataInput, RowOptions


def in_window(request: EffectRequest, common: tuple[str, ...]) -> EffectRequest:
    """Its treatment is the node `lag` steps back, and its `adjust` holds the `common` causes."""
    adjust = None if request.adjust is None else list(dict.fromkeys([*request.adjust, *common]))
    treatment = lagged_name(request.treatment, request.lag or 0)
    return request.model_copy(update={"treatment": treatment, "adjust": adjust})


def deep_enough(request: EffectRequest, source: DataInput, graph: AnyGraph | None) -> DataInput:
    """A window must reach the treatment's own causes, and all that `adjust` names."""
    depth = (request.lag or 0) + (graph.lags or 0 if graph else 0)
    if isinstance(source, RowOptions) and source.time:
        depth = max([depth, *(split_name(name)[1] for name in request.adjust or ())])
    return at_depth(source, depth)


def without_overridden(
    request: EffectRequest, dataset: Dataset, source: DataInput, graph: AnyGraph | None
) -> tuple[Dataset, DataInput, list[Notice]]:
    """Leave out the contexts that set the outcome or a mediator, and so cut the effect off."""
    if not (isinstance(source, RowOptions) and isinstance(dataset, Table) and source.context):
        return dataset, source, []
    on_path = _on_paths(request, graph)
    if not (cut := [c for c, names in source.interventions.items() if on_path.intersection(names)]):
        return dataset, source, []
    j = dataset.names.index(source.context)
    levels = distinct_in(dataset.values, j)
    kept = [level for level in levels if context_label(dataset.columns[j], level) not in cut]
    reason = f"the outcome, or a variable on the way to it, was set in {quoted(cut)}"
    if not kept:
        raise InvalidInput("effect_overridden", f"No row shows the effect: {reason}.")
    table = replace(dataset, values=dataset.values[:, np.isin(dataset.values[j], kept)])
    update: dict[str, object] = {"interventions": {}}
    if len(kept) == 1:
        update |= {"context": None, "exclude": [*source.exclude, source.context]}
    notice = Notice(code="rows_dropped", message=f"Rows were left out because {reason}.")
    return table, source.model_copy(update=update), [notice]


def _on_paths(request: EffectRequest, graph: AnyGraph | None) -> set[str]:
    if graph is None:
        return {request.outcome}
    index = {name: v for v, name in enumerate(graph.nodes)}
    after, before = ([set[int]() for _ in index] for _ in range(2))
    x, y = index[request.treatment], index[request.outcome]
    for edge in graph.edges:
        ends = index[edge.source], index[edge.target]
        for a, b in [ends] if END_MARKS[edge.type].target == HEAD else [ends, ends[::-1]]:
            if b != x and a != y:
                after[a].add(b)
                before[b].add(a)
    between = reachable([x], after) & reachable([y], before)
    return {graph.nodes[v] for v in (between - {x}) | {y}}


def in_blocks(sample: Sample, lag: int) -> Sample:
    """Neighbouring windows overlap, so the variance is taken over blocks of them."""
    rows = sample.rows
    if not rows or rows.has_design or not (rows.givens and rows.givens.lags is not None):
        return sample
    count = max(rows.n // max(math.ceil(rows.n ** (1 / 3)), 4 * lag), 2)
    return replace(sample, rows=replace(rows, design=Design.of_stretches(rows.n, count)))
