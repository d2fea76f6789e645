"""Weka's ARFF: declarations of the columns, then rows between commas."""

import re
from dataclasses import replace

from core.data.table import Dataset, Table
from core.io.files.text import read_text
from core.models.datasets import ParsedAs, ReadOptions
from core.models.errors import InvalidInput
from core.runtime.limits import Limits

_START = re.compile(rb"(?:\s|%[^\n]*\n)*+@relation\s", re.IGNORECASE)
_DATA = re.compile(r"^[ \t]*@data\b.*", re.IGNORECASE | re.MULTILINE)
_QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_ATTRIBUTE = re.compile(
    rf"^[ \t]*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S+)", re.IGNORECASE | re.MULTILINE
)
_QUOTED_OR_COMMENT = re.compile(rf"(?<![^\s,])(?:{_QUOTED})|^[ \t]*%.*", re.MULTILINE)


def is_arff(data: bytes) -> bool:
    return _START.match(data) is not None


def read_arff(
    data: bytes, encoding: str, options: ReadOptions, limits: Limits
) -> tuple[Dataset, ParsedAs]:
    """It is rewritten as CSV, in which each row keeps its line."""
    declarations, *rest = _DATA.split(data.decode(), maxsplit=1)
    attributes = _ATTRIBUTE.findall(declarations)
    is_relational = any(kind.lower() == "relational" for _, kind in attributes)
    if not rest or not attributes or is_relational or re.search(r"(?m)^[ \t]*\{", rest[0]):
        message = "This ARFF file is sparse, relational or incomplete. Save its table as CSV."
        raise InvalidInput("unsupported_format", message)
    names = [_unquoted(name) for name, _ in attributes]
    rows = _QUOTED_OR_COMMENT.sub(lambda found: _as_cell(found[0]), rest[0])
    above = declarations.count("\n")
    text = "\n" * above + ",".join(_as_cell(name) for name, _ in attributes) + rows
    layout = {"delimiter": ",", "decimal": ".", "header": True, "skip_rows": above}
    table, parsed = read_text(
        text.encode(), encoding, options.model_copy(update=layout | {"read_as": "rows"}), limits
    )
    assert isinstance(table, Table)
    nominal = {name for name, (_, kind) in zip(names, attributes, strict=True) if kind[0] == "{"}
    columns = [c._replace(measure="categorical") if c.name in nominal else c for c in table.columns]
    return replace(table, columns=tuple(columns)), parsed.model_copy(update={"format": "arff"})


def _unquoted(word: str) -> str:
    return re.sub(r"\\(.)", r"\1", word[1:-1]) if word[0] in "'\"" else word


def _as_cell(word: str) -> str:
    return "" if word.lstrip().startswith("%") else '"' + _unquoted(word).replace('"', '""') + '"'
