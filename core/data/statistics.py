"""What every kind of sufficient statistics offers, whichever test or score it serves."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from core.data.moments.blocks import Blocks
from core.data.rows import Rows
from core.models.stability import Scheme
from core.runtime.arrays import Floats

# One resample's statistics; raises `InvalidInput` if they cannot be analysed.
Draw = Callable[[np.random.Generator], "Statistics"]


class Correlations(NamedTuple):
    matrix: Floats
    # Each column's standard deviation, in the input's units.
    scale: Floats
    blocks: Blocks


class Statistics(Protocol):
    @property
    def n_eff(self) -> float:
        """The sample size of a test."""

    @property
    def n_score(self) -> float:
        """The sample size of a score: n over the mean design effect."""

    @property
    def missing_method(self) -> str | None:
        """How missing cells were handled, if there were any."""

    @property
    def times(self) -> Floats | None:
        """In a resample of rows, how often each was drawn."""

    @property
    def correlations(self) -> Correlations | None:
        """None if the statistics hold no signed measure of dependence."""

    def among(self, rows: Rows, times: Floats) -> "Statistics":
        """Of a full sample: the statistics of these rows if each counted so many times."""

    def resampler(self, names: list[str], rows: Rows | None, scheme: Scheme) -> Draw:
        """`rows` are those summarised, or None for a given matrix."""
