"""The request and result of checking a graph against data."""

from typing import Self

from pydantic import Field, model_validator

from core.models.base import JobRequest, Notice
from core.models.examples import EXAMPLE_GRAPH, EXAMPLE_INPUT, example
from core.models.fit import LEVEL, Fit
from core.models.graph import GraphInput
from core.models.inputs import Data
from core.models.methods import Alpha, TestName
from core.models.result import JobResult
from core.models.sample import SampleSummary


class CheckRequest(JobRequest):
    """A search's job, or data and a graph."""

    model_config = example(input=EXAMPLE_INPUT, graph=EXAMPLE_GRAPH)

    job: str | None = Field(
        None, min_length=1, description="A search or a bootstrap, whose graph and input are used."
    )
    input: Data | None = Field(None, description="Data on every node of the graph.")
    graph: GraphInput | None = Field(None, description="The graph to check.")
    test: TestName = Field("auto", description="`auto` adapts to the data, as it does in PC.")
    alpha: Alpha = Field(LEVEL, description="How often a true graph may fail.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if not (self.job is None) == (self.input is not None) == (self.graph is not None):
            raise ValueError("give either job, or both input and graph")
        return self


class Check(Fit, JobResult):
    """Whether a graph fits, where it does not, and which assumptions look broken."""

    test: TestName = Field(description="The test that was used.")
    alpha: float = Field(description="The graph fits unless `p_value` is below this.")
    sample: SampleSummary = Field(description="The data as the tests saw it.")
    warnings: list[Notice] = Field(description="What to know before using the verdict.")
