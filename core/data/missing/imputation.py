"""Missing cells under a joint normal model: EM for the estimate, imputations for its error."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from core.data.missing.e_step import e_step, incomplete_rows
from core.data.moments.wishart import bartlett_factor
from core.runtime.arrays import Floats
from core.runtime.context import Context

MOST_ITERATIONS = 300
# EM stops when a step is worth less than this, on the scale of a chi-squared statistic.
TOLERANCE = 1e-3
MOST_STEPS_BETWEEN_DRAWS = 8
# With hardly more rows than columns, the chain's variances can grow without end. At this many
# times the fitted ones, it starts again.
RUNAWAY = 10


class Normal(NamedTuple):
    mean: Floats
    covariance: Floats


class Imputer:
    """Holds standardised (rows, columns), NaN where missing. `fit` must come before `draws`."""

    def __init__(self, values: Floats, weights: Floats, n_eff: float, context: Context) -> None:
        self.n_eff, self.context = n_eff, context
        missing = np.isnan(values)
        has_gap, shares = missing.any(axis=1), weights / weights.sum()
        self.incomplete = incomplete_rows(values[has_gap], shares[has_gap])
        self.cell_shares = np.repeat(self.incomplete.shares, np.diff(self.incomplete.start))
        # The observed cells never change, so their sums are made once.
        rooted, roots = np.where(missing, 0.0, values), np.sqrt(shares)
        rooted *= roots[:, None]
        self.known_sums, self.known_products = roots @ rooted, rooted.T @ rooted
        q = values.shape[1]
        # A ridge keeps the model defined as the columns come to rival the rows, and is
        # negligible until they do.
        self.share_missing = float(missing.mean(axis=0).max())
        crowding = q / len(values) / (1 - self.share_missing)
        self.ridge = np.eye(q) * np.clip(crowding**4 / 2, 1e-11, 0.5)
        self.model = Normal(np.zeros(q), np.eye(q))
        # The share of its error that an EM step leaves: the largest share of missing information.
        self.rate = 0.0
        self.converged = False

    def fit(self) -> Floats:
        """The covariance of largest likelihood."""
        previous = math.inf
        for iteration in range(MOST_ITERATIONS):
            self.context.progress("missing cells", iteration, MOST_ITERATIONS)
            _, root = self._factors(self.model)
            precision = root.T @ root
            before, self.model = self.model, self._step(self.model.mean, precision, None)
            change = precision @ (self.model.covariance - before.covariance)
            distance = self.n_eff * float(np.sum(change * change.T))
            self.rate, previous = math.sqrt(max(distance, 0) / previous), distance
            if distance < TOLERANCE:
                self.converged = True
                break
        return self.model.covariance

    def draws(self, count: int, random: np.random.Generator) -> Iterator[Floats]:
        """Values for the missing cells in row-major order, by data augmentation."""
        # Successive steps are correlated about as strongly as EM is slow. That is in the worst
        # direction; a test of a few variables lacks no more than a few columns' cells.
        rate = min(self.rate, 3 * self.share_missing)
        steps = math.ceil(math.log(0.35) / math.log(np.clip(rate, 0.01, 0.99)))
        steps = min(steps, MOST_STEPS_BETWEEN_DRAWS)
        model = self.model
        for index in range(-1, count):
            self.context.progress("imputations", index + 1, count + 1)
            for _ in range(steps):
                if model.covariance.diagonal().max() > RUNAWAY * self.model.covariance.max():
                    model = self.model
                model = self._step(*self._draw_parameters(model, random), random)
            if index >= 0:
                yield self.fills

    def _factors(self, model: Normal) -> tuple[Floats, Floats]:
        """The covariance's Cholesky factor, and its inverse."""
        from scipy.linalg.lapack import dtrtri

        lower = np.linalg.cholesky(model.covariance + self.ridge)
        return lower, dtrtri(lower, lower=1)[0]

    def _draw_parameters(self, model: Normal, random: np.random.Generator) -> tuple[Floats, Floats]:
        """A mean and a precision from their posterior, given completed data."""
        q = len(model.mean)
        lower, inverse = self._factors(model)
        freedom = max(self.n_eff - 1, q + 3)
        root = inverse.T @ bartlett_factor(q, freedom, random)
        mean = model.mean + lower @ random.standard_normal(q) / math.sqrt(self.n_eff)
        return mean, root @ root.T / freedom

    def _step(self, mean: Floats, precision: Floats, random: np.random.Generator | None) -> Normal:
        """Fill each missing cell with a draw, or else its expectation, and estimate again."""
        incomplete, half, stop = self.incomplete, np.zeros_like(precision), self.context.stop
        cells = len(incomplete.columns)
        self.fills = np.zeros(cells) if random is None else random.standard_normal(cells)
        e_step(incomplete, mean, precision, random is not None, self.fills, half, stop)
        self.context.raise_if_stopped()
        mean = self.known_sums + np.bincount(
            incomplete.columns, self.cell_shares * self.fills, len(mean)
        )
        return Normal(mean, self.known_products + (half + half.T) - np.outer(mean, mean))
