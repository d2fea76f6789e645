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

# The correlation within clusters that degrees of freedom assume. Its exact size hardly matters.
INTRACLASS = 0.1
# A stretch of a series is so many times as long as the errors' memory, if that leaves this many.
MEMORIES_IN_STRETCH, FEWEST_STRETCHES = 5, 4


class Coefficient(NamedTuple):
    estimate: float
    standard_error: float
    degrees_of_freedom: float
    # What the usual standard error is known to miss, and the interval allows for.
    unseen_variance: float = 0.0

    def interval(self) -> Interval:
        error = math.sqrt(self.standard_error**2 + self.unseen_variance)
        margin = float(stdtrit(self.degrees_of_freedom, 0.975)) * error
        return self.estimate - margin, self.estimate + margin


def under_design(
    fit: Linearised,
    loadings: Floats,
    rows: Rows,
    freedom: float,
    refit: Callable[[Floats], float] | None = None,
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
    if design.is_series:
        count = max(int(rows.n / _memory(fit.influence) / MEMORIES_IN_STRETCH), FEWEST_STRETCHES)
        design = Design.of_stretches(rows.n, min(count, design.n_clusters))
    totals = np.bincount(design.clusters, fit.influence * rows.row_weights / rows.n)
    terms = design.deviations(totals.astype(np.float64))
    freedom = min(design.degrees_of_freedom, freedom)
    if design.n_clusters == rows.n:
        return Coefficient(fit.estimate, math.sqrt(terms @ terms), freedom)
    hidden, share = _unevenness(design, loadings, rows.row_weights)
    freedom = min(max(share * design.degrees_of_freedom, 1), freedom)
    return Coefficient(fit.estimate, math.sqrt(terms @ terms), freedom, float(terms**2 @ hidden))


def _memory(errors: Floats) -> float:
    """Their autocorrelations, summed both ways as far as they are positive."""
    covariances = np.fft.irfft(np.abs(np.fft.rfft(errors, 2 * len(errors))) ** 2)
    positive = covariances[: np.argmax(covariances <= 0)]
    return float(2 * positive.sum() / positive[0] - 1) if len(positive) else 1.0


def _unevenness(design: Design, loadings: Floats, weights: Floats) -> tuple[Floats, float]:
    """After Bell and McCaffrey (2002): a cluster that weighs much pulls the fit towards itself.

    Returns the part of each cluster's squared error that this hides, over the part that shows, and
    the share of the degrees of freedom that is left.
    """
    size, pull, total, squares = (
        np.bincount(design.clusters, weights * each)
        for each in (1, loadings**2, loadings, weights * loadings**2)
    )
    rest = np.maximum(1 - size / size.sum() - pull / pull.sum(), 0.05)
    hidden = np.maximum((1 - 1 / design.n_clusters) / rest - 1, 0)
    variances = squares + INTRACLASS * total**2
    return hidden, float(variances.mean() ** 2 / np.mean(variances**2))


def pooled(
    versions: Sequence[Coefficient], completions: Completions, by_em: Sequence[float] = ()
) -> Coefficient:
    """Rubin's rules, over the imputations of each draw in turn.

    `by_em` holds an estimate without simulation error for each draw, where there is one.
    """
    estimates, errors, freedoms, unseen = np.array(versions).T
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
    return Coefficient(float(np.mean(best)), math.sqrt(variance), float(freedom), unseen.mean())


def unseen_events(loadings: Floats, rows: Rows) -> float:
    """The variance of one more event on each side of the treatment, after Agresti and Caffo (2000).

    A side with few events or none shows too little of its error.
    """
    terms = loadings * rows.row_weights / rows.n
    sides = (np.square(terms[terms > 0]), np.square(terms[terms < 0]))
    return sum(float(squares @ squares / squares.sum()) for squares in sides if len(squares))
