"""The sweep that workers make each second, and the health of the whole."""

import contextlib
import logging
from typing import NamedTuple

import redis

from core.models.errors import SepsetError
from core.models.problems import Refused
from core.runtime.limits import MB
from core.runtime.logs import log
from workers.store import room
from workers.store.connection import PREFIX, as_dict, store
from workers.store.refusals import StoreUnavailable, refusal
from workers.store.storage import storage
from workers.versions import LEAST_REDIS, is_recent


class Health(NamedTuple):
    workers: int
    slots: int
    has_room: int
    can_write: int
    waiting: int
    running: int
    used_bytes: int


def health() -> Health:
    return Health(**as_dict(store().call("health")))


def require_readiness() -> None:
    """Raise unless a job sent now would run."""
    room.require_disk()
    state = health()
    if not state.has_room:
        raise refusal("store_full")
    if not state.can_write:
        raise refusal("disk_full")
    if room.place_for_blobs() == "storage":
        storage().check()
    if not state.workers:
        raise Refused(503, "no_worker", "No worker is running.")


def counters() -> dict[tuple[str, ...], float]:
    """What `count` and `observe` in Lua have added up, by the words of each name."""
    with store().client() as client:
        stored = client.hgetall(f"{PREFIX}metrics")
    return {tuple(name.decode().split()): float(value) for name, value in stored.items()}


def sweep(worker: str, slots: int) -> int:
    """Report for duty, recover lost work and expire old records. Answers the wake-ups due."""
    return int(store().call("sweep", worker, slots))


def retire(worker: str) -> None:
    store().call("retire", worker)


def inspect_store() -> None:
    """At start-up: refuse a store that cannot be used, and warn of a Redis that can lose jobs."""
    try:
        with store().client() as client:
            info = client.info()
        if not is_recent(version := str(info["redis_version"])):
            message = f"This Redis is {version}, and sepset needs {LEAST_REDIS} or later."
            raise Refused(503, "redis_too_old", message)
        health()
    except StoreUnavailable as error:
        log("Redis cannot be reached yet", logging.WARNING, reason=str(error.__cause__))
        return
    if not info["aof_enabled"]:
        log("Redis has appendonly off: its restart will lose jobs", logging.WARNING)
    if info["maxmemory_policy"] != "noeviction":
        log("Redis may evict jobs: set maxmemory-policy to noeviction", logging.WARNING)


def shorten_log() -> None:
    """Redis rewrites its log when that has grown, but not when the data have shrunk or moved."""
    with contextlib.suppress(SepsetError, redis.ResponseError), store().client() as client:
        info = client.info()
        if info.get("aof_base_size", 0) > 4 * info["used_memory"] + 16 * MB:
            client.bgrewriteaof()
