"""Results that an earlier release stored, in the shape that today's models have."""

from collections.abc import Callable
from typing import Any

from pydantic_core import from_json, to_json

from core.models.base import Model

# Given a job's kind, edits its result in place from one version to the next. A change to a result
# model needs a new version, whose step fills in whatever has no default.
Migration = Callable[[str, dict[str, Any]], None]


def _to_version_2(kind: str, result: dict[str, Any]) -> None:
    """Release 0.1.0 alone wrote version 1."""
    result["version"] = "0.1.0"
    for found in {"discover": [result], "compare": result.get("results", [])}.get(kind, []):
        found["seed"] = found["method"].get("seed")
        found["n_conflicts"] = len(found["conflicts"])
    if kind == "bootstrap":
        _give_edges_their_shares(result)


def _give_edges_their_shares(result: dict[str, Any]) -> None:
    shares = {}
    for pair in result["pairs"]:
        turned = pair | {"forward": pair["backward"], "backward": pair["forward"]}
        shares[pair["source"], pair["target"]], shares[pair["target"], pair["source"]] = (
            pair,
            turned,
        )
    for edge in result["consensus"]["edges"]:
        edge["shares"] = shares[edge["source"], edge["target"]]


# The first takes version 1 to version 2.
MIGRATIONS: list[Migration] = [_to_version_2]
RESULT_VERSION = 1 + len(MIGRATIONS)


def open_result(kind: str, model: type[Model], version: int, stored: bytes) -> Model:
    """Fields that today's model lacks, such as a later release's, are passed over."""
    if steps := MIGRATIONS[version - 1 :]:
        document = from_json(stored)
        for migrate in steps:
            migrate(kind, document)
        stored = to_json(document)
    return model.model_validate_json(stored, extra="ignore")
