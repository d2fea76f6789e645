"""What the API does for the storage. A worker's main process forks, and so must not touch it."""

import asyncio
from collections.abc import Awaitable, Callable

from core.runtime.logs import log_fault
from workers.store import blobs
from workers.store.migration import migration_steps
from workers.store.refusals import StoreUnavailable

_PAUSE_SECONDS = 1.0
_PAUSE_AFTER_FAULT_SECONDS = 60.0


async def collect_blobs() -> None:
    while True:
        await _until_done(lambda: asyncio.to_thread(blobs.collect))
        await asyncio.sleep(_PAUSE_SECONDS)


async def migrate() -> None:
    async def walk() -> None:
        steps = migration_steps()
        while await asyncio.to_thread(next, steps, True) is None:
            pass

    await _until_done(walk)


async def _until_done(work: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            return await work()
        except StoreUnavailable:
            await asyncio.sleep(_PAUSE_SECONDS)
        except Exception:
            log_fault("housekeeping raised an exception")
            await asyncio.sleep(_PAUSE_AFTER_FAULT_SECONDS)
