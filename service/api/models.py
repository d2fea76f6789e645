"""The shapes that belong to HTTP: typed jobs, pages, and shared parameters."""

import re
from typing import Annotated, Any, Literal, Union

from fastapi import Header, Query
from pydantic import Field, create_model

from core.analysis.registry import ANALYSES
from core.models.base import Label, Model
from core.runtime.definition import Analysis
from workers.store.datasets import StoredDataset
from workers.store.jobs import JobStatus, JobSummary

_LONGEST_WAIT_SECONDS = 3600
_WAIT = re.compile(r'(?:^|[,;])\s*wait\s*=\s*"?(\d+(?:\.\d+)?)', re.IGNORECASE | re.ASCII)

Prefer = Annotated[
    str | None,
    Header(description="`wait=N` holds the answer until the job ends, for at most N seconds."),
]
Cursor = Annotated[
    str | None, Query(pattern="^[0-9]{1,18}$", description="The last page's `next_cursor`.")
]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most items on a page.")]


def seconds_to_wait(prefer: str | None) -> float:
    """RFC 7240 has a server ignore a preference that it cannot read."""
    found = _WAIT.search(prefer or "")
    return min(float(found[1]), _LONGEST_WAIT_SECONDS) if found else 0


def _job_model(analysis: Analysis[Any, Any]) -> type[JobSummary]:
    fields: dict[str, Any] = {
        "kind": (Literal[analysis.kind], Field(description="The name of the route that made it.")),
        "result": (analysis.result | None, Field(description="Null unless the job succeeded.")),
    }
    return create_model(
        f"{analysis.kind.title().replace('-', '')}Job",
        __base__=JobSummary,
        __doc__=f"A job of `POST /v1/{analysis.kind}`.",
        **fields,
    )


# These only describe jobs: a response is the stored bytes, which no model parses again.
JOB_MODELS = {kind: _job_model(analysis) for kind, analysis in ANALYSES.items()}
AnyJob: Any = Annotated[Union[*JOB_MODELS.values()], Field(discriminator="kind")]


Kind: Any = Literal[*ANALYSES]


class JobQuery(Model):
    """Which jobs to list."""

    status: JobStatus | None = Field(None, description="Only jobs in this state.")
    kind: Kind | None = Field(None, description="Only jobs of this route.")
    label: Label | None = Field(None, description="Only jobs with this label.")
    cursor: Cursor = None
    limit: Limit = 50


class JobPage(Model):
    """Jobs without their results, newest first."""

    items: list[JobSummary] = Field(description="This page's jobs.")
    next_cursor: str | None = Field(description="Send it as `cursor`; null on the last page.")


class DatasetPage(Model):
    """Data sets, newest first."""

    items: list[StoredDataset] = Field(description="This page's data sets.")
    next_cursor: str | None = Field(description="Send it as `cursor`; null on the last page.")


class Status(Model):
    """The service is well."""

    status: Literal["ok"] = Field("ok", description="Anything else is an error response.")
    version: str = Field(description="The version of sepset.")
