"""Who gets in: keys, and the rules that keep web pages away from a service that has none."""

import hashlib
import hmac
from urllib.parse import urlsplit

from fastapi import Request
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from core.models.problems import Refused
from service.api.errors import problem_response
from service.api.listening import is_loopback
from service.settings import service_settings

# Everything stored without a key belongs to this one owner.
_KEYLESS_OWNER = "local"


def owner_of(request: Request) -> str:
    """What the caller's records are stored under. It is a hash, so the store holds no key."""
    owner: str = request.state.owner
    return owner


def _host_name(host_header: str) -> str:
    try:
        parts = urlsplit(f"//{host_header}")
    except ValueError:
        return ""
    return parts.hostname or "" if parts.netloc == host_header and "@" not in host_header else ""


class Gate:
    """Refuses a request before any of its body is read."""

    def __init__(self, app: ASGIApp) -> None:
        settings = service_settings()
        self._app = app
        self._origins = settings.cors_origins
        self._digests = [hashlib.sha256(key.encode()).digest() for key in settings.api_keys]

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
        if not self._digests and not is_loopback(_host_name(host)):
            message = "Without SEPSET_API_KEYS, the service answers only as localhost."
            raise Refused(403, "host_not_allowed", message)
        allowed = (None, f"http://{host}", f"https://{host}", *self._origins)
        if origin not in allowed and "*" not in self._origins:
            message = "Pages of that origin may not call the service. See SEPSET_CORS_ORIGINS."
            raise Refused(403, "origin_not_allowed", message)

    def _authenticate(self, headers: Headers) -> str:
        if not self._digests:
            return _KEYLESS_OWNER
        scheme, _, key = headers.get("authorization", "").partition(" ")
        # Digests have one length, and all are compared, so the time taken says nothing of a key.
        digest = hashlib.sha256(key.strip().encode("latin-1")).digest()
        matches = [hmac.compare_digest(digest, known) for known in self._digests]
        if scheme.lower() != "bearer" or not any(matches):
            raise Refused(401, "unauthorized", "Send a valid key as `Authorization: Bearer KEY`.")
        return digest.hex()[:32]
