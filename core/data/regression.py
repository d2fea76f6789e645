"""One coefficient of a linear regression, with the standard error that the sample calls for."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.data.completion import Completions
from core.data.design import Design
from core.data.moments import Moments, covariance, standardise
from core.data.rows import Rows
from core.data.sample import Sample
from core.errors import InvalidInput, quoted

# A share of variance that is only rounding error.
NEGLIGIBLE = 1e-12


class Coefficient(NamedTuple):
    estimate: float
    standard_error: float
    degrees_of_freedom: float


class _NotEstimable(Exception):
    pass


class _Fit(NamedTuple):
    """Least squares on columns ordered as covariates, treatment, outcome."""

    estimate: float
    # The combinations of the columns that are the treatment's residual given the covariates,
    # over its variance, and the outcome's residual given all the others.
    treatment: Floats
    outcome: Floats
    # The outcome's residual variance over the treatment's.
    variance_ratio: float
    parameters: int


def coefficient(
    sample: Sample, outcome: int, treatment: int, adjustment: Sequence[int]
) -> Coefficient:
    """The treatment's coefficient in the input's units; for two levels of text, per level.

    Neither it nor the outcome may be a category with more levels.
    """
    variables = [*adjustment, treatment, outcome]
    try:
        if sample.rows is None:
            assert isinstance(sample.statistics, Moments)
            return _from_matrix(sample.statistics, variables)
        assert sample.in_input_units
        return _from_rows(sample.rows, sample.in_input_units(), variables)
    except _NotEstimable:
        names = [sample.names[v] for v in (treatment, *adjustment)]
        message = (
            f"The effect of {names[0]!r} cannot be estimated: adjusting for {quoted(names[1:])} "
            "leaves it no variation, or leaves no rows to measure the error."
        )
        raise InvalidInput("effect_not_estimable", message, names) from None


def _from_matrix(moments: Moments, variables: list[int]) -> Coefficient:
    scale = moments.scale[variables]
    fit = _fit(moments.correlation[variables][:, variables] * np.outer(scale, scale))
    variance, freedom = _classical_variance(fit, moments.n_eff)
    return Coefficient(fit.estimate, math.sqrt(variance), freedom)


def _from_rows(rows: Rows, completions: Completions, variables: list[int]) -> Coefficient:
    """Rubin's rules over plausible values and imputations, as in the stack of a test."""
    offsets = completions.columns.layout.offsets
    columns: Ints = np.concatenate([np.arange(offsets[v], offsets[v + 1]) for v in variables])
    best = np.array([_fit(c[np.ix_(columns, columns)]).estimate for c in completions.covariances])
    versions = np.array(
        [
            [
                _from_version(rows, completions.values(draw, i, columns))
                for i in range(completions.imputations)
            ]
            for draw in range(completions.draws)
        ]
    )
    estimates, variances, freedoms = versions.transpose(2, 0, 1)
    parts = [(variances.mean(), freedoms.mean())]
    if (draws := completions.draws) > 1:
        parts.append(((1 + 1 / draws) * best.var(ddof=1), draws - 1))
    if completions.is_imputed:
        parts.append((np.square(estimates - best[:, None]).mean(), estimates.size))
    variance = sum(part for part, _ in parts)
    noise = sum((part / variance) ** 2 / freedom for part, freedom in parts) if variance else 0
    freedom = min(1 / noise if noise else math.inf, freedoms.mean())
    return Coefficient(float(best.mean()), math.sqrt(variance), float(freedom))


def _from_version(rows: Rows, values: Floats) -> tuple[float, float, float]:
    """The estimate, its variance and its degrees of freedom in one complete data set."""
    fit = _fit(covariance(values, rows.weights))
    classical, freedom = _classical_variance(fit, rows.n)
    if replicates := rows.replicates:
        estimates = np.array([_fit(covariance(values, w)).estimate for w in replicates.weights])
        variance = replicates.coefficients @ np.square(estimates - fit.estimate)
        return fit.estimate, float(variance), replicates.degrees_of_freedom
    if rows.weights is None and rows.design is None:
        return fit.estimate, classical, freedom
    # Linearisation: the estimate's error is nearly the sum of the rows' influences.
    design, shares = rows.design or Design.of_single_rows(rows.n), rows.row_weights / rows.n
    centred = values - (values @ shares)[:, None]
    influence = shares * (fit.treatment @ centred) * (fit.outcome @ centred)
    deviations = design.deviations(np.bincount(design.clusters, influence).astype(np.float64))
    return fit.estimate, float(deviations @ deviations), min(design.degrees_of_freedom, freedom)


def _fit(matrix: Floats) -> _Fit:
    """The covariates may determine each other, but not the treatment."""
    correlation, scale = standardise(matrix)
    # The treatment's and the outcome's residuals given the covariates.
    slopes, _, rank, _ = np.linalg.lstsq(correlation[:-2, :-2], correlation[:-2, -2:], 1e-14)
    residuals = np.hstack((-slopes.T, np.eye(2)))
    (own, shared), (_, left) = residuals @ correlation @ residuals.T
    if own < NEGLIGIBLE or scale[-2] == 0:
        raise _NotEstimable
    slope, units = shared / own, scale[-1] / scale[-2]
    inverse = 1 / np.where(scale > 0, scale, np.inf)
    return _Fit(
        float(slope * units),
        residuals[0] * inverse / (own * scale[-2]),
        (residuals[1] - slope * residuals[0]) * inverse * scale[-1],
        float(max(left - slope * shared, 0) / own * units**2),
        int(rank) + 2,
    )


def _classical_variance(fit: _Fit, n: float) -> tuple[float, float]:
    if (freedom := n - fit.parameters) <= 0:
        raise _NotEstimable
    return fit.variance_ratio / freedom, float(freedom)
