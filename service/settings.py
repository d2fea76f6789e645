"""Settings of the API and of `sepset serve`. Each is a `SEPSET_*` environment variable."""

from functools import cache
from pathlib import Path

from platformdirs import user_data_path
from pydantic import ByteSize, Field, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

from core.runtime.limits import MB
from core.runtime.machine import usable_memory
from workers.settings import CommaSeparated


class ServiceSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SEPSET_", frozen=True, hide_input_in_errors=True)

    cors_origins: CommaSeparated = []
    webhook_hosts: CommaSeparated = []
    max_body_bytes: PositiveInt = 64 * MB
    max_graph_seconds: PositiveFloat = 10
    max_parse_seconds: PositiveFloat = 120
    client_timeout_seconds: PositiveFloat = 20
    data_dir: Path = user_data_path("sepset")
    store_bytes: ByteSize = Field(default_factory=lambda: ByteSize(usable_memory() // 2), gt=0)


@cache
def service_settings() -> ServiceSettings:
    return ServiceSettings()
