"""Liveness, readiness and metrics. They need no key, and say nothing of any user."""

import asyncio

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from core import __version__
from service.api.errors import problems
from service.api.models import Status
from workers.store.upkeep import require_readiness

router = APIRouter(tags=["health"])


@router.get("/healthz", summary="Check that this API is alive")
async def liveness() -> Status:
    return Status(version=__version__)


@router.get("/readyz", summary="Check that a job sent now would run", responses=problems(503))
async def readiness(request: Request) -> Status:
    await request.state.isolation.started()
    await asyncio.to_thread(require_readiness)
    return Status(version=__version__)


@router.get("/metrics", summary="Read Prometheus metrics", response_class=PlainTextResponse)
async def metrics() -> Response:
    return Response(await asyncio.to_thread(generate_latest), media_type=CONTENT_TYPE_PLAIN_0_0_4)
