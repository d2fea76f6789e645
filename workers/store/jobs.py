"""Jobs, as their owners see them."""

import asyncio
import hashlib
import secrets
from datetime import datetime
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field

from core.models.base import JobRequest, Model
from core.models.inputs import DatasetInput
from workers.problems import Problem, Refused
from workers.settings import store_settings
from workers.store.connection import PREFIX, as_dict, refusal, store

JobStatus = Literal["queued", "running", "succeeded", "failed", "cancelled"]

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
    status: JobStatus = Field(description="The last three are final.")
    progress: Progress = Field(description="How far it has come.")
    created_at: datetime = Field(description="When it was accepted.")
    started_at: datetime | None = Field(None, description="When its work began.")
    finished_at: datetime | None = Field(None, description="When it ended.")
    expires_at: datetime | None = Field(None, description="When it goes; null until it ends.")
    error: Problem | None = Field(None, description="Why it failed.")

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
        fields["status"] = fields["status"].decode()
        return cls.model_validate({**fields, "progress": progress})


class Job(NamedTuple):
    summary: JobSummary
    # JSON, as the worker wrote it.
    result: bytes | None = None

    @classmethod
    def from_store(cls, reply: list[Any]) -> Self:
        fields, small_result = reply
        return cls(JobSummary.from_store(fields), small_result or None)

    @property
    def lacks_result(self) -> bool:
        return self.summary.status == "succeeded" and self.result is None

    def to_json(self) -> bytes:
        """The summary and the result in one object. The result is not parsed."""
        summary = self.summary.model_dump_json().encode()
        return b"".join((summary[:-1], b',"result":', self.result or b"null", b"}"))


class Idempotency(NamedTuple):
    key: str = ""
    fingerprint: str = ""

    @classmethod
    def of(cls, key: str | None, kind: str, request: JobRequest) -> Self:
        """The fingerprint is that of the request's meaning, not of its spacing or field order."""
        if not key:
            return cls()
        return cls(key, hashlib.sha256(f"{kind} {request.model_dump_json()}".encode()).hexdigest())


def replay(owner: str, idempotency: Idempotency) -> JobSummary | None:
    """The job that this key made before."""
    reply = idempotency.key and store().call("replay", owner, *idempotency)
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
    )
    return JobSummary.from_store(job), wake_ups


def get(owner: str, job_id: str) -> Job:
    job = Job.from_store(store().call("get_job", owner, job_id))
    return _with_large_result(job) if job.lacks_result else job


async def get_async(owner: str, job_id: str) -> Job:
    job = Job.from_store(await store().call_async("get_job", owner, job_id))
    return await asyncio.to_thread(_with_large_result, job) if job.lacks_result else job


def _with_large_result(job: Job) -> Job:
    with store().client() as client:
        result = client.hget(f"{PREFIX}job:{job.summary.id}", "result")
    if result is None:
        raise refusal("job_not_found")
    return Job(job.summary, result)


def page(owner: str, cursor: str | None, limit: int) -> tuple[list[JobSummary], str | None]:
    next_cursor, items = store().call("list_jobs", owner, cursor or "", limit)
    return [JobSummary.from_store(item) for item in items], next_cursor.decode() or None


def cancel(owner: str, job_id: str) -> Job:
    store().call("cancel_job", owner, job_id)
    return get(owner, job_id)


def delete(owner: str, job_id: str) -> None:
    store().call("delete_job", owner, job_id)
