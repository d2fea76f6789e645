"""Running the API."""

import asyncio
import importlib
import logging
import socket
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Any

import uvicorn
from fastapi import FastAPI
from prometheus_client import REGISTRY

from core.analysis.graph_operations import GRAPH_OPERATIONS
from core.models.base import Model
from service.api.app import create_app
from service.api.changes import Changes
from service.api.isolation import Isolation
from service.api.metrics import StoreCollector
from service.listening import listen
from workers.broker import wake
from workers.logs import log
from workers.settings import store_settings

# Each thread holds at most one connection to Redis.
_THREADS = 32
# Importing polars before a fork is safe; using it is not.
_NEEDED_BY_CALLS = ("core.data.files.formats", "networkx", "pygraphviz")


def _prepare_calls() -> None:
    for module in _NEEDED_BY_CALLS:
        importlib.import_module(module)
    # Models are built at first use, which every child would otherwise pay for again.
    for operation in GRAPH_OPERATIONS.values():
        for model in (operation.request, operation.result):
            if issubclass(model, Model):
                model.model_rebuild()


class _Server(uvicorn.Server):
    def __init__(self) -> None:
        self._isolation = Isolation(_prepare_calls)
        self._changes = Changes()
        self.has_failed = False
        config = uvicorn.Config(
            create_app(self._lifespan),
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=round(store_settings().drain_seconds),
        )
        super().__init__(config)

    @asynccontextmanager
    async def _lifespan(self, _: FastAPI) -> AsyncIterator[dict[str, Any]]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        # Celery takes a tenth of a second over its first message.
        await asyncio.to_thread(wake)
        helpers = [asyncio.create_task(c) for c in (self._changes.listen(), self._isolation.lost())]
        for helper in helpers:
            helper.add_done_callback(self._give_up)
        yield {"isolation": self._isolation, "changes": self._changes}
        for helper in helpers:
            helper.cancel()

    def _give_up(self, helper: asyncio.Task[None]) -> None:
        """Better to be restarted than to serve with a part missing."""
        if not helper.cancelled() and not self.should_exit:
            log("a part of the API died, so the API stops", logging.ERROR)
            self.should_exit = self.has_failed = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._changes.close()
        await super().shutdown(sockets)


def run_api(host: str, port: int) -> None:
    """Serve until SIGTERM."""
    server = _Server()
    REGISTRY.register(StoreCollector())
    server.run([listen(host, port)])
    if server.has_failed:
        raise SystemExit(1)
