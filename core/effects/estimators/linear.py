"""Least squares: the treatment's coefficient in a linear regression."""

from typing import NamedTuple

import numpy as np

from core.data.moments.covariance import covariance, standardise
from core.effects.estimators.definition import Estimator, Fit, NotEstimable
from core.runtime.arrays import Floats

# A share of variance that is only rounding error.
NEGLIGIBLE = 1e-12


class _Regression(NamedTuple):
    """Least squares on columns ordered as covariates, treatment, outcome."""

    estimate: float
    # The combinations of the columns that are the treatment's residual given the covariates,
    # over its variance, and the outcome's residual given all the others.
    treatment: Floats
    outcome: Floats
    # The outcome's residual variance over the treatment's.
    variance_ratio: float
    parameters: int


def _from_covariance(matrix: Floats) -> Fit:
    fit = _fit(matrix)
    return Fit(fit.estimate, fit.parameters, model_variance=fit.variance_ratio)


def _from_rows(values: Floats, weights: Floats | None) -> Fit:
    fit = _fit(covariance(values, weights))
    treatment, outcome = fit.treatment @ values, fit.outcome @ values
    for residuals in (treatment, outcome):
        residuals -= np.average(residuals, weights=weights)
    return Fit(fit.estimate, fit.parameters, treatment * outcome, fit.variance_ratio)


def _fit(matrix: Floats) -> _Regression:
    """The covariates may determine each other, but not the treatment."""
    correlation, scale = standardise(matrix)
    # The treatment's and the outcome's residuals given the covariates.
    slopes, _, rank, _ = np.linalg.lstsq(correlation[:-2, :-2], correlation[:-2, -2:], 1e-14)
    residuals = np.hstack((-slopes.T, np.eye(2)))
    (own, shared), (_, left) = residuals @ correlation @ residuals.T
    if own < NEGLIGIBLE or scale[-2] == 0:
        raise NotEstimable
    slope, units = shared / own, scale[-1] / scale[-2]
    inverse = 1 / np.where(scale > 0, scale, np.inf)
    return _Regression(
        float(slope * units),
        residuals[0] * inverse / (own * scale[-2]),
        (residuals[1] - slope * residuals[0]) * inverse * scale[-1],
        float(max(left - slope * shared, 0) / own * units**2),
        int(rank) + 2,
    )


ESTIMATOR = Estimator(_from_rows, _from_covariance)
