"""The parts of a report. They hold plain text, which each format escapes in its own way."""

from collections.abc import Sequence
from typing import NamedTuple

from core.models.graph import AnyGraph

Cell = str | float | None

_MOST_ROWS = 2000


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str


class Bullets(NamedTuple):
    items: Sequence[str]
    is_caution: bool = False


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # For each column, whether it holds numbers.
    numeric: Sequence[bool]


class Picture(NamedTuple):
    graph: AnyGraph
    caption: str


class Code(NamedTuple):
    text: str


Block = Heading | Paragraph | Bullets | Table | Picture | Code


class Number(str):
    """A number that is already written as it should be shown."""


def number(value: float) -> Number:
    is_large = isinstance(value, int) or 1000 <= abs(value) < 1e12
    text = f"{value:,.0f}" if is_large else f"{value:#.3g}".rstrip(".") if value else "0"
    return Number(text.replace("-", "\N{MINUS SIGN}"))


def two_decimals(value: float | None) -> Number | None:
    return None if value is None else Number(f"{value:.2f}".replace("-", "\N{MINUS SIGN}"))


def p_value(value: float | None) -> Number | None:
    return None if value is None else Number("< 0.001" if value < 0.001 else f"{value:.3f}")


def span(ends: tuple[float, float]) -> Number:
    return Number(f"{number(ends[0])} to {number(ends[1])}")


def table(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> list[Block]:
    """Without its empty columns, and cut short if it is too long to read."""
    cells = [
        [number(cell) if isinstance(cell, int | float) else cell or "" for cell in row]
        for row in rows[:_MOST_ROWS]
    ]
    used = [at for at in range(len(header)) if any(row[at] for row in cells)]
    numeric = [any(isinstance(row[at], Number) for row in cells) for at in used]
    shown = Table([header[at] for at in used], [[row[at] for at in used] for row in cells], numeric)
    cut = (
        f"These are the first {_MOST_ROWS:,} of {len(rows):,} rows. The job's result has them all."
    )
    return [shown, *[Paragraph(cut)] * (len(rows) > _MOST_ROWS)] if used else []
