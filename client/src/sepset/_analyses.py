"""The routes that make jobs, and waiting for those."""

import asyncio
import contextlib
import uuid
from collections.abc import Mapping, Sequence
from typing import Any, cast

from pydantic import BaseModel

from sepset import models
from sepset._bases import Result
from sepset._data import Data, File, declared_types, file_of, matrix_input, matrix_of
from sepset._progress import ProgressLine
from sepset._requests import JOBS, REQUESTS, arrange, encode, plain
from sepset._stored import JobLike, StoredRoutes, job_id_of, job_path
from sepset.errors import InvalidInput, JobCancelled, JobFailed, NotFound, SepsetError, error_of

# A name such as "boss", or a method with its options.
Method = str | Mapping[str, Any] | BaseModel

_POLL_SECONDS = 1
_INTERRUPTIONS = (KeyboardInterrupt, asyncio.CancelledError)


def _source_of(data: Data, options: dict[str, Any]) -> File | None:
    """Put what `data` stands for among the options. Answers a file that must be uploaded first."""
    columns = options.pop("columns", None)
    if isinstance(data, models.Simulated):
        options["input"] = {"type": "dataset", "id": data.dataset_id}
    elif isinstance(data, models.StoredDataset):
        options["input"] = {"type": "dataset", "id": data.id}
    elif isinstance(data, (Result, models.JobSummary, *JOBS.values())):
        options["job"] = job_id_of(data)
    elif isinstance(data, BaseModel | Mapping):
        options["input"] = plain(data)
    elif rows := matrix_of(data):
        choices = options.pop("variables", None), options.pop("exclude", None)
        options["input"] = matrix_input(data, rows, columns, *choices)
    else:
        options["input"] = {"type": "dataset"}
        types = {n: t for n, t in declared_types(data).items() if columns is None or n in columns}
        options["types"] = types | dict(options.get("types") or {}) or None
        return file_of(data, columns)
    return None


class AnalysisRoutes(StoredRoutes):
    async def submit(
        self, /, kind: str, data: Data = None, *, idempotency_key: str | None = None, **options: Any
    ) -> Any:
        """Start a job of the route `kind`, and do not wait. See `discover` for the options."""
        if kind not in REQUESTS:
            raise InvalidInput("invalid_request", f"The kind is one of {', '.join(REQUESTS)}.")
        file = None if data is None else _source_of(data, options)
        request, key = arrange(REQUESTS[kind], options), idempotency_key or uuid.uuid4().hex
        if file is None:
            return await self._post(kind, request, key)
        dataset_id = request["input"]["id"] = await self._upload_once(file)
        try:
            return await self._post(kind, request, key)
        except NotFound:
            request["input"]["id"] = await self._upload_once(file, expired=dataset_id)
            return await self._post(kind, request, key)

    async def _post(self, kind: str, request: dict[str, Any], key: str) -> Any:
        headers = {"Idempotency-Key": key, "Content-Type": "application/json"}
        parts: dict[str, Any] = {"content": encode(request), "headers": headers}
        try:
            response = await self._wire.call("POST", f"/v1/{kind}", **parts)
        except _INTERRUPTIONS:
            # The job may exist already, and only its key can tell its id.
            with contextlib.suppress(SepsetError):
                again = await self._wire.call("POST", f"/v1/{kind}", retry=False, **parts)
                await self._abandon(again.json()["id"])
            raise
        return self._job_from(response.content)

    async def _abandon(self, job: JobLike) -> None:
        with contextlib.suppress(SepsetError):
            await self._wire.call("POST", f"{job_path(job)}/cancel", retry=False)

    async def wait(self, job: JobLike) -> Any:
        """A job's result, or else its error. Interrupting this leaves the job running."""
        line = ProgressLine()
        show = line if self._progress is True else self._progress
        try:
            while not (state := await self.job(job, wait=_POLL_SECONDS)).finished_at:
                if show:
                    show(state)
            if state.error:
                raise error_of(state.error.model_dump(), JobFailed)
            if state.result is None:
                raise JobCancelled("cancelled", "The job was cancelled.")
        except SepsetError as error:
            error.job_id = job_id_of(job)
            raise
        finally:
            line.clear()
        return state.result

    async def _run(self, kind: str, data: Data = None, **options: Any) -> Any:
        job = await self.submit(kind, data, **options)
        try:
            return await self.wait(job)
        except _INTERRUPTIONS:
            await self._abandon(job)
            raise

    async def discover(
        self, /, data: Data, method: Method | None = None, **options: Any
    ) -> models.Discovery:
        """Find a causal graph. Ctrl-C cancels the job.

        `data` is a pandas or polars frame, an array, a path or a stored data set. A correlation or
        covariance matrix also needs `n`, and `columns` names an array's columns. Any field of the
        request, its input, its knowledge or its method is an option: `label`, `weights`, `tiers`.
        """
        return cast(models.Discovery, await self._run("discover", data, method=method, **options))

    async def bootstrap(
        self, /, data: Data, method: Method | None = None, **options: Any
    ) -> models.Stability:
        """Repeat a search on `resamples` resamples, to see which edges hold."""
        return cast(models.Stability, await self._run("bootstrap", data, method=method, **options))

    async def compare(
        self, /, data: Data, methods: Sequence[Method] | None = None, **options: Any
    ) -> models.Comparison:
        """Run several methods on the same data."""
        return cast(models.Comparison, await self._run("compare", data, methods=methods, **options))

    async def effect(
        self, /, data: Data, treatment: str, outcome: str, **options: Any
    ) -> models.Effect:
        """Estimate a total effect from a search's result, or from data with or without `graph`."""
        options |= {"treatment": treatment, "outcome": outcome}
        return cast(models.Effect, await self._run("effects", data, **options))

    async def check(self, /, data: Data, graph: Any = None, **options: Any) -> models.Check:
        """Test whether a graph fits: that of a search's result, or `graph` on data."""
        return cast(models.Check, await self._run("check", data, graph=graph, **options))

    async def simulate(self, /, **options: Any) -> models.Simulated:
        """Draw a DAG and data from it. The result stands for the data in other calls."""
        return cast(models.Simulated, await self._run("simulate", **options))

    async def monte_carlo(
        self, /, methods: Sequence[Method] | None = None, **options: Any
    ) -> models.Study:
        """Score methods on `replications` simulated data sets."""
        return cast(models.Study, await self._run("monte-carlo", methods=methods, **options))
