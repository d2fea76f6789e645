"""Jobs, as their owners see them."""

import asyncio
import math
import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field

from core.analysis.registry import ANALYSES
from core.models.base import JobRequest, Model
from core.models.inputs import DatasetInput
from core.models.migrations import RESULT_VERSION, open_result
from core.models.problems import Problem, Refused
from core.runtime.context import EarlierJob
from workers.settings import store_settings
from workers.store.connection import PREFIX, as_dict, refusal, store
from workers.store.datasets import TooHeavy
from workers.store.fingerprints import fingerprint, fingerprint_in_format_1

JobStatus = Literal["queued", "running", "succeeded", "failed", "cancelled"]

_MOST_SCANNED = 500

# Lua fails a job by naming one of these; any other error is stored as a whole problem.
_VERDICTS = {
    b"timeout": Refused(408, "timeout", "The job ran past its timeout_seconds, and was stopped."),
    b"worker_lost": Refused(
        500,
        "worker_lost",
        "The worker died in each of 3 attempts at this job. It may need more memory.",
    ),
}


class Progress(Model):
    """How far the present stage has come."""

    stage: str = Field(description="What is being done.", examples=["resamples"])
    done: int = Field(description="Steps finished in this stage.")
    total: int = Field(description="Steps in this stage.")


class JobSummary(Model):
    """A job, without its result."""

    id: str = Field(description="The job's address is `/v1/jobs/{id}`.")
    kind: str = Field(description="The name of the route that made it.")
    label: str | None = Field(None, description="The request's `label`.")
    status: JobStatus = Field(description="The last three are final.")
    progress: Progress = Field(description="How far it has come.")
    created_at: datetime = Field(description="When it was accepted.")
    started_at: datetime | None = Field(None, description="When its work began.")
    finished_at: datetime | None = Field(None, description="When it ended.")
    expires_at: datetime | None = Field(None, description="When it goes; null until it ends.")
    error: Problem | None = Field(None, description="Why it failed.")
    webhook_status: Literal["pending", "delivered", "abandoned"] | None = Field(
        None, description="Null if the request has no `webhook`."
    )

    @property
    def has_ended(self) -> bool:
        return self.finished_at is not None

    @classmethod
    def from_store(cls, reply: list[Any]) -> Self:
        fields = as_dict(reply)
        progress = {name: fields.pop(name) for name in Progress.model_fields}
        if error := fields.get("error"):
            verdict = _VERDICTS.get(error)
            fields["error"] = Problem.of(verdict) if verdict else Problem.model_validate_json(error)
        for name in fields.keys() & {"status", "webhook_status"}:
            fields[name] = fields[name].decode()
        return cls.model_validate({**fields, "progress": progress})


class Job(NamedTuple):
    summary: JobSummary
    # JSON, as the worker wrote it.
    result: bytes | None = None
    version: int = RESULT_VERSION

    @classmethod
    def from_store(cls, reply: list[Any]) -> Self:
        fields, small_result, version = reply
        return cls(JobSummary.from_store(fields), small_result or None, int(version))

    @property
    def lacks_result(self) -> bool:
        return self.summary.status == "succeeded" and self.result is None

    @property
    def is_current(self) -> bool:
        return not self.lacks_result and self.version >= RESULT_VERSION

    def opened(self) -> Model:
        """The result as today's model."""
        if self.result is None:
            message = f"The job has no result: its status is {self.summary.status}."
            raise Refused(409, "no_result", message)
        kind = self.summary.kind
        return open_result(kind, ANALYSES[kind].result, self.version, self.result)

    def to_json(self) -> bytes:
        """The summary and the result in one object. The result is not parsed."""
        summary = self.summary.model_dump_json().encode()
        return b"".join((summary[:-1], b',"result":', self.result or b"null", b"}"))


class Idempotency(NamedTuple):
    key: str = ""
    fingerprint: str = ""

    @classmethod
    def of(cls, key: str | None, kind: str, request: JobRequest) -> Self:
        return cls(key, fingerprint(kind, request)) if key else cls()


def replay(
    owner: str, idempotency: Idempotency, kind: str, request: JobRequest
) -> JobSummary | None:
    """The job that this key made before."""
    try:
        reply = idempotency.key and store().call("replay", owner, *idempotency)
    except Refused as refused:
        if refused.code != "idempotency_key_reused":
            raise
        reply = store().call(
            "replay", owner, idempotency.key, fingerprint_in_format_1(kind, request) or ""
        )
    return JobSummary.from_store(reply) if reply else None


def submit(
    owner: str, kind: str, request: JobRequest, body: bytes, idempotency: Idempotency
) -> tuple[JobSummary, int]:
    """Store and queue a job. Also answers how many wake-ups are on their way to workers."""
    source = getattr(request, "input", None)
    job, wake_ups = store().call(
        "submit",
        owner,
        secrets.token_hex(16),
        kind,
        body,
        request.timeout_seconds,
        source.id if isinstance(source, DatasetInput) else "",
        *idempotency,
        store_settings().max_unfinished_jobs,
        getattr(request, "job", None) or "",
        request.label or "",
        request.webhook or "",
    )
    return JobSummary.from_store(job), wake_ups


def get(owner: str, job_id: str, reader: str = "") -> Job:
    job = Job.from_store(store().call("get_job", owner, job_id, reader))
    return job if job.is_current else _completed(job)


async def get_async(owner: str, job_id: str) -> Job:
    job = Job.from_store(await store().call_async("get_job", owner, job_id))
    return job if job.is_current else await asyncio.to_thread(_completed, job)


def _completed(job: Job) -> Job:
    """With its result fetched if that is large, and migrated if it is old."""
    if job.lacks_result:
        with store().client() as client:
            job = job._replace(result=client.hget(f"{PREFIX}job:{job.summary.id}", "result"))
        if job.lacks_result:
            raise refusal("job_not_found")
    if job.result and job.version < RESULT_VERSION:
        return Job(job.summary, job.opened().model_dump_json().encode())
    return job


def request_of(owner: str, job_id: str, reader: str = "") -> bytes:
    """The request as it was sent."""
    size, _ = store().call("measure_job", owner, job_id, reader)
    if not size:
        message = "This job ended under release 0.1.0, which kept no requests. Run it again."
        raise Refused(409, "request_not_kept", message)
    with store().client() as client:
        body: bytes | None = client.hget(f"{PREFIX}job:{job_id}", "request")
    if body is None:
        raise refusal("job_not_found")
    return body


@dataclass(frozen=True)
class EarlierJobs:
    """One owner's jobs, for a `Context`."""

    owner: str
    # The job that asks. It reads the job that it pinned even if that has since been deleted.
    reader: str = ""
    most_bytes: float = math.inf

    def __call__(self, job_id: str) -> EarlierJob:
        if sum(store().call("measure_job", self.owner, job_id, self.reader)) > self.most_bytes:
            raise TooHeavy
        job = get(self.owner, job_id, self.reader)
        kind, result = job.summary.kind, job.opened()
        body = request_of(self.owner, job_id, self.reader)
        return EarlierJob(kind, ANALYSES[kind].request.model_validate_json(body), result)


def page(
    owner: str,
    cursor: str | None,
    limit: int,
    *,
    status: JobStatus | None = None,
    kind: str | None = None,
    label: str | None = None,
) -> tuple[list[JobSummary], str | None]:
    """Only the last page is short. The search goes in steps, so that Redis is never held long."""
    filters = (status or "", kind or "", label or "")
    found: list[Any] = []
    place, step = cursor or "", limit + 1
    while True:
        place, items = store().call("list_jobs", owner, place, step, *filters)
        found += items
        if len(found) > limit or not place:
            break
        step = _MOST_SCANNED
    next_cursor = found[limit - 1][0].decode() if len(found) > limit else None
    return [JobSummary.from_store(fields) for _, fields in found[:limit]], next_cursor


def newest_success(owner: str, label: str) -> str:
    """The id of the last job to be submitted under the label, of those that succeeded."""
    found, _ = page(owner, None, 1, status="succeeded", label=label)
    if not found:
        raise Refused(404, "label_not_found", "No job has succeeded under this label.")
    return found[0].id


def cancel(owner: str, job_id: str) -> Job:
    store().call("cancel_job", owner, job_id)
    return get(owner, job_id)


def delete(owner: str, job_id: str) -> None:
    store().call("delete_job", owner, job_id)
