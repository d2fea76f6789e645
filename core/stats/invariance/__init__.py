"""Whether a variable depends on a set of parents in the same way in every context.

One context is compared with the others in its level, its slopes and its noise. The residuals are
replaced by their normal scores, so that no tail decides, and each statistic is divided by what
uneven spreads, the survey design or dependence between neighbouring rows add to its variance.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.data.moments.encoding import normal_scores_of
from core.data.rows import Rows
from core.runtime.arrays import Bools, Floats, Ints
from core.stats.invariance.fit import Difference, Fit, Groups
from core.stats.invariance.regressors import (
    Strata,
    indicators,
    regressors,
    slopes,
)

_FEWEST_SPARE_ROWS = 5
# Residuals beyond this quantile count as no larger, so that no tail decides.
_SPREAD_CAP = 0.99
# Less evidence than this decides nothing, so it is not worked out and counts as none.
_SLIGHT = 2.0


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
                values[v] = normal_scores_of(values[v], None)
        return cls(rows, values, rows.row_weights * (1 if times is None else times), is_category)

    @cached_property
    def _by_context(self) -> Ints:
        order = np.argsort(self.values[-1], kind="stable")
        return order[self.weights[order] > 0]

    def complete(self, nodes: list[int]) -> tuple[Ints, Floats, Ints, Floats]:
        """The rows that hold all these nodes: their places, values, contexts and weights.

        They are sorted by context.
        """
        values = self.values[nodes]
        at = self._by_context[~np.isnan(values.sum(axis=0)[self._by_context])]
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
        strata = Strata(contexts, weights)
        columns, straight, centred = regressors(
            targets, values[1:], observed.is_category[given], strata
        )
        # The slopes within contexts leave a context's own level in the residuals.
        targets = targets - slopes(strata.centred(targets), centred, weights) @ columns[1:]
        spread = np.abs(strata.centred(targets[0]))
        if kind == "continuous":
            targets = normal_scores_of(targets, None)
        groups = Groups(rows, at, strata, centred)
        self._fits = [Fit(groups, t, columns, straight, ("level", "slope")) for t in targets]
        if kind == "continuous":
            spread = np.minimum(spread, np.quantile(spread, _SPREAD_CAP))
            # Noise may follow the parents in the same way everywhere.
            columns = np.vstack((columns, np.abs(columns[1:straight])))
            self._fits.append(Fit(groups, spread, columns, 1, ("noise",)))

    def differences(self, contexts: Iterable[int]) -> list[Difference]:
        """For each aspect, the context that differs most from the others of those listed."""
        listed = np.array(list(contexts))
        aspects = sum(len(fit.aspects) for fit in self._fits)
        allowance = math.log(max(aspects * (len(listed) if len(listed) > 2 else 1), 1))
        found = [d for fit in self._fits for d in fit.differences(listed, allowance + _SLIGHT)]
        return [d._replace(evidence=max(d.evidence - allowance, 0.0)) for d in found]

    def evidence(self, contexts: Iterable[int]) -> float:
        return max((found.evidence for found in self.differences(contexts)), default=0.0)
