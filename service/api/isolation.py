"""Work that could stall or crash the API runs in a process of its own, with a time limit.

The processes come from `multiprocessing`'s fork server, which has no threads and has loaded
`service.api.forkserver`. A call's memory goes with its process.
"""

import asyncio
import io
import logging
import multiprocessing
import multiprocessing.forkserver
import os
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from multiprocessing.reduction import recv_handle, send_handle
from typing import IO, NamedTuple, Self

from pydantic import BaseModel

from core.io.export import ExportedFile
from core.models.errors import InvalidInput, SepsetError
from core.models.problems import Problem, Refused, internal_error
from core.runtime import compiling
from core.runtime.kernel_cache import CACHE_DIRECTORY
from core.runtime.logs import log_fault
from core.runtime.machine import usable_cores
from core.runtime.settings import configured_limits
from service.api.bodies import Payload
from service.api.turns import Turns
from service.processes import become_child
from service.validation import without_byte_order_mark
from workers.store.refusals import disk_full_named

# How a process ends when it, or the fork server, is stopped from outside.
_KILLED = (-signal.SIGKILL, -signal.SIGTERM, 255)
_PROCESSES = multiprocessing.get_context("forkserver")


class Call(BaseModel):
    """Subclasses hold a call's arguments as fields."""

    def perform(self, body: bytes) -> "Reply":
        raise NotImplementedError

    def perform_on(self, file: IO[bytes]) -> "Reply":
        return self.perform(without_byte_order_mark(file.read()))


class Reply(BaseModel):
    content: bytes = b""
    media_type: str = "application/json"
    # The ending of a file name, if the content is a file to save.
    suffix: str | None = None
    problem: Problem | None = None

    @classmethod
    def of(cls, answer: BaseModel | ExportedFile) -> Self:
        if isinstance(answer, BaseModel):
            return cls(content=answer.model_dump_json().encode())
        return cls(content=answer.content, media_type=answer.media_type, suffix=answer.suffix)


class _Child(NamedTuple):
    """A process that waits for its one call."""

    process: BaseProcess
    connection: Connection


def fork_server_environment() -> dict[str, str]:
    """With this it loads the code and kernels that we did, and nothing from the working folder.

    `multiprocessing` gives it our own environment, also when it restarts one that died. So the
    command that owns the process sets these, and an application within another program does not.
    """
    return {
        "PYTHONSAFEPATH": "1",
        "PYTHONPATH": os.pathsep.join(sys.path),
        "SEPSET_CACHE_DIR": str(CACHE_DIRECTORY.parent),
    }


def start_fork_server() -> None:
    _PROCESSES.set_forkserver_preload(["service.api.forkserver"])
    multiprocessing.forkserver.ensure_running()


def _start_child() -> _Child | None:
    try:
        ours, theirs = _PROCESSES.Pipe()
        with theirs:
            process = _PROCESSES.Process(target=_serve, args=(theirs,), daemon=True)
            process.start()
    except (EOFError, OSError):
        return None
    return _Child(process, ours)


class Isolation:
    def __init__(self) -> None:
        self._turns = Turns(min(8, 2 * usable_cores()))
        start_fork_server()
        self._starter = ThreadPoolExecutor(1)
        self._spare = self._first = self._next_spare()

    def _next_spare(self) -> Future[_Child | None]:
        """Forking takes longer than a small call does, so it is done one call ahead."""
        return self._starter.submit(_start_child)

    async def started(self) -> None:
        """Wait until the fork server has loaded what calls need."""
        await asyncio.shield(asyncio.wrap_future(self._first))

    async def run(self, owner: str, call: Call, body: Payload = b"", *, seconds: float) -> Reply:
        """If this is cancelled, as when the client hangs up, the call's process is killed."""
        async with self._turns.take(owner):
            apart = _Apart(call, body, seconds)
            spare, self._spare = self._spare, self._next_spare()
            try:
                reply = await asyncio.to_thread(apart.run, spare)
            finally:
                apart.abandon()
        if problem := reply.problem:
            raise Refused(
                problem.status, problem.code, problem.detail, problem.variables, problem.errors
            )
        return reply


class _Apart:
    def __init__(self, call: Call, body: Payload, seconds: float) -> None:
        self._call, self._seconds = call, seconds
        # A descriptor of its own, since the request may close the file while this still runs.
        self._body = body if isinstance(body, bytes) else io.FileIO(os.dup(body.fileno()))
        self._child: BaseProcess | None = None
        self._is_abandoned = False

    def abandon(self) -> None:
        self._is_abandoned = True
        if child := self._child:
            child.kill()

    def run(self, spare: Future[_Child | None]) -> Reply:
        child = spare.result()
        if child is None or not child.process.is_alive():
            child = _start_child()
        if child is None:
            message = "No process could be started for this call. Try again shortly."
            raise Refused(503, "no_process", message)
        with child.connection:
            self._child = child.process
            if self._is_abandoned:
                child.process.kill()
            try:
                return self._exchange(child.connection)
            except (EOFError, OSError):
                raise _ended_early(child.process, self._seconds) from None
            finally:
                self._child, self._body = None, b""

    def _exchange(self, connection: Connection) -> Reply:
        connection.send((self._call, self._seconds))
        if isinstance(self._body, bytes):
            connection.send(self._body)
        else:
            with self._body as file:
                connection.send(None)
                send_handle(connection, file.fileno(), 0)
        reply: Reply = connection.recv()
        reply.content = connection.recv_bytes()
        return reply


def _ended_early(child: BaseProcess, limit: float) -> SepsetError:
    child.join()
    if child.exitcode == -signal.SIGALRM:
        return InvalidInput("time_limit", f"The call was stopped at its limit of {limit:g} s.")
    if child.exitcode in _KILLED:
        message = "The process handling this call was killed. Try again shortly."
        return Refused(503, "call_interrupted", message)
    message = "The process handling this input died. The input may be damaged, or too large."
    return InvalidInput("input_unreadable", message)


def _silence_libraries() -> None:
    """Graphviz and others print what they were given, which must not reach the log."""
    ours = os.fdopen(os.dup(sys.stderr.fileno()), "w")
    for handler in logging.getLogger().handlers:
        if isinstance(handler, logging.StreamHandler):
            handler.setStream(ours)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _perform(call: Call, connection: Connection) -> Reply:
    body = connection.recv()
    file = io.BytesIO(body) if body is not None else os.fdopen(recv_handle(connection), "rb")
    file.seek(0)
    with disk_full_named():
        reply = call.perform_on(file)
    configured_limits().check_result(len(reply.content), "Ask for less.")
    return reply


@contextmanager
def _time_limit_paused() -> Iterator[None]:
    left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, left)


def _serve(connection: Connection) -> None:
    parent = os.getppid()
    become_child("spare", parent)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _silence_libraries()
    compiling.during_waits.append(_time_limit_paused)
    try:
        call, seconds = connection.recv()
    except EOFError:
        return
    become_child("call", parent)
    # The default action ends the process, even inside a library that holds the GIL.
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        reply = _perform(call, connection)
    except SepsetError as error:
        reply = Reply(problem=Problem.of(error))
    except MemoryError:
        error_of_size = InvalidInput("out_of_memory", "There is too little memory for this.")
        reply = Reply(problem=Problem.of(error_of_size))
    except Exception:
        log_fault("an isolated call raised an exception", call=type(call).__name__)
        reply = Reply(problem=Problem.of(internal_error()))
    # The content goes apart, since pickling would copy it.
    connection.send(reply.model_copy(update={"content": b""}))
    connection.send_bytes(reply.content)
