"""Request bodies: counted as they stream in, and left unparsed for the route to place."""

from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import IO, Annotated, Any

from fastapi import Body, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, WrapValidator

from core.models.errors import TooLarge
from core.models.problems import Refused
from core.runtime.limits import MB
from service.api.access import owner_of
from service.api.spool import Spool
from service.settings import service_settings

# A light body's bytes, or the file that holds a larger one.
Payload = bytes | IO[bytes]


@asynccontextmanager
async def received(
    request: Request, what: str, most: int, framing: int = 0
) -> AsyncIterator[Spool]:
    """The body, refused if it has more than `most` bytes plus an allowance for `framing`."""
    size = f"{most / MB:g} MB" if most % MB == 0 else f"{most:,} bytes"
    too_large = "body_too_large", f"The {what} is past the limit of {size}."
    if int(request.headers.get("content-length", 0)) > most + framing:
        raise TooLarge(*too_large)
    with Spool(owner_of(request)) as spool:
        async for piece in request.stream():
            if len(spool) + len(piece) > most + framing:
                raise TooLarge(*too_large)
            await spool.add(piece)
        yield spool


def media_type_of(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def unparsed(model: type[BaseModel]) -> Any:
    """The type of a `JsonRoute`'s body: documented as `model`, and delivered as a `Payload`."""
    return Annotated[model, WrapValidator(lambda body, _validate: body), Body()]


class _UnparsedRequest(Request):
    payload: Payload

    async def body(self) -> Any:
        return self.payload

    json = body


class JsonRoute(APIRoute):
    """FastAPI would parse the body on the event loop, which a large one would stall for seconds."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_unparsed(request: Request) -> Response:
            if media_type_of(request) not in ("", "application/json"):
                message = "Send the body as JSON, with `Content-Type: application/json`."
                raise Refused(415, "unsupported_media_type", message)
            async with received(request, "JSON body", service_settings().max_body_bytes) as spool:
                unparsed = _UnparsedRequest(request.scope, request.receive)
                unparsed.payload = await spool.content()
                return await handle(unparsed)

        return handle_unparsed
