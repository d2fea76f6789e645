"""Reading, following, cancelling and deleting jobs."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.sse import EventSourceResponse

from core.models.errors import SepsetError
from core.models.problems import Problem
from service.api.access import owner_of
from service.api.changes import Changes
from service.api.errors import problems
from service.api.models import AnyJob, JobPage, JobQuery, Prefer, seconds_to_wait
from service.api.replies import reply, stream
from workers.store import jobs
from workers.store.jobs import Job

router = APIRouter(tags=["jobs"])

# A proxy closes a stream that is silent for long.
_PING_SECONDS = 12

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
    return await reply(owner_of(request), job.json_parts())


@router.get(
    "/v1/jobs/{job_id}/request",
    summary="Read a job's request",
    response_model=dict[str, Any],
    responses=problems(404, 409),
)
async def get_job_request(request: Request, job_id: JobId) -> Response:
    """The body as it was sent. Posting it to the route that the job's `kind` names repeats it."""
    body = await asyncio.to_thread(jobs.stored_request, owner_of(request), job_id)
    request.state.job_id = job_id
    return await reply(owner_of(request), [body])


@router.get(
    "/v1/jobs/{job_id}/events",
    summary="Follow a job",
    response_class=Response,
    responses={
        200: {"description": "Server-sent events.", "content": {"text/event-stream": {}}},
        **problems(404),
    },
)
async def follow_job(request: Request, job_id: JobId) -> Response:
    """Each event's data is the job as JSON. The last one has its final state and its result."""
    await find_job(request, job_id)
    events = _events(request.state.changes, owner_of(request), job_id)
    return EventSourceResponse(events, headers={"X-Accel-Buffering": "no"})


async def _events(changes: Changes, owner: str, job_id: str) -> AsyncIterator[bytes]:
    """Written here, since FastAPI's events hold a whole result in memory for each follower."""
    last, sent_at, is_between_events = None, time.monotonic(), True
    try:
        async for state in changes.follow(owner, job_id):
            if state.summary != last:
                slices = await stream(owner, [b"data: ", *state.json_parts(), b"\n\n"])
                is_between_events = False
                async for piece in slices:
                    yield piece
                last, sent_at, is_between_events = state.summary, time.monotonic(), True
            elif time.monotonic() - sent_at > _PING_SECONDS:
                sent_at = time.monotonic()
                yield b": ping\n\n"
    except SepsetError as error:
        if not is_between_events:
            raise
        yield f"event: problem\ndata: {Problem.of(error).model_dump_json()}\n\n".encode()


@router.post(
    "/v1/jobs/{job_id}/cancel",
    summary="Cancel a job",
    response_model=AnyJob,
    responses=problems(404),
)
async def cancel_job(request: Request, job_id: JobId) -> Response:
    """A job that has ended stays as it is."""
    await asyncio.to_thread(jobs.cancel, owner_of(request), job_id)
    return await get_job(request, job_id)


@router.delete(
    "/v1/jobs/{job_id}", summary="Delete a job", status_code=204, responses=problems(404)
)
async def delete_job(request: Request, job_id: JobId) -> None:
    """A job that has not ended is cancelled first."""
    await asyncio.to_thread(jobs.delete, owner_of(request), job_id)
    request.state.job_id = job_id
