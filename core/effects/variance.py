"""An estimator's answer, with the standard error that the sample calls for."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.data.missing.completion import Completions, in_input_units
from core.data.missing.rubin import around_em, between_draws
from core.data.moments.matrix import Moments
from core.data.rows import Rows
from core.data.sample import Sample
from core.data.survey.design import Design
from core.effects.estimators.definition import Estimator, Fit, NotEstimable
from core.models.errors import InvalidInput, quoted
from core.runtime.arrays import Floats
from core.runtime.context import Context


class Coefficient(NamedTuple):
    estimate: float
    standard_error: float
    degrees_of_freedom: float


class Estimation:
    """One estimator on one sample, for any treatment, outcome and adjustment set."""

    def __init__(self, sample: Sample, estimator: Estimator, context: Context) -> None:
        self._sample, self._estimator, self._context = sample, estimator, context

    def __call__(self, outcome: int, treatment: int, adjustment: Sequence[int]) -> Coefficient:
        """The effect in the input's units; for two levels of text, per level.

        Neither the treatment nor the outcome may be a category with more levels.
        """
        variables, rows = [*adjustment, treatment, outcome], self._sample.rows
        try:
            return self._from_rows(rows, variables) if rows else self._from_matrix(variables)
        except NotEstimable:
            names = [self._sample.names[v] for v in (treatment, *adjustment)]
            message = (
                f"The effect of {names[0]!r} cannot be estimated: adjusting for "
                f"{quoted(names[1:])} leaves it no variation, or leaves no rows to measure the "
                "error."
            )
            raise InvalidInput("effect_not_estimable", message, names) from None

    @cached_property
    def _completions(self) -> Completions:
        """The sample's own serve if they hold every number as it was given."""
        sample, statistics = self._sample, self._sample.statistics
        assert sample.rows
        is_as_given = sample.reading != "ranks" and "ordinal" not in sample.rows.types
        if is_as_given and isinstance(statistics, Moments) and statistics.completions:
            return statistics.completions
        return in_input_units(sample.rows, self._context)

    def _from_matrix(self, variables: list[int]) -> Coefficient:
        statistics, from_covariance = self._sample.statistics, self._estimator.from_covariance
        if from_covariance is None:
            raise InvalidInput("needs_rows", "This estimator needs rows of data, not a matrix.")
        assert statistics.correlations
        matrix, scale, _ = statistics.correlations
        units = np.outer(scale[variables], scale[variables])
        fit = from_covariance(matrix[variables][:, variables] * units)
        assert fit.model_variance is not None
        freedom = _residual_freedom(fit, statistics.n_eff)
        return Coefficient(fit.estimate, math.sqrt(fit.model_variance / freedom), freedom)

    def _from_rows(self, rows: Rows, variables: list[int]) -> Coefficient:
        """Pooled over plausible values and imputations."""
        completions, estimator = self._completions, self._estimator
        offsets = completions.columns.blocks.offsets
        columns = np.concatenate([np.arange(offsets[v], offsets[v + 1]) for v in variables])
        versions = [
            [
                _under_design(estimator, rows, completions.values(draw, i, columns))
                for i in range(completions.imputations)
            ]
            for draw in range(completions.draws)
        ]
        estimates, variances, freedoms = np.array(versions).transpose(2, 0, 1)
        if estimator.from_covariance:
            parts = (matrix[np.ix_(columns, columns)] for matrix in completions.covariances)
            best = [np.array(estimator.from_covariance(part).estimate) for part in parts]
            sources = [
                between_draws(best),
                around_em(completions, best, lambda draw, i: estimates[draw, i]),
            ]
        else:
            best = list(estimates.ravel())
            sources = [between_draws(best)]
        terms = [(variances.mean(), freedoms.mean())]
        terms += [(source.variance(), source.degrees_of_freedom) for source in sources]
        variance = sum(term for term, _ in terms)
        # Satterthwaite's degrees of freedom.
        noise = sum((term / variance) ** 2 / freedom for term, freedom in terms) if variance else 0
        freedom = min(1 / noise if noise else math.inf, freedoms.mean())
        return Coefficient(float(np.mean(best)), math.sqrt(variance), float(freedom))


def _under_design(estimator: Estimator, rows: Rows, values: Floats) -> tuple[float, float, float]:
    """The estimate, its variance and its degrees of freedom in one complete data set."""
    fit = estimator.from_rows(values, rows.weights)
    freedom = _residual_freedom(fit, rows.n)
    if replicates := rows.replicates:
        estimates = np.array([estimator.from_rows(values, w).estimate for w in replicates.weights])
        variance = replicates.coefficients @ np.square(estimates - fit.estimate)
        return fit.estimate, float(variance), replicates.degrees_of_freedom
    if rows.weights is None and rows.design is None and fit.model_variance is not None:
        return fit.estimate, fit.model_variance / freedom, freedom
    assert fit.influence is not None
    design = rows.design or Design.of_single_rows(rows.n)
    totals = np.bincount(design.clusters, fit.influence * rows.row_weights / rows.n)
    deviations = design.deviations(totals.astype(np.float64))
    return fit.estimate, float(deviations @ deviations), min(design.degrees_of_freedom, freedom)


def _residual_freedom(fit: Fit, n: float) -> float:
    if n <= fit.parameters:
        raise NotEstimable
    return float(n - fit.parameters)
