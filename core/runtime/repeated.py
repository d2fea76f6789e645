"""Analyses made of numbered items, which can be worked on anywhere and in any grouping."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from core.runtime import compiling
from core.runtime.context import Context
from core.runtime.forking import in_processes

Request = TypeVar("Request")
Result = TypeVar("Result")

# Items are timed for the first of these seconds, and shared if the second are still to go.
_TIMING_SECONDS, _WORTH_SHARING = 0.002, 0.04
# An item this long is mostly kernels, so threads can share it.
_WORTH_THREADS = 0.004


class Work(NamedTuple, Generic[Result]):
    """An analysis whose set-up is done."""

    item: Callable[[int], bytes]
    # Is given every item's outcome, in order.
    merge: Callable[[Sequence[bytes]], Result]

    def outcome(self, index: int, context: Context) -> bytes:
        outcome = self.item(index)
        context.raise_if_stopped()
        return outcome


@dataclass(frozen=True)
class Repeated(Generic[Request, Result]):
    # What the items are called in progress reports.
    stage: str
    count: Callable[[Request], int]
    start: Callable[[Request, Context], Work[Result]]

    def first_items(
        self,
        work: Work[Result],
        total: int,
        context: Context,
        may_share: Callable[[], bool] = lambda: True,
    ) -> tuple[list[bytes], float]:
        """Work through the items until sharing the rest would pay. Also times one item."""
        began, compiled, timed = time.thread_time(), compiling.spent(), 0
        outcomes: list[bytes] = []
        seconds_each = 0.0
        while len(outcomes) < total:
            context.progress(self.stage, len(outcomes), total)
            outcomes.append(work.outcome(len(outcomes), context))
            if compiling.spent() != compiled:
                # An item that had to compile says nothing of the others.
                began, compiled, timed = time.thread_time(), compiling.spent(), 0
                continue
            seconds, timed = time.thread_time() - began, timed + 1
            seconds_each = seconds / timed
            is_long = seconds_each * (total - len(outcomes)) > _WORTH_SHARING
            if is_long and seconds > _TIMING_SECONDS and may_share():
                break
        return outcomes, seconds_each

    def __call__(self, request: Request, context: Context) -> Result:
        """The whole analysis, on this machine."""
        total, work = self.count(request), self.start(request, context)
        outcomes, seconds_each = self.first_items(work, total, context)
        rest, finished = range(len(outcomes), total), list(range(len(outcomes)))

        def reported(index: int) -> bytes:
            outcome = work.item(index)
            finished.append(index)
            context.progress(self.stage, len(finished), total)
            return outcome

        if seconds_each > _WORTH_THREADS:
            outcomes += context.map(reported, rest)
        elif context.may_fork and rest:
            outcomes += in_processes(work.item, rest, self.stage, context)
        else:
            outcomes += context.nested().map(reported, rest)
        return work.merge(outcomes)
