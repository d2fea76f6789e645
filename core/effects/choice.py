"""Which estimators can answer a question, and which of them `auto` takes."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.special import fdtrc

from core.data.rows import Rows
from core.data.sample import Sample
from core.effects.columns import Pair
from core.effects.estimation import Estimation
from core.effects.estimators import ESTIMATORS
from core.effects.finding import Names
from core.effects.products import needed_products
from core.effects.question import Question, numbers
from core.effects.screening import Screening
from core.models.base import Notice
from core.models.effects import EffectRequest, Overlap
from core.models.errors import InvalidInput
from core.runtime.context import Context

# With fewer rows at a level, a model for each level costs more than it gains.
FEWEST_ROWS_FOR_AIPW = 30
# Splines cost little where they are not needed, so weak evidence is enough to choose them.
CURVED = 0.01
PLAINLY_CURVED = 1e-6
# The share of the outcome's residual variance from which a curve is worth a warning.
MATERIAL_CURVE = 0.02


def check_estimator(request: EffectRequest, question: Question, has_rows: bool) -> None:
    estimator = None if request.estimator == "auto" else ESTIMATORS[request.estimator]
    compares_levels = estimator.compares_levels if estimator else request.estimand == "att"
    asked = f"`{request.estimator if estimator else request.estimand}`"
    if not has_rows and (compares_levels or (estimator and estimator.has_splines)):
        raise InvalidInput("needs_rows", f"{asked} needs rows of data, not a matrix.")
    if compares_levels and question.levels is None:
        message = (
            f"{asked} compares two levels of the treatment, so {request.treatment!r} must have "
            "two values, or be a category with a `contrast`."
        )
        raise InvalidInput("estimator_not_applicable", message, [request.treatment])
    if request.estimand == "att" and not compares_levels:
        message = f"{asked} fits one effect for all rows. The effect on the treated needs `aipw`."
        raise InvalidInput("estimator_not_applicable", message)


def choose(
    request: EffectRequest,
    sample: Sample,
    question: Question,
    sets: Sequence[Names],
    context: Context,
) -> tuple[Estimation, Overlap | None]:
    """The first of the sets matters most. The overlap is its own, if `aipw` was tried."""
    rows, using = sample.rows, partial(Estimation, sample, question, sets=sets, context=context)
    covariates = [v for v, name in enumerate(sample.names) if any(name in each for each in sets)]
    products = partial(needed_products, sample, question, covariates, context=context)
    if request.estimator != "auto" or request.estimand == "att":
        if request.estimator == "auto":
            estimation = using("aipw", products=products(is_curved=True))
        else:
            estimation = using(request.estimator)
        has_overlap = sets and ESTIMATORS[estimation.name].compares_levels
        return estimation, estimation(sets[0]).overlap if has_overlap else None
    if rows is None or not sets:
        return using("linear"), None
    if _rows_at_each_level(rows, question) >= FEWEST_ROWS_FOR_AIPW:
        using = partial(using, products=products(is_curved=True))
        overlap = (weighting := using("aipw"))(sets[0]).overlap
        assert overlap
        return using("additive") if overlap.poor else weighting, overlap
    x, y = question.treatment, question.outcome
    # Only a contrast lets the treatment itself bend.
    bending = [*covariates, x] if question.contrast else covariates
    tests = _curvature(sample, y, [*covariates, x], bending)
    tests += _curvature(sample, x, covariates, covariates)
    is_curved = any(p_value * len(tests) < CURVED for p_value, _ in tests)
    # A product may have hidden a curve from those tests.
    needed = products(is_curved=is_curved)
    return using("additive" if is_curved or needed else "linear", products=needed), None


def curved_effect(
    sample: Sample, question: Question, adjustment: Names, products: Sequence[Pair]
) -> list[Notice]:
    """The warning, if one slope stands for an effect that changes along the treatment."""
    if sample.rows is None or question.contrast:
        return []
    x, covariates = question.treatment, sorted(map(sample.names.index, adjustment))

    def is_curved(curves: Sequence[int]) -> bool:
        tests = _curvature(sample, question.outcome, [*covariates, x], [x], curves, products)
        return any(p_value < PLAINLY_CURVED and share > MATERIAL_CURVE for p_value, share in tests)

    if not (is_curved([]) and is_curved(covariates)):
        return []
    message = (
        f"The effect of {sample.names[x]!r} is curved, and the estimate is its average slope. "
        "Give a `contrast` for the effect between two values."
    )
    return [Notice(code="curved_effect", message=message, variables=[sample.names[x]])]


def _rows_at_each_level(rows: Rows, question: Question) -> int:
    if question.levels is None or question.contrast is None:
        return 0
    values = numbers(rows, question.treatment)[0]
    return min(int(np.count_nonzero(values == level)) for level in question.contrast)


def _curvature(
    sample: Sample,
    response: int,
    lines: Sequence[int],
    tested: Sequence[int],
    curves: Sequence[int] = (),
    products: Sequence[Pair] = (),
) -> list[tuple[float, float]]:
    """For each tested number, the F test of its bends and their share of the residual variance."""
    assert sample.rows
    if set(tested) <= sample.rows.levels.keys():
        return []
    fit = Screening(sample, numbers(sample.rows, response)[0], lines, curves, products)
    left, tests = fit.left, []
    for block in filter(len, map(fit.bends, tested)):
        seen, block = ~np.isnan(block[0]), fit.residuals(block)
        moments, freedom = block @ left, fit.size * seen.mean() - fit.parameters - len(block)
        if freedom >= 1 and (total := left @ (left * seen)) > 0:
            explained = moments @ np.linalg.lstsq(block @ block.T, moments, 1e-10)[0]
            share = min(float(explained / total), 1 - 1e-12)
            statistic = share / (1 - share) * freedom / len(block)
            tests.append((float(fdtrc(len(block), freedom, statistic)), share))
    return tests
