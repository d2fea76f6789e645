"""What a result says about the data behind it."""

from pydantic import Field

from core.models.base import Model
from core.models.inputs import VariableType


class SampleSummary(Model):
    """The data as the analysis saw it. Sizes are null for statements and DAGs."""

    n: int | float | None = Field(None, description="The rows used, or the `n` of a matrix.")
    n_eff: float | None = Field(
        None,
        description="The effective size: Kish's under weights, and under a declared design `n` "
        "over the mean design effect.",
    )
    rows_dropped: int = Field(0, description="Rows that could not be used.")
    types: dict[str, VariableType] = Field(default={}, description="How each variable was read.")
    missing_cells: int = Field(0, description="The missing cells in the rows used.")
    missing_method: str | None = Field(
        None,
        description="How missing cells were handled; null if there were none.",
        examples=["em_and_multiple_imputation", "complete_cases"],
    )
    choice: str | None = Field(
        None, description="What the test or score `auto` chose, and why. Null if one was named."
    )
    design_effect: float | None = Field(
        None, description="With clusters, strata or replicate weights: `n` over `n_eff`."
    )
