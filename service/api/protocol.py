"""uvicorn's HTTP, with limits on what a stalled or vanished client can hold on to."""

import asyncio
import resource
import socket
import time
from typing import Any, ClassVar

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from service.settings import service_settings

_MOST_HEADER_BYTES = 2**16
# A body that brings less than this within the timeout has stalled.
_LEAST_BODY_BYTES = 2**10
# Without it the kernel takes megabytes of a reply, and hides whether a slow client still reads.
_MOST_UNSENT_BYTES = 2**17
_MOST_FILES = 2**16


def most_connections() -> int:
    """Raise the limit on open files. Half of them are left for spools, pipes and Redis."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = _MOST_FILES if hard == resource.RLIM_INFINITY else min(hard, _MOST_FILES)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, files), hard))
    return files // 2


class Protocol(HttpToolsProtocol):
    most_connections: ClassVar[int]
    # Connections with no request under way, the oldest first. They give way to new ones.
    _idle: ClassVar[dict["Protocol", None]] = {}

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._application, self.app = self.app, self._serve
        self._serving: asyncio.Task[Any] | None = None
        self._is_lost = False
        self._awaited: str | None = "headers"
        self._received = self._unsent = 0
        self._heard_at = self._read_at = time.monotonic()
        endpoint = transport.get_extra_info("socket")
        endpoint.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _MOST_UNSENT_BYTES)
        self._idle[self] = None
        if len(self.connections) > self.most_connections:
            next(iter(self._idle))._drop()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._idle.pop(self, None)
        self._is_lost, self.app = True, self._application
        if self._serving and self.cycle.disconnected:
            self._serving.cancel()

    async def _serve(self, *arguments: Any) -> None:
        """Work for a client that has hung up is dropped."""
        task = self._serving = asyncio.current_task()
        try:
            await self._application(*arguments)
        except asyncio.CancelledError:
            if not self._is_lost:
                raise
        finally:
            if self._serving is task:
                self._serving = None

    def _await(self, part: str | None) -> None:
        self._awaited, self._received, self._heard_at = part, 0, time.monotonic()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._await("headers")

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._idle.pop(self, None)
        self._await("body")

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self._await(None)

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if not self._is_lost and self.cycle.response_complete:
            self._idle[self] = None

    def data_received(self, data: bytes) -> None:
        if not self._awaited and self in self._idle:
            self._await("headers")
        super().data_received(data)
        self._received += len(data)
        if self._awaited == "body" and self._received >= _LEAST_BODY_BYTES:
            self._await("body")
        elif self._awaited == "headers" and self._received > _MOST_HEADER_BYTES:
            self._drop()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._read_at = time.monotonic()

    def drop_if_stalled(self) -> None:
        now, unsent = time.monotonic(), self.transport.get_write_buffer_size()
        if not unsent or unsent != self._unsent:
            self._unsent, self._read_at = unsent, now
        if not self._awaited or self.flow.read_paused:
            self._heard_at = now
        if now - min(self._heard_at, self._read_at) > service_settings().client_timeout_seconds:
            self._drop()

    def _drop(self) -> None:
        self._idle.pop(self, None)
        self.connections.discard(self)
        self.transport.abort()
