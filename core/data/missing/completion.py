"""Complete versions of the data: one for each plausible value and imputation."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.data.missing.imputation import Imputer
from core.data.moments.covariance import covariance, standardise
from core.data.moments.encoding import Columns
from core.data.rows import Rows
from core.runtime.arrays import Floats, Ints
from core.runtime.context import Context

# Between these, there is an imputation for each per cent of the worst column that is missing.
FEWEST_IMPUTATIONS, MOST_IMPUTATIONS = 10, 30


@dataclass(frozen=True)
class Completions:
    columns: Columns
    # For each draw of the plausible values, the best estimate of the covariance.
    covariances: list[Floats]
    # The missing cells' columns and rows, and (draws, imputations, cells) values for them.
    holes: tuple[Ints, Ints]
    fills: Floats
    converged: bool = True

    @property
    def draws(self) -> int:
        return len(self.covariances)

    @property
    def imputations(self) -> int:
        """For each draw. It is 1 when no cell is missing."""
        return int(self.fills.shape[1])

    @property
    def is_imputed(self) -> bool:
        return self.fills.size > 0

    @cached_property
    def standardised(self) -> tuple[Floats, Floats]:
        return standardise(self.covariance)

    @cached_property
    def covariance(self) -> Floats:
        return self.covariances[0] if self.draws == 1 else np.mean(self.covariances, axis=0)

    def values(self, draw: int, imputation: int, chosen: Ints | None = None) -> Floats:
        """One complete version of the chosen columns, or of all. It must not be written to."""
        if chosen is None and draw == 0 and not self.is_imputed:
            return np.asarray(self.columns.values)
        q = len(self.columns.values)
        chosen = np.arange(q) if chosen is None else chosen
        values = self.columns.of_draw(draw, chosen)
        place = np.full(q, -1)
        place[chosen] = np.arange(len(chosen))
        columns, rows = place[self.holes[0]], self.holes[1]
        wanted = columns >= 0
        values[columns[wanted], rows[wanted]] = self.fills[draw, imputation, wanted]
        return values


def complete(columns: Columns, rows: Rows, context: Context, impute: bool = True) -> Completions:
    """Without `impute`, missing cells get EM's covariance and no values."""
    draws = max(map(len, columns.plausible.values()), default=1)
    if rows.missing_cells:
        return _impute(columns, draws, rows, context, impute)
    every = np.arange(len(columns.values))
    covariances = [
        covariance(columns.of_draw(draw, every) if draw else columns.values, rows.weights, context)
        for draw in range(draws)
    ]
    nowhere = np.empty(0, np.int64)
    return Completions(columns, covariances, (nowhere, nowhere), np.empty((draws, 1, 0)))


def _impute(
    columns: Columns, draws: int, rows: Rows, context: Context, impute: bool
) -> Completions:
    """The imputer sees the columns in the order of their names, standardised and with their
    first value positive, so that its random numbers meet the same data however they were given.
    """
    order = np.argsort(np.array(rows.names)[columns.blocks.owners], kind="stable")
    restored = np.argsort(order)
    centre, scale = np.transpose([_centre_and_scale(columns.values[column]) for column in order])
    hole_rows, hole_columns = np.nonzero(np.isnan(columns.values)[order].T)
    per_cent = 100 * np.bincount(hole_columns).max() / rows.n
    imputations = math.ceil(np.clip(per_cent, FEWEST_IMPUTATIONS, MOST_IMPUTATIONS) / draws)
    fills = np.empty((draws, imputations if impute else 0, len(hole_rows)))

    def run(draw: int) -> tuple[Floats, bool]:
        values = columns.of_draw(draw, order).T
        values -= centre
        values /= scale
        imputer = Imputer(values, rows.row_weights, rows.n_eff, context)
        del values
        estimate = imputer.fit() * np.outer(scale, scale)
        drawing = imputer.draws(imputations, np.random.default_rng(draw)) if impute else ()
        for index, drawn in enumerate(drawing):
            fills[draw, index] = centre[hole_columns] + scale[hole_columns] * drawn
        return estimate[np.ix_(restored, restored)], imputer.converged

    covariances, converged = zip(*context.map(run, range(draws)), strict=True)
    holes = order[hole_columns], hole_rows
    return Completions(columns, list(covariances), holes, fills, all(converged))


def _centre_and_scale(values: Floats) -> tuple[float, float]:
    """The scale has the sign of the first value that is clearly off the centre."""
    values = values[~np.isnan(values)]
    centre, scale = values.mean(), values.std()
    first = values[np.argmax(np.abs(values - centre) > scale / math.pi)]
    return centre, math.copysign(scale or 1.0, first - centre)
