"""JSON to request models, with errors that name the fields as the user wrote them."""

import codecs
from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails, from_json

from core.models.problems import FieldError, Refused
from core.runtime.settings import configured_limits

Request = TypeVar("Request", bound=BaseModel)

_MOST_LISTED = 20
_MOST_IN_DETAIL = 3
# Describing an error takes a kilobyte, and a body can hold millions of them.
_MOST_DESCRIBED = 100_000


def without_byte_order_mark(body: bytes) -> bytes:
    return body.removeprefix(codecs.BOM_UTF8)


def parse_request(model: type[Request], body: bytes) -> Request:
    try:
        return model.model_validate_json(body, context=configured_limits())
    except ValidationError as error:
        if error.error_count() > _MOST_DESCRIBED:
            message = f"{error.error_count():,} values are not of the type that their field takes."
            raise Refused(422, "invalid_request", message) from None
        faults = error.errors(include_url=False, include_input=False)
    if faults[0]["type"] == "json_invalid":
        raise Refused(422, "invalid_json", f"{faults[0]['msg']}.")
    document = from_json(body)
    described = [_describe(fault, document) for fault in faults[:_MOST_LISTED]]
    raise invalid_fields(described, len(faults))


def invalid_fields(faults: Sequence[FieldError], count: int) -> Refused:
    detail = " ".join(f"{fault.field}: {fault.message}." for fault in faults[:_MOST_IN_DETAIL])
    if count > _MOST_IN_DETAIL:
        detail += f" And {count - _MOST_IN_DETAIL:,} more."
    return Refused(422, "invalid_request", detail, errors=list(faults[:_MOST_LISTED]))


def _describe(fault: ErrorDetails, document: Any) -> FieldError:
    """Pydantic's location also names branches of unions; keep the steps that are in the JSON."""
    field, steps = "", fault["loc"]
    for position, step in enumerate(steps, 1):
        if isinstance(document, list) and isinstance(step, int) and step < len(document):
            field, document = f"{field}[{step}]", document[step]
        elif isinstance(document, dict) and step in document:
            field, document = f"{field}.{step}", document[step]
        elif fault["type"] == "missing" and position == len(steps):
            field = f"{field}.{step}"
    return FieldError(field=field.removeprefix(".")[:200] or "body", message=_wording(fault)[:500])


def _wording(fault: ErrorDetails) -> str:
    """Pydantic's, except where that speaks of its own workings."""
    context = fault.get("ctx", {})
    tag = str(context.get("discriminator")).strip("'")
    match fault["type"]:
        case "extra_forbidden":
            return "Unknown field"
        case "union_tag_not_found":
            return f"`{tag}` is missing"
        case "union_tag_invalid":
            return f"`{tag}` should be one of {context['expected_tags']}"
    message = fault["msg"].removeprefix("Value error, ")
    return message[:1].upper() + message[1:]
