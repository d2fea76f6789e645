"""Whether a variable depends on a set of parents in the same way in every context.

One context is compared with the others in its level, its slopes and its noise. The residuals are
replaced by their normal scores, so that no tail decides, and each statistic is divided by what
uneven spreads, the survey design or dependence between neighbouring rows add to its variance.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from core.data.rows import Rows
from core.runtime.arrays import Bools, Floats, Ints
from core.stats.invariance.fit import Difference, Fit, Groups
from core.stats.invariance.regressors import (
    indicators,
    normal_scores,
    regressors,
    residuals,
    slopes,
)

_FEWEST_SPARE_ROWS = 5
# Residuals beyond this quantile count as no larger, so that no tail decides.
_SPREAD_CAP = 0.99


@dataclass(frozen=True)
class Observed:
    """Rows whose last node is the context."""

    rows: Rows
    values: Floats
    # Zero for the rows that a resample leaves out.
    weights: Floats
    is_category: Bools

    @classmethod
    def of(cls, rows: Rows, times: Floats | None = None, ranks: bool = False) -> "Observed":
        values, is_category = np.asarray(rows.values), np.array(rows.types) == "categorical"
        if ranks:
            values = values.copy()
            for v in np.flatnonzero(~is_category):
                seen = ~np.isnan(values[v])
                values[v, seen] = normal_scores(values[v, seen])
        return cls(rows, values, rows.row_weights * (1 if times is None else times), is_category)

    def complete(self, nodes: list[int]) -> tuple[Ints, Floats, Ints, Floats]:
        """The rows that hold all these nodes: their places, values, contexts and weights."""
        values = self.values[nodes]
        at = np.flatnonzero((self.weights > 0) & ~np.isnan(values).any(axis=0))
        weights = self.weights[at]
        weights *= len(at) / max(weights.sum(), 1e-300)
        return at, values.take(at, axis=1), self.values[-1, at].astype(np.int64), weights


class Mechanism:
    """One variable given one set of parents."""

    def __init__(self, observed: Observed, v: int, parents: Iterable[int]) -> None:
        rows, given = observed.rows, sorted(parents)
        at, values, contexts, weights = observed.complete([v, *given])
        self._fits: list[Fit] = []
        if len(at) < len(given) + _FEWEST_SPARE_ROWS or np.ptp(values[0]) == 0:
            return
        kind = rows.types[v]
        targets = indicators(values[0]) if kind == "categorical" else values[:1] - values[0].mean()
        dummies = indicators(contexts)
        columns, straight = regressors(
            targets, values[1:], observed.is_category[given], dummies, weights
        )
        # The slopes within contexts leave a context's own level in the residuals.
        both = np.vstack((columns, dummies))
        targets = targets - slopes(targets, both, weights)[:, : len(columns)] @ columns
        spread = np.abs(residuals(targets[0], both, weights))
        if kind == "continuous":
            targets = normal_scores(targets[0])[None]
        groups = Groups(rows, at, contexts, weights, both)
        self._fits = [Fit(groups, t, columns, straight, ("level", "slope")) for t in targets]
        if kind == "continuous":
            spread = np.minimum(spread, np.quantile(spread, _SPREAD_CAP))
            # Noise may follow the parents in the same way everywhere.
            columns = np.vstack((columns, np.abs(columns[1:straight])))
            self._fits.append(Fit(groups, spread, columns, 1, ("noise",)))

    def differences(self, contexts: Iterable[int]) -> list[Difference]:
        """For each aspect, the context that differs most from the others of those listed."""
        listed = np.array(list(contexts))
        found = [found for fit in self._fits for found in fit.differences(listed)]
        allowance = math.log(max(len(found) * (len(listed) if len(listed) > 2 else 1), 1))
        return [d._replace(evidence=max(d.evidence - allowance, 0.0)) for d in found]

    def evidence(self, contexts: Iterable[int]) -> float:
        return max((found.evidence for found in self.differences(contexts)), default=0.0)
