"""Analyses made of numbered items, which can be worked on anywhere and in any grouping."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

from core.runtime import compiling
from core.runtime.context import Context
from core.runtime.forking import in_processes

Request = TypeVar("Request")
Result = TypeVar("Result")

# Items are timed for the first of these seconds, and shared if the second are still to go.
_TIMING_SECONDS, _WORTH_SHARING = 0.002, 0.025
# An item this long is mostly kernels, so threads can share it.
_WORTH_THREADS = 0.004


class Work(NamedTuple, Generic[Result]):
    """An analysis whose set-up is done."""

    # The outcomes of a batch of items. None depends on the others in its batch.
    batch: Callable[[range], list[bytes]]
    # Is given every item's outcome, in order.
    merge: Callable[[Sequence[bytes]], Result]
    batch_size: int = 1

    def batches(self, items: range) -> list[range]:
        return [items[at : at + self.batch_size] for at in range(0, len(items), self.batch_size)]

    def outcomes(self, items: range, context: Context) -> list[bytes]:
        return list(chain(*context.nested().map(self.batch, self.batches(items))))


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
        for batch in work.batches(range(total)):
            context.progress(self.stage, len(outcomes), total)
            outcomes += work.outcomes(batch, context)
            if compiling.spent() != compiled:
                # An item that had to compile says nothing of the others.
                began, compiled, timed = time.thread_time(), compiling.spent(), 0
                continue
            seconds, timed = time.thread_time() - began, timed + len(batch)
            seconds_each = seconds / timed
            is_long = seconds_each * (total - len(outcomes)) > _WORTH_SHARING
            if is_long and seconds > _TIMING_SECONDS and may_share():
                break
        return outcomes, seconds_each

    def __call__(self, request: Request, context: Context) -> Result:
        """The whole analysis, on this machine."""
        total, work = self.count(request), self.start(request, context)
        outcomes, seconds_each = self.first_items(work, total, context)
        rest, finished = work.batches(range(len(outcomes), total)), list(range(len(outcomes)))

        def reported(batch: range) -> list[bytes]:
            own = work.batch(batch)
            finished.extend(batch)
            context.progress(self.stage, len(finished), total)
            return own

        if seconds_each > _WORTH_THREADS:
            later = context.map(reported, rest)
        elif context.may_fork and rest:
            later = in_processes(work.batch, rest, self.stage, context)
        else:
            later = context.nested().map(reported, rest)
        return work.merge([*outcomes, *chain(*later)])
