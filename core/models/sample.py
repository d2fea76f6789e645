"""What a result says about the data behind it."""

from pydantic import Field

from core.models.base import Model
from core.models.inputs import VariableType


class SampleSummary(Model):
    """The data as the analysis saw it. Sizes are null for statements and DAGs."""

    n: int | float | None = Field(None, description="The rows used, or the `n` of a matrix.")
    n_eff: float | None = Field(None, description="The effective size: Kish's, under weights.")
    rows_dropped: int = Field(0, description="Rows that could not be used.")
    types: dict[str, VariableType] = Field(default={}, description="How each variable was read.")
