"""The Celery worker: its one task, its heartbeat, and how it drains."""

import contextlib
import ctypes
import math
import multiprocessing
import secrets
import signal
import socket
import time
import warnings
from typing import Any

import billiard
import redis
from celery import bootsteps, signals
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning

from core.models.errors import SepsetError
from workers.broker import TASK, celery_app, wake
from workers.runner import Runner
from workers.settings import store_settings
from workers.store import upkeep
from workers.store.connection import store

# Processes beyond the slots: the guests and the express lane of `store/lua/sharing.lua`.
_SPARE_PROCESSES = 4
_SWEEP_SECONDS = 1.0


def run_worker(slots: int) -> None:
    """Work until SIGTERM, with `slots` long jobs at a time."""
    name = f"{socket.gethostname()}-{secrets.token_hex(4)}"
    # When running work must be handed back. In shared memory, for the pool's processes to see.
    leave_at = multiprocessing.RawValue(ctypes.c_double, math.inf)
    runner = Runner(
        name,
        is_draining=lambda: leave_at.value < math.inf,
        must_leave=lambda: time.monotonic() > leave_at.value,
    )

    def work() -> None:
        runner.work()

    def drain(**_: Any) -> None:
        leave_at.value = min(leave_at.value, time.monotonic() + store_settings().drain_seconds)

    def prepare_child(**_: Any) -> None:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)

    def keep_our_logging(**_: Any) -> None:
        """Celery leaves logging alone if this signal has a receiver."""
        billiard.get_logger().propagate = True

    signals.worker_shutting_down.connect(drain)
    signals.worker_process_init.connect(prepare_child)
    signals.setup_logging.connect(keep_our_logging)

    # Celery's warning about root advises a --uid option that this command does not have.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # This one, at each lost connection, concerns only late acknowledgement.
    warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)
    app = celery_app()
    app.task(name=TASK)(work)
    app.steps["consumer"].add(_heartbeat(name, slots))
    worker = app.Worker(
        hostname=f"sepset@{name}",
        concurrency=slots + _SPARE_PROCESSES,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    if worker.exitcode:
        raise SystemExit(worker.exitcode)


def _heartbeat(name: str, slots: int) -> type:
    def sweep() -> bool:
        try:
            wake(upkeep.sweep(name, slots))
        except SepsetError:
            return False
        return True

    def beat(failures_at_start: int) -> None:
        if sweep() and store().failures != failures_at_start:
            # The consumer's own socket may still lead to a primary that has been replaced.
            raise redis.ConnectionError("Redis is back, so the consumer connects again")

    class Heartbeat(bootsteps.StartStopStep):  # type: ignore[misc]
        """Runs in the consumer's own loop, so a worker that takes no messages counts as gone."""

        requires = ("celery.worker.consumer.tasks:Tasks",)
        timer: Any = None

        def start(self, consumer: Any) -> None:
            sweep()
            self.timer = consumer.timer.call_repeatedly(_SWEEP_SECONDS, beat, (store().failures,))

        def stop(self, consumer: Any) -> None:
            if self.timer:
                self.timer.cancel()
                with contextlib.suppress(SepsetError):
                    upkeep.retire(name)

    return Heartbeat
