"""Data reduced to a correlation matrix."""

from dataclasses import dataclass

from core.arrays import Floats, Ints


@dataclass(frozen=True)
class Moments:
    # Exactly symmetric, C-contiguous, with a unit diagonal.
    correlation: Floats
    # Each column's standard deviation, in the input's units.
    scale: Floats
    # Variable v is the columns offsets[v]:offsets[v + 1]; a category has several indicators.
    offsets: Ints
    # The sample size of a test, and the size that scores use (n over the mean design effect).
    n_eff: float
    n_score: float
