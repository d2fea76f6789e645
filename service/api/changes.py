"""Waiting for jobs. One subscription to Redis serves every long poll and event stream."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator
from weakref import WeakValueDictionary

import redis.asyncio as redis

from core.runtime.logs import log_fault
from workers.settings import store_settings
from workers.store import jobs
from workers.store.connection import CHANGES_CHANNEL, store
from workers.store.jobs import Job
from workers.store.refusals import StoreUnavailable

# A follower also looks this often, in case an announcement was lost.
_LOOK_SECONDS = 5.0
_RETRY_SECONDS = 0.25


class _Watch:
    """One job's followers, who share one read of the store for each change."""

    def __init__(self, owner: str, job_id: str) -> None:
        self.owner = owner
        self.job_id = job_id
        self.changed = asyncio.Event()
        self._reading: asyncio.Task[Job] | None = None

    async def read(self) -> Job:
        if self._reading is None:
            self._reading = asyncio.create_task(jobs.get_async(self.owner, self.job_id))
        return await asyncio.shield(self._reading)

    def notify(self) -> None:
        self.changed.set()
        self.changed, self._reading = asyncio.Event(), None


class Changes:
    def __init__(self) -> None:
        self._watches = WeakValueDictionary[str, _Watch]()
        self._closing = False
        self.has_failed = False

    async def listen(self) -> None:
        """Pass announcements on to followers, for as long as the API runs."""
        try:
            await self._relay()
        except Exception:
            log_fault("a part of the API died, so the API stops")
            self.has_failed = True

    async def _relay(self) -> None:
        settings = store_settings()
        client = redis.Redis.from_url(
            settings.redis_url, protocol=2, socket_connect_timeout=settings.redis_timeout_seconds
        )
        while True:
            with contextlib.suppress(redis.RedisError, OSError):
                async with client.pubsub() as subscription:
                    await subscription.subscribe(CHANGES_CHANNEL)
                    failures = store().failures
                    while failures == store().failures:
                        message = await subscription.get_message(timeout=1)
                        if message and message["type"] == "subscribe":
                            self._notify_all()
                        elif message and (watch := self._watches.get(message["data"].decode())):
                            watch.notify()
                            del watch
            await client.connection_pool.disconnect()
            await asyncio.sleep(_RETRY_SECONDS)

    def close(self) -> None:
        """Let every follower go, so that the API can stop."""
        self._closing = True
        self._notify_all()

    def _notify_all(self) -> None:
        for watch in list(self._watches.values()):
            watch.notify()

    async def follow(self, owner: str, job_id: str) -> AsyncGenerator[Job]:
        """A job's states until it ends, through any outage. The caller has checked the owner."""
        watch = self._watches.setdefault(job_id, _Watch(owner, job_id))
        while not self._closing:
            changed, patience = watch.changed, _LOOK_SECONDS
            try:
                job = await watch.read()
            except StoreUnavailable:
                patience = _RETRY_SECONDS
            else:
                yield job
                if job.summary.has_ended:
                    return
            try:
                async with asyncio.timeout(patience):
                    await changed.wait()
            except TimeoutError:
                if changed is watch.changed:
                    watch.notify()

    async def wait(self, owner: str, job: Job, seconds: float) -> Job:
        """The job once it has ended, or as it is after `seconds`."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                async for state in self.follow(owner, job.summary.id):
                    job = state
        return job
