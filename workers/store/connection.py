"""The one way to Redis."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import Any

import hiredis
import redis
import redis.asyncio
from redis.backoff import NoBackoff
from redis.retry import Retry

from workers.settings import store_settings
from workers.store.refusals import StoreUnavailable, meaning_of

PREFIX = "sepset:"
# Carries the id of each job that ends or makes progress.
CHANGES_CHANNEL = f"{PREFIX}changes"
# The list that holds Celery's messages.
BROKER_QUEUE = f"{PREFIX}wake-ups"

_LUA_FILES = "common room blobs migration datasets outbox units jobs sharing queue upkeep dispatch"
# After a timeout, calls fail at once for this long, or they would queue up behind a frozen Redis.
_PAUSE_SECONDS = 0.5
_MOST_AWAITED = 16
_SLICE_BYTES = 2**16

Argument = str | bytes | int | float


class _Slicer:
    """Sends a command in slices, so that the timeout is one of silence and not of the whole."""

    def pack(self, name: str, *arguments: Argument) -> list[memoryview]:
        packed = memoryview(hiredis.pack_command((*name.split(), *arguments)))  # type: ignore[arg-type]
        return [packed[at : at + _SLICE_BYTES] for at in range(0, len(packed), _SLICE_BYTES)]


class Connection:
    def __init__(self) -> None:
        settings = store_settings()
        options: dict[str, Any] = {
            "protocol": 2,
            "socket_timeout": settings.redis_timeout_seconds,
            "socket_connect_timeout": settings.redis_timeout_seconds,
        }
        self._client = redis.Redis.from_url(
            settings.redis_url, retry=Retry(NoBackoff(), 0), command_packer=_Slicer(), **options
        )
        pool = self._awaited_pool = redis.asyncio.BlockingConnectionPool.from_url(
            settings.redis_url,
            max_connections=_MOST_AWAITED,
            timeout=settings.redis_timeout_seconds,
            **options,
        )
        paths = (files(__package__) / "lua" / f"{name}.lua" for name in _LUA_FILES.split())
        source = "\n".join(path.read_text() for path in paths)
        self._script = self._client.register_script(source)
        self._awaited_script = redis.asyncio.Redis(connection_pool=pool).register_script(source)
        self._retention = settings.retention_seconds
        self._paused_until = 0.0
        # How often Redis has failed us. Its address may now lead to another server, as after a
        # failover, so whoever keeps a socket to it opens a new one when this changes.
        self.failures = self._awaited_failures = 0

    @contextmanager
    def client(self) -> Iterator[Any]:
        """The Redis client, with its failures turned into ours."""
        if time.monotonic() < self._paused_until:
            raise StoreUnavailable
        try:
            yield self._client
        except redis.RedisError as error:
            meaning = meaning_of(error)
            if meaning is error:
                raise
            if isinstance(error, redis.TimeoutError):
                self._paused_until = time.monotonic() + _PAUSE_SECONDS
            if type(meaning) is StoreUnavailable:
                self.failures += 1
                self._client.connection_pool.disconnect(inuse_connections=False)
            raise meaning from error

    def call(self, operation: str, *arguments: Argument) -> Any:
        """Run `operations[operation]` of the Lua files."""
        with self.client() as client:
            return self._script(args=(operation, self._retention, *arguments), client=client)

    async def close_async(self) -> None:
        """Close the sockets that belong to the running event loop."""
        await self._awaited_pool.disconnect()

    async def call_async(self, operation: str, *arguments: Argument) -> Any:
        """The same on the API's event loop, for calls too quick to be worth a thread."""
        with self.client():
            if self._awaited_failures != self.failures:
                self._awaited_failures = self.failures
                await self._awaited_pool.disconnect(inuse_connections=False)
            return await self._awaited_script(args=(operation, self._retention, *arguments))


@cache
def store() -> Connection:
    """This process's connection. redis-py opens new sockets after a fork."""
    return Connection()


def as_dict(reply: list[Any]) -> dict[str, Any]:
    """A Lua reply of alternating names and values."""
    return {name.decode(): value for name, value in zip(reply[::2], reply[1::2], strict=True)}
