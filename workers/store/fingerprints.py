"""What tells whether two requests under one idempotency key are the same."""

import hashlib
import json
from functools import cache
from importlib.resources import files
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json


def fingerprint(kind: str, request: BaseModel) -> str:
    """That of the request's meaning: not of its spacing, its order, or fields that it lacks."""
    document = request.model_dump(mode="json", exclude_defaults=True)
    return _digest(kind, json.dumps(document, sort_keys=True).encode())


def fingerprint_in_format_1(kind: str, request: BaseModel) -> str | None:
    """Format 1 stored a digest of all of its release's fields. None if it had not these."""
    try:
        return _digest(kind, to_json(_as_in_format_1(request)))
    except KeyError:
        return None


def _digest(kind: str, document: bytes) -> str:
    return hashlib.sha256(f"{kind} ".encode() + document).hexdigest()


def _as_in_format_1(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_as_in_format_1, value))
    if not isinstance(value, BaseModel):
        return value
    fields = _fields_in_format_1()[type(value).__name__]
    if unknown := value.model_fields_set - fields.keys():
        raise KeyError(unknown)
    return fields | {name: _as_in_format_1(getattr(value, name)) for name in value.model_fields_set}


@cache
def _fields_in_format_1() -> dict[str, dict[str, Any]]:
    """For each request model, its fields in order, with their defaults."""
    return dict(json.loads((files(__package__) / "requests_of_format_1.json").read_bytes()))
