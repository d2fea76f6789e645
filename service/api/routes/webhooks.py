"""What a receiver of webhooks needs."""

from fastapi import APIRouter, Request
from pydantic import Field

from core.models.base import Model
from service.api.access import owner_of
from workers.store import outbox

router = APIRouter(tags=["jobs"])


class WebhookSecret(Model):
    """What signs the webhooks of this key's jobs."""

    secret: str = Field(description="For any Standard Webhooks library. It does not change.")


@router.get("/v1/webhooks/secret", summary="Read the secret that signs your webhooks")
async def get_webhook_secret(request: Request) -> WebhookSecret:
    return WebhookSecret(secret=await outbox.secret_of(owner_of(request)))
