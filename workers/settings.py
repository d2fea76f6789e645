"""Settings that APIs and workers share. Each is a `SEPSET_*` environment variable."""

from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import unquote

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from workers.keys import read_entry


def _split_at_commas(text: str | list[str]) -> list[str]:
    items = text.split(",") if isinstance(text, str) else text
    return [item.strip() for item in items if item.strip()]


CommaSeparated = Annotated[list[str], NoDecode, BeforeValidator(_split_at_commas)]


class StoreSettings(BaseSettings):
    # A URL may hold a password, so a refused value is never echoed.
    model_config = SettingsConfigDict(env_prefix="SEPSET_", frozen=True, hide_input_in_errors=True)

    redis_url: str = Field("redis://127.0.0.1:6379/0", pattern="^(rediss?|unix)://", repr=False)
    redis_timeout_seconds: PositiveFloat = 3
    # Where Redis keeps its files, if that is on this machine: new work stops before its disk fills.
    redis_dir: Path | None = None
    storage_url: str = Field("", pattern="^(file:///|s3://.|$)", repr=False)
    api_keys: CommaSeparated = Field([], repr=False)
    retention_seconds: PositiveFloat = 30 * 86400
    lease_seconds: float = Field(15, ge=1)
    drain_seconds: NonNegativeFloat = 5
    max_unfinished_jobs: PositiveInt = 10_000

    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"

    @field_validator("api_keys")
    @classmethod
    def _check_keys(cls, entries: list[str]) -> list[str]:
        pairs = set(map(read_entry, entries))
        if len(dict(pairs)) < len(pairs):
            raise ValueError("A key is listed under two owners")
        return entries

    @cached_property
    def owners(self) -> dict[bytes, str]:
        """By the digest of each key."""
        return dict(map(read_entry, self.api_keys))

    @cached_property
    def storage_folder(self) -> Path | None:
        path = self.storage_url.removeprefix("file://")
        return None if path == self.storage_url else Path(unquote(path))


@cache
def store_settings() -> StoreSettings:
    return StoreSettings()
