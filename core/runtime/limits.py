"""Limits on the size of an analysis. They travel in `Context`."""

from pydantic import BaseModel, PositiveInt

MB = 2**20


class Limits(BaseModel, frozen=True):
    max_upload_bytes: PositiveInt = 512 * MB
    max_variables: PositiveInt = 5_000
    max_levels: PositiveInt = 50
    max_resamples: PositiveInt = 10_000
    max_stack_bytes: PositiveInt = 2048 * MB
    max_statements: PositiveInt = 1_000_000
    max_listed: PositiveInt = 100


DEFAULT_LIMITS = Limits()
