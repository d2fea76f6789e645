"""The names of a file's columns, and the choice among them."""

from core.io.spelling import tidy
from core.models.base import check_known
from core.models.datasets import ReadOptions
from core.models.errors import InvalidInput

_LONGEST_NAME = 1000


def name_of(heading: str, index: int) -> str:
    return " ".join(tidy(heading).splitlines()) or f"V{index + 1}"


def check_lengths(names: list[str]) -> None:
    if max(map(len, names)) > _LONGEST_NAME:
        message = f"A column's name is longer than {_LONGEST_NAME:,} characters."
        raise InvalidInput("name_too_long", message)


def wanted_columns(headings: list[str], options: ReadOptions) -> list[int]:
    """The positions of `columns`, in the file's order. Commas part names that lack them."""
    if not options.columns:
        return list(range(len(headings)))
    names = [name_of(heading, index) for index, heading in enumerate(headings)]
    known = set(names)
    asked = [
        tidy(name)
        for given in options.columns
        for name in ([given] if given in known else given.split(","))
    ]
    check_known(asked, known, "`columns`")
    wanted = set(asked)
    return [index for index, name in enumerate(names) if name in wanted]
