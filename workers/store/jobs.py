"""Jobs, as their owners see them."""

import asyncio
import math
import secrets
import threading
from contextlib import nullcontext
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
from workers.store import blobs, room
from workers.store.blobs import Content
from workers.store.connection import as_dict, store
from workers.store.datasets import TooHeavy
from workers.store.fingerprints import fingerprint, fingerprint_in_format_1

JobStatus = Literal["queued", "running", "succeeded", "failed", "cancelled"]

_MOST_SCANNED = 500
# Parsing a result takes many times its size in memory.
_migrating = threading.Lock()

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
    result: Content | None = None
    version: int = RESULT_VERSION

    @classmethod
    def from_store(cls, reply: list[Any]) -> Self:
        fields, result, version = reply
        return cls(JobSummary.from_store(fields), blobs.content_from(result) or None, int(version))

    @property
    def lacks_result(self) -> bool:
        return self.summary.status == "succeeded" and self.result is None

    @property
    def is_current(self) -> bool:
        return self.result is None or self.version >= RESULT_VERSION

    def opened(self) -> Model:
        """The result as today's model."""
        if self.result is None:
            message = f"The job has no result: its status is {self.summary.status}."
            raise Refused(409, "no_result", message)
        kind = self.summary.kind
        return open_result(kind, ANALYSES[kind].result, self.version, blobs.read(self.result))

    def json_parts(self) -> list[Content]:
        """The summary and the result in one object. The result is neither fetched nor parsed."""
        summary = self.summary.model_dump_json().encode()
        return [summary[:-1] + b',"result":', self.result or b"null", b"}"]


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
    owner: str,
    kind: str,
    request: JobRequest,
    body: bytes,
    idempotency: Idempotency,
    wake_up: str = "",
) -> JobSummary:
    """Store and queue a job, and in the same write send a worker the message `wake_up`."""
    source = getattr(request, "input", None)
    is_small = len(body) <= blobs.SMALL_BYTES
    with nullcontext("") if is_small else blobs.written(owner, [body]) as blob_id:
        job = store().call(
            "submit",
            owner,
            secrets.token_hex(16),
            kind,
            body if is_small else "",
            request.timeout_seconds,
            source.id if isinstance(source, DatasetInput) else "",
            *idempotency,
            store_settings().max_unfinished_jobs,
            getattr(request, "job", None) or "",
            request.label or "",
            request.webhook or "",
            blob_id,
            wake_up,
            *room.terms(),
        )
    return JobSummary.from_store(job)


def get(owner: str, job_id: str, reader: str = "") -> Job:
    """As it is stored, so its result may be of an earlier version."""
    return Job.from_store(store().call("get_job", owner, job_id, reader))


async def get_async(owner: str, job_id: str) -> Job:
    """With a result of today's version."""
    job = Job.from_store(await store().call_async("get_job", owner, job_id))
    return job if job.is_current else await asyncio.to_thread(migrated, job)


def migrated(job: Job) -> Job:
    with _migrating:
        return Job(job.summary, job.opened().model_dump_json().encode())


def stored_request(owner: str, job_id: str, reader: str = "") -> Content:
    """The request as it was sent."""
    request = blobs.content_from(store().call("get_request", owner, job_id, reader))
    if not request:
        message = "This job ended under release 0.1.0, which kept no requests. Run it again."
        raise Refused(409, "request_not_kept", message)
    return request


def request_of(owner: str, job_id: str, reader: str = "") -> bytes:
    return blobs.read(stored_request(owner, job_id, reader))


@dataclass(frozen=True)
class EarlierJobs:
    """One owner's jobs, for a `Context`."""

    owner: str
    # The job that asks. It reads the job that it pinned even if that has since been deleted.
    reader: str = ""
    most_bytes: float = math.inf

    def __call__(self, job_id: str) -> EarlierJob:
        job = get(self.owner, job_id, self.reader)
        if blobs.size_of(job.result or b"") > self.most_bytes:
            raise TooHeavy
        kind, result = job.summary.kind, job.opened()
        body = stored_request(self.owner, job_id, self.reader)
        if blobs.size_of(body) > self.most_bytes:
            raise TooHeavy
        request = ANALYSES[kind].request.model_validate_json(blobs.read(body))
        return EarlierJob(kind, request, result)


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


def cancel(owner: str, job_id: str) -> None:
    store().call("cancel_job", owner, job_id)


def delete(owner: str, job_id: str) -> None:
    blobs.remove(store().call("delete_job", owner, job_id))
