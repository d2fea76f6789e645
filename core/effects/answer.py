"""From what a graph and its resamples allow to the numbers of an effect."""

import math
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from core.data.sample import Sample
from core.effects.assessment import Assessment
from core.effects.choice import choose, curved_effect
from core.effects.estimation import Estimate, Estimation
from core.effects.estimators import ESTIMATORS
from core.effects.finding import Names
from core.effects.question import Question
from core.effects.search_error import Allowed, hull, widened
from core.effects.sensitivity import sensitivity
from core.effects.series import allowing_for_series
from core.models.base import Notice
from core.models.effects import Effect, EffectRequest, Interval, Overlap, PossibleEffect, RiskRatio
from core.models.errors import InvalidInput
from core.runtime.context import Context

# The logarithm of a risk ratio that is too far from 1 to mean anything.
_LARGEST_LOG = 200


def answer(
    request: EffectRequest,
    sample: Sample,
    question: Question,
    assessment: Assessment,
    context: Context,
) -> Effect:
    if request.estimator == "auto":
        sample = allowing_for_series(sample, question)
    finding, most = assessment.finding, context.limits.max_listed
    limit = max(most, *(estimator.most_sets for estimator in ESTIMATORS.values()))
    every = list(islice(finding.possibilities(), limit + 1))
    wanted = [finding.adjustment, *(each.adjustment for each in every)]
    wanted += [each for allowed in assessment.resampled or () for each in allowed]
    sets = [each for each in dict.fromkeys(wanted) if each is not None]
    estimation, overlap = choose(request, sample, question, sets, context)
    examined = every[: max(most, ESTIMATORS[estimation.name].most_sets)]
    warnings = [*sample.warnings, *question.warnings, *assessment.warnings]
    if len(examined) < len(every):
        warnings.append(_bounds_truncated(len(examined), request.treatment))
    if overlap and overlap.poor:
        warnings.append(_poor_overlap(overlap, estimation, request.treatment))

    def in_order(names: Names) -> list[str]:
        return [name for name in sample.names if name in names]

    possible = []
    for parents, adjustment in examined:
        fit = estimation(adjustment)
        possible.append(
            PossibleEffect(
                parents=in_order(parents), estimate=fit.effect.estimate, interval=fit.interval
            )
        )
        context.progress("parent sets", len(possible), len(examined))

    # The first of `own` gives the estimate, unless the effect is open.
    own: Allowed = [None] if finding.verdict == "reversed" or assessment.is_known_zero else []
    if finding.verdict == "open":
        own = [each.adjustment for each in examined]
    elif not assessment.is_known_zero and finding.verdict != "confounded":
        own.append(finding.adjustment)
    fits = [_estimable(estimation, allowed) for allowed in [own, *(assessment.resampled or ())]]

    def interval_of(part: Callable[[Estimate], Interval | None]) -> Interval:
        ours, *others = ([ends for fit in each if (ends := part(fit))] for each in fits)
        return widened(ours, others)

    is_open = finding.verdict in ("open", "confounded")
    includes_search = assessment.resampled is not None
    total, adjusted = (None, None) if is_open else (estimation(own[0]), own[0])
    interval = interval_of(lambda fit: fit.interval) if total or includes_search else None
    ratio = hidden = None
    if total and question.event is not None:
        if total.log_risk_ratio:
            ends = interval_of(lambda fit: fit.log_risk_ratio and fit.log_risk_ratio.interval())
            ratio = _risk_ratio(total.log_risk_ratio.estimate, ends)
        warnings += [] if ratio else [_no_risk_ratio(request.outcome)]
    if total and interval and adjusted is not None:
        hidden = sensitivity(total.effect.estimate, interval, total.variance_ratio, ratio)
        warnings += curved_effect(sample, question, adjusted, estimation.products_in(adjusted))
    estimates = [each.estimate for each in possible] + ([total.effect.estimate] if total else [])
    scales = {name: "ordinal" for notice in question.warnings for name in notice.variables}
    has_error = adjusted is not None or assessment.is_known_zero
    used = {pair for each in own if each for pair in estimation.products_in(each)}
    products = [(sample.names[a], sample.names[b]) for a, b in sorted(map(sorted, used))]
    return Effect(
        treatment=request.treatment,
        outcome=request.outcome,
        contrast=question.named_contrast,
        units=question.units,
        estimator=estimation.name,
        estimand=request.estimand,
        identifiable=not is_open,
        adjustment_set=None if adjusted is None else in_order(adjusted),
        products=products,
        estimate=total.effect.estimate if total else None,
        standard_error=total.effect.standard_error if total and has_error else None,
        interval=interval,
        includes_search=includes_search,
        risk_ratio=ratio,
        sensitivity=hidden,
        overlap=overlap,
        possible_effects=possible[:most],
        bounds=hull((estimate, estimate) for estimate in estimates) if estimates else None,
        truncated=len(every) > most,
        explanation=finding.explanation + _on_products(products),
        sample=sample.summary.model_copy(update={"types": sample.summary.types | scales}),
        warnings=warnings,
    )


def _estimable(estimation: Estimation, allowed: Allowed) -> list[Estimate]:
    fits = []
    for adjustment in allowed:
        with suppress(InvalidInput):
            fits.append(estimation(adjustment))
    return fits


def _on_products(products: list[tuple[str, str]]) -> str:
    named = ", ".join(f"{a} with {b}" for a, b in products)
    return named and f" Some variables act together, so their products are adjusted for: {named}."


def _risk_ratio(logarithm: float, interval: Interval) -> RiskRatio | None:
    low, high = interval
    if not -_LARGEST_LOG < low <= high < _LARGEST_LOG:
        return None
    return RiskRatio(estimate=math.exp(logarithm), interval=(math.exp(low), math.exp(high)))


def _no_risk_ratio(outcome: str) -> Notice:
    message = f"There is no risk ratio: {outcome!r} has too few events at one end of the contrast."
    return Notice(code="no_risk_ratio", message=message, variables=[outcome])


def _bounds_truncated(examined: int, treatment: str) -> Notice:
    message = (
        f"The bounds cover only the {examined:,} smallest of the treatment's possible parent "
        "sets, and may be too narrow. Orient some of its edges with knowledge."
    )
    return Notice(code="bounds_truncated", message=message, variables=[treatment])


def _poor_overlap(overlap: Overlap, estimation: Estimation, treatment: str) -> Notice:
    message = (
        f"Overlap is poor: {overlap.share_unmatched:.0%} of the rows had almost no chance of one "
        f"level of {treatment!r}. "
    )
    if ESTIMATORS[estimation.name].compares_levels:
        message += "Their effect is extrapolated, and the interval may be too narrow."
    else:
        message += (
            f"So `{estimation.name}` was used, whose estimate speaks for the rows that could have "
            "had either level."
        )
    return Notice(code="poor_overlap", message=message, variables=[treatment])
