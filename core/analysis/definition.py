"""What the worker and the command line need to know about an analysis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from core.context import Context
from core.models.base import JobRequest, Model

Request = TypeVar("Request", bound=JobRequest)
Result = TypeVar("Result", bound=Model)


@dataclass(frozen=True)
class Spread(Generic[Request, Result]):
    """An analysis made of numbered items that can be worked on anywhere, in any grouping."""

    # What the items are called in progress reports.
    stage: str
    count: Callable[[Request], int]
    # Does the set-up that items share, and returns the function from an item to its outcome.
    start: Callable[[Request, Context], Callable[[int], bytes]]
    # Is given every item's outcome, in order.
    merge: Callable[[Request, Sequence[bytes], Context], Result]

    def __call__(self, request: Request, context: Context) -> Result:
        """The whole analysis, in this process."""
        total = self.count(request)
        work = self.start(request, context)
        finished: list[int] = []

        def reported(item: int) -> bytes:
            outcome = work(item)
            finished.append(item)
            context.progress(self.stage, len(finished), total)
            return outcome

        return self.merge(request, context.spread(reported, range(total)), context)


@dataclass(frozen=True)
class Analysis(Generic[Request, Result]):
    # The route's name, and the job's `kind`.
    kind: str
    summary: str
    request: type[Request]
    result: type[Result]
    # Raises `SepsetError` for whatever can be refused cheaply, before any job exists.
    check: Callable[[Request, Context], None]
    # A plain function, or a `Spread`.
    run: Callable[[Request, Context], Result]
