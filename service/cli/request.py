"""From a file and the command's options to a request."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from core.analysis.discover import DISCOVER
from core.io.decoding import decode
from core.models.base import Model
from core.models.datasets import ReadOptions
from core.models.discovery import DiscoverRequest
from core.models.errors import InvalidInput, quoted
from core.models.figures import Figure
from core.models.inputs import DataInput
from core.runtime.definition import Analysis
from core.search.registry import SEARCHES
from service.cli.reading import THE_FILE, holds_request
from service.validation import parse_request
from service.wording import listed


def read_document(file: Path) -> dict[str, Any]:
    """The JSON request that `file` holds, or one for the data that it holds."""
    if holds_request(file):
        return _read_object(file)
    return {"input": {"type": "dataset", "id": THE_FILE}}


def read_graph(file: Path) -> Any:
    """The graph that a file holds: alone, in a result, or in a job."""
    found: Any = _read_object(file)
    for field_name in ("result", "graph"):
        if isinstance(found, dict):
            found = found.get(field_name, found)
    return found


def read_figure(text: str) -> Figure:
    if not text.lstrip().startswith("{"):
        text = json.dumps(_read_object(Path(text)))
    return parse_request(Figure, text.encode())


def _read_object(file: Path) -> dict[str, Any]:
    try:
        document = json.loads(decode(file.read_bytes()).text)
    except (ValueError, RecursionError) as error:
        raise InvalidInput("invalid_json", f"{file} is not valid JSON: {error}.") from None
    if not isinstance(document, dict):
        raise InvalidInput("invalid_json", f"{file} must hold one JSON object.")
    return document


def assignment(text: str) -> tuple[str, Any]:
    path, equals, value = text.partition("=")
    if not equals:
        raise InvalidInput("invalid_option", f"--set takes PATH=VALUE, not {text!r}.")
    return path, value_of(value)


def value_of(text: str) -> Any:
    """A value that is not JSON is a string."""
    try:
        return json.loads(text)
    except ValueError:
        return text


def change(document: dict[str, Any], changes: Mapping[str, Any]) -> None:
    """Set fields by their dotted paths. Naming another method drops the old one's options."""
    if any(path.startswith("method.") for path in changes):
        is_effect = "treatment" in document or "treatment" in changes
        method = document.setdefault("method", {"name": "boss" if is_effect else "pc"})
        if isinstance(method, str):
            method = document["method"] = {"name": method}
        name = changes.get("method.name")
        if name and isinstance(method, dict) and method.get("name") != name:
            method.clear()
    for path, value in changes.items():
        *parents, last = path.split(".")
        place = document
        for parent in parents:
            place = place.setdefault(parent, {})
            if not isinstance(place, dict):
                raise InvalidInput("invalid_option", f"{parent!r} in {path!r} is not an object.")
        place[last] = value


def choose_analysis(document: Mapping[str, Any], kind: str | None) -> Analysis[Any, Any]:
    """The analysis named, or else the first that takes all of the document's fields."""
    if kind is None and {"input"} <= document.keys() <= DISCOVER.request.model_fields.keys():
        # The usual case need not wait for the other analyses to load.
        return DISCOVER
    from core.analysis.registry import ANALYSES

    if kind is not None:
        if kind not in ANALYSES:
            raise InvalidInput("invalid_option", f"--analysis is one of {', '.join(ANALYSES)}.")
        return ANALYSES[kind]

    fields = {kind: analysis.request.model_fields for kind, analysis in ANALYSES.items()}
    # A field that no analysis takes is a slip, which validation will name.
    given = {name for name in document if any(name in taken for taken in fields.values())}
    for kind, taken in fields.items():
        needs_input = "input" in taken and not given & {"input", "job"}
        if given <= taken.keys() and not needs_input:
            return ANALYSES[kind]
    message = f"No analysis takes just {quoted(sorted(given))}. Name one with --analysis."
    raise InvalidInput("invalid_request", message)


def check_method_options(document: Mapping[str, Any], options: Mapping[str, str]) -> None:
    """`options` holds, for each path that the command line set, the option as it was typed."""
    method = document.get("method")
    if not isinstance(method, dict) or (name := str(method.get("name"))) not in SEARCHES:
        return
    for path, option in options.items():
        takers = [
            each
            for each, search in SEARCHES.items()
            if path in (f"method.{field}" for field in search.options.model_fields)
        ]
        if takers and name not in takers:
            message = f"{option} does not apply to the method {name}. It is for {listed(takers)}."
            raise InvalidInput("invalid_option", message)


def build_request(analysis: Analysis[Any, Any], document: Mapping[str, Any]) -> Any:
    return parse_request(analysis.request, json.dumps(document).encode())


def ask_for_fit(request: object) -> None:
    """A search's table says whether its graph fits the data."""
    if isinstance(request, DiscoverRequest) and isinstance(request.input, DataInput):
        request.include = list(dict.fromkeys([*request.include, "fit"]))


def as_repeatable(request: Model, file: Path) -> dict[str, Any]:
    """The request as a document that runs again from beside the data file."""
    document = request.model_dump(mode="json", exclude_unset=True)
    if (document.get("input") or {}).get("id") == THE_FILE:
        document["input"]["id"] = file.name
    return document


def origin_of(options: ReadOptions) -> str:
    """How to use that document, for a report."""
    origin = (
        "This was made with sepset run, which also takes the request as a file beside the data."
    )
    if given := options.model_dump(exclude_defaults=True):
        origin += f" The data file was read with the options {json.dumps(given)}."
    return origin
