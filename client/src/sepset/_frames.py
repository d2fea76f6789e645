"""Lists of models as data frames."""

from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal

from pydantic import BaseModel

Library = Literal["pandas", "polars"]


def flat(record: Mapping[str, Any]) -> dict[str, Any]:
    """`{"shares": {"forward": 1}}` becomes `{"shares_forward": 1}`."""
    cells: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            cells |= {f"{name}_{inner}": cell for inner, cell in flat(value).items()}
        else:
            cells[name] = value
    return cells


def frame_of(
    records: Iterable[BaseModel], library: Library | None, first: Sequence[str] = ()
) -> Any:
    """The columns `first` are there even if there are no rows."""
    rows = [flat(record.model_dump()) for record in records]
    names = dict.fromkeys([*first, *(name for row in rows for name in row)])
    library = library or ("pandas" if find_spec("pandas") or not find_spec("polars") else "polars")
    return import_module(library).DataFrame({n: [row.get(n) for row in rows] for n in names})
