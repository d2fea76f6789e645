"""One search, from an input to a described graph."""

import time
from collections.abc import Sequence

from core import __version__
from core.analysis import describe
from core.analysis.definition import Analysis
from core.analysis.oracle import check_oracle, discover_by_oracle
from core.analysis.plan import Plan, check_method, make_plan, reading_of
from core.context import Context
from core.data.sample import as_matrix_input, check_input, reduce
from core.models.base import Notice
from core.models.discovery import DiscoverRequest, Discovery, Extra, SearchStats
from core.models.inputs import OracleInput
from core.models.methods import PC
from core.search.conflicts import against_knowledge, conflicts
from core.search.problem import Clashes, Found
from core.stats.fit import cost_of_class
from core.stats.registry import SCORES


def check_discover(request: DiscoverRequest, context: Context) -> None:
    if isinstance(request.input, OracleInput):
        check_oracle(request.input, request.method, request.knowledge)
    else:
        names = check_input(request.input, reading_of(request.method), context)
        check_method(request.method, request.knowledge, names)


def discover(request: DiscoverRequest, context: Context) -> Discovery:
    started = time.perf_counter()
    if isinstance(request.input, OracleInput):
        return discover_by_oracle(request.input, request, context)
    sample = reduce(request.input, reading_of(request.method), context)
    plan = make_plan(sample, request.method, request.knowledge)
    return run_plan(plan, context, request.include, started)


def run_plan(
    plan: Plan, context: Context, include: Sequence[Extra] = (), started: float | None = None
) -> Discovery:
    """Search the plan's own sample. `started` is a `perf_counter` reading, by default now."""
    started = started or time.perf_counter()
    sample, keep_sets = plan.sample, "separating_sets" in include
    found = plan.search(sample.statistics, context, keep_sets)
    evidence, warnings = found.evidence, sample.warnings + found.warnings
    sets = matrix = None
    if keep_sets and evidence is not None:
        sets = describe.separating_sets(evidence.separations, sample.names, has_p_values=True)
    if "correlation" in include and (matrix := as_matrix_input(sample)) is None:
        message = "No correlation matrix is included: categories do not reduce to one."
        warnings.append(Notice(code="no_correlation_matrix", message=message))
    return Discovery(
        graph=describe.describe_graph(found, plan.problems.full, sample, context),
        method=plan.method,
        sample=sample.summary,
        conflicts=conflicts(
            found.clashes | _disagreements(plan, found, context), plan.problems.full
        ),
        warnings=warnings,
        version=__version__,
        separating_sets=sets,
        correlation=matrix,
        stats=SearchStats(
            ci_tests=None if evidence is None else evidence.ci_tests,
            bic=describe.bic(found.graph, sample),
            seconds=time.perf_counter() - started,
        ),
    )


def _disagreements(plan: Plan, found: Found, context: Context) -> Clashes:
    """A score search never sees what knowledge rules out, so it must search once more without."""
    method, sample, problem = plan.method, plan.sample, plan.problems.full
    if isinstance(method, PC) or not problem.constraints.binding:
        return {}
    free = make_plan(sample, method, None).search(sample.statistics, context).graph
    assert isinstance(method.penalty, float)
    score = SCORES[method.score].build(sample.statistics, method.penalty)
    # If knowledge only steered the search past a poor local optimum, the data do not disagree.
    is_better = cost_of_class(score, free) < cost_of_class(score, found.graph)
    return against_knowledge(free, problem) if is_better else {}


DISCOVER = Analysis(
    "discover", "Find a causal graph", DiscoverRequest, Discovery, check_discover, discover
)
