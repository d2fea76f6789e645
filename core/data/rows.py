"""The rows of a table that an analysis uses, with each column in its role."""

from dataclasses import dataclass, field

from core.arrays import Floats
from core.models.inputs import VariableType


@dataclass(frozen=True)
class Replicates:
    """Reweightings whose spread is the design's variance: sum of coefficient * deviation ** 2."""

    weights: Floats  # (replicates, rows)
    coefficients: Floats  # (replicates,)
    degrees_of_freedom: float


@dataclass(frozen=True)
class Rows:
    names: list[str]
    types: list[VariableType]
    # (variables, rows). NaN is missing; a categorical variable is coded 0, 1, ...
    values: Floats
    weights: Floats | None = None
    replicates: Replicates | None = None
    # A variable's position, to its (draws, rows) plausible values. `values` holds the first draw.
    plausible: dict[int, Floats] = field(default_factory=dict)
