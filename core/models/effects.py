"""The request and result of estimating a total effect."""

from pydantic import Field

from core.models.base import JobRequest, Model, Notice
from core.models.discovery import EXAMPLE_INPUT
from core.models.graph_operations import EXAMPLE_GRAPH, EffectQuery, example
from core.models.inputs import Data
from core.models.result import JobResult
from core.models.sample import SampleSummary

Interval = tuple[float, float]


class EffectRequest(EffectQuery, JobRequest):
    """Data, a graph, and the effect to estimate."""

    model_config = example(input=EXAMPLE_INPUT, graph=EXAMPLE_GRAPH, treatment="A", outcome="C")

    input: Data = Field(description="Data on every node of the graph.")


class PossibleEffect(Model):
    """The effect in the members where the treatment has these parents."""

    parents: list[str] = Field(description="The treatment's parents, which are adjusted for.")
    estimate: float = Field(description="Zero if the outcome is one of the parents.")
    interval: Interval = Field(description="95%, taking the parents as given.")


class Effect(JobResult):
    """The change in the outcome for one unit of the treatment, in the input's units."""

    identifiable: bool = Field(description="Whether every member DAG gives the same effect.")
    adjustment_set: list[str] | None = Field(
        description="The optimal set. Null if the effect is not identifiable, or is zero by the "
        "graph alone."
    )
    estimate: float | None = Field(description="Null if the effect is not identifiable.")
    standard_error: float | None = Field(description="Of the estimate.")
    interval: Interval | None = Field(description="95%, taking the graph as given.")
    possible_effects: list[PossibleEffect] = Field(
        description="One for each parent set that the treatment can have (IDA)."
    )
    bounds: Interval = Field(description="The least and the greatest possible effect.")
    truncated: bool = Field(description="Whether there are more parent sets than are listed.")
    explanation: str = Field(description="The finding, in plain words.")
    sample: SampleSummary = Field(description="The data as the regressions saw it.")
    warnings: list[Notice] = Field(description="What to know before using the estimate.")
