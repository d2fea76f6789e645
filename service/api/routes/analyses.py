"""`POST /v1/{kind}` for each analysis in the registry."""

import asyncio
import contextlib
import math
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Header, Request, Response

from core.analysis.registry import ANALYSES
from core.runtime.context import Context
from core.runtime.limits import MB
from core.runtime.settings import configured_limits
from service.api.access import owner_of
from service.api.bodies import JsonRoute, Payload, unparsed
from service.api.errors import problems
from service.api.isolation import Call, Reply
from service.api.models import JOB_MODELS, Prefer, seconds_to_wait
from service.api.replies import reply
from service.api.spool import LIGHT_BYTES
from service.api.webhooks import check_webhook
from service.settings import service_settings
from service.validation import parse_request, without_byte_order_mark
from workers.broker import wake_up
from workers.store import jobs
from workers.store.datasets import OwnedDatasets, TooHeavy
from workers.store.jobs import EarlierJobs, Idempotency, Job, JobSummary

router = APIRouter(tags=["analyses"], route_class=JsonRoute)

# With a light body, and a data set up to this size, checking a request in a thread holds the GIL
# for a few milliseconds at most.
_LIGHT_DATASET_BYTES = 16 * MB

IdempotencyKey = Annotated[
    str | None,
    Header(max_length=255, description="The same key and request give the same job."),
]


class Submission(Call):
    owner: str
    kind: str
    idempotency_key: str | None

    def store(self, body: bytes, is_light: bool) -> JobSummary:
        """Check the request and store its job."""
        analysis = ANALYSES[self.kind]
        request = parse_request(analysis.request, body)
        idempotency = Idempotency.of(self.idempotency_key, self.kind, request)
        if earlier := jobs.replay(self.owner, idempotency, self.kind, request):
            return earlier
        if request.webhook is not None:
            check_webhook(request.webhook)
        dataset_bytes, job_bytes = (
            (_LIGHT_DATASET_BYTES, LIGHT_BYTES) if is_light else (math.inf, math.inf)
        )
        context = Context(
            cores=lambda: 1,
            datasets=OwnedDatasets(self.owner, most_bytes=dataset_bytes),
            earlier_job=EarlierJobs(self.owner, most_bytes=job_bytes),
            limits=configured_limits(),
        )
        analysis.check(request, context)
        return jobs.submit(self.owner, self.kind, request, body, idempotency, wake_up())

    def perform(self, body: bytes) -> Reply:
        return Reply.of(self.store(body, is_light=False))


async def _admit(request: Request, submission: Submission, body: Payload) -> JobSummary:
    if isinstance(body, bytes):
        with contextlib.suppress(TooHeavy):
            text = without_byte_order_mark(body)
            return await asyncio.to_thread(submission.store, text, is_light=True)
    seconds = service_settings().max_parse_seconds
    answer = await request.state.isolation.run(submission.owner, submission, body, seconds=seconds)
    return JobSummary.model_validate_json(answer.content)


def _endpoint(kind: str) -> Callable[..., Any]:
    async def submit(
        request: Request,
        body: unparsed(ANALYSES[kind].request),  # type: ignore[valid-type]
        prefer: Prefer = None,
        idempotency_key: IdempotencyKey = None,
    ) -> Response:
        owner, patience = owner_of(request), seconds_to_wait(prefer)
        submission = Submission(owner=owner, kind=kind, idempotency_key=idempotency_key)
        job = Job(await _admit(request, submission, body))
        request.state.job_id = job.summary.id
        if patience:
            job = await request.state.changes.wait(owner, job, patience)
        if job.lacks_result:  # A replay.
            job = await jobs.get_async(owner, job.summary.id)
        status = 200 if patience and job.summary.has_ended else 202
        headers = {"Location": f"/v1/jobs/{job.summary.id}"}
        return await reply(owner, job.json_parts(), status, headers)

    return submit


_LOCATION = {"Location": {"description": "The job's address.", "schema": {"type": "string"}}}

for _kind, _analysis in ANALYSES.items():
    router.add_api_route(
        f"/v1/{_kind}",
        _endpoint(_kind),
        methods=["POST"],
        name=_kind.replace("-", "_"),
        summary=_analysis.summary,
        status_code=202,
        response_model=JOB_MODELS[_kind],
        response_description="The job is stored, and will run.",
        responses={
            200: {"model": JOB_MODELS[_kind], "description": "The job ended within the wait."},
            202: {"headers": _LOCATION},
            **problems(400, 404, 413, 415, 429),
        },
    )
