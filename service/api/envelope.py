"""What surrounds every request: an id, protective headers, a log line and its metrics."""

import re
import secrets
import time

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core.models.problems import internal_error
from core.runtime.logs import log, log_fault
from service.api.errors import problem_response
from service.api.metrics import REQUEST_SECONDS, REQUESTS

_REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_PREFIX = re.compile(r"(/[\w~-][\w.~-]*)+", re.ASCII)
# The status logged for a client that hung up before any answer, as nginx has it.
_HUNG_UP = 499
# Pages set a policy of their own. Anything else, an SVG above all, is inert if opened directly.
_INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'"


def prefix_of(headers: Headers) -> str:
    """The path under which a proxy shows the service."""
    prefix = headers.get("x-forwarded-prefix", "").removesuffix("/")
    return prefix if _PREFIX.fullmatch(prefix) else ""


class Envelope:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began = time.perf_counter()
        asked = MutableHeaders(scope=scope)
        if len(preferences := asked.getlist("prefer")) > 1:
            asked["prefer"] = ", ".join(preferences)
        prefix, offered = prefix_of(asked), asked.get("x-request-id", "")
        request_id = offered if _REQUEST_ID.fullmatch(offered) else secrets.token_hex(8)
        status = 0

        async def send_stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                if prefix and "location" in headers:
                    headers["location"] = prefix + headers["location"]
                headers.append("X-Request-ID", request_id)
                headers.append("X-Content-Type-Options", "nosniff")
                headers.setdefault("Content-Security-Policy", _INERT)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        try:
            await self._app(scope, receive, send_stamped)
        except Exception:
            log_fault("request raised an exception", request_id=request_id)
            if not status:
                await problem_response(internal_error())(scope, receive, send_stamped)
        finally:
            _account(scope, request_id, status or _HUNG_UP, time.perf_counter() - began)


def _account(scope: Scope, request_id: str, status: int, seconds: float) -> None:
    # The route's pattern stands for the path, which like the query can hold anything.
    route = getattr(scope.get("route"), "path", "other")
    REQUESTS.labels(route, status).inc()
    REQUEST_SECONDS.labels(route).observe(seconds)
    if route.startswith("/v1/") or status in (401, 403):
        log(
            "request",
            request_id=request_id,
            method=scope["method"],
            route=route,
            status=status,
            seconds=round(seconds, 4),
            job_id=scope["state"].get("job_id"),
        )
