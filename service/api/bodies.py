"""Request bodies: counted as they stream in, and left unparsed for the route to place."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import Body, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, WrapValidator
from starlette.types import Message, Receive

from core.models.errors import TooLarge
from core.models.problems import Refused
from core.runtime.limits import MB
from service.settings import service_settings
from service.validation import without_byte_order_mark


def limited_receive(request: Request, what: str, most: int, framing: int = 0) -> Receive:
    """The request's `receive`, refusing more than `most` bytes plus an allowance for `framing`."""
    size = f"{most / MB:g} MB" if most % MB == 0 else f"{most:,} bytes"
    too_large = "body_too_large", f"The {what} is past the limit of {size}."
    if int(request.headers.get("content-length", 0)) > most + framing:
        raise TooLarge(*too_large)
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > most + framing:
            raise TooLarge(*too_large)
        return message

    return receive


def media_type_of(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def unparsed(model: type[BaseModel]) -> Any:
    """The type of a `JsonRoute`'s body: documented as `model`, and delivered as bytes."""
    return Annotated[model, WrapValidator(lambda body, _validate: body), Body()]


class _UnparsedRequest(Request):
    async def json(self) -> bytes:
        return without_byte_order_mark(await self.body())


class JsonRoute(APIRoute):
    """FastAPI would parse the body on the event loop, which a large one would stall for seconds."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_unparsed(request: Request) -> Response:
            if media_type_of(request) not in ("", "application/json"):
                message = "Send the body as JSON, with `Content-Type: application/json`."
                raise Refused(415, "unsupported_media_type", message)
            receive = limited_receive(request, "JSON body", service_settings().max_body_bytes)
            return await handle(_UnparsedRequest(request.scope, receive))

        return handle_unparsed
