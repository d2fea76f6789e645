"""Generalised additive models, each of whose splines is shrunk as far as the data allow."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.runtime.arrays import Floats, Ints

MOST_STEPS = 30
TOLERANCE = 1e-3
# The penalty on a straight term. It only keeps a fit finite where a level has no events.
SLIGHT = 0.25
# A step of Newton's may move no row's logit or logarithm further than this.
LONGEST_STEP = 5.0


class Family(NamedTuple):
    """With its canonical link, so that the variance is also the slope of the mean."""

    mean: Callable[[Floats], Floats]
    variance: Callable[[Floats], Floats]
    link: Callable[[float], float]
    has_dispersion: bool = False


GAUSSIAN = Family(lambda eta: eta, np.ones_like, float, has_dispersion=True)
BINOMIAL = Family(
    lambda eta: (1 + np.tanh(eta / 2)) / 2, lambda p: p * (1 - p), lambda p: np.log(p / (1 - p))
)
POISSON = Family(np.exp, lambda rate: rate, np.log)


class Glm(NamedTuple):
    coefficients: Floats
    # The inverse of the penalised information.
    inverse: Floats
    predictor: Floats


def regressors(values: Floats, splines: Ints) -> tuple[Floats, Ints]:
    """A constant and the standardised columns, with their groups for `fit_glm`."""
    scale = values.std(axis=1, keepdims=True)
    standard = (values - values.mean(axis=1, keepdims=True)) / np.where(scale > 0, scale, 1)
    groups = np.ones(len(values) + 1, np.int64)
    groups[0] = 0
    groups[1 : len(splines) + 1] += splines
    return np.vstack((np.ones(values.shape[1]), standard)), groups


def fit_glm(family: Family, design: Floats, groups: Ints, target: Floats, weights: Floats) -> Glm:
    """Columns of group 0 are free, and those of group 1 nearly. Each further group has a ridge
    penalty, set by Fellner and Schall's approximation to the marginal likelihood.
    """
    start = float(target @ weights / weights.sum())
    coefficients = np.zeros(len(design))
    coefficients[0] = family.link(
        start if family.has_dispersion else np.clip(start, 1e-6, 1 - 1e-6)
    )
    penalties = np.where(groups == 0, 0.0, SLIGHT)
    predictor, is_shrunk, total = coefficients @ design, groups > 1, float(weights.sum())
    for step in range(MOST_STEPS):
        mean = family.mean(predictor)
        if step == 0 or not family.has_dispersion:
            information = (design * (weights * family.variance(mean))) @ design.T
        inverse = np.linalg.inv(information + np.diag(penalties + 1e-12))
        change = inverse @ (design @ (weights * (target - mean)) - penalties * coefficients)
        shift = change @ design
        length = 1.0 if family.has_dispersion else max(np.abs(shift).max() / LONGEST_STEP, 1.0)
        coefficients += change / length
        predictor += shift / length
        freedom, dispersion = 1 - penalties * inverse.diagonal(), 1.0
        if family.has_dispersion:
            squares = float(np.square(target - predictor) @ weights)
            dispersion = squares / max(total - float(freedom.sum()), 1)
        if change @ information @ change <= TOLERANCE * dispersion:
            break
        used, size = (np.bincount(groups, each)[groups] for each in (freedom, coefficients**2))
        wanted = np.clip(used * dispersion / (size + 1e-300), SLIGHT, 1e3 * total)
        penalties = np.where(is_shrunk, wanted, penalties)
    return Glm(coefficients, np.asarray(inverse, np.float64), predictor)


def held_out(
    family: Family, design: Floats, groups: Ints, target: Floats, weights: Floats
) -> Floats:
    """Each row's mean by the model fitted to all the other rows. A weight may be zero.

    It is exact for least squares, and otherwise one step of Newton's from the full fit.
    """
    used = weights > 0
    fit = fit_glm(family, design[:, used], groups, target[used], weights[used])
    predictor = fit.coefficients @ design
    mean, reach = family.mean(predictor), np.einsum("cr,cr->r", fit.inverse @ design, design)
    rest = np.maximum(1 - reach * weights * family.variance(mean), 1e-6)
    return family.mean(predictor - reach * weights * (target - mean) / rest)
