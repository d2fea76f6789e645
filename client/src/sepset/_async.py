"""The client for asyncio."""

from typing import Any, Self

import httpx

from sepset._pictures import Pictures
from sepset._routes import Routes
from sepset._stored import Progress
from sepset._wire import AsyncWire

DEFAULT_URL = "http://localhost:8000"
RETRIES = 6
# The service may take two minutes to read a large file.
_TIMEOUT = httpx.Timeout(150, connect=5)


def http_options(url: str, key: str | None, given: dict[str, Any]) -> dict[str, Any]:
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    options = {"base_url": url, "timeout": _TIMEOUT} | given
    return options | {"headers": headers | dict(given.get("headers", {}))}


class AsyncClient(Routes):
    """The same calls as `Client`, to be awaited. Cancelling an analysis's task cancels its job."""

    def __init__(
        self,
        url: str = DEFAULT_URL,
        *,
        key: str | None = None,
        retries: int = RETRIES,
        progress: Progress = True,
        **httpx_options: Any,
    ) -> None:
        options = http_options(url, key, httpx_options)
        wire = AsyncWire(retries, **options)
        self.url, self._http = url, wire.http
        super().__init__(wire, Pictures(options), progress)

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
