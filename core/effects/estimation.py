"""One estimator on one sample, for each of the adjustment sets that a question needs."""

import math
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.data.moments.covariance import covariance
from core.data.rows import Rows
from core.data.sample import Sample
from core.effects.columns import EffectColumns, Pair, effect_columns
from core.effects.estimators import ESTIMATORS
from core.effects.estimators.definition import NotEstimable, Observations
from core.effects.finding import Names
from core.effects.question import Question
from core.effects.splines import bends_allowed
from core.effects.variance import Coefficient, pooled, under_design, unseen_events
from core.models.effects import EstimatorName, Interval, Overlap
from core.models.errors import InvalidInput, quoted
from core.runtime.arrays import Floats
from core.runtime.context import Context


class Estimate(NamedTuple):
    effect: Coefficient
    interval: Interval
    # The outcome's residual variance over the treatment's.
    variance_ratio: float
    log_risk_ratio: Coefficient | None = None
    overlap: Overlap | None = None


# The effect of a treatment that comes after the outcome.
_ZERO = Coefficient(0.0, 0.0, 1.0)
NO_EFFECT = Estimate(_ZERO, (0.0, 0.0), 0.0, _ZERO)


class Estimation:
    """`sets` are all that will be asked for, so that their columns are made and imputed once."""

    def __init__(
        self,
        sample: Sample,
        question: Question,
        name: EstimatorName,
        sets: Collection[Names],
        context: Context,
        products: Sequence[Pair] = (),
    ) -> None:
        self.name, self._estimator, self._products = name, ESTIMATORS[name], products
        self._sample, self._question, self._sets, self._context = sample, question, sets, context
        self._position = {name: v for v, name in enumerate(sample.names)}
        self._known: dict[Names | None, Estimate] = {None: NO_EFFECT}

    def __call__(self, adjustment: Names | None) -> Estimate:
        """None stands for the outcome's coming first."""
        if adjustment not in self._known:
            assert adjustment is not None
            self._context.raise_if_stopped()
            self._known[adjustment] = self._estimate(sorted(adjustment))
        return self._known[adjustment]

    def products_in(self, adjustment: Names) -> list[Pair]:
        names = self._sample.names
        return [(a, b) for a, b in self._products if {names[a], names[b]} <= adjustment]

    def _estimate(self, adjustment: list[str]) -> Estimate:
        question, rows = self._question, self._sample.rows
        variables = [*map(self._position.__getitem__, adjustment)]
        variables += [question.treatment, question.outcome]
        try:
            return self._from_rows(rows, variables) if rows else self._from_matrix(variables)
        except NotEstimable:
            treatment = self._sample.names[question.treatment]
            message = (
                f"The effect of {treatment!r} cannot be estimated: adjusting for "
                f"{quoted(adjustment) or 'nothing'} leaves it no variation, or leaves too few rows "
                "to measure the error."
            )
            raise InvalidInput("effect_not_estimable", message, [treatment, *adjustment]) from None

    @cached_property
    def _columns(self) -> EffectColumns:
        rows, bends = self._sample.rows, 0
        assert rows
        covariates = {self._position[name] for names in self._sets for name in names}
        if self._estimator.has_splines:
            # The imputations are one model of all the columns.
            together = len(covariates) if rows.missing_cells else max(map(len, self._sets))
            bends = bends_allowed(rows.n_eff, together)
        interacts = self._estimator.compares_levels
        return effect_columns(
            rows, self._question, covariates, self._products, bends, interacts, self._context
        )

    def _from_matrix(self, variables: list[int]) -> Estimate:
        statistics, from_covariance = self._sample.statistics, self._estimator.from_covariance
        assert statistics.correlations
        assert from_covariance
        matrix, scale, _ = statistics.correlations
        units = scale[variables]
        units[-2] /= self._question.step
        slope = from_covariance(matrix[np.ix_(variables, variables)] * np.outer(units, units))
        freedom = _residual_freedom(slope.parameters, statistics.n_eff)
        effect = Coefficient(slope.estimate, math.sqrt(slope.variance_ratio / freedom), freedom)
        return Estimate(effect, effect.interval(), slope.variance_ratio)

    def _from_rows(self, rows: Rows, variables: list[int]) -> Estimate:
        """Pooled over plausible values and imputations."""
        completions, columns = self._columns.completions, self._columns.of(variables)
        splines = self._columns.splines[columns[: -len(self._columns.of(variables[-2:]))]]
        question, from_covariance = self._question, self._estimator.from_covariance
        is_event = question.event is not None
        is_blank = np.isnan(rows.values[question.treatment]) & np.isnan(
            rows.values[question.outcome]
        )
        effects: list[Coefficient] = []
        ratios, spreads, overlaps = [], [], []
        for draw, imputation in np.ndindex(completions.draws, completions.imputations):
            self._context.raise_if_stopped()
            values = completions.values(draw, imputation, columns)
            data = Observations(
                values,
                rows.row_weights,
                splines,
                is_blank,
                is_event,
                question.estimand,
                len(effects),
            )
            fit = self._estimator.from_rows(data)
            freedom = _residual_freedom(fit.parameters, rows.n)

            def refit(weights: Floats, values: Floats = values) -> float:
                assert from_covariance
                return from_covariance(covariance(values, weights)).estimate

            effects.append(
                under_design(fit.effect, fit.loadings, rows, freedom, from_covariance and refit)
            )
            if fit.log_risk_ratio:
                ratios.append(under_design(fit.log_risk_ratio, fit.loadings, rows, freedom))
            spreads.append((fit.variance_ratio, is_event and unseen_events(fit.loadings, rows)))
            overlaps.append(fit.overlap)
        by_em = []
        if from_covariance and self._columns.follows_em:
            parts = (matrix[np.ix_(columns, columns)] for matrix in completions.covariances)
            by_em = [from_covariance(part).estimate for part in parts]
        estimate, error, freedom, unseen = pooled(effects, completions, by_em)
        scale = question.outcome_scale
        variance_ratio, events = (np.mean(spreads, axis=0) * scale**2).tolist()
        effect = Coefficient(estimate * scale, error * scale, freedom, unseen * scale**2 + events)
        ratio = pooled(ratios, completions) if len(ratios) == len(effects) else None
        return Estimate(effect, effect.interval(), variance_ratio, ratio, overlaps[0])


def _residual_freedom(parameters: int, n: float) -> float:
    if n <= parameters:
        raise NotEstimable
    return float(n - parameters)
