"""From a file and the command's options to a request."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from core.analysis.definition import Analysis
from core.analysis.registry import ANALYSES
from core.data.files import read_file
from core.data.table import Dataset
from core.errors import InvalidInput
from core.models.datasets import ReadOptions
from service.validation import parse_request, without_byte_order_mark

# The id of FILE itself, when it is a data file.
_THE_FILE = "FILE"


@dataclass
class FileDatasets:
    """Data sets whose ids are paths, from the folder of `file`."""

    file: Path
    options: ReadOptions
    held: dict[str, Dataset] = field(default_factory=dict)

    def load(self, dataset_id: str) -> Dataset:
        if dataset_id not in self.held:
            path = self.file if dataset_id == _THE_FILE else self.file.parent / dataset_id
            self.held[dataset_id], _ = read_file(path, self.options)
        return self.held[dataset_id]

    def save(self, dataset: Dataset) -> str:
        self.held["simulated"] = dataset
        return "simulated"


def read_document(file: Path) -> dict[str, Any]:
    """The JSON request that `file` holds, or one for the data that it holds."""
    if not file.is_file():
        raise InvalidInput("not_a_file", f"{file} is not a regular file.")
    with file.open("rb") as stream:
        opening = without_byte_order_mark(stream.read(1024)).lstrip()
    if file.suffix.lower() != ".json" and not opening.startswith(b"{"):
        return {"input": {"type": "dataset", "id": _THE_FILE}}
    try:
        document = json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InvalidInput("invalid_json", f"{file} is not valid JSON: {error}.") from None
    if not isinstance(document, dict):
        raise InvalidInput("invalid_json", f"{file} must hold one request, as a JSON object.")
    return document


def assignment(text: str) -> tuple[str, Any]:
    """`PATH=VALUE`, where a value that is not JSON is a string."""
    path, equals, value = text.partition("=")
    if not equals:
        raise InvalidInput("invalid_option", f"--set takes PATH=VALUE, not {text!r}.")
    try:
        return path, json.loads(value)
    except ValueError:
        return path, value


def change(document: dict[str, Any], changes: Mapping[str, Any]) -> None:
    """Set fields by their dotted paths. Naming another method drops the old one's options."""
    if any(path.startswith("method.") for path in changes):
        method = document.setdefault("method", {"name": "pc"})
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
    """The analysis named, or the first whose request best fits the document's fields."""
    if kind is not None:
        if kind not in ANALYSES:
            raise InvalidInput("invalid_option", f"--analysis is one of {', '.join(ANALYSES)}.")
        return ANALYSES[kind]

    def misfit(analysis: Analysis[Any, Any]) -> int:
        fields = analysis.request.model_fields
        required = {name for name, declared in fields.items() if declared.is_required()}
        return len(document.keys() - fields.keys()) + len(required - document.keys())

    return min(ANALYSES.values(), key=misfit)


def build_request(analysis: Analysis[Any, Any], document: Mapping[str, Any]) -> Any:
    return parse_request(analysis.request, json.dumps(document).encode())
