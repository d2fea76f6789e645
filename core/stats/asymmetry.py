"""Which of two joined measurements is the cause, if noise is not Gaussian or the effect curves.

In the true direction, the effect's residual is independent of the cause's. In the other it is not,
except in a linear Gaussian model (Shimizu and others, 2006; Hoyer and others, 2009).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from core.data.moments.encoding import normal_scores_of
from core.data.moments.splines import curve_columns, spline_width
from core.data.moments.whitening import whitening
from core.data.rows import Rows, kish_size
from core.runtime.arrays import Floats

# Dependence is measured between polynomials in the ranks, up to this degree.
DEGREE = 4
FEWEST_ROWS = 30
# Normality is judged by the characteristic function at this point.
_FREQUENCY = 1.5


class Asymmetry(NamedTuple):
    # Positive if the first variable looks like the cause, in standard errors.
    z: float
    # The p-value of the model in which direction cannot be told: linear, with Gaussian noise.
    p_value: float


NONE = Asymmetry(0.0, 1.0)


class _Dependence(NamedTuple):
    # The summed squared correlations of the polynomials, and each row's influence on it.
    size: float
    influence: Floats


@dataclass(frozen=True)
class AsymmetryTest:
    rows: Rows
    weights: Floats
    # The share of Kish's size that a design leaves.
    efficiency: float

    def __call__(self, a: int, b: int, given: Sequence[int]) -> Asymmetry:
        """On the rows that are complete on these variables."""
        values = self.rows.values[[a, b, *given]]
        kept = (self.weights > 0) & ~np.isnan(values).any(axis=0)
        if not kept.any() or (n := kish_size(self.weights[kept]) * self.efficiency) < FEWEST_ROWS:
            return NONE
        is_category = [self.rows.types[v] == "categorical" for v in (a, b, *given)]
        fit = _Regressions(self.weights[kept] / self.weights[kept].sum(), n)
        return _asymmetry(fit, values[:, kept], is_category)


def _asymmetry(fit: "_Regressions", values: Floats, is_category: list[bool]) -> Asymmetry:
    terms = list(map(fit.terms, values, is_category))
    alone = [fit.residual(values[end], terms[2:]) for end in (0, 1)]
    joined = [fit.residual(values[end], [terms[1 - end], *terms[2:]]) for end in (0, 1)]
    if not all(residual.any() for residual in (*alone, *joined)):
        return NONE
    forward, backward = fit.dependence(alone[0], joined[1]), fit.dependence(alone[1], joined[0])

    # Gaussian variables that were each recorded on a bent scale have no direction either.
    scores = [normal_scores_of(own, fit.shares) for own in values]
    lines = [
        own if is_own else _Terms(score[None], own.curve[:0])
        for own, score, is_own in zip(terms, scores, is_category, strict=True)
    ]
    symmetric = sum(
        fit.dependence(
            fit.residual(scores[end], lines[2:]),
            fit.residual(scores[1 - end], [lines[end], *lines[2:]]),
        ).size
        for end in (0, 1)
    )
    better, worse = sorted((forward.size, backward.size))
    # Nor is there one if the better direction fails much as the worse does, or as that model.
    if fit.n * (better - min(symmetric, worse) / 2) > DEGREE**2:
        return NONE

    change = backward.influence - forward.influence
    variance = fit.shares @ (change - fit.shares @ change) ** 2 / fit.n
    p_values = [chdtrc(DEGREE**2, fit.n * worse), *map(fit.normality, (*alone, *joined))]
    z = (backward.size - forward.size) / math.sqrt(variance + 1e-18)
    return Asymmetry(z, float(min(p_values)) * len(p_values))


class _Terms(NamedTuple):
    """A regressor's (columns, rows): its line or its levels, and what a curve would add."""

    line: Floats
    curve: Floats


@dataclass(frozen=True)
class _Regressions:
    """Weighted least squares, and what is asked of its residuals."""

    shares: Floats
    n: float

    def terms(self, values: Floats, is_category: bool) -> _Terms:
        if is_category:
            levels = (values == np.unique(values)[1:, None]).astype(np.float64)
            return _Terms(levels, levels[:0])
        curve = curve_columns(values[None], self.shares, spline_width(self.n))[:, 0]
        return _Terms(self._standardised(values)[None], curve)

    def residual(self, values: Floats, terms: list[_Terms]) -> Floats:
        """Standardised, or all 0 if nothing is left. A curve is used if BIC prefers it."""
        columns = np.vstack([np.ones(len(values)), *(own.line for own in terms)])
        left = self._left(self._standardised(values), columns)
        for own in (own for own in terms if len(own.curve)):
            wider = np.vstack([columns, own.curve])
            curved = self._left(left, wider)
            if self.shares @ curved**2 < self.shares @ left**2 * self.n ** (
                -len(own.curve) / self.n
            ):
                columns, left = wider, curved
        return self._standardised(left) if self.shares @ left**2 > 1e-12 else np.zeros_like(left)

    def dependence(self, u: Floats, v: Floats) -> _Dependence:
        """Neyman's smooth test of independence (Kallenberg and Ledwina, 1999)."""
        first, second = self._polynomials(u), self._polynomials(v)
        correlations = (first * self.shares) @ second.T
        influence = 2 * (first * (correlations @ second)).sum(axis=0)
        return _Dependence(float(np.square(correlations).sum()), influence)

    def normality(self, residual: Floats) -> float:
        """A p-value. Sines and cosines are bounded, so it holds in small samples too."""
        t, expected = _FREQUENCY, math.exp(-(_FREQUENCY**2) / 2)
        even = (self.shares @ np.cos(t * residual) - expected) ** 2
        even /= (1 + expected**4) / 2 - expected**2 * (1 + t**4 / 2)
        odd = (self.shares @ np.sin(t * residual)) ** 2
        odd /= (1 - expected**4) / 2 - expected**2 * t**2
        return float(chdtrc(2, self.n * (even + odd)))

    def _ranks(self, values: Floats) -> Floats:
        _, codes = np.unique(values, return_inverse=True)
        sizes = np.bincount(codes, self.shares)
        return (np.cumsum(sizes) - sizes / 2)[codes]

    def _polynomials(self, values: Floats) -> Floats:
        """Uncorrelated, with unit variance. Ties may leave fewer than `DEGREE`."""
        powers = np.polynomial.legendre.legvander(2 * self._ranks(values.round(9)) - 1, DEGREE).T[
            1:
        ]
        powers -= (powers @ self.shares)[:, None]
        polynomials: Floats = whitening((powers * self.shares) @ powers.T, 1e-9) @ powers
        return polynomials

    def _left(self, values: Floats, columns: Floats) -> Floats:
        weighted = columns * self.shares
        return values - np.linalg.lstsq(weighted @ columns.T, weighted @ values)[0] @ columns

    def _standardised(self, values: Floats) -> Floats:
        centred = values - self.shares @ values
        return centred / (math.sqrt(self.shares @ centred**2) or 1.0)
