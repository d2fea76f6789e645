"""Write `src/sepset/models.py` from the OpenAPI document. Run it with the checkout's `.venv`."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
MODELS = ROOT / "client/src/sepset/models.py"

_HEADER = '"""The service\'s models. client/generate.py writes this file: do not edit it."""'
_OPTIONS = """
    --input-file-type openapi --output-model-type pydantic_v2.BaseModel --target-python-version 3.11
    --base-class sepset._bases.Model --enum-field-as-literal all --collapse-root-models
    --strict-nullable --use-schema-description --use-field-description
    --use-inline-field-description --formatters builtin
"""
# Limits are the service's to check. Here each would wrap a plain value in a class of its own.
_LEFT_OUT = {
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength"),
    *("maxProperties", "propertyNames", "pattern", "title", "examples"),
}


def _plain(schema: Any) -> Any:
    if isinstance(schema, list):
        return list(map(_plain, schema))
    if not isinstance(schema, dict):
        return schema
    # A tuple needs its length, and its default would be written as a list.
    left_out = _LEFT_OUT | ({"default"} if "prefixItems" in schema else {"minItems", "maxItems"})
    return {
        word: {name: _plain(field) for name, field in value.items()}
        if word == "properties"
        else _plain(value)
        for word, value in schema.items()
        if word not in left_out and (word, value) != ("additionalProperties", False)
    }


def _bases(schemas: dict[str, Any]) -> dict[str, str]:
    """Graphs and jobs' results get the methods of their kind."""
    bases = {}
    for name, schema in schemas.items():
        fields = schema.get("properties", {})
        if {"nodes", "edges"} <= fields.keys():
            bases[name] = "sepset._bases.BaseGraph"
        if {"status", "result"} <= fields.keys():
            result = fields["result"]["anyOf"][0]["$ref"].rpartition("/")[2]
            has_graph = "$ref" in schemas[result]["properties"].get("graph", {})
            bases[result] = f"sepset._bases.{'GraphResult' if has_graph else 'Result'}"
    return bases


def _run(*command: str, source: str) -> str:
    ended = subprocess.run(
        [sys.executable, "-m", *command],
        input=source,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
        cwd=ROOT,
    )
    return ended.stdout


def generate() -> str:
    document = json.loads((ROOT / "openapi/openapi.json").read_bytes())
    schemas = {name: _plain(schema) for name, schema in document["components"]["schemas"].items()}
    source = json.dumps(document | {"paths": {}, "components": {"schemas": schemas}})
    options = ("--custom-file-header", _HEADER, "--base-class-map", json.dumps(_bases(schemas)))
    source = _run("datamodel_code_generator", *_OPTIONS.split(), *options, source=source)
    for tidying in (("check", "--fix-only", "--quiet"), ("format",)):
        source = _run("ruff", *tidying, "--stdin-filename", str(MODELS), source=source)
    return source


if __name__ == "__main__":
    MODELS.write_text(generate(), encoding="utf-8")
