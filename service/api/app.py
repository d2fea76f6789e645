"""The FastAPI application."""

import asyncio
import warnings
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from pydantic.warnings import UnsupportedFieldAttributeWarning

from core import __version__
from service.api.access import Gate
from service.api.changes import Changes
from service.api.envelope import Envelope
from service.api.errors import handle_errors, problems
from service.api.housekeeping import collect_blobs, migrate
from service.api.isolation import Isolation
from service.api.openapi import complete
from service.api.routes import (
    analyses,
    datasets,
    excerpts,
    graphs,
    health,
    jobs,
    labels,
    reports,
    webhooks,
)
from service.api.routes.pages import add_pages
from service.api.webhooks import deliver_webhooks
from service.settings import service_settings
from workers.store.connection import store

# Each thread holds at most one connection to Redis.
_THREADS = 32
_DESCRIPTION = """\
Causal discovery. An analysis is an input, a method and optional knowledge, and runs as a job.
Send `Prefer: wait=10` to get a quick job's result in the same call.
"""


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        return self.openapi_schema or complete(super().openapi())


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[dict[str, Any]]:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    isolation = Isolation()
    parts = (app.state.changes.listen(), deliver_webhooks(), collect_blobs(), migrate())
    tasks = list(map(asyncio.create_task, parts))
    yield {"isolation": isolation, "changes": app.state.changes}
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    await store().close_async()


def create_app() -> FastAPI:
    # FastAPI silences this for models built at once, but ours are built at first use.
    warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
    app = _App(
        title="sepset",
        version=__version__,
        description=_DESCRIPTION,
        openapi_url=None,
        docs_url=None,
        redoc_url=None,
        lifespan=_lifespan,
        redirect_slashes=False,
        strict_content_type=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.changes = Changes()
    for routes in (analyses, jobs, labels, datasets, excerpts, graphs, reports, webhooks):
        app.include_router(routes.router, responses=problems(401, 403, 422, 503))
    app.include_router(health.router, responses=problems(403))
    add_pages(app)
    handle_errors(app)
    # The last added is the outermost. CORS answers preflight requests, which carry no key.
    app.add_middleware(Gate)
    if origins := service_settings().cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["*"],
            expose_headers=["Location", "Retry-After", "Content-Disposition", "X-Request-ID"],
        )
    app.add_middleware(Envelope)
    return app
