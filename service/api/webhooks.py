"""Delivering webhooks, as the Standard Webhooks specification describes.

The API does it on its event loop, so a slow receiver holds up no worker.
"""

import asyncio
import contextlib
import logging
import random
import ssl
from collections.abc import Iterator
from datetime import UTC, datetime
from http import HTTPStatus

import httpx
from pydantic_core import to_json
from standardwebhooks import Webhook

from core import __version__
from core.models.errors import InvalidInput
from core.runtime.logs import log, log_fault
from service.settings import service_settings
from workers.store import outbox
from workers.store.outbox import Delivery
from workers.store.refusals import StoreUnavailable

_PAUSES_SECONDS = (1, 5, 30, 120, 600, 1800, 2 * 3600, 5 * 3600, 10 * 3600, 24 * 3600)
_ANSWER_SECONDS = 15
_CLAIM_SECONDS = _ANSWER_SECONDS + 3
_POLL_SECONDS = 0.25
_MOST_AT_ONCE = 100
_USUAL_PORTS = {"http": 80, "https": 443}


def check_webhook(text: str) -> httpx.URL:
    """The URL, read by the library that will call it, if the operator lists its host."""
    try:
        url = httpx.URL(text)
        host = url.raw_host.decode().lower()
    except (httpx.InvalidURL, UnicodeError) as error:
        raise InvalidInput("invalid_webhook", f"`webhook` is not a URL: {error}") from None
    if url.scheme not in _USUAL_PORTS or not host or url.userinfo or (url.port or 0) > 65535:
        message = "`webhook` must be an http or https URL, with no user name or password."
        raise InvalidInput("invalid_webhook", message)
    bracketed = f"[{host}]" if ":" in host else host
    spellings = {host, bracketed, f"{bracketed}:{url.port or _USUAL_PORTS[url.scheme]}"}
    if spellings.isdisjoint(listed.lower() for listed in service_settings().webhook_hosts):
        message = f"Webhooks may not call {url.netloc.decode()!r}. See SEPSET_WEBHOOK_HOSTS."
        raise InvalidInput("webhook_not_allowed", message)
    return url


async def deliver_webhooks() -> None:
    """Empty the outbox, for as long as the API runs."""
    if not service_settings().webhook_hosts:
        return
    # A bare transport follows no redirect, keeps no cookie and logs no URL.
    transport = httpx.AsyncHTTPTransport(verify=ssl.create_default_context())
    running: set[asyncio.Task[None]] = set()
    async with transport, asyncio.TaskGroup() as group:
        while True:
            with _surviving():
                for delivery in await outbox.claim(_MOST_AT_ONCE - len(running), _CLAIM_SECONDS):
                    task = group.create_task(_attempt(delivery, transport))
                    running.add(task)
                    task.add_done_callback(running.discard)
            await asyncio.sleep(_POLL_SECONDS)


@contextlib.contextmanager
def _surviving() -> Iterator[None]:
    """Whatever goes wrong, the deliveries are still in the outbox, and fall due again."""
    try:
        yield
    except StoreUnavailable:
        pass
    except Exception:
        log_fault("delivering webhooks raised an exception")


async def _attempt(delivery: Delivery, transport: httpx.AsyncHTTPTransport) -> None:
    with _surviving():
        status, reason = 0, None
        try:
            status = await _post(delivery, transport)
        except (httpx.HTTPError, TimeoutError, InvalidInput) as error:
            reason = type(error).__name__
        if httpx.codes.is_success(status):
            return await delivery.close("delivered")
        log("webhook failed", logging.WARNING, job_id=delivery.job.id, reason=reason or status)
        if status == HTTPStatus.GONE or delivery.failures >= len(_PAUSES_SECONDS):
            return await delivery.close("abandoned")
        await delivery.postpone(_PAUSES_SECONDS[delivery.failures] * random.uniform(0.9, 1.1))


async def _post(delivery: Delivery, transport: httpx.AsyncHTTPTransport) -> int:
    """The status of the receiver's answer, whose body is left unread."""
    job, sent_at = delivery.job, datetime.now(UTC)
    body = to_json({"type": f"job.{job.status}", "timestamp": job.finished_at, "data": job})
    message_id, signer = f"msg_{job.id}", Webhook(await outbox.secret_of(delivery.owner))
    headers = {
        "content-type": "application/json",
        "user-agent": f"sepset/{__version__}",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(sent_at.timestamp())),
        "webhook-signature": signer.sign(message_id, sent_at, body.decode()),
    }
    # The operator's list may have changed since the job was accepted.
    request = httpx.Request("POST", check_webhook(delivery.url), headers=headers, content=body)
    async with asyncio.timeout(_ANSWER_SECONDS):
        response = await transport.handle_async_request(request)
        await response.aclose()
    return response.status_code
