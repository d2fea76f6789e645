"""What an analysis is given besides its request: progress, a stop flag, cores, data and limits."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from core.models.errors import InvalidInput, NotFound, Stopped
from core.runtime.arrays import Bytes
from core.runtime.limits import DEFAULT_LIMITS, Limits
from core.runtime.machine import usable_cores

if TYPE_CHECKING:
    from core.data.table import Dataset
    from core.models.base import JobRequest, Model

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Datasets(Protocol):
    """Where the caller's data sets are kept."""

    def load(self, dataset_id: str) -> "Dataset": ...

    def save(self, dataset: "Dataset") -> str: ...


class MemoryDatasets:
    """Data sets for work that runs without a server."""

    def __init__(self) -> None:
        self._datasets: dict[str, Dataset] = {}

    def load(self, dataset_id: str) -> "Dataset":
        if dataset_id not in self._datasets:
            raise NotFound("dataset_not_found", f"There is no data set {dataset_id!r}.")
        return self._datasets[dataset_id]

    def save(self, dataset: "Dataset") -> str:
        dataset_id = f"memory-{len(self._datasets) + 1}"
        self._datasets[dataset_id] = dataset
        return dataset_id


class EarlierJob(NamedTuple):
    """A job that succeeded, which a request names in its `job` field."""

    kind: str
    request: "JobRequest"
    result: "Model"


def _no_earlier_job(job_id: str) -> EarlierJob:
    message = "`job` names a job of a running service, and there is none here. Give `input`."
    raise InvalidInput("option_not_applicable", message)


@cache
def _helper_pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(usable_cores())


# Threads do not survive a fork.
os.register_at_fork(after_in_child=_helper_pool.cache_clear)


def _ignore_progress(stage: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Context:
    # Called with (stage, done, total), often and from any thread: it must be cheap.
    progress: Callable[[str, int, int], None] = _ignore_progress
    # Set stop[0] = 1 from another thread to end the work with `Stopped`.
    stop: Bytes = field(default_factory=lambda: np.zeros(1, np.uint8))
    # How many cores are free for this work right now. Results never depend on it.
    cores: Callable[[], int] = usable_cores
    datasets: Datasets = field(default_factory=MemoryDatasets)
    # The caller's job of that id. Its input can be loaded through `datasets`.
    earlier_job: Callable[[str], EarlierJob] = _no_earlier_job
    limits: Limits = DEFAULT_LIMITS
    # Whether work may be shared with forked processes. Only a process's owner can know.
    may_fork: bool = False

    def raise_if_stopped(self) -> None:
        if self.stop[0]:
            raise Stopped

    def nested(self) -> "Context":
        """The context of one of many small runs: silent, and on one core."""
        return replace(self, progress=_ignore_progress, cores=lambda: 1)

    def map(self, work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        """Map `work` over `items` on the free cores, in order. It pays when `work` is a kernel."""
        outcomes: dict[int, Outcome] = {}
        pending = enumerate(items)

        def drain() -> None:
            try:
                for index, item in pending:
                    self.raise_if_stopped()
                    outcomes[index] = work(item)
            finally:
                # After a fault, this leaves the other threads nothing more to take.
                deque(pending, maxlen=0)

        # The caller works too, so a helper that is slow to wake delays nothing.
        threads = min(len(items), self.cores()) if len(items) > 1 else 1
        helpers = [_helper_pool().submit(drain) for _ in range(threads - 1)]
        try:
            drain()
        finally:
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
        self.raise_if_stopped()
        return [outcomes[index] for index in range(len(items))]


class Lender(Generic[Item]):
    """Lends each thread scratch of its own, and makes no more than are in use at once."""

    def __init__(self, make: Callable[[], Item]) -> None:
        self._make = make
        self._idle: SimpleQueue[Item] = SimpleQueue()

    @contextmanager
    def borrow(self) -> Iterator[Item]:
        try:
            item = self._idle.get_nowait()
        except Empty:
            item = self._make()
        yield item
        self._idle.put(item)
