"""What the worker and the command line need to know about an analysis."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from core.analysis.forking import in_processes
from core.context import Context
from core.models.base import JobRequest, Model

Request = TypeVar("Request", bound=JobRequest)
Result = TypeVar("Result", bound=Model)

# Seconds: an item this long is mostly kernels, and this much work repays a fork.
_WORTH_THREADS, _WORTH_PROCESSES = 0.004, 0.05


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
        seconds_each, rest = time.thread_time() - began, range(1, total)
        if seconds_each > _WORTH_THREADS:
            others = context.spread(reported, rest)
        elif seconds_each * len(rest) > _WORTH_PROCESSES:
            others = in_processes(work, rest, self.stage, context)
        else:
            others = context.nested().spread(reported, rest)
        return self.merge(request, [first, *others], context)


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
