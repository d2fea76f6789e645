"""Several methods on one input."""

from core.analysis.discover import check_discover, discover
from core.data.reading import Reading
from core.data.sample import Sample, check_dataset
from core.data.table import Table
from core.graph.marks import TURNED
from core.graph.metrics import Marks, check_truth, marks_in, score_graphs, stance
from core.io.inputs import load
from core.models.discovery import DiscoverRequest, Discovery
from core.models.evaluation import Agreement, CompareRequest, Comparison, Disagreement, Mark
from core.models.graph import AnyGraph
from core.models.inputs import OracleInput
from core.models.methods import Method
from core.runtime.compiling import working_clock
from core.runtime.context import Context
from core.runtime.definition import Analysis
from core.search.describe import bic, discovery
from core.search.plan import check_method, has_spare_lag, make_plan, reading_of, sample_for
from core.search.registry import SEARCHES


def _alone(request: CompareRequest, method: Method) -> DiscoverRequest:
    return DiscoverRequest(input=request.input, method=method, knowledge=request.knowledge)


def check_compare(request: CompareRequest, context: Context) -> None:
    source = request.input
    if isinstance(source, OracleInput):
        for method in request.methods:
            check_discover(_alone(request, method), context)
        names = source.variables
    else:
        dataset = load(source, context)
        for reading in dict.fromkeys(map(reading_of, request.methods)):
            names = check_dataset(dataset, source, reading, context)
        for method in request.methods:
            check_method(method, request.knowledge, names, isinstance(dataset, Table))
    if request.truth is not None:
        check_truth(request.truth, names, context.stop)


def _discoveries(request: CompareRequest, context: Context) -> list[Discovery]:
    if isinstance(request.input, OracleInput):
        return [discover(_alone(request, method), context) for method in request.methods]
    samples: dict[tuple[Reading, bool], Sample] = {}
    runs = []
    for method in request.methods:
        if (key := (reading_of(method), has_spare_lag(request.input, method))) not in samples:
            samples[key] = sample_for(request.input, method, context)
        # No method is charged for the reduction that they share.
        started = working_clock().wall
        plan = make_plan(samples[key], method, request.knowledge, context)
        assert plan.sample
        found = plan.search(plan.sample.statistics, context, False)
        runs.append((plan.sample, found.graph, discovery(plan, found, context, (), started)))
    # BICs compare only on one reading of the data: that of the first score, or else the first.
    scale = min(runs, key=lambda run: not SEARCHES[run[2].method.name].needs_score)[0]
    for sample, graph, result in runs:
        if sample is not scale:
            result.stats.bic = bic(graph, scale) if sample.names == scale.names else None
    return [result for *_, result in runs]


def compare(request: CompareRequest, context: Context) -> Comparison:
    results = _discoveries(request, context)
    names = list(dict.fromkeys(name for result in results for name in result.graph.nodes))
    graphs = [marks_in(result.graph, names) for result in results]
    metrics = None
    if request.truth is not None:
        found = [result.graph for result in results]
        metrics = score_graphs(found, request.truth, names, request.knowledge, context.stop)
    return Comparison(
        results=results,
        agreement=_agreement(graphs, names, results[0].graph.lags),
        metrics=metrics,
        knowledge=request.knowledge,
    )


def _agreement(graphs: list[Marks], names: list[str], lags: int | None) -> Agreement:
    in_all, disagreements = 0, []
    for a, b in sorted({pair for graph in graphs for pair in graph}):
        marks: list[Mark] = [graph.get((a, b), "absent") for graph in graphs]
        in_all += "absent" not in marks
        if len(set(map(stance, marks))) > 1:
            lag, v = divmod(b, len(names))
            ends = names[a], names[v]
            if lag:
                # The end in the past comes first.
                ends, marks = ends[::-1], [m if m == "absent" else TURNED[m] for m in marks]
            disagreements.append(
                Disagreement(
                    source=ends[0],
                    target=ends[1],
                    lag=lags and lag,
                    about="adjacency" if "absent" in marks else "direction",
                    marks=marks,
                )
            )
    return Agreement(edge_counts=list(map(len, graphs)), in_all=in_all, disagreements=disagreements)


def _graphs(result: Comparison) -> dict[str, AnyGraph]:
    """By index, and by the method's name."""
    graphs: dict[str, AnyGraph] = {}
    for index, found in enumerate(result.results):
        graphs[str(index)] = found.graph
        graphs.setdefault(found.method.name, found.graph)
    return graphs


COMPARE = Analysis(
    "compare",
    "Run several methods on one input",
    CompareRequest,
    Comparison,
    check_compare,
    compare,
    graphs=_graphs,
)
