"""Work on a finished graph: quick enough to answer at once, without a job."""

import gc
from itertools import islice
from typing import Any

import numpy as np

from core.effects import pags
from core.effects.classes import identify, named
from core.graph.difference import difference
from core.graph.knowledge.constraints import constraints_from, kept_apart
from core.graph.knowledge.orientation import apply_knowledge
from core.graph.knowledge.pags import apply_knowledge_to_pag
from core.graph.metrics import score_graphs
from core.graph.named import from_model, pag_from_model, to_model
from core.graph.pag.equivalence import one_mag
from core.graph.pag.separation import canonical_dag
from core.graph.pdag.counting import count_members
from core.graph.pdag.members import class_of, one_member, reversals
from core.graph.pdag.separation import listing_steps, separations, set_sizes
from core.io.export import ExportedFile, export_graph
from core.io.export.drawing import routes_of
from core.io.export.layout import check_arrangement, shared_layout
from core.models.base import check_variable_count
from core.models.difference import Difference, DiffRequest
from core.models.errors import InvalidInput
from core.models.evaluation import Metrics, ScoreRequest
from core.models.figures import Figure
from core.models.graph import Edge, Graph
from core.models.graph_operations import (
    Adjustment,
    AdjustmentRequest,
    ExportRequest,
    Independences,
    IndependencesRequest,
    Layout,
    LayoutRequest,
    Members,
    MembersRequest,
    Orientation,
    OrientRequest,
)
from core.runtime.context import Context
from core.runtime.definition import GraphOperation

# Fewer members are listed than asked for, rather than more edges than this in all.
MAX_LISTED_EDGES = 1_000_000
# Some seconds of walking paths.
MAX_LISTING_STEPS = 3 * 10**9
# What JSON adds to the names.
_BYTES_A_NAME, _BYTES_A_STATEMENT, _BYTES_AN_EDGE = 3, 20, 45


def orient(request: OrientRequest, context: Context) -> Orientation:
    names, override = request.graph.nodes, request.on_conflict == "override"
    known = constraints_from(request.knowledge, names)
    if request.graph.kind == "pag":
        given, apart = pag_from_model(request.graph), kept_apart(request.knowledge, names)
        pag, conflicts = apply_knowledge_to_pag(given, known, apart, names, override, context)
        return Orientation(graph=to_model(pag, names), conflicts=conflicts)
    graph, conflicts = apply_knowledge(from_model(request.graph), known, names, override, context)
    return Orientation(graph=to_model(graph, names), conflicts=conflicts)


def score(request: ScoreRequest, context: Context) -> Metrics:
    graph = request.graph
    return score_graphs([graph], request.truth, graph.nodes, request.knowledge, context.stop)[0]


def members(request: MembersRequest, context: Context) -> Members:
    names, dags = request.graph.nodes, class_of(request.graph)
    room = max(1, MAX_LISTED_EDGES // max(1, len(request.graph.edges)))
    most = min(request.limit, context.limits.max_listed, room)
    found = list(islice(reversals(dags), most + 1))
    arcs = [(a, b) for a, children in enumerate(dags.member.children) for b in sorted(children)]
    # The members share their edge objects, of which few differ.
    edges = {(a, b): Edge(source=names[a], target=names[b]) for a, b in arcs}
    size = sum(len(f"{e.source}{e.target}".encode()) + _BYTES_AN_EDGE for e in edges.values())
    size += sum(len(name.encode()) + _BYTES_A_NAME for name in names)
    context.limits.check_result(size * len(found[:most]), "Send a smaller `limit`.")
    listed = []
    for turned in found[:most]:
        own = edges | {(a, b): Edge(source=names[b], target=names[a]) for a, b in turned}
        listed.append(Graph.model_construct(kind="dag", nodes=names, edges=list(own.values())))
    truncated = len(found) > most
    count = count_members(dags, context) if truncated else len(found)
    return Members(count=count, dags=listed, truncated=truncated)


def independences(request: IndependencesRequest, context: Context) -> Independences:
    names, most = request.graph.nodes, context.limits.max_statements
    if request.graph.kind == "pag":
        dag = canonical_dag(one_mag(pag_from_model(request.graph), names, context.stop))
    else:
        dag, _ = one_member(from_model(request.graph), names)
    batches, left, steps = [], most, 0
    for size in set_sizes(dag, len(names), request.max_given):
        steps += listing_steps(dag, len(names), size)
        is_too_slow = steps > MAX_LISTING_STEPS
        rows = None if is_too_slow else separations(dag, len(names), size, left, context)
        if rows is None:
            fault = (
                "too many sets to try" if is_too_slow else f"over the limit of {most:,} statements"
            )
            advice = f"Send max_given {size - 1} or less." if size else "Send a smaller graph."
            message = f"With sets of size {size} there are {fault}. {advice}"
            raise InvalidInput("too_many_statements", message)
        batches.append(rows)
        left -= len(rows)
    lengths = np.array([len(name.encode()) + _BYTES_A_NAME for name in names])
    size = sum(len(rows) * _BYTES_A_STATEMENT + int(lengths[rows].sum()) for rows in batches)
    context.limits.check_result(size, "Send shorter names, or a smaller max_given.")
    statements = (
        {"x": names[x], "y": names[y], "given": [names[v] for v in given]}
        for rows in batches
        for x, y, *given in rows.tolist()
    )
    fields = {"variables": names, "statements": statements, "max_given": request.max_given}
    # Searching a million new objects for cycles would take three times as long as making them.
    gc.disable()
    try:
        return Independences.model_validate(fields)
    finally:
        gc.enable()


def adjustment(request: AdjustmentRequest, context: Context) -> Adjustment:
    names, most = request.graph.nodes, context.limits.max_listed
    identifier = pags.identify if request.graph.kind == "pag" else identify
    found = identifier(request.graph, request.treatment, request.outcome)
    sets = list(islice(found.minimal_sets(context), most + 1)) if found.is_amenable else []
    listed = sorted(sets, key=lambda nodes: (len(nodes), sorted(nodes)))[:most]
    return Adjustment(
        identifiable=bool(sets),
        optimal_set=None if found.optimal is None else named(found.optimal, names),
        minimal_sets=[named(nodes, names) for nodes in listed],
        truncated=len(sets) > most,
        explanation=found.explanation,
    )


def diff(request: DiffRequest, context: Context) -> Difference:
    return difference(request.before, request.after)


def layout(request: LayoutRequest, context: Context) -> Layout:
    check_variable_count(
        len({name for graph in request.graphs for name in graph.nodes}), context.limits
    )
    check_arrangement(request, {name for graph in request.graphs for name in graph.nodes})
    positions = shared_layout(request.graphs, request)
    figure = Figure(labels=request.labels, positions=positions)
    routes = [routes_of(graph, figure) for graph in request.graphs] if request.routes else None
    return Layout(positions=positions, routes=routes)


def export(request: ExportRequest, context: Context) -> ExportedFile:
    return export_graph(request.graph, request.format, request)


_OPERATIONS: list[GraphOperation[Any, Any]] = [
    GraphOperation("orient", "Apply knowledge to a graph", OrientRequest, Orientation, orient),
    GraphOperation("score", "Score a graph against the truth", ScoreRequest, Metrics, score),
    GraphOperation("members", "Count and list a class's DAGs", MembersRequest, Members, members),
    GraphOperation(
        "independences", "List d-separations", IndependencesRequest, Independences, independences
    ),
    GraphOperation("adjustment", "Find adjustment sets", AdjustmentRequest, Adjustment, adjustment),
    GraphOperation("diff", "List what changed in a graph", DiffRequest, Difference, diff),
    GraphOperation("layout", "Place the nodes of several graphs", LayoutRequest, Layout, layout),
    GraphOperation("export", "Draw or export a graph", ExportRequest, ExportedFile, export),
]
GRAPH_OPERATIONS = {operation.name: operation for operation in _OPERATIONS}
