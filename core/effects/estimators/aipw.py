"""Augmented inverse probability weighting (Robins, Rotnitzky and Zhao, 1994).

It is right if either the treatment's model or the outcome's is. Both are additive, and they are
cross-fitted with one row to a fold, so that the answer depends on no random split.
"""

import math

import numpy as np

from core.data.moments.covariance import covariance
from core.data.rows import kish_size
from core.effects.estimators import linear
from core.effects.estimators.definition import (
    EffectFit,
    Estimator,
    Linearised,
    NotEstimable,
    Observations,
)
from core.effects.estimators.glm import BINOMIAL, GAUSSIAN, fit_glm, held_out, regressors
from core.models.effects import Overlap
from core.runtime.arrays import Floats, Ints

FEWEST_ROWS_AT_LEVEL = 3
# A row is unmatched if its chance of a level is under this part of that level's share.
UNMATCHED = 0.05
MOST_UNMATCHED = 0.05


def _from_rows(data: Observations) -> EffectFit:
    k, weights, outcome = len(data.splines), data.weights, data.values[-1]
    slope = linear.from_covariance(covariance(data.values, weights))
    level, indicators = _levels(data), data.values[k:-1]
    arms = np.array([level == 0, level == len(indicators)], np.float64)
    # These rows are at neither level, and the weights make up for them.
    arms[:, data.is_blank] = 0
    if arms.sum(axis=1).min() < FEWEST_ROWS_AT_LEVEL:
        raise NotEstimable
    design, groups = regressors(data.values[:k], data.splines)
    second = held_out(BINOMIAL, design, groups, arms[1], weights)
    is_pair = arms.sum() == len(weights)
    first = 1 - second if is_pair else held_out(BINOMIAL, design, groups, arms[0], weights)
    chances, shares = np.array([first, second]), arms @ weights / len(weights)

    # The rows whose mean effect is wanted, and each row's chance of being among them.
    target, chance = (arms[1], second) if data.estimand == "att" else (np.ones_like(second), 1.0)
    floors = np.minimum(_least_chance(len(weights)), UNMATCHED * shares)
    loadings = arms * chance / np.maximum(chances, floors[:, None])
    if data.estimand == "att":
        loadings[1] = target
    target = target / np.average(target, weights=weights)
    loadings /= np.average(loadings, axis=1, weights=weights)[:, None]

    family = BINOMIAL if data.is_event else GAUSSIAN
    fitted = np.array([held_out(family, design, groups, outcome, arm * weights) for arm in arms])
    # A spline may run wild beyond the rows of its level.
    fitted = np.clip(fitted, outcome.min(), outcome.max())
    scores = target * fitted + loadings * (outcome - fitted)
    means = np.average(scores, axis=1, weights=weights)
    influences = scores - target * means[:, None]

    ratio = None
    if data.is_event and means.min() > 0 and (arms @ (outcome > 0.5)).all():
        relative = influences / means[:, None]
        ratio = Linearised(math.log(means[1] / means[0]), relative[1] - relative[0])
    is_unmatched = chances < UNMATCHED * shares[:, None]
    unmatched = is_unmatched[0] if data.estimand == "att" else is_unmatched.any(axis=0)
    propensities = second / np.maximum(first + second, 1e-300)
    overlap = _overlap(
        propensities, float(np.mean(unmatched * target * weights)), loadings * weights
    )
    effect = Linearised(float(means[1] - means[0]), influences[1] - influences[0])
    return EffectFit(effect, 2, slope.variance_ratio, loadings[1] - loadings[0], ratio, overlap)


def _levels(data: Observations) -> Ints:
    """Each row's level: 0 starts the contrast, and the last ends it.

    An imputed row is somewhere between levels, and rounding would weaken its tie to the outcome.
    Its level is drawn from a model of the known ones, fitted to a Bayesian bootstrap.
    """
    k, random = len(data.splines), np.random.default_rng(data.seed)
    shares = np.vstack((1 - data.values[k:-1].sum(axis=0), data.values[k:-1]))
    level: Ints = shares.argmax(axis=0)
    known = (shares == shares**2).all(axis=0)
    if not known.all():
        covariates, outcome = data.values[:k], data.values[-1] - data.values[-1].mean()
        # An effect that varies with the covariates shows in these, which are shrunk together.
        varying = np.vstack((covariates[data.splines == 0], outcome)) * outcome
        splines = np.r_[data.splines, np.full(len(varying), data.splines.max(initial=0) + 1)]
        design, groups = regressors(np.vstack((covariates, varying, outcome)), splines)
        weights = data.weights[known] * random.standard_exponential(known.sum())
        fits = (fit_glm(BINOMIAL, design[:, known], groups, s[known], weights) for s in shares)
        totals = np.cumsum(
            [BINOMIAL.mean(f.coefficients @ design[:, ~known]) for f in fits], axis=0
        )
        level[~known] = (totals < random.random(totals.shape[1]) * totals[-1]).sum(axis=0)
    return level


def _least_chance(n: int) -> float:
    """The bound of Gruber and others (2022), which fades as the sample grows."""
    return 5 / math.sqrt(n) / math.log(n)


def _overlap(propensities: Floats, unmatched: float, weights: Floats) -> Overlap:
    return Overlap(
        propensity_range=(propensities.min(), propensities.max()),
        share_unmatched=unmatched,
        effective_sizes=(kish_size(weights[0]), kish_size(weights[1])),
        poor=unmatched > MOST_UNMATCHED,
    )


AIPW = Estimator(_from_rows, has_splines=True, compares_levels=True, most_sets=128)
