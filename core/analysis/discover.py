"""One search, from an input to a described graph."""

from collections.abc import Sequence

from core.analysis.check import included_fit
from core.data.sample import check_dataset
from core.data.table import Table
from core.io.inputs import load
from core.models.discovery import DiscoverRequest, Discovery, Extra
from core.models.errors import InvalidInput
from core.models.inputs import OracleInput
from core.runtime.compiling import working_clock
from core.runtime.context import Context
from core.runtime.definition import Analysis
from core.runtime.limits import Limits
from core.search.definition import Task
from core.search.describe import discovery
from core.search.plan import Plan, check_method, make_plan, oracle_plan, reading_of, sample_for
from core.search.registry import SEARCHES
from core.stats.oracles import Oracle, oracle_for

# As JSON, without the names.
_BYTES_A_NUMBER, _BYTES_A_SET = 20, 55


def check_discover(request: DiscoverRequest, context: Context) -> None:
    if isinstance(request.input, OracleInput):
        names, has_rows = _oracle(request.input, request, context).names, False
    else:
        has_rows = isinstance(dataset := load(request.input, context), Table)
        names = check_dataset(dataset, request.input, reading_of(request.method), context)
    check_method(request.method, request.knowledge, names, has_rows)
    _check_extras(request, names, context.limits)


def _check_extras(request: DiscoverRequest, names: Sequence[str], limits: Limits) -> None:
    """Both grow with the pairs of variables, so what cannot fit is known before the search."""
    p, size = len(names), 0
    if "correlation" in request.include:
        size += p * p * _BYTES_A_NUMBER
    if "separating_sets" in request.include and not SEARCHES[request.method.name].needs_score:
        size += (p - 1) * (p * _BYTES_A_SET // 2 + sum(len(name.encode()) for name in names))
    limits.check_result(size, "Leave something out of `include`, or choose fewer variables.")


def discover(request: DiscoverRequest, context: Context) -> Discovery:
    plan, result = _search(request, context)
    result.fit = included_fit(request, plan, result.graph, result.warnings, context)
    return result


def _search(request: DiscoverRequest, context: Context) -> tuple[Plan, Discovery]:
    started = working_clock().wall
    if not isinstance(request.input, OracleInput):
        sample = sample_for(request.input, request.method, context)
        plan = make_plan(sample, request.method, request.knowledge, context)
        return plan, run_plan(plan, context, request.include, started)
    oracle = _oracle(request.input, request, context)
    plan = oracle_plan(oracle.names, request.method, request.knowledge)
    task = Task(plan.space, oracle.test, keep_sets="separating_sets" in request.include)
    result = discovery(plan, plan.run(task, context), context, request.include, started)
    result.faithful = oracle.is_faithful(context) if oracle.is_faithful else None
    return plan, result


def run_plan(
    plan: Plan, context: Context, include: Sequence[Extra] = (), started: float | None = None
) -> Discovery:
    """Search the plan's own sample. `started` is a `working_clock` reading, by default now."""
    assert plan.sample
    started = started or working_clock().wall
    found = plan.search(plan.sample.statistics, context, "separating_sets" in include)
    return discovery(plan, found, context, include, started)


def _oracle(source: OracleInput, request: DiscoverRequest, context: Context) -> Oracle:
    if SEARCHES[name := request.method.name].needs_score:
        message = f"`{name}` needs data to score; the input `{source.type}` is for `pc` or `fci`."
        raise InvalidInput("method_not_applicable", message)
    return oracle_for(source, context.limits)


DISCOVER = Analysis(
    "discover",
    "Find a causal graph",
    DiscoverRequest,
    Discovery,
    check_discover,
    discover,
    graphs=lambda result: {"graph": result.graph},
)
