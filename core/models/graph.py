"""Graphs as users send and receive them."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from core.models.base import Items, Model, Name, Variables, check_known
from core.models.errors import InvalidInput

GraphKind = Literal["cpdag", "mpdag", "dag", "pdag"]
EdgeType = Literal["directed", "undirected"]
Reason = Literal["collider", "propagated", "knowledge", "consistency"]
ConflictCode = Literal[
    "collider_skipped",
    "collider_forced",
    "oriented_both_ways",
    "required_edge_unsupported",
    "excluded_edge_supported",
    "edge_removed",
    "edge_added",
    "arrow_overruled",
]

_KIND = (
    "`cpdag`: a Markov equivalence class. `mpdag`: a CPDAG that knowledge has oriented further. "
    "`dag`: one member of a class. `pdag`: anything else."
)


class Edge(Model):
    """An adjacency. `undirected` means an unknown direction, not a hidden cause."""

    source: Name = Field(description="The cause, if the edge is directed.", examples=["A"])
    target: Name = Field(description="The effect, if the edge is directed.", examples=["C"])
    type: EdgeType = Field("directed", description="Whether the direction is known.")


class Graph(Model):
    """A graph over named variables."""

    kind: GraphKind = Field(description=_KIND)
    nodes: list[str] = Field(description="Every variable, isolated ones too.")
    edges: list[Edge] = Field(description="Each adjacent pair once.")


class DiscoveredEdge(Edge):
    """An edge with the evidence for it."""

    reason: Reason | None = Field(
        None,
        description="Why it is directed: it is part of a `collider`; it was `propagated` by Meek's "
        "rules; `knowledge` demands it; or it is part of a collider that the tests did not show "
        "but that `consistency` with a DAG needs. Null when undirected.",
    )
    strength: float | None = Field(
        None,
        description="The partial correlation of the two ends given the parents of both. "
        "Null where no signed value is defined.",
    )
    p_value: float | None = Field(None, description="PC only: the largest of the edge's tests.")


class DiscoveredGraph(Model):
    """A graph that a search found."""

    kind: GraphKind = Field(description=_KIND)
    nodes: list[str] = Field(description="Every variable, in the input's order.")
    edges: list[DiscoveredEdge] = Field(description="Each adjacent pair once.")


class GraphInput(Model):
    """A graph in a request. One from a result can be sent as it is: its evidence is ignored."""

    model_config = ConfigDict(
        from_attributes=True,
        json_schema_extra={
            "examples": [
                {
                    "nodes": ["A", "B", "C"],
                    "edges": [
                        {"source": "A", "target": "C", "type": "directed"},
                        {"source": "B", "target": "C", "type": "directed"},
                    ],
                }
            ]
        },
    )

    kind: GraphKind | None = Field(None, description="Ignored; it is worked out again.")
    nodes: Variables = Field(description="Every variable, isolated ones too.")
    edges: Items[DiscoveredEdge] = Field(description="Each adjacent pair once.")

    @model_validator(mode="after")
    def _edges_join_distinct_nodes_once(self) -> Self:
        check_known((end for e in self.edges for end in (e.source, e.target)), self.nodes, "edges")
        seen = set()
        for edge in self.edges:
            a, b = sorted((edge.source, edge.target))
            if a == b:
                raise InvalidInput("invalid_graph", f"An edge joins {a!r} to itself.", [a])
            if (a, b) in seen:
                message = f"More than one edge joins {a!r} and {b!r}."
                raise InvalidInput("invalid_graph", message, [a, b])
            seen.add((a, b))
        return self


AnyGraph = Graph | DiscoveredGraph | GraphInput


class Conflict(Model):
    """A place where evidence, knowledge and acyclicity could not all be honoured."""

    code: ConflictCode = Field(description="A stable identifier.")
    message: str = Field(description="What happened, in plain words.")
    variables: list[str] = Field(
        description="An edge's two ends, or a triple with its middle variable second."
    )
