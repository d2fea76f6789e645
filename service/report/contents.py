"""The report of each kind of job."""

from collections.abc import Iterable, Iterator, Mapping
from functools import singledispatch
from itertools import chain
from typing import Any, NamedTuple

from core.graph.marks import JOININGS
from core.models.base import Model
from core.models.check import Check
from core.models.discovery import Discovery
from core.models.effects import Effect
from core.models.evaluation import Comparison, Simulated, Simulation, Study
from core.models.graph import GraphInput
from core.models.stability import Stability
from core.runtime.context import EarlierJob
from service.report import graphs, methods
from service.report.blocks import (
    Block,
    Bullets,
    Cell,
    Heading,
    Number,
    Paragraph,
    Picture,
    number,
    span,
    table,
)
from service.report.graphs import Blocks
from service.report.methods import Naming
from service.wording import counted, listed

_MOST_PICTURES = 6
_MEASURES = {
    "shd": "Pairs marked wrongly (SHD)",
    "skeleton_precision": "Precision of adjacencies",
    "skeleton_recall": "Recall of adjacencies",
    "skeleton_f1": "F1 of adjacencies",
    "cpdag_f1": "F1 of edges with their marks",
}


class Setting(NamedTuple):
    # As it was sent, or empty if it was not kept.
    request: Mapping[str, Any]
    name: Naming
    # The job that the request names, if that is still kept.
    earlier: EarlierJob | None

    @property
    def source(self) -> Mapping[str, Any]:
        source = self.earlier and dict(self.earlier.request).get("input")
        return dict(source or self.request.get("input") or {})

    @property
    def given_graph(self) -> GraphInput | None:
        graph = (dict(self.earlier.result) if self.earlier else self.request).get("graph")
        return GraphInput.model_validate(graph) if graph else None


class Contents(NamedTuple):
    title: str
    blocks: Iterable[Block]
    # The sentences of its methods paragraph.
    methods: Iterable[str]


@singledispatch
def contents_of(result: Model, setting: Setting) -> Contents:
    raise NotImplementedError(f"{type(result).__name__} needs a report in {__name__}.")


@contents_of.register(Discovery)
@contents_of.register(Stability)
def _search(result: Discovery | Stability, setting: Setting) -> Contents:
    graph, name = result.graph, setting.name
    if isinstance(result, Stability):
        own, resampling = graphs.stability(result, name), methods.on_resampling(result)
    else:
        own, resampling = graphs.conflicts(result.conflicts, result.n_conflicts), iter(())
    blocks = chain(
        [Paragraph(graphs.overview(graph))],
        graphs.cautions(result.warnings),
        [Picture(graph, f"The graph that {result.method.name} found.")],
        graphs.edges(graph, name),
        graphs.shifts(result.shifts, name),
        own,
        graphs.fit(result.fit, name),
    )
    sentences = chain(
        methods.on_data(result.sample, setting.source, name),
        methods.on_search(
            result.method, setting.source, result.sample.n_eff is not None, graph.lags
        ),
        methods.on_choice(result.sample),
        methods.on_knowledge(result.knowledge, name),
        resampling,
        methods.on_assumptions(graph.kind == "pag"),
    )
    return Contents("Causal graph", blocks, sentences)


def _titles(used: Iterable[Model]) -> list[str]:
    """Each method's name, with its place if another has the same."""
    names = [dict(method)["name"] for method in used]
    return [
        name if names.count(name) == 1 else f"{name} ({at})" for at, name in enumerate(names, 1)
    ]


@contents_of.register
def _comparison(result: Comparison, setting: Setting) -> Contents:
    name, agreement, first = setting.name, result.agreement, result.results[0]
    titles = _titles(found.method for found in result.results)
    signs = {str(way): graphs.sign(ends) for way, ends in JOININGS.items()}

    def blocks() -> Blocks:
        yield Paragraph(
            f"The methods share {counted(agreement.in_all, 'edge')}, and differ on "
            f"{counted(len(agreement.disagreements), 'pair')}."
        )
        yield from graphs.cautions([each for found in result.results for each in found.warnings])
        rows: list[list[Cell]] = [["Edges", *agreement.edge_counts]]
        for measure, words in _MEASURES.items() if result.metrics else ():
            rows.append([words, *(getattr(each, measure) for each in result.metrics or ())])
        yield from table(("", *titles), rows)
        if agreement.disagreements:
            yield Heading("Disagreements")
        rows = [
            [
                *(name(pair.source), name(pair.target), pair.lag),
                *(f"A {signs[mark]} B" if mark in signs else "no edge" for mark in pair.marks),
            ]
            for pair in agreement.disagreements
        ]
        yield from table(("A", "B", "Lag", *titles), rows)
        for at, (title, found) in enumerate(zip(titles, result.results, strict=True)):
            heading, *rest = graphs.edges(found.graph, name, f"The edges of {title}")
            picture = [Picture(found.graph, f"The graph that {title} found.")]
            yield from (heading, *picture[: at < _MOST_PICTURES], *rest)

    has_data = first.sample.n_eff is not None
    sentences = chain(
        methods.on_data(first.sample, setting.source, name),
        *(
            methods.on_search(each.method, setting.source, has_data, each.graph.lags)
            for each in result.results
        ),
        methods.on_knowledge(result.knowledge, name),
        methods.on_assumptions(all(found.graph.kind == "pag" for found in result.results)),
    )
    return Contents("Comparison of methods", blocks(), sentences)


def _estimates(result: Effect, name: Naming) -> Blocks:
    def names(variables: list[str]) -> str:
        return listed(list(map(name, variables))) or "nothing"

    ratio, adjusted = result.risk_ratio, result.adjustment_set
    facts = {
        "Estimate": None if result.estimate is None else number(result.estimate),
        "Range of the possible effects": span(result.bounds)
        if result.bounds and not result.identifiable
        else None,
        "95% interval": result.interval and span(result.interval),
        "Steps from treatment to outcome": result.lag,
        "Measured in": result.units,
        "Risk ratio (95% interval)": ratio and f"{number(ratio.estimate)} ({span(ratio.interval)})",
        "Adjusted for": None if adjusted is None else names(adjusted),
    }
    yield Bullets([f"{words}: {fact}" for words, fact in facts.items() if fact is not None])
    if result.bounds and not result.identifiable:
        cases: list[list[Cell]] = [
            [names(e.parents), e.estimate, span(e.interval)] for e in result.possible_effects
        ]
        yield from table(("If the treatment is caused by", "Effect", "95% interval"), cases)
    if result.sensitivity:
        yield Paragraph(result.sensitivity.explanation)


@contents_of.register
def _effect(result: Effect, setting: Setting) -> Contents:
    name, graph = setting.name, result.graph or setting.given_graph
    is_pag = graph is not None and graph.kind == "pag"

    def blocks() -> Blocks:
        yield Paragraph(result.explanation)
        yield from graphs.cautions(result.warnings)
        yield from _estimates(result, name)
        if graph:
            yield Picture(graph, f"The graph that was {'learnt' if result.graph else 'given'}.")
            yield from graphs.edges(graph, name)

    sentences = chain(
        methods.on_data(result.sample, setting.source, name),
        methods.on_search(result.method, setting.source, lags=graph.lags if graph else None)
        if result.method
        else (),
        methods.on_knowledge(result.knowledge, name),
        methods.on_effect(result, setting.request.get("adjust") is not None, is_pag),
        methods.on_assumptions(is_pag),
    )
    ends = result.treatment, result.outcome
    title = f"The effect of {name(ends[0])} on {name(ends[1])}" if ends[0] and ends[1] else "Effect"
    return Contents(title, blocks(), sentences)


@contents_of.register
def _check(result: Check, setting: Setting) -> Contents:
    name, graph = setting.name, setting.given_graph
    blocks = chain(
        graphs.cautions(result.warnings),
        graphs.fit(result, name),
        [Picture(graph, "The graph that was checked."), *graphs.edges(graph, name)]
        if graph
        else (),
    )
    sentences = [
        *methods.on_data(result.sample, setting.source, name),
        f"Independences that the graph implies (Spirtes et al., 2000), {result.tests:,} in all, "
        f"were each judged by {methods.TESTS.get(result.test, result.test)}.",
        "The graph fails if the smallest p-value, adjusted for their number, is below "
        f"{result.alpha:g}. A graph that passes may still be wrong.",
    ]
    return Contents("Check of a graph", blocks, sentences)


def _simulation(fields: Mapping[str, Any]) -> Iterator[str]:
    return methods.on_simulation(dict(Simulation.model_validate(fields, extra="ignore")))


@contents_of.register
def _simulated(result: Simulated, setting: Setting) -> Contents:
    name = setting.name
    rows: list[list[Cell]] = [
        [name(each.source), name(each.target), each.lag, each.weight, each.shape]
        for each in result.coefficients
    ]
    blocks = [
        Paragraph(graphs.overview(result.truth)),
        Picture(result.truth, "The graph that made the data."),
        Heading("Edges"),
        *table(("From", "To", "Lag", "Weight", "Shape"), rows),
    ]
    return Contents(
        "Simulated data", blocks, _simulation(setting.request) if setting.request else ()
    )


@contents_of.register
def _study(result: Study, setting: Setting) -> Contents:
    def cell(mean: Model, error: Model | None, measure: str) -> str:
        text = f"{getattr(mean, measure):.3f}"
        return Number(f"{text} ({getattr(error, measure):.3f})" if error else text)

    rows = [
        [words, *(cell(each.mean, each.standard_error, measure) for each in result.summary)]
        for measure, words in _MEASURES.items()
    ]
    replications = counted(len({run.replication for run in result.runs}), "simulated data set")
    blocks = [
        Paragraph(f"Each figure is a mean over {replications}, with its standard error."),
        *graphs.cautions(result.warnings),
        *table(("", *_titles(each.method for each in result.summary)), rows),
    ]
    simulation = setting.request.get("simulation", {})
    sentences = chain(
        _simulation(simulation) if setting.request else (),
        *(
            methods.on_search(each.method, {}, lags=simulation.get("lags"))
            for each in result.summary
        ),
        [f"This was done for {replications}, each from a new DAG."],
    )
    return Contents("Simulation study", blocks, sentences)
