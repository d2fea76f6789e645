"""What FastAPI cannot put in the OpenAPI document by itself, or client generators trip over."""

from typing import Any

from service.api.errors import PROBLEM_MEDIA_TYPE

# Client generators apply a stream's schema to its whole text, and validators to each event.
_EVENTS = {
    "anyOf": [
        {"type": "string"},
        {
            "title": "Event",
            "type": "object",
            "properties": {"data": {"type": "string"}, "event": {"type": "string"}},
            "required": ["data"],
        },
    ]
}


def complete(document: dict[str, Any]) -> dict[str, Any]:
    components = document["components"]
    components["securitySchemes"] = {
        "key": {"type": "http", "scheme": "bearer", "description": "One of SEPSET_API_KEYS."}
    }
    for name, schema in components["schemas"].items():
        # A model of both requests and results has two schemas, and classes are named by title.
        if name.endswith("-Output"):
            schema["title"] += "Output"
        for field in schema.get("properties", {}).values():
            _constants_as_enums(field)
    for path, operations in document["paths"].items():
        for operation in operations.values():
            if path.startswith("/v1/"):
                operation["security"] = [{"key": []}, {}]
            for status, response in operation["responses"].items():
                _complete_response(int(status), response.get("content", {}))
    return document


def _constants_as_enums(schema: dict[str, Any]) -> None:
    """Given a number or a constant, openapi-python-client refuses every number."""
    for branch in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        if "const" in branch:
            branch["enum"] = [branch.pop("const")]
        _constants_as_enums(branch)


def _complete_response(status: int, content: dict[str, Any]) -> None:
    if status >= 400:
        _, content[PROBLEM_MEDIA_TYPE] = content.popitem()
    elif "text/event-stream" in content:
        # FastAPI describes events with `itemSchema`, which OpenAPI 3.1 does not have.
        content["text/event-stream"] = {"schema": _EVENTS}
