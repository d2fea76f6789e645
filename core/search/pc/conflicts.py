"""PC's conflicts and warnings, in words."""

from collections.abc import Iterable, Sequence

from core.models.graph import Conflict

TRUNCATED = (
    "Too many subsets surround {}, so only the strongest neighbours were conditioned on, and some "
    "edges may be spurious. A hidden common cause can do this. `exhaustive` tries every subset."
)
_MESSAGES = {
    "collider_skipped": "The tests suggest {0} -> {1} <- {2}, but that would contradict "
    "knowledge or stronger evidence.",
    "collider_forced": "The tests do not suggest {0} -> {1} <- {2}, but knowledge or the other "
    "edges need it.",
    "oriented_both_ways": "The edge between {0} and {1} was pointed both ways, so it is left "
    "undirected.",
    "required_edge_unsupported": "{0} -> {1} is required, but a test found the two independent.",
    "edge_removed": "The knowledge allows only {0} -> {1}, which would close a cycle. It was the "
    "cycle's weakest edge, and was removed.",
}


def conflicts(code: str, rows: Iterable[Sequence[int]], names: list[str]) -> list[Conflict]:
    """One conflict for each edge or triple in `rows`."""
    groups = sorted([names[v] for v in row] for row in rows)
    message = _MESSAGES[code].format
    return [
        Conflict.model_validate({"code": code, "message": message(*group), "variables": group})
        for group in groups
    ]
