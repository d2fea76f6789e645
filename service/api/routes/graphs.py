"""`POST /v1/graphs/{name}` for each graph operation, and a job's graph as a file."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field
from pydantic_core import from_json, to_json

from core.analysis.graph_operations import GRAPH_OPERATIONS
from core.analysis.registry import ANALYSES
from core.io.export import export_graph, figure_for
from core.models.base import Model
from core.models.figures import Figure
from core.models.graph_operations import ExportFormat
from core.models.problems import FieldError
from core.runtime.context import Context
from core.runtime.settings import configured_limits
from service.api.access import owner_of
from service.api.bodies import JsonRoute, unparsed
from service.api.errors import problems
from service.api.isolation import Call, Reply
from service.api.replies import respond_apart
from service.api.routes.jobs import JobId
from service.validation import invalid_fields, parse_request
from workers.store import jobs

router = APIRouter(tags=["graphs"], route_class=JsonRoute)

FILE_RESPONSE = {
    "description": "The file, with the media type of its format.",
    "content": {
        media_type: {"schema": {"type": "string", "format": "binary"}}
        for media_type in ("application/octet-stream", "*/*")
    },
}


class GraphCall(Call):
    name: str

    def perform(self, body: bytes) -> Reply:
        operation = GRAPH_OPERATIONS[self.name]
        request = parse_request(operation.request, body)
        context = Context(cores=lambda: 1, limits=configured_limits())
        return Reply.of(operation.run(request, context))


class FigureQuery(BaseModel):
    """How to draw a result's graph. A panel's own parameters are passed over."""

    labels: str | None = Field(
        None, description='Names to show, as JSON: `{"MATH": "Mathematics"}`.'
    )
    tiers: str | None = Field(
        None,
        description='Rows, as JSON: `[["A", "B"], ["C"]]`. By default, the knowledge\'s tiers.',
    )
    numbers: bool | None = Field(None, description="Whether to write each strength or share.")
    legend: bool = Field(True, description="Whether to explain colours, widths and marks.")

    def figure(self) -> Figure:
        given = self.model_dump(include=set(Figure.model_fields), exclude_none=True)
        for name in given.keys() & {"labels", "tiers"}:
            try:
                given[name] = from_json(given[name])
            except ValueError as error:
                fault = FieldError(field=name, message=f"Not valid JSON: {error}")
                raise invalid_fields([fault], 1) from None
        return parse_request(Figure, to_json(given))


class GraphQuery(FigureQuery):
    """Which of a result's graphs to export, and how."""

    format: ExportFormat = Field("svg", description="The file's format.")
    which: str | None = Field(
        None,
        max_length=100,
        description="`graph` or `consensus` of a bootstrap; a method's name or its place, "
        "from 0, in a comparison. By default, the first.",
    )


class ResultExport(Call):
    owner: str
    job_id: str
    query: GraphQuery

    def perform(self, body: bytes) -> Reply:
        job = jobs.get(self.owner, self.job_id)
        result = job.opened()
        graph = ANALYSES[job.summary.kind].graph_in(result, self.query.which)
        figure = figure_for(result, graph, self.query.figure())
        return Reply.of(export_graph(graph, self.query.format, figure))


def _endpoint(name: str) -> Callable[..., Any]:
    async def operate(
        request: Request,
        body: unparsed(GRAPH_OPERATIONS[name].request),  # type: ignore[valid-type]
    ) -> Response:
        return await respond_apart(request, GraphCall(name=name), body)

    return operate


for _name, _operation in GRAPH_OPERATIONS.items():
    _answer: dict[str, Any] = (
        {"response_model": _operation.result, "responses": problems(400, 413, 415)}
        if issubclass(_operation.result, Model)
        else {
            "response_class": Response,
            "responses": {200: FILE_RESPONSE, **problems(400, 413, 415)},
        }
    )
    router.add_api_route(
        f"/v1/graphs/{_name}",
        _endpoint(_name),
        methods=["POST"],
        name=f"graph_{_name}",
        summary=_operation.summary,
        **_answer,
    )


@router.get(
    "/v1/jobs/{job_id}/graph",
    summary="Export a graph of a job's result",
    response_class=Response,
    responses={200: FILE_RESPONSE, **problems(404, 409)},
)
async def get_job_graph(
    request: Request, job_id: JobId, query: Annotated[GraphQuery, Query()]
) -> Response:
    call = ResultExport(owner=owner_of(request), job_id=job_id, query=query)
    return await respond_apart(request, call)
