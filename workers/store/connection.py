"""The one way to Redis."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import Any

import redis
import redis.asyncio
from redis.backoff import NoBackoff
from redis.retry import Retry

from core.models.errors import SepsetError
from core.models.problems import Refused
from workers.settings import store_settings

PREFIX = "sepset:"
# Carries the id of each job that ends or makes progress.
CHANGES_CHANNEL = f"{PREFIX}changes"
# The list that holds Celery's messages.
BROKER_QUEUE = f"{PREFIX}wake-ups"

_LUA_FILES = ("common", "datasets", "outbox", "jobs", "queue", "upkeep", "dispatch")
# After a timeout, calls fail at once for this long, or they would queue up behind a frozen Redis.
_PAUSE_SECONDS = 0.5
_MOST_AWAITED = 16

Argument = str | bytes | int | float


class StoreUnavailable(SepsetError):
    """Redis is down, frozen or still loading."""

    status = 503

    def __init__(self) -> None:
        super().__init__("store_unavailable", "The store cannot be reached. Try again shortly.")


def refusal(code: str) -> SepsetError:
    """The error behind a `refuse(code)` in Lua."""
    if code == "store_unavailable":
        return StoreUnavailable()
    most = store_settings().max_unfinished_jobs
    status, message = {
        "store_full": (503, "The store is full. Delete jobs or data sets, or give it more memory."),
        "store_format": (503, "The store was written in a format that this version cannot read."),
        "job_not_found": (404, "There is no such job. It may have been deleted, or have expired."),
        "dataset_not_found": (404, "There is no such data set. It may have expired."),
        "too_many_jobs": (429, f"This key has {most:,} unfinished jobs, which is the limit."),
        "idempotency_key_reused": (422, "This Idempotency-Key was sent with another request."),
    }[code]
    return Refused(status, code, message)


class Connection:
    def __init__(self) -> None:
        settings = store_settings()
        options: dict[str, Any] = {
            "protocol": 2,
            "socket_timeout": settings.redis_timeout_seconds,
            "socket_connect_timeout": settings.redis_timeout_seconds,
        }
        self._client = redis.Redis.from_url(
            settings.redis_url, retry=Retry(NoBackoff(), 0), **options
        )
        pool = self._awaited_pool = redis.asyncio.BlockingConnectionPool.from_url(
            settings.redis_url,
            max_connections=_MOST_AWAITED,
            timeout=settings.redis_timeout_seconds,
            **options,
        )
        paths = (files(__package__) / "lua" / f"{name}.lua" for name in _LUA_FILES)
        source = "\n".join(path.read_text() for path in paths)
        self._script = self._client.register_script(source)
        self._awaited_script = redis.asyncio.Redis(connection_pool=pool).register_script(source)
        self._retention = settings.retention_seconds
        self._paused_until = 0.0

    @contextmanager
    def client(self) -> Iterator[Any]:
        """The Redis client, with its failures turned into ours."""
        if time.monotonic() < self._paused_until:
            raise StoreUnavailable
        try:
            yield self._client
        except redis.TimeoutError as error:
            self._paused_until = time.monotonic() + _PAUSE_SECONDS
            raise StoreUnavailable from error
        except redis.OutOfMemoryError as error:
            raise refusal("store_full") from error
        except (redis.ConnectionError, redis.ReadOnlyError) as error:
            raise StoreUnavailable from error
        except redis.ResponseError as error:
            if str(error).startswith("REFUSED "):
                raise refusal(str(error).split()[1]) from None
            if str(error).startswith(("MISCONF", "BUSY")):  # A full disk; a stuck script.
                raise StoreUnavailable from error
            raise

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
            return await self._awaited_script(args=(operation, self._retention, *arguments))


@cache
def store() -> Connection:
    """This process's connection. redis-py opens new sockets after a fork."""
    return Connection()


def as_dict(reply: list[Any]) -> dict[str, Any]:
    """A Lua reply of alternating names and values."""
    return {name.decode(): value for name, value in zip(reply[::2], reply[1::2], strict=True)}
