"""Reading, following, cancelling and deleting jobs."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent

from core.models.errors import SepsetError
from core.models.problems import Problem
from service.api.access import owner_of
from service.api.errors import problems
from service.api.models import AnyJob, JobPage, JobQuery, Prefer, seconds_to_wait
from workers.store import jobs
from workers.store.jobs import Job

router = APIRouter(tags=["jobs"])

JobId = Annotated[str, Path(description="The job's `id`.")]


async def find_job(request: Request, job_id: JobId) -> Job:
    job = await jobs.get_async(owner_of(request), job_id)
    request.state.job_id = job_id
    return job


@router.get("/v1/jobs", summary="List jobs")
async def list_jobs(request: Request, query: Annotated[JobQuery, Query()]) -> JobPage:
    items, next_cursor = await asyncio.to_thread(jobs.page, owner_of(request), **dict(query))
    return JobPage(items=items, next_cursor=next_cursor)


@router.get(
    "/v1/jobs/{job_id}",
    summary="Read a job, or wait for it",
    response_model=AnyJob,
    responses=problems(404),
)
async def get_job(request: Request, job_id: JobId, prefer: Prefer = None) -> Response:
    job = await find_job(request, job_id)
    if (patience := seconds_to_wait(prefer)) and not job.summary.has_ended:
        job = await request.state.changes.wait(owner_of(request), job, patience)
    return Response(job.to_json(), media_type="application/json")


@router.get(
    "/v1/jobs/{job_id}/request",
    summary="Read a job's request",
    response_model=dict[str, Any],
    responses=problems(404, 409),
)
async def get_job_request(request: Request, job_id: JobId) -> Response:
    """The body as it was sent. Posting it to the route that the job's `kind` names repeats it."""
    body = await asyncio.to_thread(jobs.request_of, owner_of(request), job_id)
    request.state.job_id = job_id
    return Response(body, media_type="application/json")


@router.get(
    "/v1/jobs/{job_id}/events",
    summary="Follow a job",
    response_class=EventSourceResponse,
    response_description="Server-sent events.",
    responses=problems(404),
)
async def follow_job(
    request: Request, job: Annotated[Job, Depends(find_job)]
) -> AsyncIterator[ServerSentEvent]:
    """Each event's data is the job as JSON. The last one has its final state and its result."""
    last = None
    try:
        async for state in request.state.changes.follow(owner_of(request), job.summary.id):
            if state.summary != last:
                yield ServerSentEvent(raw_data=state.to_json().decode())
            last = state.summary
    except SepsetError as error:
        yield ServerSentEvent(event="problem", data=Problem.of(error))


@router.post(
    "/v1/jobs/{job_id}/cancel",
    summary="Cancel a job",
    response_model=AnyJob,
    responses=problems(404),
)
async def cancel_job(request: Request, job_id: JobId) -> Response:
    """A job that has ended stays as it is."""
    job = await asyncio.to_thread(jobs.cancel, owner_of(request), job_id)
    request.state.job_id = job_id
    return Response(job.to_json(), media_type="application/json")


@router.delete(
    "/v1/jobs/{job_id}", summary="Delete a job", status_code=204, responses=problems(404)
)
async def delete_job(request: Request, job_id: JobId) -> None:
    """A job that has not ended is cancelled first."""
    await asyncio.to_thread(jobs.delete, owner_of(request), job_id)
    request.state.job_id = job_id
