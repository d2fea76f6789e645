"""Whether a graph fits a sample, as the model that users read."""

import math

import numpy as np

from core.data.sample import Sample
from core.graph.implied import implied_independences
from core.models.base import Notice
from core.models.errors import InvalidInput
from core.models.fit import Fit, Violation
from core.models.graph import AnyGraph
from core.runtime.context import Context
from core.stats.bound import IndependenceTest
from core.stats.implications import Tested, Verdict, judge
from core.stats.registry import bind_test


def fit_of(
    graph: AnyGraph,
    sample: Sample,
    test_name: str,
    assumptions: list[Notice],
    alpha: float,
    context: Context,
) -> Fit:
    if sample.givens:
        raise InvalidInput("option_not_applicable", "A check does not take `time` or `context`.")
    test = bind_test(test_name, sample.statistics)
    verdict = judge(implied_independences(graph, sample.names), test, alpha, context)
    violations = [_violation(tested, test, sample) for tested in verdict.rejected]
    return Fit(
        fits=not violations,
        p_value=verdict.p_value,
        tests=verdict.tests,
        untested=verdict.untested,
        violations=violations,
        assumptions=assumptions,
        summary=_summary(verdict, violations),
    )


def _violation(tested: Tested, test: IndependenceTest, sample: Sample) -> Violation:
    _, x, y, given = tested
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
        p_value=outcome.p_value,
        strength=strength,
    )


def _partial_correlation(sample: Sample, ends: list[int], given: list[int]) -> float | None:
    """None unless each end is one ordered column."""
    if (correlations := sample.statistics.correlations) is None:
        return None
    blocks, rows = correlations.blocks, sample.rows
    if (blocks.leading[ends] > 1).any() or (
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
