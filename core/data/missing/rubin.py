"""Rubin's rules: what plausible values and imputations add to the variance of any estimate."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from core.data.missing.completion import Completions
from core.runtime.arrays import Floats


@dataclass(frozen=True)
class VarianceSource:
    """One source of variance, as deviations whose squares add up to it."""

    count: int = 0
    degrees_of_freedom: float = math.inf
    deviation: Callable[[int], Floats] | None = None

    def variance(self) -> float:
        """That of an estimate which is one number."""
        deviations = [self.deviation(i) for i in range(self.count)] if self.deviation else []
        return float(np.square(deviations).sum())


def between_draws(estimates: Sequence[Floats]) -> VarianceSource:
    """(1 + 1 / M) times the variance between M estimates."""
    if (count := len(estimates)) == 1:
        return VarianceSource()
    mean, factor = np.mean(estimates, axis=0), math.sqrt((1 + 1 / count) / (count - 1))
    return VarianceSource(count, count - 1, lambda draw: (estimates[draw] - mean) * factor)


def around_em(
    completions: Completions, by_em: Sequence[Floats], imputed: Callable[[int, int], Floats]
) -> VarianceSource:
    """The imputations' variance around EM's estimates, which have no simulation error.

    `imputed` gives the estimate for a draw of the plausible values and an imputation.
    """
    if not completions.is_imputed:
        return VarianceSource()
    count = completions.draws * completions.imputations

    def deviation(index: int) -> Floats:
        draw, imputation = divmod(index, completions.imputations)
        return (imputed(draw, imputation) - by_em[draw]) / math.sqrt(count)

    return VarianceSource(count, count, deviation)
