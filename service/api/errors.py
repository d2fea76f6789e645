"""Every error leaves as an RFC 9457 problem."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from core.models.errors import SepsetError
from core.models.problems import FieldError, Problem, Refused
from service.validation import invalid_fields

PROBLEM_MEDIA_TYPE = "application/problem+json"

_RETRY_AFTER = {"Retry-After": "2"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: _RETRY_AFTER, 503: _RETRY_AFTER}
_MEANINGS = {
    400: "The body is cut short or badly framed.",
    401: "The key is missing or wrong.",
    403: "The Host or Origin is not allowed.",
    404: "Nothing is stored under that id for this key.",
    409: "The job has no result, or its request was not kept.",
    413: "The body is past its limit.",
    415: "The body is not JSON.",
    422: "The request cannot be carried out as it stands.",
    429: "This key has too many unfinished jobs, or too many bytes in transit.",
    503: "The service cannot do this now. `Retry-After` says when to try again.",
}


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's error responses, for the OpenAPI document."""
    return {status: {"model": Problem, "description": _MEANINGS[status]} for status in statuses}


def problem_response(error: SepsetError) -> Response:
    content = Problem.of(error).model_dump_json()
    return Response(content, error.status, _HEADERS.get(error.status), PROBLEM_MEDIA_TYPE)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(SepsetError)
    async def ours(_: Request, error: SepsetError) -> Response:
        return problem_response(error)

    @app.exception_handler(RequestValidationError)
    async def parameters(_: Request, error: RequestValidationError) -> Response:
        faults = [
            FieldError(field=".".join(map(str, fault["loc"][1:])) or "body", message=fault["msg"])
            for fault in error.errors()
        ]
        return problem_response(invalid_fields(faults, len(faults)))

    @app.exception_handler(HTTPException)
    async def routing(_: Request, error: HTTPException) -> Response:
        # FastAPI wraps whatever is raised while it reads a body.
        if isinstance(error.__cause__, SepsetError):
            return problem_response(error.__cause__)
        code = HTTPStatus(error.status_code).name.lower()
        response = problem_response(Refused(error.status_code, code, str(error.detail)))
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(ClientDisconnect)
    async def cut_short(*_: object) -> Response:
        return problem_response(Refused(400, "bad_request", "The body was cut short."))
