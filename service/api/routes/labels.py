"""Fixed addresses for the newest success under a label."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Request, Response

from core.models.base import Label
from service.api.access import owner_of
from service.api.errors import problems
from service.api.models import AnyJob
from service.api.routes.graphs import FILE_RESPONSE, GraphQuery, get_job_graph
from service.api.routes.jobs import get_job
from workers.store import jobs

router = APIRouter(tags=["jobs"])


async def _newest_success(
    request: Request, label: Annotated[Label, Path(description="The requests' `label`.")]
) -> str:
    return await asyncio.to_thread(jobs.newest_success, owner_of(request), label)


NewestSuccess = Annotated[str, Depends(_newest_success)]


@router.get(
    "/v1/labels/{label}",
    summary="Read the newest job that succeeded under a label",
    response_model=AnyJob,
    responses=problems(404),
)
async def get_label(request: Request, job_id: NewestSuccess) -> Response:
    return await get_job(request, job_id)


@router.get(
    "/v1/labels/{label}/graph",
    summary="Export a graph of the newest job that succeeded under a label",
    response_class=Response,
    responses={200: FILE_RESPONSE, **problems(404)},
)
async def get_label_graph(
    request: Request, job_id: NewestSuccess, query: Annotated[GraphQuery, Query()]
) -> Response:
    return await get_job_graph(request, job_id, query)
