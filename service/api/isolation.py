"""Work that could stall or crash the API runs in a process of its own, with a time limit.

Before the event loop starts, the API forks a spawner that has the kernels loaded and no threads.
For each call the spawner is handed a socket, and forks a child to serve it. Both directions carry
one line of JSON and then raw bytes. The child's memory goes with it.
"""

import asyncio
import os
import signal
import socket
import time
from collections.abc import Callable

from pydantic import BaseModel

from core.errors import InvalidInput, SepsetError
from service.processes import become_child
from workers.logs import log_fault
from workers.problems import Problem, Refused, internal_error

_MOST_AT_ONCE = 8
_PIECE_BYTES = 2**20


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


class _Order(BaseModel):
    name: str
    arguments: str
    seconds: float


class Isolation:
    def __init__(self, prepare: Callable[[], None]) -> None:
        """Fork the spawner, which first calls `prepare` to load what its children will need."""
        self._channel, theirs = socket.socketpair()
        self._turns = asyncio.Semaphore(_MOST_AT_ONCE)
        api = os.getpid()
        if os.fork() == 0:
            try:
                self._channel.close()
                become_child("spawner", api)
                prepare()
                _spawn_forever(theirs)
            except Exception:
                log_fault("the spawner failed")
            finally:
                os._exit(0)
        theirs.close()
        self._channel.setblocking(False)

    async def lost(self) -> None:
        """Returns when the spawner has died."""
        await asyncio.get_running_loop().sock_recv(self._channel, 1)

    async def run(self, call: Call, body: bytes = b"", *, seconds: float) -> Reply:
        order = _Order(name=type(call).__name__, arguments=call.model_dump_json(), seconds=seconds)
        async with self._turns:
            began = time.monotonic()
            try:
                reply = await self._exchange(order, body)
            except (OSError, ValueError, asyncio.IncompleteReadError):
                raise _ended_early(seconds, time.monotonic() - began) from None
        if problem := reply.problem:
            raise Refused(
                problem.status, problem.code, problem.detail, problem.variables, problem.errors
            )
        return reply

    async def _exchange(self, order: _Order, body: bytes) -> Reply:
        ours, theirs = socket.socketpair()
        reader, writer = await asyncio.open_unix_connection(sock=ours, limit=64 * _PIECE_BYTES)
        try:
            with theirs:
                socket.send_fds(self._channel, [b"."], [theirs.fileno()])
            writer.writelines((order.model_dump_json().encode(), b"\n", body))
            writer.write_eof()
            reply = Reply.model_validate_json(await reader.readline())
            reply.content = await reader.readexactly(int(await reader.readline()))
            return reply
        finally:
            writer.close()


def _ended_early(limit: float, elapsed: float) -> SepsetError:
    if elapsed >= limit:
        return InvalidInput("time_limit", f"The call was stopped at its limit of {limit:g} s.")
    message = "The process handling this input died. The input may be damaged, or too large."
    return InvalidInput("input_unreadable", message)


def _spawn_forever(channel: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Children are reaped as they end.
    spawner = os.getpid()
    while descriptors := socket.recv_fds(channel, 1, 1)[1]:
        with socket.socket(fileno=descriptors[0]) as connection:
            if os.fork() == 0:
                channel.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                become_child("call", spawner)
                _serve(connection)
                os._exit(0)


def _serve(connection: socket.socket) -> None:
    with connection.makefile("rwb") as stream:
        order = _Order.model_validate_json(stream.readline())
        # The default action ends the process, even inside a library that holds the GIL.
        signal.setitimer(signal.ITIMER_REAL, order.seconds)
        calls = {call.__name__: call for call in Call.__subclasses__()}
        try:
            reply = calls[order.name].model_validate_json(order.arguments).perform(stream.read())
        except SepsetError as error:
            reply = Reply(problem=Problem.of(error))
        except MemoryError:
            error_of_size = InvalidInput("out_of_memory", "There is too little memory for this.")
            reply = Reply(problem=Problem.of(error_of_size))
        except Exception:
            log_fault("an isolated call raised an exception", call=order.name)
            reply = Reply(problem=Problem.of(internal_error()))
        header = reply.model_dump_json(exclude={"content"})
        stream.write(f"{header}\n{len(reply.content)}\n".encode())
        stream.write(reply.content)
