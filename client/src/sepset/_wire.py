"""HTTP with retries. All waiting goes through here, so both clients share every other line.

`BlockingWire` has coroutines that never suspend. A coroutine built on them therefore runs to its
end in one step, with no event loop, even inside a notebook's.
"""

import asyncio
import random
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager
from itertools import count
from typing import Any

import httpx

from sepset.errors import SepsetError, Unavailable, error_of

_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 10


class Wire(ABC):
    http: httpx.Client | httpx.AsyncClient

    def __init__(self, retries: int) -> None:
        self._retries = retries

    @abstractmethod
    async def send(self, request: httpx.Request) -> httpx.Response: ...

    @abstractmethod
    def pieces(self, path: str) -> AsyncGenerator[str, None]:
        """The text of a streamed answer, as it comes."""

    @abstractmethod
    async def sleep(self, seconds: float) -> None: ...

    @abstractmethod
    def alone(self) -> AbstractAsyncContextManager[Any]:
        """Lets one caller in at a time."""

    async def lines(self, path: str) -> AsyncGenerator[str, None]:
        """httpx's own lines also end at Unicode's separators, which a name or a level may hold."""
        pending: list[str] = []
        async with aclosing(self.pieces(path)) as pieces:
            async for piece in pieces:
                *ends, rest = piece.split("\n")
                for end in ends:
                    yield "".join((*pending, end))
                    pending.clear()
                pending.append(rest)

    async def call(
        self, method: str, path: str, *, retry: bool = True, **parts: Any
    ) -> httpx.Response:
        """A successful answer. Every call of the API is safe to repeat, a submission by its key."""
        request = self.http.build_request(method, path, **parts)
        attempts = count()
        while True:
            attempt, asked = next(attempts), ""
            try:
                response = await self.send(request)
                asked = response.headers.get("retry-after", "")
                # An earlier attempt may have deleted it, and its answer been lost.
                is_gone = attempt and method == "DELETE" and response.status_code == 404
                return response if is_gone else checked(response)
            except (httpx.TransportError, Unavailable) as error:
                await self.back_off(error, attempt if retry else self._retries, asked)

    async def back_off(self, error: Exception, attempt: int, asked: str = "") -> None:
        """Pause before another attempt, or raise if there is to be none."""
        if attempt >= self._retries:
            if isinstance(error, Unavailable):
                raise error
            address = self.http.base_url.copy_with(userinfo=b"")
            raise Unavailable("unreachable", f"No answer from {address}: {error!r}.") from error
        pause = float(asked) if asked.isdecimal() else _FIRST_PAUSE_SECONDS * 2**attempt
        await self.sleep(min(pause, _LONGEST_PAUSE_SECONDS) * random.uniform(1, 1.25))


def checked(response: httpx.Response) -> httpx.Response:
    if response.is_success:
        return response
    if response.headers.get("content-type") == "application/problem+json":
        raise error_of(response.json(), SepsetError)
    # A proxy's answer, or that of some other service.
    detail = f"The answer to {response.url.path} was {response.status_code}, and not from sepset."
    problem = {"status": response.status_code, "code": "unexpected_answer", "detail": detail}
    raise error_of(problem, SepsetError)


class BlockingWire(Wire):
    http: httpx.Client

    def __init__(self, retries: int, **options: Any) -> None:
        super().__init__(retries)
        self.http, self._lock = httpx.Client(**options), threading.Lock()

    async def send(self, request: httpx.Request) -> httpx.Response:
        return self.http.send(request)

    async def pieces(self, path: str) -> AsyncGenerator[str, None]:
        with self.http.stream("GET", path) as response:
            if not response.is_success:
                response.read()
            for piece in checked(response).iter_text():
                yield piece

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    @asynccontextmanager
    async def alone(self) -> AsyncIterator[None]:
        with self._lock:
            yield


class AsyncWire(Wire):
    http: httpx.AsyncClient

    def __init__(self, retries: int, **options: Any) -> None:
        super().__init__(retries)
        self.http, self._lock = httpx.AsyncClient(**options), asyncio.Lock()

    async def send(self, request: httpx.Request) -> httpx.Response:
        return await self.http.send(request)

    async def pieces(self, path: str) -> AsyncGenerator[str, None]:
        async with self.http.stream("GET", path) as response:
            if not response.is_success:
                await response.aread()
            async for piece in checked(response).aiter_text():
                yield piece

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    def alone(self) -> asyncio.Lock:
        return self._lock
