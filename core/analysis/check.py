"""Whether a graph fits the data: a learnt graph, or a user's own."""

from core.analysis.effect_basis import basis_of_job, only_columns
from core.graph.implied import implied_independences
from core.graph.lagged import unrolled_names
from core.io.inputs import at_depth, check_input, sample_from
from core.models.base import Notice, check_known
from core.models.check import Check, CheckRequest
from core.models.discovery import DiscoverRequest
from core.models.errors import InvalidInput
from core.models.fit import LEVEL, Fit
from core.models.graph import AnyGraph
from core.models.inputs import DataInput
from core.models.methods import PC, Method, Modelling, TestName
from core.runtime.context import Context
from core.runtime.definition import Analysis
from core.search.assumptions import persistent
from core.search.checking import fit_of, name_of_test
from core.search.plan import Plan, make_plan, reading_of


def _subject(request: CheckRequest, context: Context) -> tuple[DataInput, AnyGraph]:
    if request.input and request.graph:
        return only_columns(request.graph.nodes, request.input), request.graph
    assert request.job
    basis = basis_of_job(request.job, context)
    assert basis.discovery
    return basis.input, basis.discovery.graph


def _refuse_early(request: CheckRequest, context: Context) -> None:
    source, graph = _subject(request, context)
    names = check_input(source, reading_of(PC(name="pc", test=request.test)), context)
    check_known(graph.nodes, names, "graph")
    at_depth(source, graph.lags or 0)
    next(implied_independences(graph, unrolled_names(names, graph.lags)))


def _planned(source: DataInput, test: TestName, context: Context) -> Plan:
    method = PC(name="pc", test=test)
    return make_plan(sample_from(source, reading_of(method), context), method, None, context)


def check(request: CheckRequest, context: Context) -> Check:
    source, graph = _subject(request, context)
    adapted = _planned(source, "auto", context)
    if (graph.lags or 0) > (adapted.space.lags or 0):
        adapted = _planned(source := at_depth(source, graph.lags or 0), "auto", context)
    named = None if request.test == "auto" else _planned(source, request.test, context)
    sample = (named or adapted).sample
    assert sample
    check_known(graph.nodes, (named or adapted).space.variables, "graph")
    return Check(
        **dict(fit_of(graph, adapted, named, request.alpha, context)),
        test=name_of_test(named or adapted),
        alpha=request.alpha,
        sample=sample.summary,
        warnings=sample.warnings,
    )


def included_fit(
    request: DiscoverRequest, plan: Plan, graph: AnyGraph, warnings: list[Notice], context: Context
) -> Fit | None:
    """What `include` adds to a search's result. If there can be none, a warning says why."""
    if "fit" not in request.include:
        return None
    try:
        if not isinstance(request.input, DataInput):
            raise InvalidInput("no_fit", "There are no data.")
        if not _suits_a_check(request.method, plan):
            plan = _planned(at_depth(request.input, graph.lags or 0), "auto", context)
        return fit_of(graph, plan, None, LEVEL, context)
    except InvalidInput as error:
        warnings.append(Notice(code="no_fit", message=f"The fit is not checked. {error.message}"))
        return None


def _suits_a_check(asked: Method, plan: Plan) -> bool:
    """Whether `auto` chose for this plan as it would for a test.

    A score ignores a slight serial dependence, which a test must allow for.
    """
    assert plan.sample
    if reading_of(asked) != "auto" or any(
        dict(asked)[name] is not None for name in Modelling.model_fields
    ):
        return False
    return bool(plan.method.serial) or persistent(plan.sample) is None


CHECK = Analysis(
    "check", "Test whether a graph fits the data", CheckRequest, Check, _refuse_early, check
)
