"""`sepset serve`: Redis, a worker and the API as one tree of processes.

The parts are forked from a supervisor that has loaded the kernels, so a part that dies is back
at once.
"""

import contextlib
import logging
import multiprocessing
import multiprocessing.util
import os
import shutil
import signal
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from http.client import HTTPConnection, HTTPException
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from core.analysis.warming import build_models, graph_steps, preload
from core.models.errors import SepsetError
from core.runtime.logs import configure_logs, log, log_fault
from core.runtime.warmup import load_if_compiled
from service.api.server import run_api
from service.compiler import compile_in_background
from service.processes import become_child
from service.serve.ballast import Ballast
from service.serve.private_redis import PrivateRedis, private_redis
from service.settings import service_settings
from workers.settings import store_settings
from workers.store import upkeep
from workers.store.refusals import StoreUnavailable
from workers.worker import run_worker

_TICK_SECONDS = 0.05
_TICKS_BETWEEN_TIDYING = 600
# A part that dies as it starts is tried again no more often than this.
_RESTART_SECONDS = 1.0
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class _Part:
    def __init__(self, name: str, run: Callable[[], None]) -> None:
        self.name = name
        self._run = run
        self._start()

    def _start(self) -> None:
        forking = multiprocessing.get_context("fork")
        self._process = forking.Process(target=self._main, args=(os.getpid(),))
        self._process.start()
        self._started_at = time.monotonic()

    def _main(self, supervisor: int) -> None:
        # In a session of its own, a part does not hear Ctrl-C, and stops when its turn comes.
        os.setsid()
        become_child(self.name, supervisor)
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        try:
            self._run()
        except Exception as error:
            reason = error.message if isinstance(error, SepsetError) else None
            log_fault("a part failed", part=self.name, reason=reason)
            raise SystemExit(1) from None

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def revive(self) -> None:
        if self.is_alive() or time.monotonic() - self._started_at < _RESTART_SECONDS:
            return
        log("restarting a part", logging.WARNING, part=self.name, exit=self._process.exitcode)
        self._kill_remains()
        self._start()

    def stop(self) -> None:
        self._process.terminate()
        deadline = time.monotonic() + store_settings().drain_seconds + 5
        while self.is_alive() and time.monotonic() < deadline:
            time.sleep(_TICK_SECONDS)
        self._kill_remains()

    def _kill_remains(self) -> None:
        assert self._process.pid
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.join()


@contextlib.contextmanager
def _own(directory: Path) -> Iterator[Ballast]:
    """Lock the data directory: a second Redis would start in it without complaint."""
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        # The parts of a server that was just killed may need a moment to go.
        lock = FileLock(directory / "sepset.lock", timeout=1).acquire()
    except Timeout:
        message = f"Another sepset is using {directory}. Stop it, or choose another --data-dir."
        raise SepsetError("data_dir_in_use", message) from None
    with lock:
        ballast = Ballast(directory)
        # Bodies in flight go to this disk, since the system's temporary folder may be memory.
        scratch = directory / "sepset-scratch"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(mode=0o700)
        # The fork server's socket stays outside, where its path is short enough.
        multiprocessing.util.get_temp_dir()
        tempfile.tempdir = str(scratch)
        yield ballast


def _wait_until(is_done: Callable[[], bool], parts: Sequence[_Part], redis: PrivateRedis) -> None:
    while not is_done():
        for part in parts:
            if not part.is_alive():
                where = redis.directory / "redis.log" if part.name == "redis" else "the log above"
                raise SepsetError("start_failed", f"The {part.name} did not start. See {where}.")
        time.sleep(_TICK_SECONDS)


def _store_answers() -> bool:
    try:
        upkeep.health()
    except StoreUnavailable:
        return False
    return True


def _is_serving(host: str, port: int) -> bool:
    try:
        # Any answer will do: a full store is not ready, and must be served to be emptied.
        with contextlib.closing(HTTPConnection(host, port)) as api:
            api.request("GET", "/readyz")
            api.getresponse()
        return upkeep.health().workers > 0
    except (OSError, HTTPException, StoreUnavailable):
        return False


def _keep_running(parts: Sequence[_Part], ballast: Ballast) -> None:
    for tick in count():
        time.sleep(_TICK_SECONDS)
        ballast.adjust()
        for part in parts:
            part.revive()
        if tick % _TICKS_BETWEEN_TIDYING == 0:
            upkeep.shorten_log()


def _leave(*_: object) -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise SystemExit(0)


def serve(host: str, port: int, directory: Path, slots: int, program: str) -> None:
    """Run until SIGTERM or Ctrl-C. `program` is the Redis server."""
    with contextlib.ExitStack() as stack:
        ballast = stack.enter_context(_own(directory))
        most_bytes = service_settings().store_bytes
        redis = stack.enter_context(private_redis(program, directory, most_bytes))
        storage_url = store_settings().storage_url or (directory / "files").as_uri()
        os.environ.update(
            SEPSET_REDIS_URL=redis.url,
            SEPSET_REDIS_DIR=str(directory),
            SEPSET_STORAGE_URL=storage_url,
        )
        store_settings.cache_clear()
        configure_logs(store_settings().log_level)
        compile_in_background()
        build_models()
        load_if_compiled(graph_steps)
        for number in _STOP_SIGNALS:
            signal.signal(number, _leave)
        parts: list[_Part] = []

        def start(name: str, run: Callable[[], None]) -> None:
            # Parts stop in reverse order: the API still answers while the worker drains.
            parts.append(_Part(name, run))
            stack.callback(parts[-1].stop)

        start("redis", redis.execute)
        _wait_until(_store_answers, parts, redis)
        start("api", partial(run_api, host, port))
        # The API's fork server is loading meanwhile.
        preload()
        start("worker", partial(run_worker, slots))
        local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        _wait_until(partial(_is_serving, local, port), parts, redis)
        url = f"http://[{local}]:{port}" if ":" in local else f"http://{local}:{port}"
        print(f"sepset is ready at {url} (API docs: {url}/docs). Data: {directory}", flush=True)
        _keep_running(parts, ballast)
