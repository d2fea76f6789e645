"""Imputing a covariate again, where its gaps follow the treatment or the outcome.

A spline's columns cannot be jointly normal with the others, so their regression on the others is
only a best straight line, and it differs between the rows with and without a gap. Weighting the
second kind by their odds of a gap gives the line and the spread of the first (Seaman and others,
2012, show the bias without it).
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.data.missing.completion import Completions
from core.data.moments.covariance import covariance
from core.data.rows import kish_size
from core.effects.estimators.glm import BINOMIAL, fit_glm, regressors
from core.runtime.arrays import Bools, Floats, Ints
from core.runtime.context import Context

# The squared z from which gaps are taken to follow a column.
CLEAR_EVIDENCE = 7.0


def reimputed(
    completions: Completions,
    covariates: Sequence[int],
    ends: Ints,
    weights: Floats,
    context: Context,
) -> Completions | None:
    """`covariates` holds a column of each, and `ends` those of the treatment and the outcome.

    None if no covariate's gaps follow the ends.
    """
    missing, first = np.isnan(completions.columns.values), completions.values(0, 0)
    # Gaps may be commonest at one extreme, or at both.
    centred = first[ends] - first[ends].mean(axis=1, keepdims=True)
    leads = regressors(np.vstack((centred, np.abs(centred))), np.arange(0))[0]
    patterns = {missing[column].tobytes(): missing[column] for column in covariates}
    gaps = [gap for gap in patterns.values() if _follows(gap, leads[1:])]
    if not gaps:
        return None
    redone = replace(completions, fills=completions.fills.copy())
    steps = []
    for gap in gaps:
        lacking = missing[:, gap].all(axis=1)
        steps.append((gap, lacking, _donor_weights(gap, leads, first[~lacking], weights)))
    for draw, imputation in np.ndindex(completions.draws, completions.imputations):
        random = np.random.default_rng([draw, imputation])
        values = completions.values(draw, imputation)
        for gap, lacking, donors in steps:
            context.raise_if_stopped()
            values[np.ix_(lacking, gap)] = _drawn(values, gap, lacking, donors, random)
        redone.fills[draw, imputation] = values[completions.holes]
    return redone


def _follows(gap: Bools, scores: Floats) -> bool:
    return bool((np.square(scores @ gap) > CLEAR_EVIDENCE * len(gap) * gap.var()).any() & gap.any())


def _donor_weights(gap: Bools, leads: Floats, others: Floats, weights: Floats) -> Floats:
    """They tend to the plain weights as the rows that count become few beside the columns."""
    design = np.vstack((leads, regressors(others, np.arange(0))[0][1:]))
    groups = np.r_[0, np.ones(len(leads) - 1, np.int64), np.full(len(others), 2)]
    logits = fit_glm(BINOMIAL, design, groups, gap * 1.0, weights).predictor[~gap]
    # At most the root of their number times their expected mean (Ionides, 2008).
    odds = np.exp(np.minimum(logits, np.log(gap.sum() / np.sqrt(len(logits)))))
    plain = weights[~gap] / weights[~gap].sum()
    tilted = plain * odds / (plain @ odds)
    return kish_size(tilted) * tilted + len(others) * plain


def _drawn(
    values: Floats, gap: Bools, lacking: Bools, donors: Floats, random: np.random.Generator
) -> Floats:
    """A line fitted to a Bayesian bootstrap of the donors, plus the residuals of some of them."""
    shares = donors * random.standard_exponential(len(donors))
    shares /= shares.sum()
    known = values[:, ~gap]
    matrix = covariance(known, shares)
    scale = np.sqrt(matrix.diagonal()[~lacking, None]).clip(1e-150)
    among = matrix[np.ix_(~lacking, ~lacking)] / scale / scale.T + 1e-6 * np.eye(len(scale))
    slopes = np.linalg.solve(among, matrix[np.ix_(~lacking, lacking)] / scale) / scale
    chosen = known[:, random.choice(len(shares), gap.sum(), p=shares)]
    return chosen[lacking] + slopes.T @ (values[:, gap] - chosen)[~lacking]
