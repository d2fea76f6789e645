"""The thread that keeps a running unit's lease, reports its progress, and stops it."""

import contextlib
import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from types import TracebackType
from typing import Self

from core.models.errors import SepsetError
from core.runtime import compiling
from core.runtime.arrays import Bytes
from core.runtime.logs import log
from core.runtime.machine import usable_cores
from workers.settings import store_settings
from workers.store.queue import WORKING, Report, Standing, Unit

_TICK_SECONDS = 0.1
# Processor time that a job without a slot may use: while others wait for the lane, and at most.
_SHORT_EXPRESS_SECONDS = 0.2
_LONG_EXPRESS_SECONDS = 1.0
# Work that has not answered the stop flag by then, inside BLAS for example, ends with its process.
_STOP_GRACE_SECONDS = 0.7
# While a kernel compiles, the deadline is moved this far ahead of need, or a sweep could meet it.
_ADVANCE_SECONDS = 2.0


class Lease:
    """Held for as long as the `with` block that runs the unit."""

    def __init__(self, unit: Unit, stop: Bytes, must_leave: Callable[[], bool]) -> None:
        self.unit = unit
        # Written by the work, from any thread.
        self.report: Report | None = None
        self._stop = stop
        self._must_leave = must_leave
        self.standing = unit.at_claim
        self._left_express_lane = False
        self._cpu_at_start = compiling.working_clock().processor
        # How much of this process's compiling the store has left out of the job's time.
        self._excused = compiling.spent().wall
        self._has_compiled = False
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._keep, daemon=True)

    def __enter__(self) -> Self:
        self._stop[0] = 0
        self._thread.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._done.set()
        self._thread.join()
        signal.setitimer(signal.ITIMER_REAL, 0)

    def idle_cores(self) -> int:
        return max(1, usable_cores() - (self.standing.busy - 1))

    def release(self) -> None:
        """Hand the unit back. If the store is away, the lease runs out instead."""
        with contextlib.suppress(SepsetError):
            self.unit.release(express=not self._left_express_lane)

    def _keep(self) -> None:
        settings = store_settings()
        stopped_at = None
        while True:
            # If the work never lets this thread run, the alarm ends it as its lease runs out.
            patience = settings.lease_seconds + settings.redis_timeout_seconds
            signal.setitimer(signal.ITIMER_REAL, patience)
            if self._done.wait(_TICK_SECONDS):
                return
            if stopped_at is None and not self._may_go_on():
                self._stop[0] = 1
                stopped_at = time.monotonic()
            elif stopped_at is not None and time.monotonic() - stopped_at > _STOP_GRACE_SECONDS:
                log("work ignored the stop flag", logging.WARNING, job_id=self.unit.job_id)
                self.release()
                os._exit(1)

    def _renew(self) -> Standing | None:
        report, due = self.report, compiling.spent().wall
        if compiling.is_compiling():
            report, due, self._has_compiled = (compiling.STAGE,), due + _ADVANCE_SECONDS, True
        elif self._has_compiled:
            report = report or (WORKING,)
        standing = self.unit.renew(report, excused=due - self._excused)
        self._excused = due
        return standing

    def _may_go_on(self) -> bool:
        if self._must_leave():
            return False
        try:
            standing = self._renew()
        except SepsetError:
            return True  # An outage costs no work: the store extends leases when it is back.
        if standing is None:
            return False
        self.standing = standing
        allowance = _SHORT_EXPRESS_SECONDS if standing.express_waiting else _LONG_EXPRESS_SECONDS
        used = compiling.working_clock().processor - self._cpu_at_start
        self._left_express_lane = not standing.has_slot and used > allowance
        return not self._left_express_lane
