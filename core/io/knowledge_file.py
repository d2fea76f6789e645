"""Knowledge from a file: JSON, or Tetrad's format."""

import csv
import re
from itertools import product

from pydantic import ValidationError

from core.io.decoding import decode
from core.io.spelling import tidy
from core.models.errors import InvalidInput
from core.models.knowledge import Arrow, Knowledge

_SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
# A tier's number; `*` forbids edges within it, and `-` lets it cause only the next tier.
_TIER = re.compile(r"(\d{1,9})([*-]*)(?:\s+(.*))?")

# A line's number and text.
Line = tuple[int, str]


def read_knowledge(content: bytes) -> Knowledge:
    text = decode(content).text
    try:
        if text.lstrip().startswith(("{", "[")):
            return Knowledge.model_validate_json(text)
        return _read_tetrad(text)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, ("knowledge", *first["loc"])))
        raise InvalidInput("invalid_knowledge_file", f"{field}: {first['msg']}.") from None


def _fault(number: int, message: str) -> InvalidInput:
    return InvalidInput("invalid_knowledge_file", f"Line {number} of the knowledge file {message}.")


def _read_tetrad(text: str) -> Knowledge:
    sections: dict[str, list[Line]] = {name: [] for name in _SECTIONS}
    current, delimiter = None, " "
    for number, line in enumerate(map(tidy, text.splitlines()), 1):
        if line.lower().startswith("/knowledge"):
            delimiter = "," if "comma" in line.lower() else " "
        elif line.lower() in sections:
            current = sections[line.lower()]
        elif line and not line.startswith("//"):
            if current is None:
                raise _fault(number, f"is neither JSON nor one of {', '.join(_SECTIONS)}")
            current.append((number, line.replace("\t", " ")))
    if current is None:
        raise InvalidInput("invalid_knowledge_file", "The knowledge file is empty.")
    knowledge = _tiers(sections["addtemporal"], delimiter)
    knowledge.forbidden += _pairs(sections["forbiddirect"], delimiter)
    knowledge.forbidden += _groups(sections["forbiddengroup"], delimiter)
    knowledge.required += _pairs(sections["requiredirect"], delimiter)
    knowledge.required += _groups(sections["requiredgroup"], delimiter)
    return knowledge


def _names(number: int, text: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise _fault(number, f"cannot be read: {error}") from None
    return [name for name in map(str.strip, cells) if name]


def _arrows(sources: list[str], targets: list[str]) -> list[Arrow]:
    return [Arrow(source=a, target=b) for a, b in product(sources, targets) if a != b]


def _tiers(lines: list[Line], delimiter: str) -> Knowledge:
    members: dict[int, list[str]] = {}
    flags: dict[int, str] = {}
    for number, line in lines:
        if not (match := _TIER.fullmatch(line)):
            raise _fault(number, "must start with a tier's number")
        tier = int(match[1])
        members.setdefault(tier, []).extend(_names(number, match[3] or "", delimiter))
        flags[tier] = flags.get(tier, "") + match[2]
    numbers = sorted(members)
    return Knowledge(
        tiers=[members[tier] for tier in numbers],
        forbid_within_tiers=[at for at, tier in enumerate(numbers) if "*" in flags[tier]],
        forbidden=[
            arrow
            for tier in numbers
            if "-" in flags[tier]
            for later in numbers
            if later > tier + 1
            for arrow in _arrows(members[tier], members[later])
        ],
    )


def _pairs(lines: list[Line], delimiter: str) -> list[Arrow]:
    arrows = []
    for number, line in lines:
        if len(names := _names(number, line, delimiter)) != 2:
            raise _fault(number, "must name a cause and an effect, and nothing else")
        arrows.append(Arrow(source=names[0], target=names[1]))
    return arrows


def _groups(lines: list[Line], delimiter: str) -> list[Arrow]:
    """A line of causes, then a line of their effects."""
    if len(lines) % 2:
        raise _fault(lines[-1][0], "lists causes, but no line of effects follows")
    names = [_names(number, line, delimiter) for number, line in lines]
    return [arrow for pair in zip(names[::2], names[1::2], strict=True) for arrow in _arrows(*pair)]
