"""A report as one self-contained page, or as Markdown."""

import re
from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from typing import TYPE_CHECKING

from jinja2 import Environment, StrictUndefined

from core.io.export.texts import printable
from service.report.blocks import Block, Bullets, Code, Heading, Paragraph, Picture, Table

if TYPE_CHECKING:
    from core.models.graph import AnyGraph

# What could start markup, mathematics or a link, in the middle of a line or at its start.
_MARKUP = re.compile(r"[\\`*\[\]|~$@#]|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.|:(?=//)|^[-+=]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def as_html(title: str, blocks: Sequence[Block], draw: "Callable[[AnyGraph], str | None]") -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["printable"] = printable
    template = environment.from_string((files(__package__) / "page.html").read_text("utf-8"))
    return template.render(title=title, blocks=[(type(b).__name__, b) for b in blocks], draw=draw)


def as_markdown(title: str, blocks: Sequence[Block]) -> str:
    parts = ("\n".join(_lines(block)) for block in blocks)
    return "\n\n".join([f"# {_text(title)}", *filter(None, parts)]) + "\n"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text).strip()).translate(_ENTITIES)


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield f"## {_text(text)}"
        case Paragraph(text):
            yield _text(text)
        case Bullets(items):
            yield from (f"- {_text(item)}" for item in items)
        case Table(header, rows, numeric):
            rule = ["---:" if is_number else "---" for is_number in numeric]
            for row in (map(_text, header), rule, *(map(_text, row) for row in rows)):
                yield f"| {' | '.join(row)} |"
        case Code(text):
            # A line of JSON never starts with a backtick, so it cannot close the fence.
            yield "\n".join(("```json", text.replace("<", "\\u003c"), "```"))
        case Picture():
            pass
