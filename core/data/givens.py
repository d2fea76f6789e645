"""The nodes that `time` and `context` add to the variables. They explain, and are not explained."""

from dataclasses import dataclass

from core.runtime.arrays import Bools, Floats


@dataclass(frozen=True)
class Contexts:
    # What the codes of the context's node stand for.
    labels: list[str]
    # (contexts, variables): whether the variable was set there.
    targets: Bools
    # If each series lies in one context, and its own level was taken out: (variables, series)
    # of those levels, and then a row of their contexts.
    series_levels: Floats | None = None
    # What trends and cycles that resemble a context multiply the variance of its level by.
    level_inflation: float = 1.0


@dataclass(frozen=True)
class Givens:
    """The nodes are the variables, the same again for each lag, any baselines, and the context."""

    variables: list[str]
    # None without `time`.
    lags: int | None = None
    contexts: Contexts | None = None
    # The share of the rows' degrees of freedom that baselines and wandering series leave.
    freedom: float = 1.0

    @property
    def n_timed(self) -> int:
        """How many nodes are a variable at some lag."""
        return len(self.variables) * (1 + (self.lags or 0))
