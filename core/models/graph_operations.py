"""The requests and results of work on a finished graph."""

from typing import Literal, Self

from pydantic import Field, model_validator

from core.models.base import Model, Name, check_known
from core.models.errors import InvalidInput
from core.models.examples import EXAMPLE_GRAPH, example
from core.models.figures import Arrangement, Figure, Position
from core.models.graph import Conflict, Graph, GraphInput
from core.models.inputs import Statement
from core.models.knowledge import Knowledge

ExportFormat = Literal[
    "svg",
    "png",
    "pdf",
    "dot",
    "graphml",
    "gml",
    "node_link",
    "cytoscape",
    "mermaid",
    "dagitty",
    "tetrad",
    "csv",
    "pcalg",
]


class OrientRequest(Model):
    """A graph, and knowledge to apply to it."""

    model_config = example(graph=EXAMPLE_GRAPH, knowledge={"tiers": [["A", "B"], ["C"]]})

    graph: GraphInput = Field(description="The graph to orient.")
    knowledge: Knowledge = Field(description="What is known.")
    on_conflict: Literal["error", "override"] = Field(
        "error",
        description="Where the graph contradicts the knowledge: refuse, or let the knowledge win.",
    )


class Orientation(Model):
    """A graph that honours the knowledge."""

    graph: Graph = Field(description="With the known arrows, and all that follow from them.")
    conflicts: list[Conflict] = Field(description="What the knowledge overruled.")


class MembersRequest(Model):
    """A graph whose member DAGs are wanted."""

    model_config = example(graph=EXAMPLE_GRAPH, limit=10)

    graph: GraphInput = Field(description="Its arrows hold in every member.")
    limit: int = Field(
        100, ge=0, description="The most DAGs to list; the service's own limit also applies."
    )


class Members(Model):
    """The DAGs with a graph's adjacencies, arrows and colliders."""

    count: int | None = Field(
        description="Exact, and can exceed 64 bits. Null only for an MPDAG whose knowledge "
        "orders a large clique too irregularly to count."
    )
    dags: list[Graph] = Field(description="Distinct members; not a random sample.")
    truncated: bool = Field(description="Whether there are more members than are listed.")


class IndependencesRequest(Model):
    """A graph whose d-separations are wanted."""

    model_config = example(graph=EXAMPLE_GRAPH, max_given=1)

    graph: GraphInput = Field(description="A DAG, a class of them, or a PAG.")
    max_given: int | None = Field(None, ge=0, description="The largest conditioning set to list.")


class Independences(Model):
    """Every d-separation of a graph. With `"type": "independences"` it is an input for PC."""

    variables: list[str] = Field(description="The graph's nodes.")
    statements: list[Statement] = Field(description="Each pair and set once, smallest sets first.")
    max_given: int | None = Field(description="As requested; null if the list is complete.")


class EffectQuery(Model):
    graph: GraphInput = Field(description="A DAG, a class of them, or a PAG, taken as drawn.")
    treatment: Name = Field(description="The variable intervened on.")
    outcome: Name = Field(description="The variable that responds.")

    @model_validator(mode="after")
    def _names_two_nodes(self) -> Self:
        check_known([self.treatment], self.graph.nodes, "treatment")
        check_known([self.outcome], self.graph.nodes, "outcome")
        if self.treatment == self.outcome:
            message = f"{self.outcome!r} is both the treatment and the outcome."
            raise InvalidInput("treatment_is_outcome", message, [self.outcome])
        return self


class AdjustmentRequest(EffectQuery):
    """A graph, and the effect to identify."""

    model_config = example(graph=EXAMPLE_GRAPH, treatment="A", outcome="C")


class Adjustment(Model):
    """What to adjust for, to get a total effect."""

    identifiable: bool = Field(description="Whether one set is valid in every member.")
    optimal_set: list[str] | None = Field(
        description="The valid set with the least asymptotic variance. Null if no set is valid, "
        "or if the treatment cannot affect the outcome. In a PAG, the set nearest the outcome."
    )
    minimal_sets: list[list[str]] = Field(
        description="Valid sets with no valid subset. `[[]]` means that none is needed."
    )
    truncated: bool = Field(description="Whether there are more minimal sets than are listed.")
    explanation: str = Field(description="The finding, in plain words.")


class LayoutRequest(Arrangement):
    """Graphs to be drawn side by side."""

    model_config = example(graphs=[EXAMPLE_GRAPH])

    graphs: list[GraphInput] = Field(
        min_length=1, fail_fast=True, description="Their nodes may differ."
    )
    routes: bool = Field(False, description="Also give the course of each edge.")


class Layout(Model):
    """One place for each variable, the same in every graph."""

    positions: dict[str, Position] = Field(description="By name.")
    routes: list[list[list[Position]]] | None = Field(
        None,
        description="On request, for each graph and each of its edges: the points of a cubic "
        "Bézier path from the source's box to the target's, as an export at these positions draws "
        "it. It goes around other boxes in graphs of up to 50 nodes and 100 edges.",
    )


class ExportRequest(Figure):
    """A graph, and the file format wanted."""

    model_config = example(graph=EXAMPLE_GRAPH, format="svg")

    graph: GraphInput = Field(description="Drawings show its edges' `strength`, if they have one.")
    format: ExportFormat = Field(description="The file's format.")
