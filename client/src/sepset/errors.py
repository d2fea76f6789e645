"""What a call can raise. The class says what to do, and `code` what happened."""

from collections.abc import Iterable, Mapping
from typing import Any


class SepsetError(Exception):
    """`variables` names the columns at fault, and `fields` says what is wrong with each field."""

    def __init__(
        self,
        code: str,
        detail: str,
        variables: Iterable[str] = (),
        fields: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail
        self.variables = list(variables)
        self.fields = dict(fields or {})
        # The job that failed, or that was being waited for.
        self.job_id: str | None = None

    def __str__(self) -> str:
        return f"{self.detail} ({self.code})"


class InvalidInput(SepsetError, ValueError):
    """The data or the request must change."""


class NotFound(SepsetError, LookupError):
    """No such job, data set or label is stored for this key."""


class NotAllowed(SepsetError):
    """The key or the address is refused."""


class Unavailable(SepsetError):
    """The service cannot be reached or is full, and trying again did not help."""


class JobFailed(SepsetError):
    """The job ran out of time or memory, or met a fault of the service's own."""


class JobCancelled(SepsetError):
    """Someone cancelled the job."""


_BY_STATUS: dict[int, type[SepsetError]] = {
    **dict.fromkeys((400, 409, 413, 415, 422), InvalidInput),
    **dict.fromkeys((401, 403), NotAllowed),
    **dict.fromkeys((429, 502, 503, 504), Unavailable),
    404: NotFound,
}


def error_of(problem: Mapping[str, Any], otherwise: type[SepsetError]) -> SepsetError:
    """The exception for an RFC 9457 problem."""
    fields = {fault["field"]: fault["message"] for fault in problem.get("errors", ())}
    kind = _BY_STATUS.get(problem["status"], otherwise)
    return kind(problem["code"], problem["detail"], problem.get("variables", ()), fields)
