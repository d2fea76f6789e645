"""Missing cells under a joint normal model: EM for the estimate, imputations for its error."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.context import Context
from core.data.wishart import bartlett_factor

MOST_ITERATIONS = 300
# EM stops when a step is worth less than this, on the scale of a chi-squared statistic.
TOLERANCE = 1e-3
MOST_STEPS_BETWEEN_DRAWS = 8
# With hardly more rows than columns, the chain's variances can grow without end. At this many
# times the fitted ones, it starts again.
RUNAWAY = 10
CELLS_IN_BATCH = 2**20


class Normal(NamedTuple):
    mean: Floats
    covariance: Floats


class Batch(NamedTuple):
    """Incomplete rows that lack the same number of cells."""

    rows: slice
    # (patterns, cells): the columns that each distinct pattern lacks.
    patterns: Ints
    # Each row's pattern.
    kinds: Ints


class Imputer:
    """Holds standardised (rows, columns), NaN where missing. `fit` must come before `draws`."""

    def __init__(self, values: Floats, weights: Floats, n_eff: float, context: Context) -> None:
        self.n_eff, self.context = n_eff, context
        missing = np.isnan(values)
        self.order, self.batches = _batches(missing)
        shares = weights / weights.sum()
        complete = ~missing.any(axis=1)
        # The complete rows never change, so their sums are made once.
        rooted, roots = values[complete], np.sqrt(shares[complete])
        rooted *= roots[:, None]
        self.known_sums, self.known_products = roots @ rooted, rooted.T @ rooted
        self.shares, self.observed = shares[self.order], ~missing[self.order]
        self.values = np.nan_to_num(values[self.order], copy=False)
        q = values.shape[1]
        restored = np.argsort(self.order)
        rows, columns = np.nonzero(~self.observed[restored])
        self.holes = restored[rows] * q + columns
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
            root = _inverse_root(self.model.covariance + self.ridge)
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
                yield self.values.take(self.holes)

    def _draw_parameters(self, model: Normal, random: np.random.Generator) -> tuple[Floats, Floats]:
        """A mean and a precision from their posterior, given completed data."""
        q = len(model.mean)
        lower = np.linalg.cholesky(model.covariance + self.ridge)
        freedom = max(self.n_eff - 1, q + 3)
        root = np.linalg.solve(lower.T, bartlett_factor(q, freedom, random))
        mean = model.mean + lower @ random.standard_normal(q) / math.sqrt(self.n_eff)
        return mean, root @ root.T / freedom

    def _step(self, mean: Floats, precision: Floats, random: np.random.Generator | None) -> Normal:
        """Fill each missing cell with a draw, or else its expectation, and estimate again."""
        q = len(mean)
        pull = ((self.values - mean) * self.observed) @ precision
        unexplained = np.zeros(q * q)
        for rows, patterns, kinds in self.batches:
            self.context.raise_if_stopped()
            cells = patterns[:, :, None] * q + patterns[:, None, :]
            # The cells' covariance given the rest is roots.mT @ roots. In that form it stays
            # positive even where a category is determined by others.
            roots = _inverse_root(precision.take(cells))
            columns, row_roots = patterns[kinds], roots[kinds]
            where = np.arange(rows.start, rows.stop)[:, None], columns
            deviates = -np.einsum("rij,rj->ri", row_roots, pull[where])
            if random is None:
                spread = roots.mT @ roots * np.bincount(kinds, self.shares[rows])[:, None, None]
                np.add.at(unexplained, cells.ravel(), spread.ravel())
            else:
                deviates += random.standard_normal(columns.shape)
            fills = mean[columns] + np.einsum("rji,rj->ri", row_roots, deviates)
            self.values[where] = fills
        mean = self.known_sums + self.shares @ self.values
        rooted = self.values * np.sqrt(self.shares[:, None])
        second = self.known_products + rooted.T @ rooted + unexplained.reshape(q, q)
        return Normal(mean, (second + second.T) / 2 - np.outer(mean, mean))


def _inverse_root(matrices: Floats) -> Floats:
    return np.asarray(np.linalg.inv(np.linalg.cholesky(matrices)), np.float64)


def _batches(missing: Bools) -> tuple[Ints, list[Batch]]:
    """The incomplete rows, sorted so that those with one pattern share its inverse."""
    counts = np.count_nonzero(missing, axis=1)
    order = np.flatnonzero(counts)
    order = order[np.lexsort((*np.packbits(missing[order], axis=1).T, counts[order]))]
    batches = []
    edges = np.flatnonzero(np.diff(counts[order], prepend=0, append=0)).tolist()
    for first, last in pairwise(edges):
        size = counts[order[first]]
        for start in range(first, last, step := max(CELLS_IN_BATCH // size**2, 1)):
            rows = slice(start, min(start + step, last))
            columns = np.nonzero(missing[order[rows]])[1].reshape(-1, size)
            is_new = np.diff(columns, axis=0, prepend=-1).any(axis=1)
            batches.append(Batch(rows, columns[is_new], np.cumsum(is_new) - 1))
    return order, batches
