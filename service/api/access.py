"""Who gets in: keys, and the rules that keep web pages away from a service that has none."""

import hmac
import re
from urllib.parse import urlsplit

from fastapi import Request
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from core.models.problems import Refused
from service.api.errors import problem_response
from service.api.listening import is_loopback
from service.settings import service_settings
from workers.keys import KEYLESS_OWNER, digest_of
from workers.settings import store_settings


def owner_of(request: Request) -> str:
    """What the caller's records are stored under. It is no key, so the store holds none."""
    owner: str = request.state.owner
    return owner


def _host_name(host_header: str) -> str:
    try:
        parts = urlsplit(f"//{host_header}")
    except ValueError:
        return ""
    return parts.hostname or "" if parts.netloc == host_header and "@" not in host_header else ""


def _is_same_origin(origin: str, host: str, headers: Headers) -> bool:
    """A proxy may change `Host` or drop its port, so the browser's own word is taken first."""
    if (site := headers.get("sec-fetch-site")) == "same-origin":
        return True
    port = "" if site else r"(:\d+)?"
    return bool(re.fullmatch(f"https?://{re.escape(host)}{port}", origin))


class Gate:
    """Refuses a request before any of its body is read."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._origins = service_settings().cors_origins
        self._owners = store_settings().owners

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            try:
                self._check_source(headers)
                if scope["path"].startswith("/v1/"):
                    scope["state"]["owner"] = self._authenticate(headers)
            except Refused as refused:
                return await problem_response(refused)(scope, receive, send)
        await self._app(scope, receive, send)

    def _check_source(self, headers: Headers) -> None:
        host, origin = headers.get("host", ""), headers.get("origin")
        # A page can point a name of its own at 127.0.0.1, and then counts as the same origin.
        if not self._owners and not is_loopback(_host_name(host)):
            message = "Without SEPSET_API_KEYS, the service answers only as localhost."
            raise Refused(403, "host_not_allowed", message)
        is_listed = origin in self._origins or "*" in self._origins
        if origin is not None and not is_listed and not _is_same_origin(origin, host, headers):
            message = "Pages of that origin may not call the service. See SEPSET_CORS_ORIGINS."
            raise Refused(403, "origin_not_allowed", message)

    def _authenticate(self, headers: Headers) -> str:
        if not self._owners:
            return KEYLESS_OWNER
        scheme, _, key = headers.get("authorization", "").partition(" ")
        # Digests have one length, and all are compared, so the time taken says nothing of a key.
        digest = digest_of(key.strip().encode("latin-1"))
        matches = [hmac.compare_digest(digest, known) for known in self._owners]
        if scheme.lower() != "bearer" or not any(matches):
            raise Refused(401, "unauthorized", "Send a valid key as `Authorization: Bearer KEY`.")
        return self._owners[digest]
