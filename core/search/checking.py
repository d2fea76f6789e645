"""Whether a graph fits a sample, as the model that users read."""

import math
from functools import partial

import numpy as np

from core.data.sample import Sample
from core.graph.implied import implied_independences
from core.models.fit import Fit, Violation
from core.models.graph import AnyGraph
from core.runtime.context import Context
from core.search.approximation import cautious_deviates
from core.search.assumptions import assumptions_of
from core.search.plan import Plan
from core.stats.bound import IndependenceTest
from core.stats.implications import Tested, Verdict, adjusted, judge
from core.stats.registry import AUTO_TESTS, bind_test


def fit_of(
    graph: AnyGraph, adapted: Plan, named: Plan | None, alpha: float, context: Context
) -> Fit:
    """`adapted` holds what `auto` chose. That is tested, unless another plan names a test."""
    sample = (named or adapted).sample
    assert sample
    assert adapted.sample
    test = bind_test(name_of_test(named or adapted), sample.statistics)
    implied = partial(implied_independences, graph)
    if givens := sample.givens:
        implied = partial(
            implied, lags=givens.lags, common=range(givens.n_timed, len(sample.names))
        )
    deviates = (
        (lambda claim: test.deviates(*claim))
        if named
        else cautious_deviates(adapted, test, implied(sample.names), context)
    )
    verdict = judge(implied(sample.names), deviates, alpha, context)
    violations = [_violation(tested, test, sample) for tested in verdict.rejected]
    assumptions = assumptions_of(adapted.sample, implied(adapted.sample.names))
    return Fit(
        fits=not violations,
        p_value=verdict.p_value,
        tests=verdict.tests,
        untested=verdict.untested,
        violations=violations,
        assumptions=assumptions,
        summary=_summary(verdict, violations),
    )


def name_of_test(plan: Plan) -> str:
    """A score search has none of its own, so it gets the one that suits its sample."""
    assert plan.sample
    return str(dict(plan.method).get("test") or AUTO_TESTS[plan.sample.reading])


def _violation(tested: Tested, test: IndependenceTest, sample: Sample) -> Violation:
    z, x, y, given = tested
    outcome, names = test(x, y, given), sample.names
    strength = _partial_correlation(sample, [x, y], given)
    if strength is None:
        # Linfoot's correlation: that of two normal variables with as much mutual information.
        excess = max(outcome.statistic - outcome.degrees_of_freedom, 0.0)
        strength = math.sqrt(-math.expm1(-excess / sample.statistics.n_score))
    return Violation(
        x=names[min(x, y)],
        y=names[max(x, y)],
        given=[names[v] for v in sorted(given)],
        p_value=adjusted(z, 1),
        strength=strength,
    )


def _partial_correlation(sample: Sample, ends: list[int], given: list[int]) -> float | None:
    """None unless each end is one ordered column."""
    if (correlations := sample.statistics.correlations) is None:
        return None
    blocks, rows = correlations.blocks, sample.rows
    if (blocks.shaped[ends] > 1).any() or (
        rows and any(rows.types[v] == "categorical" for v in ends)
    ):
        return None
    pair, others = blocks.offsets[ends], np.isin(blocks.owners, given)
    across = correlations.matrix[others][:, pair]
    explained = across.T @ np.linalg.lstsq(correlations.matrix[np.ix_(others, others)], across)[0]
    left = correlations.matrix[np.ix_(pair, pair)] - explained
    return float(left[0, 1] / math.sqrt(left[0, 0] * left[1, 1]))


def _summary(verdict: Verdict, violations: list[Violation]) -> str:
    if not verdict.tests:
        reason = "the data are too sparse" if verdict.untested else "it joins every pair"
        return f"The graph cannot be checked: {reason}."
    p_value = f"p = {verdict.p_value:.2g}" if verdict.p_value > 1e-300 else "p < 1e-300"
    evidence = f"{p_value}, {verdict.tests:,} test{'s' * (verdict.tests > 1)}"
    if verdict.untested:
        evidence += f", {verdict.untested:,} more too sparse to make"
    if not violations:
        return f"The graph fits: the data reject no independence that it implies ({evidence})."
    worst = violations[0]
    given = f" given {', '.join(worst.given)}" if worst.given else ""
    return f"The graph does not fit ({evidence}): {worst.x} and {worst.y} are dependent{given}."
