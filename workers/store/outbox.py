"""Webhooks that are still to be delivered. A job's end puts them here, in the same step."""

import base64
import secrets
from typing import Literal, NamedTuple

from workers.store.connection import store
from workers.store.jobs import JobSummary


class Delivery(NamedTuple):
    owner: str
    url: str
    failures: int
    job: JobSummary

    async def postpone(self, seconds: float) -> None:
        await store().call_async("postpone_delivery", self.job.id, seconds)

    async def close(self, status: Literal["delivered", "abandoned"]) -> None:
        await store().call_async("close_delivery", self.job.id, status)


async def claim(most: int, seconds: float) -> list[Delivery]:
    """Deliveries that are due. Each is due again after `seconds`, unless it is settled by then."""
    return [
        Delivery(owner.decode(), url.decode(), int(failures), JobSummary.from_store(job))
        for owner, url, failures, job in await store().call_async("claim_deliveries", most, seconds)
    ]


async def secret_of(owner: str) -> str:
    """Each owner has a secret of their own, so none can forge another's webhooks."""
    fresh = b"whsec_" + base64.b64encode(secrets.token_bytes(32))
    secret: bytes = await store().call_async("webhook_secret", owner, fresh)
    return secret.decode()
