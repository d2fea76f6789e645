"""What one pool process does: claim units, run them, and record what came of each."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from core.analysis.registry import ANALYSES
from core.models.base import JobRequest, Model
from core.models.errors import SepsetError, Stopped
from core.models.problems import Problem, Refused, internal_error
from core.runtime.context import Context
from core.runtime.logs import log, log_fault
from core.runtime.repeated import Repeated, Work
from core.runtime.settings import configured_limits
from workers.broker import wake
from workers.lease import Lease
from workers.store import blobs, queue, upkeep
from workers.store.datasets import OwnedDatasets
from workers.store.jobs import EarlierJobs
from workers.store.refusals import StoreUnavailable

_CHUNK_SECONDS = 1.0
_RETRY_SECONDS = 0.25

# The call to the store that closes a unit.
Closing = Callable[[], None]


@dataclass
class _OpenJob:
    """What the units of a job share when one process runs several of them."""

    id: str
    request: JobRequest
    work: Work[Model] | None = None


class Runner:
    def __init__(
        self, worker: str, is_draining: Callable[[], bool], must_leave: Callable[[], bool]
    ) -> None:
        self._worker = worker
        self._is_draining = is_draining
        self._must_leave = must_leave
        # One flag for all units, because a repeated job's set-up keeps the flag it was made with.
        self._stop = np.zeros(1, np.uint8)
        self._open: list[_OpenJob] = []
        self._lease: Lease

    def work(self) -> None:
        """Run units until there is none for this worker."""
        try:
            while not self._is_draining() and (unit := queue.claim(self._worker)):
                self._run(unit)
        except StoreUnavailable:
            pass  # A sweep wakes us when the store is back.
        finally:
            self._open.clear()

    def _run(self, unit: queue.Unit) -> None:
        began = time.perf_counter()
        self._lease = Lease(unit, self._stop, self._must_leave)
        with self._lease:
            outcome, close = self._attempt(unit)
        self._persist(close)
        seconds = round(time.perf_counter() - began, 4)
        log("unit", job_id=unit.job_id, part=unit.part, outcome=outcome, seconds=seconds)

    def _attempt(self, unit: queue.Unit) -> tuple[str, Closing]:
        try:
            return "done", self._perform(unit)
        except Stopped:
            return "stopped", self._lease.release
        except StoreUnavailable:
            time.sleep(_RETRY_SECONDS)  # The same unit may well be claimed next.
            return "stopped", self._lease.release
        except SepsetError as refused:
            error = refused
        except MemoryError:
            error = Refused(500, "out_of_memory", "The job needs more memory than the worker has.")
        except Exception:
            log_fault("job raised an exception", job_id=unit.job_id)
            error = internal_error()
        return error.code, partial(unit.fail, Problem.of(error))

    def _persist(self, close: Closing) -> None:
        """Finished work waits out an outage."""
        while True:
            try:
                return close()
            except StoreUnavailable:
                if self._must_leave():
                    raise
                time.sleep(_RETRY_SECONDS)

    def _perform(self, unit: queue.Unit) -> Closing:
        run = ANALYSES[unit.kind].run
        job = self._open_job(unit)
        context = Context(
            stop=self._stop,
            cores=lambda: self._lease.idle_cores(),
            datasets=OwnedDatasets(
                unit.owner,
                pinned=unit.dataset_id,
                save_as=unit.job_id,
                patience=self._wait_for_store,
            ),
            earlier_job=EarlierJobs(unit.owner, reader=unit.job_id),
            limits=configured_limits(),
        )
        if not isinstance(run, Repeated):
            result = run(job.request, replace(context, progress=self._report))
            return self._success(unit, result, "done", 1)
        return self._perform_repeated(unit, run, job, context)

    def _perform_repeated(
        self, unit: queue.Unit, repeated: Repeated[Any, Any], job: _OpenJob, context: Context
    ) -> Closing:
        total, stage = repeated.count(job.request), repeated.stage
        work = job.work = job.work or repeated.start(job.request, context)
        if unit.part == queue.MERGE:
            outcomes = unit.outcomes(total)
            if outcomes is None:
                raise Stopped
        elif unit.part == queue.WHOLE:
            # Chunks wait for slots, so a job in the express lane does better to carry on.
            reporting = replace(context, progress=self._report)
            outcomes, seconds_each = repeated.first_items(
                work, total, reporting, may_share=lambda: self._lease.standing.has_slot
            )
            if len(outcomes) < total:
                return partial(_split, unit, stage, total, outcomes, seconds_each)
        else:
            outcomes = work.outcomes(unit.items, context)
            return partial(unit.record, stage, total, unit.items.start, outcomes)
        return self._success(unit, work.merge(outcomes), stage, total)

    def _open_job(self, unit: queue.Unit) -> _OpenJob:
        """Two jobs stay open, since the chunks of two long ones take turns."""
        for job in self._open:
            if job.id == unit.job_id:
                return job
        body = blobs.read(unit.request)
        analysis = ANALYSES[unit.kind]
        job = _OpenJob(unit.job_id, analysis.request.model_validate_json(body))
        if isinstance(analysis.run, Repeated):
            self._open = [job, *self._open[:1]]
        return job

    def _report(self, stage: str, done: int, total: int) -> None:
        self._lease.report = stage, int(done), int(total)

    def _wait_for_store(self) -> None:
        self._report(queue.HELD_UP, 0, 1)
        if self._stop[0]:
            raise Stopped

    def _success(self, unit: queue.Unit, result: Model, stage: str, total: int) -> Closing:
        content = result.__pydantic_serializer__.to_json(result)
        configured_limits().check_result(len(content), "Include less.")
        if len(content) <= blobs.SMALL_BYTES:
            return partial(unit.succeed, content, stage, total)
        blob_id = blobs.write(unit.owner, [content], self._wait_for_store)
        return partial(unit.succeed, b"", stage, total, blob_id)


def _split(
    unit: queue.Unit, stage: str, total: int, outcomes: list[bytes], seconds_each: float
) -> None:
    """Queue the remaining items in equal chunks of at most about a second, some for every slot."""
    first, slots = len(outcomes), max(1, upkeep.health().slots)
    rounds = math.ceil((total - first) * seconds_each / (_CHUNK_SECONDS * slots))
    size = math.ceil((total - first) / (rounds * slots))
    chunks = [range(start, min(start + size, total)) for start in range(first, total, size)]
    unit.record(stage, total, 0, outcomes, chunks)
    wake(min(len(chunks), slots))
