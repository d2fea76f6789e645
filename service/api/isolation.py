"""Work that could stall or crash the API runs in a process of its own, with a time limit.

The processes come from `multiprocessing`'s fork server, which has no threads and has loaded
`service.api.forkserver`. A call's memory goes with its process.
"""

import asyncio
import multiprocessing
import multiprocessing.forkserver
import os
import signal
import sys
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from pydantic import BaseModel

from core.models.errors import InvalidInput, SepsetError
from core.models.problems import Problem, Refused, internal_error
from core.runtime.logs import log_fault
from service.processes import become_child

_MOST_AT_ONCE = 8
_PROCESSES = multiprocessing.get_context("forkserver")


class Call(BaseModel):
    """Subclasses hold a call's arguments as fields."""

    def perform(self, body: bytes) -> "Reply":
        raise NotImplementedError


class Reply(BaseModel):
    content: bytes = b""
    media_type: str = "application/json"
    # The ending of a file name, if the content is a file to save.
    suffix: str | None = None
    problem: Problem | None = None


class Isolation:
    def __init__(self) -> None:
        self._turns = asyncio.Semaphore(_MOST_AT_ONCE)
        # The fork server must import what this process does, not what the working folder holds.
        os.environ.update(PYTHONSAFEPATH="1", PYTHONPATH=os.pathsep.join(sys.path))
        _PROCESSES.set_forkserver_preload(["service.api.forkserver"])
        multiprocessing.forkserver.ensure_running()

    async def run(self, call: Call, body: bytes = b"", *, seconds: float) -> Reply:
        async with self._turns:
            reply = await asyncio.to_thread(_call_apart, call, body, seconds)
        if problem := reply.problem:
            raise Refused(
                problem.status, problem.code, problem.detail, problem.variables, problem.errors
            )
        return reply


def _call_apart(call: Call, body: bytes, seconds: float) -> Reply:
    ours, theirs = _PROCESSES.Pipe()
    child = _PROCESSES.Process(target=_serve, args=(theirs, call, seconds), daemon=True)
    with ours:
        try:
            with theirs:
                child.start()
        except (EOFError, OSError) as error:
            message = "No process could be started for this call. Try again shortly."
            raise Refused(503, "no_process", message) from error
        try:
            ours.send_bytes(body)
            reply: Reply = ours.recv()
            reply.content = ours.recv_bytes()
        except (EOFError, OSError):
            raise _ended_early(child, seconds) from None
    return reply


def _ended_early(child: BaseProcess, limit: float) -> SepsetError:
    child.join()
    if child.exitcode == -signal.SIGALRM:
        return InvalidInput("time_limit", f"The call was stopped at its limit of {limit:g} s.")
    message = "The process handling this input died. The input may be damaged, or too large."
    return InvalidInput("input_unreadable", message)


def _serve(connection: Connection, call: Call, seconds: float) -> None:
    become_child("call", os.getppid())
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The default action ends the process, even inside a library that holds the GIL.
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        reply = call.perform(connection.recv_bytes())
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
