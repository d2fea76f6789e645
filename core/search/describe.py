"""A search's findings as the models that users read."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import erfc

from core.data.sample import Sample, as_matrix_input
from core.graph.named import edges_of
from core.graph.pag.graph import REASONS, UNDETERMINED, Pag, possible_arrows
from core.graph.pdag.equivalence import kind_of
from core.graph.pdag.graph import Pdag, from_marks
from core.graph.pdag.triples import are_colliders, unshielded_triples
from core.models.base import Notice
from core.models.discovery import ColliderTest, Discovery, Extra, SearchStats, SeparatingSet
from core.models.graph import DiscoveredGraph, GraphKind, Reason
from core.models.sample import SampleSummary
from core.runtime.arrays import Floats, Ints
from core.runtime.compiling import working_clock
from core.runtime.context import Context
from core.search.conflicts import conflicts
from core.search.contexts import shifts_of
from core.search.contexts.regimes import regimes
from core.search.doubts import cycles, untested_edges
from core.search.plan import Plan
from core.search.space import Evidence, Found, SearchSpace, Separations
from core.stats import registry
from core.stats.fit import cost_of_class
from core.stats.gaussian.strength import strengths

_REASONS: tuple[Reason | None, ...] = (
    None,
    "propagated",
    "asymmetry",
    "consistency",
    "collider",
    "intervention",
    "knowledge",
    "time",
)


def discovery(
    plan: Plan, found: Found, context: Context, include: Sequence[Extra], started: float
) -> Discovery:
    """`started` is the `working_clock` reading from which the work is timed."""
    sample, evidence = plan.sample, found.evidence
    warnings = (sample.warnings if sample else []) + found.warnings
    warnings += untested_edges(found, shown_edges(found.graph, plan.space), plan.space)
    sets = colliders = matrix = None
    if "separating_sets" in include and evidence is not None:
        sets = separating_sets(evidence.separations, plan.space.names, sample is not None)
    if "colliders" in include and evidence is not None:
        colliders = collider_tests(evidence, plan.space.names, sample is not None)
    if sample and "correlation" in include and (matrix := as_matrix_input(sample)) is None:
        message = "No correlation matrix is included: categories do not reduce to one."
        warnings.append(Notice(code="no_correlation_matrix", message=message))
    clashes = found.clashes | plan.disagreements(found, context)
    listed, n_conflicts = conflicts(clashes, found, plan.space)
    cyclic = cycles(found, plan.space)
    return Discovery(
        graph=describe_graph(found, plan.space, sample, context),
        method=plan.method,
        sample=sample.summary if sample else SampleSummary(),
        conflicts=listed + cyclic,
        n_conflicts=n_conflicts + len(cyclic),
        warnings=warnings,
        seed=dict(plan.method).get("seed"),
        knowledge=plan.knowledge,
        shifts=shifts_of(found, plan.space, sample, plan.method, context),
        separating_sets=sets,
        colliders=colliders,
        correlation=matrix,
        stats=SearchStats(
            ci_tests=None if evidence is None else evidence.ci_tests,
            bic=bic(found.graph, sample) if sample else None,
            seconds=working_clock().wall - started,
        ),
    )


def describe_graph(
    found: Found, space: SearchSpace, sample: Sample | None, context: Context
) -> DiscoveredGraph:
    """`sample` is None when an oracle answered the tests."""
    graph, edges = found.graph, shown_edges(found.graph, space)
    strength = p_values = np.full(len(edges), np.nan)
    if sample is not None:
        arrows = possible_arrows(graph) if isinstance(graph, Pag) else graph
        strength = _strengths(arrows, edges, sample, context)
        if found.evidence is not None:
            p_values = _p_values(found.evidence.least_z[edges[:, 0], edges[:, 1]])
    described = space.typed(edges)
    fields = (
        _mark_reasons(graph, edges) if isinstance(graph, Pag) else _reasons(found, space, edges)
    )
    for name, values in (
        fields | {"strength": _stated(strength), "p_value": _stated(p_values)}
    ).items():
        for edge, value in zip(described, values, strict=True):
            edge[name] = value
    kind = kind_found(graph, space, found.is_class, is_narrowed=found.asymmetries is not None)
    return DiscoveredGraph.model_validate(
        {"kind": kind, "nodes": space.variables, "edges": described, "lags": space.lags}
    )


def _stated(values: Floats) -> list[Any]:
    """With None for NaN."""
    return list(np.where(np.isnan(values), np.array(None), values).tolist())


def shown_edges(graph: Pdag | Pag, space: SearchSpace) -> Ints:
    """The edges that users see: those of lag 0 first, and each other one from its earlier end."""
    edges = space.shown(edges_of(graph))
    if not space.lags:
        return edges
    edges = space.past_first(edges)
    return edges[np.argsort(edges[:, 0] // len(space.variables), kind="stable")]


def kind_found(
    graph: Pdag | Pag, space: SearchSpace, is_class: bool, is_narrowed: bool = False
) -> GraphKind:
    if isinstance(graph, Pag):
        return "pag"
    if space.constraints.binding or (is_class and is_narrowed):
        p = len(space.variables)
        return kind_of(from_marks(graph.marks[:p, :p]) if space.givens else graph)
    # With no knowledge, arrows beyond a CPDAG's are no `mpdag`'s, however they look.
    return "cpdag" if is_class or kind_of(graph) == "cpdag" else "pdag"


def bic(graph: Pdag | Pag, sample: Sample) -> float | None:
    if isinstance(graph, Pag):
        return None
    # With curves a class has no one score, so it gets that of its lines.
    spec = registry.SCORES[registry.AUTO_SCORES[sample.reading].replace("spline", "mixed")]
    total, log_n = 0.0, math.log(sample.statistics.n_score)
    for nodes, statistics in regimes(sample, sample.statistics):
        score = spec.build(statistics, log_n / math.log(statistics.n_score))
        total += cost_of_class(score, graph, nodes)
    return total if math.isfinite(total) else None


def separating_sets(
    separations: list[Separations], names: list[str], has_p_values: bool
) -> list[SeparatingSet]:
    rows = [
        row
        for level in separations
        for row in zip(
            level.pairs.tolist(), level.sets.tolist(), _p_values(level.z).tolist(), strict=True
        )
    ]
    return [
        SeparatingSet(
            x=names[x],
            y=names[y],
            given=[names[v] for v in sorted(given)],
            p_value=p if has_p_values else None,
        )
        for (x, y), given, p in sorted(rows)
    ]


def collider_tests(evidence: Evidence, names: list[str], has_p_values: bool) -> list[ColliderTest]:
    figures = np.full((len(evidence.colliders), 4), np.nan)
    if evidence.tallies is not None:
        figures[:, 2:] = evidence.tallies[:, 2:]
        if has_p_values:
            figures[:, :2] = _p_values(evidence.tallies[:, :2])
    cells = np.hstack((np.array(names, object)[evidence.colliders], figures))
    cells[:, 3:][np.isnan(figures)] = None
    fields = list(ColliderTest.model_fields)
    return [ColliderTest(**dict(zip(fields, row, strict=True))) for row in cells.tolist()]


def _p_values(z: Floats) -> Floats:
    """NaN where no test could be made."""
    return np.where(z < np.inf, erfc(z / math.sqrt(2)), np.nan)


def _strengths(graph: Pdag, edges: Ints, sample: Sample, context: Context) -> Floats:
    if (correlations := sample.statistics.correlations) is None:
        return np.full(len(edges), np.nan)
    values = strengths(correlations, graph, edges, context.stop)
    context.raise_if_stopped()
    if sample.reading in ("mixed", "curves"):
        # A category's sign would depend on how its levels are labelled.
        types = np.array(sample.rows.types if sample.rows else [])
        is_signed = (types != "categorical") & (correlations.blocks.leading == 1)
        values[~is_signed[edges[:, :2]].all(axis=1)] = np.nan
    return values


def _mark_reasons(graph: Pag, edges: Ints) -> dict[str, list[Any]]:
    a, b, _ = edges.T
    sources, targets = graph.why[b, a].tolist(), graph.why[a, b].tolist()
    return {
        "reason": [None if target == UNDETERMINED else REASONS[target] for target in targets],
        "mark_reasons": [
            {"source": REASONS[source], "target": REASONS[target]}
            for source, target in zip(sources, targets, strict=True)
        ],
    }


def _reasons(found: Found, space: SearchSpace, edges: Ints) -> dict[str, list[Any]]:
    """In `_REASONS`, a later reason outranks an earlier one."""
    graph, p = found.graph, len(space.names)
    assert isinstance(graph, Pdag)
    triples = unshielded_triples(graph)
    made = triples[are_colliders(graph, triples)]
    shown = made if found.evidence is None else found.evidence.colliders
    table = np.zeros((p, p), np.uint8)
    if found.is_class:
        table[made[:, ::2], made[:, 1:2]] = _REASONS.index("consistency")
        shown = shown[are_colliders(graph, shown)]
    table[shown[:, ::2], shown[:, 1:2]] = _REASONS.index("collider")
    if found.asymmetries is not None:
        table[*found.asymmetries.T] = _REASONS.index("asymmetry")
    if found.intervened is not None:
        table[*found.intervened.T] = _REASONS.index("intervention")
    a, b, directed = edges.T
    reasons = np.maximum(table[a, b], _REASONS.index("propagated"))
    reasons[~space.constraints.allowed[b, a]] = _REASONS.index("knowledge")
    reasons[a >= len(space.variables)] = _REASONS.index("time")
    return {"reason": [_REASONS[place] for place in (reasons * directed).tolist()]}
