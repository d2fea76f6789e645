"""Celery: the messages that wake workers, and the pool of processes that they run in.

A message names no job. It tells a worker to claim whatever the store says is next, so messages
can be lost or repeated at no cost, and the order of work is decided in one place.
"""

import contextlib
import ssl
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import redis
from celery import Celery
from kombu.exceptions import OperationalError
from redis.connection import parse_url

from workers.settings import store_settings
from workers.store.connection import BROKER_QUEUE

TASK = "sepset.work"


def _broker_address(redis_url: str) -> dict[str, Any]:
    """redis-py's URL in Celery's terms. Left to itself, Celery would not check a certificate."""
    options = parse_url(redis_url)  # type: ignore[no-untyped-call]
    parts = urlsplit(redis_url)
    if parts.scheme == "unix":
        database = options.get("db", 0)
        return {"broker_url": f"redis+socket://{parts.netloc}{parts.path}?virtual_host={database}"}
    address: dict[str, Any] = {"broker_url": f"redis://{parts.netloc}/{options.get('db', 0)}"}
    if parts.scheme == "rediss":
        chosen = {name: value for name, value in options.items() if name.startswith("ssl_")}
        address["broker_use_ssl"] = {"ssl_cert_reqs": ssl.CERT_REQUIRED, **chosen}
    return address


@cache
def celery_app() -> Celery:
    settings = store_settings()
    app = Celery("sepset")
    app.conf.update(
        **_broker_address(settings.redis_url),
        accept_content=["json"],
        task_serializer="json",
        task_default_queue=BROKER_QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        # With late acknowledgement, a restart of Redis during a task ends the worker.
        task_acks_late=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        # Children inherit the loaded kernels.
        worker_pool_start_method="fork",
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={
            "max_retries": 0,
            "priority_steps": [0],
            "socket_timeout": settings.redis_timeout_seconds,
            "socket_connect_timeout": settings.redis_timeout_seconds,
        },
    )
    return app


def wake(count: int = 1) -> None:
    """Have `count` idle processes look for work. If this fails, the next sweep makes up for it."""
    with contextlib.suppress(OperationalError, redis.RedisError):
        for _ in range(count):
            celery_app().send_task(TASK, ignore_result=True)
