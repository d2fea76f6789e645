"""Limits on the size of an analysis. Each is a `SEPSET_*` setting."""

from functools import cache

from pydantic import PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

MB = 2**20


class Limits(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SEPSET_", frozen=True)

    max_upload_bytes: PositiveInt = 512 * MB
    max_variables: PositiveInt = 5_000
    max_levels: PositiveInt = 50
    max_resamples: PositiveInt = 10_000
    max_stack_bytes: PositiveInt = 2048 * MB
    max_statements: PositiveInt = 1_000_000
    max_listed: PositiveInt = 100


@cache
def limits() -> Limits:
    return Limits()
