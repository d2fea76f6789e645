"""RFC 9457 problems: how an error looks on a response, and in a job that failed."""

from typing import Self

from pydantic import Field

from core.models.base import Model
from core.models.errors import SepsetError


class FieldError(Model):
    """One field of a request that was refused."""

    field: str = Field(description="Where it is.", examples=["input.matrix[0][2]"])
    message: str = Field(description="What is wrong with it.")


class Problem(Model):
    """An error, as RFC 9457 describes."""

    type: str = Field(description="The code as a URI.", examples=["urn:sepset:constant_columns"])
    title: str = Field(description="The code in words.")
    status: int = Field(description="The HTTP status that fits the error.", examples=[422])
    detail: str = Field(description="What happened, in plain words.")
    code: str = Field(description="A stable identifier.", examples=["constant_columns"])
    variables: list[str] = Field(default=[], description="The columns at fault.")
    errors: list[FieldError] = Field(default=[], description="The fields at fault.")

    @classmethod
    def of(cls, error: SepsetError) -> Self:
        return cls(
            type=f"urn:sepset:{error.code}",
            title=error.code.replace("_", " ").capitalize(),
            status=error.status,
            detail=error.message,
            code=error.code,
            variables=error.variables,
            errors=error.errors if isinstance(error, Refused) else [],
        )


class Refused(SepsetError):
    """A fault of the service's own making, with the status it answers."""

    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        variables: list[str] | None = None,
        errors: list[FieldError] | None = None,
    ) -> None:
        super().__init__(code, message, variables or ())
        self.status = status
        self.errors = errors or []


def internal_error() -> SepsetError:
    return SepsetError("internal_error", "sepset met a fault of its own. Its log says where.")
