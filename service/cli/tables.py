"""Results as text for a person to read."""

from collections.abc import Iterable, Sequence
from functools import singledispatch

from tabulate import tabulate

from core.graph.marks import END_MARKS, JOININGS, Ends, link
from core.models.base import Model, Notice
from core.models.check import Check
from core.models.difference import Difference
from core.models.discovery import Discovery, Shift
from core.models.effects import Effect, Interval
from core.models.evaluation import Comparison, Simulated, Study, StudyFigures
from core.models.graph import Conflict, Edge
from core.models.sample import SampleSummary
from core.models.stability import Stability
from service.wording import counted

_MARKS: dict[str, str] = {
    **{edge_type: link(ends) for edge_type, ends in END_MARKS.items()},
    **{str(joining): link(ends) for joining, ends in JOININGS.items()},
    "absent": "",
}
_PAG_LEGEND = (
    "A --> B: A causes B. A <-> B: neither causes the other; a hidden variable causes both.\n"
    "A o-> B: B does not cause A; A or a hidden variable causes B. A o-o B: any of these."
)
_MOST_CONFLICTS = 5


@singledispatch
def as_text(result: Model) -> str:
    """An analysis with no table of its own shows its JSON."""
    return result.model_dump_json(indent=2)


@as_text.register
def _discovery(result: Discovery) -> str:
    graph, method = result.graph, result.method.name
    rows = [
        (e.source, _MARKS[e.type], e.target, e.lag, e.strength, e.p_value, e.reason)
        for e in graph.edges
    ]
    has_lines = any(edge.type == "undirected" for edge in graph.edges)
    best = "boss_fci" if graph.kind == "pag" else "boss"
    has_data = result.sample.n_eff is not None
    return _paragraphs(
        f"{method} found {counted(len(rows), 'edge')} among {counted(len(graph.nodes), 'variable')}"
        f"{_size(result.sample)}. The graph's kind is {graph.kind}.",
        _table(("source", "", "target", "lag", "strength", "p-value", "reason"), rows),
        f"A lag is how many steps earlier the source is; lags up to {graph.lags} were searched."
        if graph.lags
        else "",
        "--- marks a direction that is unknown." if has_lines else "",
        _PAG_LEGEND if graph.kind == "pag" else "",
        _printable(result.sample.choice or ""),
        _printable(result.fit.summary) if result.fit else "",
        _shifts(result.shifts),
        "These statements fit no DAG exactly." if result.faithful is False else "",
        _notes("Conflict", result.conflicts[:_MOST_CONFLICTS]),
        f"--format json lists {len(result.conflicts):,} of the {result.n_conflicts:,} conflicts."
        if len(result.conflicts) > _MOST_CONFLICTS
        else "",
        _notes("Warning", result.warnings),
        f"{best} usually makes fewer errors: try --method {best}."
        if has_data and method != best
        else "",
    )


@as_text.register
def _stability(result: Stability) -> str:
    agreed = {(e.source, e.target, e.lag): END_MARKS[e.type] for e in result.consensus.edges}
    agreed |= {(b, a, lag): Ends(*ends[::-1]) for (a, b, lag), ends in agreed.items() if not lag}
    # An undirected edge belongs to a class of DAGs, and the joinings after it to a PAG.
    joinings = [*JOININGS]
    ways = joinings[:2] + (joinings[3:] if result.graph.kind == "pag" else joinings[2:3])
    rows = [
        (
            pair.source,
            link(ends) if (ends := agreed.get((pair.source, pair.target, pair.lag))) else "",
            pair.target,
            pair.lag,
            *(f"{getattr(pair, share):.2f}" for share in ("adjacent", *ways)),
        )
        for pair in result.pairs
    ]
    return _paragraphs(
        f"{result.method.name} on {result.resamples:,} resamples ({result.scheme})"
        f"{_size(result.sample)}. Marks show the consensus at {result.threshold:g}.",
        _table(("source", "", "target", "lag", "adjacent", *(_MARKS[way] for way in ways)), rows),
        _shifts(result.shifts),
        _printable(result.sample.choice or ""),
        _printable(f"On the whole sample: {result.fit.summary}") if result.fit else "",
        _notes("Warning", result.warnings),
    )


@as_text.register
def _check(result: Check) -> str:
    rows = [
        (v.x, v.y, ", ".join(v.given) or "nothing", v.strength, v.p_value)
        for v in result.violations
    ]
    return _paragraphs(
        _printable(result.summary),
        _table(("x", "y", "given", "strength", "p-value"), rows),
        _notes("Assumption", result.assumptions),
        _notes("Warning", result.warnings),
    )


@as_text.register
def _comparison(result: Comparison) -> str:
    names = [found.method.name for found in result.results]
    agreement = result.agreement
    figures: list[Sequence[object]] = [("edges", *agreement.edge_counts)]
    if result.metrics:
        scored = [metrics.model_dump() for metrics in result.metrics]
        figures += [(name, *(metrics[name] for metrics in scored)) for name in scored[0]]
    rows = [
        (pair.source, pair.target, pair.lag, *(_MARKS[mark] or "none" for mark in pair.marks))
        for pair in agreement.disagreements
    ]
    warnings = {w.message: w for found in result.results for w in found.warnings}
    return _paragraphs(
        f"The methods share {counted(agreement.in_all, 'edge')}, "
        f"and differ on {counted(len(rows), 'pair')}.",
        _table(("", *names), figures),
        _table(("source", "target", "lag", *names), rows),
        _notes("Warning", warnings.values()),
    )


@as_text.register
def _effect(result: Effect) -> str:
    def span(interval: Interval) -> str:
        return f"{interval[0]:.4g} to {interval[1]:.4g}"

    def listed(names: list[str]) -> str:
        return ", ".join(names) or "nothing"

    ratio, adjusted = result.risk_ratio, result.adjustment_set
    facts = {
        "estimate": result.estimate,
        "possible effects": None if result.identifiable else result.bounds and span(result.bounds),
        "95% interval": result.interval and span(result.interval),
        "measured in": result.units,
        "risk ratio": ratio and f"{ratio.estimate:.4g} ({span(ratio.interval)})",
        "adjusted for": None if adjusted is None else listed(adjusted),
        "estimator": result.estimator,
    }
    lines = [(name, fact) for name, fact in facts.items() if fact is not None]
    cases = [(listed(e.parents), e.estimate, span(e.interval)) for e in result.possible_effects]
    heading = ("if the treatment is caused by", "effect", "95% interval")
    terms = "allows for the search" if result.includes_search else "takes the adjustment as right"
    return _paragraphs(
        _printable(result.explanation),
        _table(("effect of", _printable(f"{result.treatment} on {result.outcome}")), lines),
        "" if result.identifiable else _table(heading, cases),
        f"The interval {terms}. It does not cover a hidden cause that the graph leaves out."
        if result.bounds
        else "",
        result.sensitivity.explanation if result.sensitivity else "",
        _notes("Warning", result.warnings),
    )


@as_text.register
def _difference(result: Difference) -> str:
    def spelled(edge: Edge) -> str:
        return f"{edge.source} {_MARKS[edge.type]} {edge.target}"

    rows = [("added", spelled(e), e.lag, "") for e in result.added]
    rows += [("removed", spelled(e), e.lag, "") for e in result.removed]
    rows += [("changed", spelled(c.after), c.lag, spelled(c.before)) for c in result.changed]
    rows += [("node added", name, None, "") for name in result.nodes_added]
    rows += [("node removed", name, None, "") for name in result.nodes_removed]
    return _table(("", "", "lag", "was"), rows) or "Nothing changed."


@as_text.register
def _study(result: Study) -> str:
    def figure(name: str, mean: StudyFigures, error: StudyFigures | None) -> str | None:
        if getattr(mean, name) is None:
            return None
        return f"{getattr(mean, name):.3f}" + (f" ({getattr(error, name):.3f})" if error else "")

    rows = [
        (name, *(figure(name, s.mean, s.standard_error) for s in result.summary))
        for name in StudyFigures.model_fields
    ]
    return _paragraphs(
        _table(("mean (standard error)", *(s.method.name for s in result.summary)), rows),
        _notes("Warning", result.warnings),
    )


@as_text.register
def _simulated(result: Simulated) -> str:
    rows = [(c.source, _MARKS["directed"], c.target, c.lag, c.weight) for c in result.coefficients]
    return _paragraphs(
        f"The true DAG has {counted(len(rows), 'edge')} "
        f"among {counted(len(result.truth.nodes), 'variable')}.",
        _table(("source", "", "target", "lag", "weight"), rows),
    )


def _shifts(shifts: list[Shift] | None) -> str:
    if not shifts:
        return "" if shifts is None else "No variable's mechanism differs between the contexts."
    rows = [(s.variable, ", ".join(s.aspects), ", ".join(s.contexts), s.p_value) for s in shifts]
    return _table(("shifted", "in its", "in context", "p-value"), rows)


def _size(sample: SampleSummary) -> str:
    if sample.n_eff is None:
        return ""
    size = f", with an effective sample size of {sample.n_eff:,.1f}".removesuffix(".0")
    return (
        f"{size} ({counted(dropped, 'row')} dropped)" if (dropped := sample.rows_dropped) else size
    )


def _printable(text: str) -> str:
    """A name must not move the cursor."""
    return text if text.isprintable() else repr(text)[1:-1]


def _cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.4g}" if isinstance(value, float) else _printable(str(value))


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns, without those that are empty."""
    cells = [[_cell(value) for value in row] for row in rows]
    used = [at for at in range(len(header)) if any(row[at] for row in cells)]
    lines = [[row[at] for at in used] for row in (header, *cells)]
    return tabulate(lines, tablefmt="plain", disable_numparse=True) if used else ""


def _notes(label: str, notes: Iterable[Notice | Conflict]) -> str:
    return "\n".join(f"{label}: {_printable(note.message)}" for note in notes)


def _paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
