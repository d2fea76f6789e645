"""Graphs as users send and receive them."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, ValidationInfo, model_validator

from core.models.base import Items, Model, Name, Variables, check_known, check_variable_count
from core.models.errors import InvalidInput
from core.models.examples import EXAMPLE_GRAPH, example

GraphKind = Literal["cpdag", "mpdag", "dag", "pdag", "pag"]
EdgeType = Literal["directed", "undirected", "bidirected", "partially_directed", "nondirected"]
Joining = Literal[
    "forward",
    "backward",
    "undirected",
    "bidirected",
    "partially_forward",
    "partially_backward",
    "nondirected",
]
Reason = Literal[
    "collider", "propagated", "knowledge", "consistency", "intervention", "time", "asymmetry"
]
MarkReason = Reason | Literal["undetermined"]
ConflictCode = Literal[
    "collider_skipped",
    "collider_forced",
    "oriented_both_ways",
    "cycle",
    "required_edge_unsupported",
    "excluded_edge_supported",
    "edge_removed",
    "edge_dropped",
    "edge_added",
    "arrow_overruled",
]

_KIND = (
    "`cpdag`: a Markov equivalence class. `mpdag`: a CPDAG that knowledge has oriented further. "
    "`dag`: one member of a class. `pdag`: any other graph of arrows and lines. "
    "`pag`: a partial ancestral graph, which allows for hidden common causes."
)
_TYPE = (
    "`directed` (-->) or `undirected` (---). A PAG has `directed`, `bidirected` (<->), "
    "`partially_directed` (o->) and `nondirected` (o-o). There, an arrowhead says that its end "
    "does not cause the other, a tail that it does, and a circle that the data leave it open."
)
_ONLY_IN_PAGS = frozenset(("bidirected", "partially_directed", "nondirected"))

MOST_LAGS = 200
# Without `time`, results leave these two out.
Lag = Annotated[
    int | None,
    Field(
        ge=0,
        le=MOST_LAGS,
        exclude_if=lambda lag: lag is None,
        description="With `time`: how many steps earlier `source` is than `target`.",
    ),
]
Lags = Annotated[
    Lag,
    Field(
        description="With `time`: the deepest lag searched. Each pair may then be joined once at "
        "each lag, and `kind` is that of the edges of lag 0."
    ),
]


def lagged_name(name: str, lag: int) -> str:
    return f"{name}[t-{lag}]" if lag else name


class Edge(Model):
    """An adjacency. `undirected` means an unknown direction, not a hidden cause."""

    source: Name = Field(description="The cause, if the edge is directed.", examples=["A"])
    target: Name = Field(description="The effect, if the edge is directed.", examples=["C"])
    type: EdgeType = Field("directed", description=_TYPE)
    lag: Lag = None


class Graph(Model):
    """A graph over named variables."""

    kind: GraphKind = Field(description=_KIND)
    nodes: list[str] = Field(description="Every variable, isolated ones too.")
    edges: list[Edge] = Field(description="Each adjacent pair once.")
    lags: Lags = None


class MarkReasons(Model):
    """Why each end of a PAG's edge has its mark. A circle is `undetermined`."""

    source: MarkReason = Field(description="For the mark at the source.")
    target: MarkReason = Field(description="For the mark at the target.")


class DiscoveredEdge(Edge):
    """An edge with the evidence for it."""

    reason: Reason | None = Field(
        None,
        description="Why it is directed: it is part of a `collider`; it was `propagated` by Meek's "
        "rules; `knowledge` demands it; or it is part of a collider that the tests did not show "
        "but that `consistency` with a DAG needs; a context or an `intervention` shows it; its "
        "source is earlier in `time`; or an `asymmetry` of its noise or curve favours it. "
        "Null when undirected.",
    )
    mark_reasons: MarkReasons | None = Field(
        None, description="In a PAG, the reason for each end's mark; `reason` is the target's."
    )
    strength: float | None = Field(
        None,
        description="The partial correlation of the two ends given the parents of both. "
        "Null where no signed value is defined.",
    )
    p_value: float | None = Field(None, description="PC and FCI: the largest of the edge's tests.")


class DiscoveredGraph(Model):
    """A graph that a search found."""

    kind: GraphKind = Field(description=_KIND)
    nodes: list[str] = Field(description="Every variable, in the input's order.")
    edges: list[DiscoveredEdge] = Field(description="Each adjacent pair once.")
    lags: Lags = None


class EdgeShares(Model):
    """How often a pair was joined in each way, as shares of the resamples that ran."""

    adjacent: float = Field(description="Joined in any way: the sum of the others.")
    forward: float = Field(description="source --> target.")
    backward: float = Field(description="source <-- target.")
    undirected: float = Field(description="source --- target.")
    bidirected: float = Field(0.0, description="source <-> target, in a PAG.")
    partially_forward: float = Field(0.0, description="source o-> target, in a PAG.")
    partially_backward: float = Field(0.0, description="source <-o target, in a PAG.")
    nondirected: float = Field(0.0, description="source o-o target, in a PAG.")


class ConsensusEdge(Edge):
    """An edge that many resamples have."""

    shares: EdgeShares = Field(description="Seen from this edge's own source.")


class ConsensusGraph(Model):
    """The graph on which resamples agree."""

    kind: GraphKind = Field(description=_KIND)
    nodes: list[str] = Field(description="Every variable, in the input's order.")
    edges: list[ConsensusEdge] = Field(description="Each adjacent pair once.")
    lags: Lags = None


class EdgeInput(DiscoveredEdge):
    """An edge in a request, with whatever evidence a result gave it."""

    model_config = ConfigDict(from_attributes=True)

    shares: EdgeShares | None = Field(None, description="A consensus edge's, which exports carry.")


class GraphInput(Model):
    """A graph in a request. One from a result can be sent as it is: its evidence is ignored."""

    model_config = ConfigDict(from_attributes=True) | example(**EXAMPLE_GRAPH)

    kind: GraphKind | None = Field(
        None,
        description="`pag` is honoured, and is implied by an edge type that only a PAG has. "
        "Any other kind is worked out again.",
    )
    nodes: Variables = Field(description="Every variable, isolated ones too.")
    edges: Items[EdgeInput] = Field(description="Each adjacent pair once.")
    lags: Lags = None

    @model_validator(mode="after")
    def _edges_join_distinct_nodes_once(self) -> Self:
        check_known((end for e in self.edges for end in (e.source, e.target)), self.nodes, "edges")
        seen = set()
        for edge in self.edges:
            a, b = sorted((lagged_name(edge.source, edge.lag or 0), edge.target))
            if a == b:
                raise InvalidInput("invalid_graph", f"An edge joins {a!r} to itself.", [a])
            if (a, b) in seen:
                message = f"More than one edge joins {a!r} and {b!r}."
                raise InvalidInput("invalid_graph", message, [a, b])
            seen.add((a, b))
        return self

    @model_validator(mode="after")
    def _lags_point_forwards(self) -> Self:
        for edge in filter(lambda edge: edge.lag, self.edges):
            if edge.type in ("undirected", "nondirected"):
                message = f"The edge from {edge.source!r} has a lag, so it cannot be {edge.type}."
                raise InvalidInput("invalid_graph", message, [edge.source, edge.target])
            self.lags = max(self.lags or 0, edge.lag or 0)
        return self

    @model_validator(mode="after")
    def _size_allows_for_lags(self, info: ValidationInfo) -> Self:
        if info.context and self.lags:
            check_variable_count(len(self.nodes) * (self.lags + 1), info.context)
        return self

    @model_validator(mode="after")
    def _edge_types_suit_the_kind(self) -> Self:
        if self.kind is None and any(edge.type in _ONLY_IN_PAGS for edge in self.edges):
            self.kind = "pag"
        foreign = {"undirected"} if self.kind == "pag" else _ONLY_IN_PAGS
        if edge := next((edge for edge in self.edges if edge.type in foreign), None):
            message = (
                f"The edge between {edge.source!r} and {edge.target!r} is {edge.type}, "
                f"which has no meaning in a `{self.kind}`."
            )
            raise InvalidInput("unsupported_edge_type", message, [edge.source, edge.target])
        return self


AnyGraph = Graph | DiscoveredGraph | ConsensusGraph | GraphInput


class Conflict(Model):
    """A place where evidence, knowledge and acyclicity could not all be honoured."""

    code: ConflictCode = Field(description="A stable identifier.")
    message: str = Field(description="What happened, in plain words.")
    variables: list[str] = Field(
        description="An edge's two ends, a triple with its middle variable second, or a cycle."
    )
