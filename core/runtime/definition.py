"""What the service and the command line need to know about an analysis or a graph operation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from core.models.base import JobRequest, Model
from core.models.errors import InvalidInput, quoted
from core.models.graph import AnyGraph
from core.runtime.context import Context

Request = TypeVar("Request", bound=JobRequest)
Result = TypeVar("Result", bound=Model)
Question = TypeVar("Question", bound=Model)
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Analysis(Generic[Request, Result]):
    """Work that runs as a job."""

    # The route's name, and the job's `kind`.
    kind: str
    summary: str
    request: type[Request]
    result: type[Result]
    # Raises `SepsetError` for whatever can be refused cheaply, before any job exists.
    check: Callable[[Request, Context], None]
    # A plain function, or a `Repeated`.
    run: Callable[[Request, Context], Result]
    # A result's graphs, by the names that `which` takes. The first is the default.
    graphs: Callable[[Result], dict[str, AnyGraph]] = lambda _: {}

    def graph_in(self, result: Result, which: str | None = None) -> AnyGraph:
        graphs = self.graphs(result)
        if not graphs:
            raise InvalidInput("no_such_graph", "This job's result holds no graph.")
        if which is None or which == "graph":
            return next(iter(graphs.values()))
        if which not in graphs:
            message = f"This job's result has no graph {which!r}; it has {quoted(graphs)}."
            raise InvalidInput("no_such_graph", message)
        return graphs[which]


@dataclass(frozen=True)
class GraphOperation(Generic[Question, Answer]):
    """Work on a finished graph: quick enough to answer at once, without a job."""

    # The route's name.
    name: str
    summary: str
    request: type[Question]
    result: type[Answer]
    run: Callable[[Question, Context], Answer]
