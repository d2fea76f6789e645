"""The limits that the operator set. Only entry points read them, and hand them on."""

from functools import cache

from pydantic_settings import BaseSettings, SettingsConfigDict

from core.runtime.limits import Limits


class LimitSettings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="SEPSET_", frozen=True)


@cache
def configured_limits() -> Limits:
    return LimitSettings()
