"""Settings that APIs and workers share. Each is a `SEPSET_*` environment variable."""

from functools import cache
from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

from core.runtime.limits import MB


class StoreSettings(BaseSettings):
    # A URL may hold a password, so a refused value is never echoed.
    model_config = SettingsConfigDict(env_prefix="SEPSET_", frozen=True, hide_input_in_errors=True)

    redis_url: str = Field("redis://127.0.0.1:6379/0", pattern="^(rediss?|unix)://", repr=False)
    redis_timeout_seconds: PositiveFloat = 3
    retention_seconds: PositiveFloat = 30 * 86400
    lease_seconds: float = Field(15, ge=1)
    drain_seconds: NonNegativeFloat = 5
    max_unfinished_jobs: PositiveInt = 10_000
    # Redis takes no value over 512 MB.
    max_result_bytes: int = Field(256 * MB, gt=0, le=500 * MB)
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"


@cache
def store_settings() -> StoreSettings:
    return StoreSettings()
