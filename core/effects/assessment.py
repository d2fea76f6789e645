"""What a graph says of an effect, and whose word that is: the user's or a search's."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from core.effects.finding import Finding, Possibility, Query
from core.effects.identification import finding_of
from core.effects.order import earlier_than, is_ruled_out, learnt_grounds
from core.effects.search_error import RESAMPLES, Allowed, resampled_sets
from core.models.base import Notice
from core.models.effects import EffectRequest
from core.models.errors import InvalidInput
from core.models.graph import DiscoveredGraph, GraphInput
from core.runtime.context import Context
from core.search.plan import Plan


class Assessment(NamedTuple):
    finding: Finding
    # Whether the user's own knowledge makes the effect zero.
    is_known_zero: bool = False
    # What each resample's graph allows; None if the interval is not to include the search.
    resampled: list[Allowed] | None = None
    warnings: Sequence[Notice] = ()


def assess(
    request: EffectRequest,
    graph: DiscoveredGraph | GraphInput | None,
    plan: Plan | None,
    common: tuple[str, ...],
    context: Context,
) -> Assessment:
    """`plan` is the search that learnt the graph, if the service did. `common` is the query's."""
    query = Query(request.treatment, request.outcome, lag=request.lag or 0, common=common)
    if graph is None:
        return Assessment(_own_set(request, "No graph was there to check it against."))
    query = query._replace(is_learnt=plan is not None)
    if plan and plan.sample and not query.lag:
        earlier = earlier_than(request.treatment, plan.space, plan.sample.statistics.n_eff)
        query = query._replace(earlier=earlier)
    finding, ends = finding_of(graph, query), [request.treatment, request.outcome]
    if request.adjust is not None:
        objection = finding.objection(frozenset(request.adjust))
        if objection is None:
            return Assessment(_own_set(request, "The graph agrees that it is valid."))
        if plan is None:
            check_adjustment(request, finding)
        warning = Notice(
            code="invalid_adjustment", message=f"`adjust` may not be valid. {objection}"
        )
        return Assessment(_own_set(request, objection), warnings=[warning])
    if plan and not query.lag and is_ruled_out(request.treatment, request.outcome, plan.space):
        words = (
            f"Your knowledge rules out any causal path from {request.treatment} to "
            f"{request.outcome}, so the effect is zero. That rests on your knowledge alone."
        )
        return Assessment(_zero(finding, words), True, [])

    if finding.verdict == "confounded":
        warning = Notice(code="hidden_cause_possible", message=_CONFOUNDED, variables=ends)
        return Assessment(finding, warnings=[warning])
    if finding.verdict == "no_cause" and plan is None:
        return Assessment(finding, True)

    warnings = []
    if finding.verdict == "no_path":
        warnings.append(Notice(code="no_path_in_graph", message=_NO_PATH, variables=ends))
    if finding.verdict == "reversed":
        grounds = learnt_grounds(graph, finding.chain)
        if not (grounds or plan):
            words = f"{finding.explanation} So the effect is zero. That rests on your graph alone."
            return Assessment(replace(finding, adjustment=None, explanation=words), True)
        words = f"{finding.explanation} The effect is then zero, but the order was learnt"
        words += f", and rests on {' and on '.join(grounds)}." if grounds else "."
        finding = replace(finding, explanation=words)
        warnings.append(Notice(code="outcome_before_treatment", message=_REVERSED, variables=ends))
    if plan is None:
        return Assessment(finding, warnings=warnings)
    resampled = resampled_sets(plan, query, request.seed, context)
    if failed := RESAMPLES - len(resampled):
        message = (
            f"{failed} of {RESAMPLES} resamples could not be analysed, so the interval may show "
            "too little of the search's uncertainty."
        )
        warnings.append(Notice(code="resamples_failed", message=message))
    return Assessment(finding, False, resampled, warnings)


_NO_PATH = "The graph shows no effect. The estimate is what the data say if the graph missed it."
_CONFOUNDED = (
    "The graph cannot rule out a hidden common cause, which could make the effect anything. If you "
    "know that there is none, use `boss`, whose result says how strong one would have to be."
)
_REVERSED = (
    "The estimate is zero only by the graph's order, so the interval also holds the effect under "
    "the opposite order. If you know which comes first, say so with `tiers`."
)


def check_adjustment(request: EffectRequest, finding: Finding) -> None:
    """A set must not contradict the graph that comes with it. An open graph may yet allow it."""
    if request.adjust is None or finding.verdict == "open":
        return
    if objection := finding.objection(frozenset(request.adjust)):
        message = f"`adjust` is not a valid set. {objection} Leave out `graph` to use it anyway."
        raise InvalidInput("invalid_adjustment", message, request.adjust)


def _own_set(request: EffectRequest, remark: str) -> Finding:
    explanation = f"The estimate adjusts for the set that you gave. {remark}"
    return Finding("path", frozenset(request.adjust or ()), explanation)


def _zero(finding: Finding, explanation: str) -> Finding:
    return Finding(
        "reversed",
        None,
        explanation,
        lambda: (Possibility(each.parents, None) for each in finding.possibilities()),
        finding.objection,
    )
