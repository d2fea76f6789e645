"""The standard error that a sample's design, plausible values and missing cells call for."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from core.data.missing.completion import Completions
from core.data.missing.rubin import around_em, between_draws
from core.data.rows import Rows
from core.data.survey.design import Design
from core.effects.estimators.definition import Linearised
from core.models.effects import Interval
from core.runtime.arrays import Floats


class Coefficient(NamedTuple):
    estimate: float
    standard_error: float
    degrees_of_freedom: float

    def interval(self, more_variance: float = 0.0) -> Interval:
        error = math.sqrt(self.standard_error**2 + more_variance)
        margin = float(stdtrit(self.degrees_of_freedom, 0.975)) * error
        return self.estimate - margin, self.estimate + margin


def under_design(
    fit: Linearised, rows: Rows, freedom: float, refit: Callable[[Floats], float] | None = None
) -> Coefficient:
    """In one complete data set. `refit` gives the estimate under other weights, if cheap."""
    if replicates := rows.replicates:
        if refit:
            changes = np.array([refit(weights) for weights in replicates.weights]) - fit.estimate
        else:
            changes = (replicates.weights - rows.row_weights) @ fit.influence / rows.n
        variance = replicates.coefficients @ np.square(changes)
        return Coefficient(fit.estimate, math.sqrt(variance), replicates.degrees_of_freedom)
    if rows.weights is None and rows.design is None:
        # HC3 (MacKinnon and White, 1985). A row that is alone at its level has no error to show.
        terms = fit.influence / np.maximum(1 - fit.leverage, 1e-4) / rows.n
        return Coefficient(fit.estimate, math.sqrt(terms @ terms), freedom)
    design = rows.design or Design.of_single_rows(rows.n)
    totals = np.bincount(design.clusters, fit.influence * rows.row_weights / rows.n)
    terms = design.deviations(totals.astype(np.float64))
    freedom = min(design.degrees_of_freedom, freedom)
    return Coefficient(fit.estimate, math.sqrt(terms @ terms), freedom)


def pooled(
    versions: Sequence[Coefficient], completions: Completions, by_em: Sequence[float] = ()
) -> Coefficient:
    """Rubin's rules, over the imputations of each draw in turn.

    `by_em` holds an estimate without simulation error for each draw, where there is one.
    """
    estimates, errors, freedoms = np.array(versions).T
    best = [np.array(estimate) for estimate in by_em or estimates]
    sources = [between_draws(best)]
    if by_em:
        imputed = estimates.reshape(completions.draws, -1)
        sources.append(around_em(completions, best, lambda draw, i: imputed[draw, i]))
    terms = [(np.square(errors).mean(), freedoms.mean())]
    terms += [(source.variance(), source.degrees_of_freedom) for source in sources]
    variance = sum(term for term, _ in terms)
    # Satterthwaite's degrees of freedom.
    noise = sum((term / variance) ** 2 / freedom for term, freedom in terms) if variance else 0
    freedom = min(1 / noise if noise else math.inf, freedoms.mean())
    return Coefficient(float(np.mean(best)), math.sqrt(variance), float(freedom))


def unseen_events(loadings: Floats, rows: Rows) -> float:
    """The variance of one more event on each side of the treatment, after Agresti and Caffo (2000).

    A side with few events or none shows too little of its error.
    """
    terms = loadings * rows.row_weights / rows.n
    sides = (np.square(terms[terms > 0]), np.square(terms[terms < 0]))
    return sum(float(squares @ squares / squares.sum()) for squares in sides if len(squares))
