"""Limits on what a file may unpack to."""

from collections.abc import Iterator
from typing import Protocol

from core.models.errors import InvalidInput, TooLarge
from core.runtime.limits import MB, Limits

# A request chooses its variables among the columns, so a file may hold many more.
_COLUMNS_FOR_VARIABLE = 20
_FEWEST_ALLOWED = 500


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def check_bytes(size: int, limits: Limits) -> None:
    if size > (most := limits.max_upload_bytes):
        message = f"The file, unpacked, is larger than the limit of {most / MB:g} MB."
        raise TooLarge("file_too_large", message)


def check_columns(columns: int, limits: Limits) -> None:
    most = max(_COLUMNS_FOR_VARIABLE * limits.max_variables, _FEWEST_ALLOWED + limits.max_variables)
    if columns > most:
        message = f"The file has {columns:,} columns; the limit is {most:,}."
        raise InvalidInput("too_many_variables", message)


def check_shape(rows: int, columns: int, limits: Limits) -> None:
    """For formats that state their shape: a cell unpacks to eight bytes."""
    check_columns(columns, limits)
    check_bytes(8 * rows * columns, limits)


def check_text_shape(lines: int, columns: int, limits: Limits) -> None:
    """Short or empty cells take many times their text, and each line's number is kept too."""
    if 8 * lines * (columns + 1) > (most := 2 * limits.max_upload_bytes):
        message = (
            f"The table, of {lines:,} lines by {columns:,} columns, would take more than the "
            f"limit of {most / MB:g} MB in memory."
        )
        raise TooLarge("file_too_large", message)


def counted(stream: Readable, limits: Limits) -> Iterator[bytes]:
    """A stream's pieces, as far as the limit. The size that an archive declares can be false."""
    size = 0
    while piece := stream.read(MB):
        size += len(piece)
        check_bytes(size, limits)
        yield piece
