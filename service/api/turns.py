"""Sharing a few turns at something costly among owners."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Turns:
    """A free turn goes to the owner who has fewest, and an owner who has none never waits."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._taken = Counter[str]()
        self._waiting: dict[asyncio.Event, str] = {}

    @asynccontextmanager
    async def take(self, owner: str) -> AsyncIterator[None]:
        granted = asyncio.Event()
        self._waiting[granted] = owner
        try:
            self._grant()
            await granted.wait()
            yield
        finally:
            if granted.is_set():
                self._taken[owner] -= 1
            else:
                del self._waiting[granted]
            self._grant()

    def _grant(self) -> None:
        while self._waiting:
            granted, owner = min(self._waiting.items(), key=lambda item: self._taken[item[1]])
            if self._taken[owner] and self._taken.total() >= self._count:
                return
            del self._waiting[granted]
            self._taken[owner] += 1
            granted.set()
