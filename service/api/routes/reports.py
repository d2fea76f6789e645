"""A job's report."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field
from pydantic_core import from_json

from core.models.problems import Refused
from service.api.access import owner_of
from service.api.errors import problems
from service.api.isolation import Call, Reply
from service.api.replies import respond_apart
from service.api.routes.graphs import FigureQuery
from service.api.routes.jobs import JobId
from service.report import ReportFormat, report
from workers.store import jobs

router = APIRouter(tags=["jobs"])

_TEXT = {"schema": {"type": "string"}}


class ReportQuery(FigureQuery):
    format: ReportFormat = Field("html", description="`md` is the text alone, as Markdown.")


@contextmanager
def _unless_gone() -> Iterator[None]:
    try:
        yield
    except Refused as refused:
        if refused.code not in ("request_not_kept", "job_not_found"):
            raise


class Reporting(Call):
    owner: str
    job_id: str
    query: ReportQuery

    def perform(self, body: bytes) -> Reply:
        job = jobs.get(self.owner, self.job_id)
        result, summary = job.opened(), job.summary
        request = earlier = None
        with _unless_gone():
            request = from_json(jobs.request_of(self.owner, self.job_id))
            if request.get("job"):
                earlier = jobs.EarlierJobs(self.owner)(request["job"])
        origin = f"This is job {summary.id}, which ended on {summary.finished_at:%Y-%m-%d}."
        query = self.query
        page = report(summary.kind, request, result, query.format, query.figure(), origin, earlier)
        return Reply.of(page)


@router.get(
    "/v1/jobs/{job_id}/report",
    summary="Write a job's report",
    response_class=Response,
    responses={
        200: {"description": "One page.", "content": {"text/html": _TEXT, "text/markdown": _TEXT}},
        **problems(404, 409),
    },
)
async def get_job_report(
    request: Request, job_id: JobId, query: Annotated[ReportQuery, Query()]
) -> Response:
    """It has the figure, the findings, a methods paragraph with citations, and the request."""
    call = Reporting(owner=owner_of(request), job_id=job_id, query=query)
    return await respond_apart(request, call, stem="report")
