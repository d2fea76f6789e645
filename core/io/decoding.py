"""Bytes as text, for every file that a user gives."""

import codecs
from typing import NamedTuple

from charset_normalizer import from_bytes

from core.models.errors import InvalidInput

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(data: bytes) -> Decoded:
    # With no sample to judge, the first encoding that fits is taken. A table is not prose, and a
    # guess by language misreads even valid UTF-8.
    match = from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None:
        message = "The file is not text in UTF-8, UTF-16 or Windows-1252, nor a known format."
        raise InvalidInput("unsupported_format", message)
    return Decoded(str(match), codecs.lookup(match.encoding).name)
