"""What the generated models can do besides holding their fields."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, PrivateAttr

from sepset import _frames, _networks
from sepset._frames import Library

if TYPE_CHECKING:
    from networkx import DiGraph

_MOST_SHOWN = 6


class Model(BaseModel):
    # A newer service may send fields that this client does not know.
    model_config = ConfigDict(extra="allow", defer_build=True)


@dataclass
class Origin:
    """Where a model came from. It has no part in whether two models are equal."""

    job_id: str | None = field(default=None, compare=False)
    # The rows of its picture, which are those of the job's knowledge.
    tiers: list[list[str]] = field(default_factory=list, compare=False)
    # Asks the service for a graph's picture.
    draw: "Callable[[BaseGraph], str | None] | None" = field(default=None, compare=False)
    picture: str | None = field(default=None, compare=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle must not hold `draw`, which knows the key."""
        return Origin, (self.job_id, self.tiers, None, self.picture)


class BaseGraph(Model):
    """A graph, which draws itself in a notebook."""

    _origin: Origin = PrivateAttr(default_factory=Origin)

    if TYPE_CHECKING:
        nodes: Sequence[str]
        edges: Sequence[Any]

    def edges_frame(self, library: Library | None = None) -> Any:
        """A row for each edge, with its evidence. The library is pandas, or else polars."""
        return _frames.frame_of(self.edges, library, ("source", "target", "type"))

    def to_networkx(self) -> "DiGraph[str]":
        """Each edge keeps its `type` and evidence, and one with like ends is an arc each way.

        With lags it is a `MultiDiGraph` whose keys are the lags.
        """
        return _networks.network_of(self.model_dump(exclude_none=True))

    def to_dag(self) -> "DiGraph[str]":
        """One DAG of the class, as DoWhy takes it. A warning names the directions that it chose."""
        return _networks.dag_of(self.model_dump(exclude_none=True))

    def _repr_svg_(self) -> str | None:
        origin = self._origin
        return origin.picture or (origin.draw(self) if origin.draw else None)


class Result(Model):
    """The result of a job."""

    _origin: Origin = PrivateAttr(default_factory=Origin)

    @property
    def job_id(self) -> str | None:
        """None for a part of a larger result, such as one method's in a comparison."""
        return self._origin.job_id

    def frame(self, name: str, library: Library | None = None) -> Any:
        """One of the result's lists, such as `pairs` or `violations`, as a data frame."""
        return _frames.frame_of(getattr(self, name) or (), library)

    def _repr_html_(self) -> str | None:
        """Its warnings, its plain values and its graphs. None makes a notebook show it as text."""
        pictures = [graph._repr_svg_() for graph in self._shown_graphs()]
        if None in pictures:
            return None
        notices = dict(self).get("warnings") or ()
        warnings = (f"<p><b>Warning:</b> {escape(notice.message)}</p>" for notice in notices)
        rows = (
            f'<tr><th>{escape(name)}</th><td style="text-align: left">{escape(text)}</td></tr>'
            for name, value in self
            if name not in ("version", "seed") and (text := _brief(value))
        )
        return "".join((*warnings, "<table>", *rows, "</table>", *filter(None, pictures)))

    def _shown_graphs(self) -> list[BaseGraph]:
        return list(graphs_in(self))[:_MOST_SHOWN]


class GraphResult(Result):
    """A result that stands for its graph. A bootstrap's stands for its consensus."""

    def edges_frame(self, library: Library | None = None) -> Any:
        return graph_of(self).edges_frame(library)

    def to_networkx(self) -> "DiGraph[str]":
        return graph_of(self).to_networkx()

    def to_dag(self) -> "DiGraph[str]":
        return graph_of(self).to_dag()

    def _repr_svg_(self) -> str | None:
        return graph_of(self)._repr_svg_()

    def _shown_graphs(self) -> list[BaseGraph]:
        return [graph_of(self)]


def _brief(value: object) -> str:
    """A plain value, or a list of them, in words. Anything else is empty."""
    if isinstance(value, list | tuple):
        return ", ".join(filter(None, map(_brief, value)))
    if isinstance(value, float):
        return f"{value:.4g}"
    return str(value) if isinstance(value, str | int) else ""


def graph_of(result: GraphResult) -> BaseGraph:
    fields = dict(result)
    graph: BaseGraph = fields.get("consensus") or fields["graph"]
    return graph


def tiers_of(graph: object) -> list[list[str]]:
    graph = graph_of(graph) if isinstance(graph, GraphResult) else graph
    return graph._origin.tiers if isinstance(graph, BaseGraph) else []


def graphs_in(value: object) -> Iterator[BaseGraph]:
    if isinstance(value, BaseGraph):
        yield value
    elif isinstance(value, Model):
        for _, part in value:
            yield from graphs_in(part)
    elif isinstance(value, list):
        for part in value:
            yield from graphs_in(part)
