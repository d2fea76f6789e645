"""Imputing a cause again, where its gaps follow the treatment or the outcome.

Splines, categories and skewed numbers are not jointly normal with the other columns. Their
regression on those is only a best straight line, which differs between the rows with and without a
gap, and so biases the effect (Seaman and others, 2012). Weighting the rows without a gap by their
odds of having one gives the line and the spread of the others.
"""

from dataclasses import replace

import numpy as np

from core.data.missing.completion import Completions
from core.data.moments.covariance import covariance
from core.data.rows import kish_size
from core.effects.estimators.glm import BINOMIAL, fit_glm, regressors
from core.runtime.arrays import Bools, Floats, Ints
from core.runtime.context import Context

# The squared z from which gaps are taken to follow a column, if only one cause has any.
CLEAR_EVIDENCE = 7.0


def reimputed(
    completions: Completions, causes: Ints, ends: Ints, weights: Floats, context: Context
) -> Completions | None:
    """`causes` holds a column of each, and `ends` those of the treatment and the outcome.

    None if no cause's gaps follow the ends.
    """
    missing, first = np.isnan(completions.columns.values), completions.values(0, 0)
    steps = []
    gaps = {gap.tobytes(): gap for gap in missing[causes] if gap.any()}
    for gap in gaps.values():
        lacking = np.asarray(missing[:, gap].all(axis=1))
        # Gaps may be commonest at one extreme, or at both.
        leads = first[ends[~lacking[ends]]]
        leads -= leads.mean(axis=1, keepdims=True)
        leads = regressors(np.vstack((leads, np.abs(leads))), np.arange(0))[0]
        evidence = np.square(leads[1:] @ gap).max(initial=0) / (len(gap) * gap.var())
        if evidence > CLEAR_EVIDENCE + 2 * np.log(len(gaps)):
            steps.append((gap, lacking, _donor_weights(gap, leads, first[~lacking], weights)))
    if not steps:
        return None
    redone = replace(completions, fills=completions.fills.copy())
    for draw, imputation in np.ndindex(completions.draws, completions.imputations):
        random = np.random.default_rng([draw, imputation])
        values = completions.values(draw, imputation)
        for gap, lacking, donors in steps:
            context.raise_if_stopped()
            values[np.ix_(lacking, gap)] = _drawn(values, gap, lacking, donors, random)
        redone.fills[draw, imputation] = values[completions.holes]
    return redone


def _donor_weights(gap: Bools, leads: Floats, others: Floats, weights: Floats) -> Floats:
    """They tend to the plain weights as the rows that count become few beside the columns."""
    design = np.vstack((leads, regressors(others, np.arange(0))[0][1:]))
    groups = np.r_[0, np.ones(len(leads) - 1, np.int64), np.full(len(others), 2)]
    logits = fit_glm(BINOMIAL, design, groups, gap.astype(np.float64), weights).predictor[~gap]
    # At most the root of their number times their expected mean (Ionides, 2008).
    odds = np.exp(np.minimum(logits, np.log(gap.sum() / np.sqrt(len(logits)))))
    plain = weights[~gap] / weights[~gap].sum()
    tilted = plain * odds / (plain @ odds)
    return np.asarray(kish_size(tilted) * tilted + len(others) * plain)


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
    return np.asarray(chosen[lacking] + slopes.T @ (values[:, gap] - chosen)[~lacking])
