"""Least squares: the treatment's coefficient in a regression on lines, or on splines."""

from typing import NamedTuple

import numpy as np

from core.data.moments.covariance import covariance, standardise
from core.data.moments.whitening import whitening
from core.effects.estimators.definition import (
    EffectFit,
    Estimator,
    Linearised,
    NotEstimable,
    Observations,
    Slope,
)
from core.effects.estimators.glm import POISSON, fit_glm, regressors
from core.runtime.arrays import Floats

# A share of variance that is only rounding error.
NEGLIGIBLE = 1e-12


class _Regression(NamedTuple):
    """Least squares on columns ordered as covariates, treatment, outcome."""

    slope: Slope
    # The combinations of the columns that are the treatment's residual given the covariates,
    # over its variance, and the outcome's residual given all the others.
    treatment: Floats
    outcome: Floats
    # Combinations of the covariates that span them, uncorrelated and of unit variance.
    whitening: Floats


def from_covariance(matrix: Floats) -> Slope:
    return _fit(matrix).slope


def _from_rows(data: Observations) -> EffectFit:
    weights, n = data.weights, len(data.weights)
    fit = _fit(covariance(data.values, weights))
    centred = data.values - (data.values @ weights / n)[:, None]
    loadings, residuals = fit.treatment @ centred, fit.outcome @ centred
    whitened = fit.whitening @ centred[:-2]
    distances = np.einsum("cr,cr->r", whitened, whitened) + loadings**2 / (
        loadings**2 @ weights / n
    )
    effect = Linearised(fit.slope.estimate, loadings * residuals, (1 + distances) * weights / n)
    ratio = _log_risk_ratio(data) if data.is_event else None
    return EffectFit(effect, fit.slope.parameters, fit.slope.variance_ratio, loadings, ratio)


def _log_risk_ratio(data: Observations) -> Linearised | None:
    """Poisson regression with a robust variance (Zou, 2004)."""
    treatment, outcome = data.values[-2:]
    if np.ptp(treatment[outcome > 0.5]) == 0:
        return None
    design, groups = regressors(data.values[:-1], data.splines)
    groups[-1] = 0
    fit = fit_glm(POISSON, design, groups, outcome, data.weights)
    influence = fit.inverse[-1] @ design * (outcome - np.exp(fit.predictor)) * len(outcome)
    scale = float(treatment.std())
    return Linearised(float(fit.coefficients[-1]) / scale, influence / scale)


def _fit(matrix: Floats) -> _Regression:
    """The covariates may determine each other, but not the treatment."""
    correlation, scale = standardise(matrix)
    basis = whitening(correlation[:-2, :-2], NEGLIGIBLE)
    # The treatment's and the outcome's residuals given the covariates.
    slopes = (basis @ correlation[:-2, -2:]).T @ basis
    residuals = np.hstack((-slopes, np.eye(2)))
    (own, shared), (_, left) = residuals @ correlation @ residuals.T
    if own < NEGLIGIBLE or scale[-2] == 0:
        raise NotEstimable
    slope, units = shared / own, scale[-1] / scale[-2]
    inverse = 1 / np.where(scale > 0, scale, np.inf)
    ratio = float(max(left - slope * shared, 0) / own * units**2)
    return _Regression(
        Slope(float(slope * units), len(basis) + 2, ratio),
        residuals[0] * inverse / (own * scale[-2]),
        (residuals[1] - slope * residuals[0]) * inverse * scale[-1],
        basis * inverse[:-2],
    )


LINEAR = Estimator(_from_rows, from_covariance)
ADDITIVE = Estimator(_from_rows, from_covariance, has_splines=True, most_sets=512)
