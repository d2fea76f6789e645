"""The request and result of one search."""

from typing import Literal

from pydantic import Field

from core.models.base import Items, JobRequest, Model, Notice
from core.models.examples import EXAMPLE_INPUT, example
from core.models.fit import Fit
from core.models.graph import Conflict, DiscoveredGraph
from core.models.inputs import Input, MatrixInput, Statement
from core.models.knowledge import Knowledge
from core.models.methods import PC, Method, MethodUsed
from core.models.result import JobResult
from core.models.sample import SampleSummary

Extra = Literal["separating_sets", "colliders", "correlation", "fit"]


class DiscoverRequest(JobRequest):
    """An input, a method and optional knowledge."""

    model_config = example(input=EXAMPLE_INPUT, method={"name": "pc", "alpha": 0.01})

    input: Input = Field(description="The data, or what stands in for it.")
    method: Method = Field(default_factory=lambda: PC(name="pc"), description="PC by default.")
    knowledge: Knowledge | None = Field(None, description="What is already known.")
    include: Items[Extra] = Field(default=[], description="Optional parts of the result.")


class SeparatingSet(Statement):
    """The test that removed the edge between x and y."""

    p_value: float | None = Field(description="Null for statements and DAGs.")


class ColliderTest(Model):
    """Why the tests took x -> middle <- y for a collider.

    The rule `max_p` goes by the p-values, `majority` and `conservative` by the counts. The rule
    `sepset` goes by the pair's one separating set, and leaves all four null.
    """

    x: str = Field(description="One of two variables that are not joined.")
    middle: str = Field(description="Their common neighbour.")
    y: str = Field(description="The other.")
    p_without: float | None = Field(description="The largest p-value of a set without `middle`.")
    p_with: float | None = Field(description="The largest with it. Null if none was tried.")
    sets_without: int | None = Field(description="How many tests without it separated x and y.")
    sets_with: int | None = Field(description="How many with it did.")


class SearchStats(Model):
    """The work done and the fit reached."""

    seconds: float = Field(description="From the input to the finished graph.")
    ci_tests: int | None = Field(
        None, description="PC only: the skeleton's tests, as the sequential algorithm counts them."
    )
    bic: float | None = Field(
        None,
        description="At penalty 1, relative to the empty graph; lower is better. "
        "Null without data, or if the graph extends to no DAG.",
    )


Aspect = Literal["level", "slope", "noise"]


class Shift(Model):
    """A variable whose dependence on its parents differs between contexts."""

    variable: str = Field(description="Its own mechanism differs, not only its causes.")
    p_value: float = Field(description="It allows for all the variables and contexts compared.")
    contexts: list[str] = Field(
        description="Those that differ from the rest, the clearest first. Of two, the smaller."
    )
    aspects: list[Aspect] = Field(description="What differs there, the clearest first.")


class Discovery(JobResult):
    """A graph, and the evidence for it."""

    graph: DiscoveredGraph = Field(description="What the search found.")
    method: MethodUsed = Field(description="The method, with every default filled in.")
    sample: SampleSummary = Field(description="The data as the search saw it.")
    stats: SearchStats = Field(description="The work done and the fit reached.")
    conflicts: list[Conflict] = Field(
        description="Evidence that the graph could not honour: the 500 strongest of each kind."
    )
    n_conflicts: int = Field(description="How many conflicts there are, listed or not.")
    warnings: list[Notice] = Field(description="What to know before using the graph.")
    shifts: list[Shift] | None = Field(
        None, description="With `context`: the variables that differ, the clearest first."
    )
    separating_sets: list[SeparatingSet] | None = Field(
        None, description="PC only, on request: why each missing edge is missing."
    )
    colliders: list[ColliderTest] | None = Field(
        None, description="PC and FCI, on request: the colliders that the tests showed."
    )
    correlation: MatrixInput | None = Field(
        None, description="On request: the matrix used, as an input that can be sent again."
    )
    fit: Fit | None = Field(None, description="On request: whether the graph fits the data.")
    faithful: bool | None = Field(
        None, description="For `independences`: whether some DAG has exactly those statements."
    )
