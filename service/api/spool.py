"""Bytes in passing, kept out of memory. Their files have no name, so no crash leaves one behind."""

import asyncio
import tempfile
from collections import Counter
from pathlib import Path
from typing import IO, Self

from core.models.problems import Refused
from core.runtime.limits import MB
from core.runtime.settings import configured_limits
from workers.store.refusals import disk_full_named, refusal
from workers.store.room import Disk

# What is no larger stays in memory.
LIGHT_BYTES = MB // 2
# An owner's spools together hold at most this many of the largest uploads.
_MOST_UPLOADS = 8
_spooled = Counter[str]()


class Spool:
    def __init__(self, owner: str) -> None:
        self._owner = owner
        self._pending = bytearray()
        self._written = 0
        self._file: IO[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Not left to the collector: an error's traceback can hold on to this for a long time.
        _spooled[self._owner] -= self._written
        self._pending, self._written = bytearray(), 0
        if self._file:
            self._file.close()

    def __len__(self) -> int:
        return self._written + len(self._pending)

    async def add(self, piece: bytes | memoryview) -> None:
        self._pending += piece
        if len(self._pending) > LIGHT_BYTES:
            await self.as_file()

    async def content(self) -> bytes | IO[bytes]:
        return await self.as_file() if self._file else bytes(self._pending)

    async def as_file(self) -> IO[bytes]:
        piece, self._pending = self._pending, bytearray()
        most = _MOST_UPLOADS * max(configured_limits().max_upload_bytes, 64 * MB)
        if _spooled[self._owner] + len(piece) > most:
            message = f"This key has {most:,} bytes in transit, which is the limit."
            raise Refused(429, "too_many_uploads", message)
        _spooled[self._owner] += len(piece)
        self._written += len(piece)
        if Disk.under(Path(tempfile.gettempdir())).room_for_new_work < len(piece):
            raise refusal("disk_full")
        with disk_full_named():
            self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            if await asyncio.to_thread(self._file.write, piece) < len(piece):
                raise refusal("disk_full")
        return self._file
