"""Looks at what users gave: a data set's first rows, the rows behind a pair, a knowledge file."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from core.analysis.excerpts import pair, preview
from core.analysis.registry import ANALYSES
from core.io.knowledge_file import read_knowledge
from core.models.excerpts import Pair, PairQuery, Preview, PreviewQuery
from core.models.knowledge import Knowledge
from core.runtime.context import Context
from core.runtime.limits import MB
from core.runtime.settings import configured_limits
from service.api.access import owner_of
from service.api.bodies import received
from service.api.errors import problems
from service.api.isolation import Call, Reply
from service.api.replies import respond_apart
from service.api.routes.datasets import DatasetId
from service.api.routes.jobs import JobId
from workers.store import jobs
from workers.store.datasets import OwnedDatasets

router = APIRouter()

_MOST_KNOWLEDGE_BYTES = 4 * MB
_KNOWLEDGE_BODY = {
    "required": True,
    "description": "JSON, or Tetrad's format.",
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}


class Previewing(Call):
    owner: str
    dataset_id: str
    query: PreviewQuery

    def perform(self, body: bytes) -> Reply:
        return Reply.of(preview(OwnedDatasets(self.owner).load(self.dataset_id), self.query))


class Pairing(Call):
    owner: str
    job_id: str
    query: PairQuery

    def perform(self, body: bytes) -> Reply:
        model = ANALYSES[jobs.get(self.owner, self.job_id).summary.kind].request
        request = model.model_validate_json(jobs.request_of(self.owner, self.job_id))
        context = Context(
            cores=lambda: 1, datasets=OwnedDatasets(self.owner), limits=configured_limits()
        )
        return Reply.of(pair(getattr(request, "input", None), self.query, context))


class KnowledgeReading(Call):
    def perform(self, body: bytes) -> Reply:
        return Reply.of(read_knowledge(body))


@router.get(
    "/v1/datasets/{dataset_id}/preview",
    tags=["datasets"],
    summary="Show a data set's first rows",
    response_model=Preview,
    responses=problems(404),
)
async def preview_dataset(
    request: Request, dataset_id: DatasetId, query: Annotated[PreviewQuery, Query()]
) -> Response:
    call = Previewing(owner=owner_of(request), dataset_id=dataset_id, query=query)
    return await respond_apart(request, call)


@router.get(
    "/v1/jobs/{job_id}/pair",
    tags=["jobs"],
    summary="Give the rows behind a pair, for a plot",
    response_model=Pair,
    responses=problems(404, 409),
)
async def get_job_pair(
    request: Request, job_id: JobId, query: Annotated[PairQuery, Query()]
) -> Response:
    return await respond_apart(
        request, Pairing(owner=owner_of(request), job_id=job_id, query=query)
    )


@router.post(
    "/v1/knowledge",
    tags=["graphs"],
    summary="Read a knowledge file",
    response_model=Knowledge,
    responses=problems(400, 413),
    openapi_extra={"requestBody": _KNOWLEDGE_BODY},
)
async def read_knowledge_file(request: Request) -> Response:
    """Nothing is stored. The answer can be sent as a request's `knowledge`."""
    async with received(request, "file", _MOST_KNOWLEDGE_BYTES) as spool:
        return await respond_apart(request, KnowledgeReading(), await spool.as_file())
