"""Whether a graph fits the data."""

from pydantic import Field

from core.models.base import Model, Notice

# How often a true graph may fail.
LEVEL = 0.05


class Violation(Model):
    """An independence that the graph implies, and that the data reject."""

    x: str = Field(description="One of two variables that the graph does not join.")
    y: str = Field(description="The other.")
    given: list[str] = Field(description="The variables that should separate them.")
    p_value: float = Field(description="Of this test alone.")
    strength: float = Field(
        description="Their partial correlation. Where categories or curves leave it no sign, the "
        "size of a correlation that would give the same evidence."
    )


class Fit(Model):
    """The independences that a graph implies, tested against the data."""

    fits: bool = Field(description="Whether no independence is rejected. This is no proof.")
    p_value: float = Field(description="The smallest p-value, adjusted for the number of tests.")
    tests: int = Field(description="How many independences were tested.")
    untested: int = Field(description="How many more the data were too sparse to test.")
    violations: list[Violation] = Field(description="The worst 20 at most, the worst first.")
    assumptions: list[Notice] = Field(
        description="How the rows depart from independent, linear, Gaussian data: `nonlinear`, "
        "`skewed`, `outliers` or `serial_dependence`."
    )
    summary: str = Field(description="The verdict, in one line.")
