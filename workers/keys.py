"""API keys, and the owners that their jobs and data sets are stored under."""

import hashlib
import re

# Everything stored without a key belongs to this one owner.
KEYLESS_OWNER = "local"

_NAMED = re.compile(r"(\S+)\s+as\s+(.*)", re.DOTALL)
_OWNER = re.compile(r"[\w.-]{1,64}", re.ASCII)


def digest_of(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()


def read_entry(entry: str) -> tuple[bytes, str]:
    """The digest and the owner of `KEY as OWNER`. A plain key is an owner, named by its hash."""
    named = _NAMED.fullmatch(entry)
    digest = digest_of((named[1] if named else entry).encode())
    if named and not _OWNER.fullmatch(named[2]):
        raise ValueError("An owner's name is up to 64 letters, digits, dots, dashes or underscores")
    return digest, named[2] if named else digest.hex()[:32]
