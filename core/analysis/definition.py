"""What the worker and the command line need to know about an analysis."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from core.context import Context
from core.models.base import JobRequest, Model

Request = TypeVar("Request", bound=JobRequest)
Result = TypeVar("Result", bound=Model)

# An item quicker than this many seconds is mostly Python, so threads would only fight over the GIL.
_WORTH_THREADS = 0.004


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

        began = time.thread_time()
        first = reported(0)
        sharing = context if time.thread_time() - began > _WORTH_THREADS else context.nested()
        return self.merge(request, [first, *sharing.spread(reported, range(1, total))], context)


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
