"""The rows of a table that an analysis uses, with each column in its role."""

from dataclasses import dataclass, field

import numpy as np

from core.data.givens import Givens
from core.data.narrow import Values
from core.data.survey.design import Design, WeightReplicates
from core.data.table import Column
from core.models.errors import InvalidInput
from core.models.inputs import VariableType
from core.runtime.arrays import Floats

# Fisher's z has n - 3 degrees of freedom.
FEWEST_ROWS = 4


@dataclass(frozen=True)
class Rows:
    names: list[str]
    types: list[VariableType]
    # (variables, rows). NaN is missing; a categorical variable is coded 0, 1, ...
    values: Values
    # Positive, with a mean of 1.
    weights: Floats | None = None
    replicates: WeightReplicates | None = None
    # A variable's position, to its (draws, rows) plausible values. `values` holds the first draw.
    plausible: dict[int, Floats] = field(default_factory=dict)
    design: Design | None = None
    # A categorical variable's position, to the value that each of its codes stands for.
    levels: dict[int, Floats] = field(default_factory=dict)
    missing_cells: int = 0
    # Each variable's column, for its labels. Empty if the rows come from no table.
    columns: list[Column] = field(default_factory=list)
    # Groups of categories that differ only in their labels.
    twins: list[list[int]] = field(default_factory=list)
    # With `time` or `context`: which of the above are not variables, but their past or a context.
    givens: Givens | None = None

    @property
    def variables(self) -> list[str]:
        return self.givens.variables if self.givens else self.names

    @property
    def n(self) -> int:
        return int(self.values.shape[1])

    @property
    def n_eff(self) -> float:
        size = float(self.n) if self.weights is None else kish_size(self.weights)
        return max(size * self.givens.freedom, min(size, FEWEST_ROWS)) if self.givens else size

    @property
    def has_design(self) -> bool:
        return self.design is not None or self.replicates is not None

    @property
    def row_weights(self) -> Floats:
        return np.ones(self.n) if self.weights is None else self.weights

    def size_of(self, times: Floats) -> float:
        """The effective size of a sample that holds each row so many times."""
        return float(times.sum()) if self.weights is None else kish_size(self.weights, times)

    def draws(self, v: int) -> Floats:
        """(draws, rows): a variable's plausible values, or else its only values."""
        return self.plausible[v] if v in self.plausible else self.values[v : v + 1]


def kish_size(weights: Floats, times: Floats | float = 1.0) -> float:
    """Kish's effective size of a sample that holds each row so many times."""
    drawn = times * weights
    return float(drawn.sum() ** 2 / (drawn @ weights))


def check_size(size: float, what: str) -> None:
    if size < FEWEST_ROWS:
        message = f"Too few {what}: n is {size:.3g}, and a test needs at least {FEWEST_ROWS}."
        raise InvalidInput("too_few_rows", message)
