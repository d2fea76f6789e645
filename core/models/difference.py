"""The request and result of comparing two graphs."""

from pydantic import Field

from core.models.base import Model
from core.models.examples import EXAMPLE_GRAPH, example
from core.models.graph import DiscoveredEdge, GraphInput, Lag


class DiffRequest(Model):
    """Two graphs, such as yesterday's and today's. Their nodes may differ."""

    model_config = example(before=EXAMPLE_GRAPH, after=EXAMPLE_GRAPH)

    before: GraphInput = Field(description="The earlier graph.")
    after: GraphInput = Field(description="The later graph.")


class ChangedEdge(Model):
    """A pair that both graphs join at the same lag, but in different ways."""

    source: str = Field(description="The later edge's source.")
    target: str = Field(description="The later edge's target.")
    lag: Lag = None
    before: DiscoveredEdge = Field(description="The edge as it was.")
    after: DiscoveredEdge = Field(description="The edge as it is.")


class Difference(Model):
    """What changed. An edge that moved to another lag is one removed and one added."""

    added: list[DiscoveredEdge] = Field(description="Edges of `after` that `before` lacks.")
    removed: list[DiscoveredEdge] = Field(description="Edges of `before` that `after` lacks.")
    changed: list[ChangedEdge] = Field(description="Edges whose direction or type differs.")
    nodes_added: list[str] = Field(description="Their edges are among those added.")
    nodes_removed: list[str] = Field(description="Their edges are among those removed.")
