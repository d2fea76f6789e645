"""The exception tree. Every fault a user can cause has a stable code."""

from collections.abc import Iterable


class SepsetError(Exception):
    """A fault with a message fit for users; `variables` names the columns at fault."""

    status = 500

    def __init__(self, code: str, message: str, variables: Iterable[str] = ()) -> None:
        self.code = code
        self.message = message
        self.variables = list(variables)
        super().__init__(code, message, self.variables)

    def __str__(self) -> str:
        return self.message


class InvalidInput(SepsetError):
    """The request is well formed, but cannot be analysed as it stands."""

    status = 422


class TooLarge(SepsetError):
    """A body or file is past its limit in bytes."""

    status = 413


class NotFound(SepsetError):
    """Nothing is stored under that id for this caller."""

    status = 404


class Stopped(Exception):
    """The stop flag was raised, so the work was abandoned."""


def quoted(names: Iterable[str], most: int = 8) -> str:
    """Names for a message: 'A', 'B' and 3 more."""
    names = list(names)
    shown = ", ".join(repr(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
