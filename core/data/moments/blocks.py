"""Variables as blocks of columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.runtime.arrays import Bools, Ints

# A square and a cube.
BENDS = 2


@dataclass(frozen=True)
class Blocks:
    """Which columns of a matrix belong to which variable."""

    # Variable v is the columns offsets[v]:offsets[v + 1]; a category has several indicators.
    offsets: Ints
    # How many of its first columns speak for a variable. The others, for rare levels and an
    # ordinal's departures from its trend, count only when it is conditioned on.
    leading: Ints
    # How many speak for it as a cause. Beyond the leading ones, they give its effects a shape.
    shaped: Ints
    # The categories and ordinals.
    has_levels: Bools
    # The measurements that have BENDS columns of curvature, which follow all the others.
    curved: Ints

    @classmethod
    def plain(cls, p: int) -> "Blocks":
        ones = np.ones(p, np.int64)
        return cls(np.arange(p + 1), ones, ones, np.zeros(p, np.bool_), np.arange(0))

    @cached_property
    def owners(self) -> Ints:
        """Each column's variable."""
        owners = np.repeat(np.arange(len(self.leading)), np.diff(self.offsets))
        return np.concatenate((owners, np.repeat(self.curved, BENDS)))

    @cached_property
    def places(self) -> Ints:
        """How far each column is from its variable's first."""
        return np.arange(len(self.owners)) - self.offsets[self.owners]

    @cached_property
    def leading_columns(self) -> Ints:
        return np.flatnonzero(self.places < self.leading[self.owners])

    @cached_property
    def is_level(self) -> Bools:
        """For each column, whether its variable has levels."""
        return self.has_levels[self.owners]
