"""Limits on the size of an analysis. They travel in `Context`."""

from pydantic import BaseModel, PositiveInt

from core.models.errors import InvalidInput

MB = 2**20


class Limits(BaseModel, frozen=True):
    max_upload_bytes: PositiveInt = 512 * MB
    max_result_bytes: PositiveInt = 256 * MB
    max_variables: PositiveInt = 5_000
    max_levels: PositiveInt = 100
    max_resamples: PositiveInt = 10_000
    max_stack_bytes: PositiveInt = 2048 * MB
    max_statements: PositiveInt = 1_000_000
    max_listed: PositiveInt = 100

    def check_result(self, size: float, advice: str) -> None:
        """Refuse an answer that has, or would have, about `size` bytes."""
        if size > (most := self.max_result_bytes):
            message = f"The answer would have about {size:,.0f} bytes; the limit is {most:,}."
            raise InvalidInput("result_too_large", f"{message} {advice}")


DEFAULT_LIMITS = Limits()
