"""The routes of what the service stores: data sets and jobs."""

import hashlib
import json
import os
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from pathlib import Path
from typing import Any, Literal, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel

from sepset import models
from sepset._bases import Result
from sepset._data import Data, File, file_of
from sepset._pictures import Pictures
from sepset._requests import JOBS, encode
from sepset._wire import Wire
from sepset.errors import InvalidInput, SepsetError, Unavailable, error_of

Answer = TypeVar("Answer", bound=BaseModel)
# A job, its id, or its result.
JobLike = Any
Saving = str | os.PathLike[str] | None
Progress = bool | Callable[[models.JobSummary], None]


def job_id_of(job: JobLike) -> str:
    job_id = job.job_id if isinstance(job, Result) else getattr(job, "id", job)
    if not isinstance(job_id, str):
        message = f"This {type(job).__name__} is not a job, a job's id or a whole job's result."
        raise InvalidInput("not_a_job", message)
    return job_id


def job_path(job: JobLike) -> str:
    return f"/v1/jobs/{quote(job_id_of(job), safe='')}"


def _dataset_path(dataset: str | models.StoredDataset) -> str:
    return f"/v1/datasets/{quote(dataset if isinstance(dataset, str) else dataset.id, safe='')}"


def _query(**options: Any) -> dict[str, Any]:
    """A query has no objects or lists of lists, so those go as JSON."""
    return {
        name: value if isinstance(value, str | int | float) else encode(value).decode()
        for name, value in options.items()
        if value is not None
    }


def saved(response: httpx.Response, path: Saving) -> bytes:
    if path is not None:
        Path(path).write_bytes(response.content)
    return response.content


class StoredRoutes:
    def __init__(self, wire: Wire, pictures: Pictures, progress: Progress) -> None:
        self._wire = wire
        self._pictures = pictures
        self._progress = progress
        # By the digest of a file and its options.
        self._uploads: dict[str, str] = {}

    async def _get(self, model: type[Answer], path: str, **parts: Any) -> Answer:
        return model.model_validate_json((await self._wire.call("GET", path, **parts)).content)

    async def _pages(self, model: Any, path: str, **filters: Any) -> AsyncGenerator[Any, None]:
        cursor = None
        while True:
            page = await self._get(model, path, params=_query(**filters, cursor=cursor))
            for item in page.items:
                yield item
            if not (cursor := page.next_cursor):
                return

    def _job_from(self, content: str | bytes) -> Any:
        document = json.loads(content)
        job = JOBS[document["kind"]].model_validate(document)
        if job.result:
            job.result._origin.job_id = job.id
            self._pictures.offer_to(job.result)
        return job

    async def upload(
        self, /, data: Data, *, columns: Sequence[str] | None = None, **reading: Any
    ) -> models.StoredDataset:
        """Store data, with reading options such as `sheet`. Analyses do this by themselves."""
        file = file_of(data, columns)
        return await self._upload(File(file.content, {**file.reading, **reading}))

    async def _upload(self, file: File) -> models.StoredDataset:
        headers = {"Content-Type": "application/octet-stream"}
        response = await self._wire.call(
            "POST", "/v1/datasets", content=file.content, params=file.reading, headers=headers
        )
        return models.StoredDataset.model_validate_json(response.content)

    async def _upload_once(self, file: File, expired: str | None = None) -> str:
        """The id of a data set with this content, other than the one that has `expired`."""
        digest = f"{hashlib.sha256(file.content).hexdigest()} {file.reading}"
        async with self._wire.alone():
            if self._uploads.get(digest, expired) == expired:
                self._uploads[digest] = (await self._upload(file)).id
            return self._uploads[digest]

    def datasets(self) -> AsyncGenerator[models.StoredDataset, None]:
        """Every stored data set, newest first."""
        return self._pages(models.DatasetPage, "/v1/datasets")

    async def dataset(self, dataset: str | models.StoredDataset) -> models.StoredDataset:
        """A data set's description."""
        return await self._get(models.StoredDataset, _dataset_path(dataset))

    async def preview(self, /, dataset: str | models.StoredDataset, **part: int) -> models.Preview:
        """A data set's first rows, with options such as `rows` and `first_column`."""
        return await self._get(models.Preview, f"{_dataset_path(dataset)}/preview", params=part)

    async def read_knowledge(self, path: str | os.PathLike[str]) -> models.KnowledgeOutput:
        """The knowledge in a file of JSON, or in Tetrad's format."""
        response = await self._wire.call("POST", "/v1/knowledge", content=Path(path).read_bytes())
        return models.KnowledgeOutput.model_validate_json(response.content)

    async def delete_dataset(self, dataset: str | models.StoredDataset) -> None:
        """Remove a data set. Jobs already accepted still read it."""
        await self._wire.call("DELETE", _dataset_path(dataset))

    def jobs(
        self, *, status: str | None = None, kind: str | None = None, label: str | None = None
    ) -> AsyncGenerator[models.JobSummary, None]:
        """Jobs without their results, newest first."""
        return self._pages(models.JobPage, "/v1/jobs", status=status, kind=kind, label=label)

    async def job(self, job: JobLike, *, wait: float = 0) -> Any:
        """A job as it is now, or once it has ended if that is within `wait` seconds."""
        timeout = self._wire.http.timeout
        response = await self._wire.call(
            "GET",
            job_path(job),
            headers={"Prefer": f"wait={wait}"},
            timeout=httpx.Timeout(timeout.connect, read=timeout.read and timeout.read + wait),
        )
        return self._job_from(response.content)

    async def events(self, job: JobLike) -> AsyncGenerator[Any, None]:
        """A job's states as they change. The last has its result."""
        attempt = 0
        while True:
            try:
                async with aclosing(self._wire.lines(f"{job_path(job)}/events")) as lines:
                    is_problem = False
                    async for line in lines:
                        name, _, value = line.partition(": ")
                        is_problem |= (name, value) == ("event", "problem")
                        if name == "data" and is_problem:
                            raise error_of(json.loads(value), SepsetError)
                        if name == "data":
                            attempt = 0
                            yield (state := self._job_from(value))
                            if state.finished_at:
                                return
                raise Unavailable("unreachable", "The service closed the stream of events.")
            except (httpx.TransportError, Unavailable) as error:
                await self._wire.back_off(error, attempt)
                attempt += 1

    async def cancel(self, job: JobLike) -> Any:
        """Stop a job. One that has ended stays as it is."""
        return self._job_from((await self._wire.call("POST", f"{job_path(job)}/cancel")).content)

    async def delete_job(self, job: JobLike) -> None:
        """Cancel a job and remove it."""
        await self._wire.call("DELETE", job_path(job))

    async def request(self, job: JobLike) -> dict[str, Any]:
        """A job's request, as it was sent. `submit(kind, **request)` repeats it."""
        return dict((await self._wire.call("GET", f"{job_path(job)}/request")).json())

    async def pair(self, /, job: JobLike, x: str, y: str, **options: Any) -> models.Pair:
        """The rows behind two variables of a job, with options such as `given` and `lag`."""
        query = {"x": x, "y": y, **options}
        return await self._get(models.Pair, f"{job_path(job)}/pair", params=query)

    async def job_graph(
        self, /, job: JobLike, format: str = "svg", *, path: Saving = None, **options: Any
    ) -> bytes:
        """A graph of a job's result as a file, with options such as `which` and `labels`."""
        query = _query(format=format, **options)
        return saved(await self._wire.call("GET", f"{job_path(job)}/graph", params=query), path)

    async def report(
        self,
        /,
        job: JobLike,
        format: Literal["html", "md"] = "html",
        *,
        path: Saving = None,
        **options: Any,
    ) -> str:
        """A job's report, with options such as `labels`. It is also written to `path`, if given."""
        query = _query(format=format, **options)
        response = await self._wire.call("GET", f"{job_path(job)}/report", params=query)
        return saved(response, path).decode()

    async def latest(self, label: str) -> Any:
        """The newest job that succeeded under a label."""
        response = await self._wire.call("GET", f"/v1/labels/{quote(label, safe='')}")
        return self._job_from(response.content)

    async def latest_graph(
        self, /, label: str, format: str = "svg", *, path: Saving = None, **options: Any
    ) -> bytes:
        """That job's graph as a file."""
        route, query = f"/v1/labels/{quote(label, safe='')}/graph", _query(format=format, **options)
        return saved(await self._wire.call("GET", route, params=query), path)

    async def webhook_secret(self) -> str:
        """What signs the webhooks of this key's jobs."""
        return (await self._get(models.WebhookSecret, "/v1/webhooks/secret")).secret

    async def health(self) -> models.Status:
        """Raises `Unavailable` at once unless the API is alive."""
        return await self._get(models.Status, "/healthz", retry=False)

    async def ready(self) -> models.Status:
        """Raises `Unavailable` at once unless a job sent now would run."""
        return await self._get(models.Status, "/readyz", retry=False)

    async def metrics(self) -> str:
        """The service's metrics, in Prometheus's format."""
        return (await self._wire.call("GET", "/metrics")).text
