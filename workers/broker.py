"""Celery: the messages that wake workers, and the pool of processes that they run in.

A message names no job. It tells a worker to claim whatever the store says is next, so messages
can be lost or repeated at no cost, and the order of work is decided in one place.
"""

import contextlib
import json
import os
import secrets
import ssl
from functools import cache
from typing import Any
from urllib.parse import quote, urlsplit

import redis
from celery import Celery
from kombu import Queue
from kombu.transport import TRANSPORT_ALIASES
from kombu.transport import redis as redis_transport
from kombu.utils.json import dumps
from redis.connection import parse_url

from core.models.errors import SepsetError
from workers.settings import store_settings
from workers.store.connection import BROKER_QUEUE, store

TASK = "sepset.work"


class _Channel(redis_transport.Channel):  # type: ignore[misc]
    def _put(self, queue: str, message: dict[str, Any], **_: Any) -> None:
        """Through the store's script, which can still write when Redis is past its memory limit."""
        store().call("wake", dumps(message))


class Transport(redis_transport.Transport):  # type: ignore[misc]
    Channel = _Channel


def _broker_address(redis_url: str) -> dict[str, Any]:
    """redis-py's URL in Celery's terms. Left to itself, Celery would not check a certificate."""
    options = parse_url(redis_url)  # type: ignore[no-untyped-call]
    parts, database = urlsplit(redis_url), options.get("db", 0)
    user, password = (quote(options.get(name, ""), safe="") for name in ("username", "password"))
    login = f"{user}:{password}@" if user or password else ""
    if parts.scheme == "unix":
        return {"broker_url": f"sepset+socket://{login}{parts.path}?virtual_host={database}"}
    host = parts.netloc.rpartition("@")[2]
    address: dict[str, Any] = {"broker_url": f"sepset://{login}{host}/{database}"}
    if parts.scheme == "rediss":
        chosen = {name: value for name, value in options.items() if name.startswith("ssl_")}
        address["broker_use_ssl"] = {"ssl_cert_reqs": ssl.CERT_REQUIRED, **chosen}
    return address


@cache
def celery_app() -> Celery:
    settings = store_settings()
    # They are some other program's, and would override what is set here.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    TRANSPORT_ALIASES["sepset"] = f"{__name__}:Transport"
    app = Celery("sepset")
    app.conf.update(
        **_broker_address(settings.redis_url),
        accept_content=["json"],
        task_serializer="json",
        task_default_queue=BROKER_QUEUE,
        # Declaring a queue and noting each delivery are writes, which a full Redis refuses.
        task_queues=[Queue(BROKER_QUEUE, no_declare=True)],
        task_ignore_result=True,
        # With late acknowledgement, a restart of Redis during a task ends the worker.
        task_acks_late=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        # Children inherit the loaded kernels.
        worker_pool_start_method="fork",
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        # A primary that has become a replica answers with an error, and keeps the connection.
        broker_channel_error_retry=True,
        broker_transport_options={
            "ack_emulation": False,
            "max_retries": 0,
            "priority_steps": [0],
            "socket_timeout": settings.redis_timeout_seconds,
            "socket_connect_timeout": settings.redis_timeout_seconds,
        },
    )
    return app


def wake_up() -> str:
    """A call of the task, in version 2 of Celery's message protocol.

    Celery would send it by itself, which costs a job one more wait for the disk. This way the
    store adds it in the same write as the job.
    """
    name = secrets.token_hex(16)
    message = {
        "body": json.dumps([[], {}, {}]),
        "content-type": "application/json",
        "content-encoding": "utf-8",
        "headers": {"task": TASK, "id": name},
        "properties": {
            "delivery_tag": name,
            "delivery_info": {"exchange": "", "routing_key": BROKER_QUEUE},
        },
    }
    return json.dumps(message)


def wake(count: int = 1) -> None:
    """Have `count` idle processes look for work. If this fails, the next sweep makes up for it."""
    with contextlib.suppress(redis.RedisError, SepsetError):
        for _ in range(count):
            store().call("wake", wake_up())
