"""Which change of the treatment is meant, and in what units the answer comes."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from core.data.rows import Rows
from core.data.table import Column, spelled
from core.models.base import Notice
from core.models.effects import EffectRequest, Estimand, Level
from core.models.errors import InvalidInput, quoted
from core.runtime.arrays import Floats


@dataclass(frozen=True)
class Question:
    treatment: int
    outcome: int
    # From and to, in the table's numbers. None is one more unit.
    contrast: tuple[float, float] | None = None
    # The treatment's levels, if the contrast is between two of them; else it is a number.
    levels: Floats | None = None
    # For an outcome of two levels: the second, and how far apart they count as being.
    event: float | None = None
    outcome_scale: float = 1.0
    estimand: Estimand = "ate"
    # For the result.
    named_contrast: tuple[Level, Level] | None = None
    units: str = ""
    warnings: list[Notice] = field(default_factory=list)

    @property
    def step(self) -> float:
        return self.contrast[1] - self.contrast[0] if self.contrast else 1.0


def numbers(rows: Rows, v: int) -> Floats:
    """(draws, rows) as the table has them, and not as a category's codes."""
    draws = rows.draws(v)
    if v not in rows.levels:
        return draws
    padded = np.append(rows.levels[v], np.nan)
    return padded[np.where(np.isnan(draws), -1, draws).astype(np.int64)]


def matrix_question(request: EffectRequest, names: list[str], is_correlation: bool) -> Question:
    x, y, contrast = request.treatment, request.outcome, None
    if request.contrast:
        contrast = _distinct([_number(level, x) for level in request.contrast], x)
    unit = "standard deviation" if is_correlation else "unit"
    units = f"{unit}s of {y}, for {_change(x, contrast, unit)}"
    return Question(names.index(x), names.index(y), contrast, named_contrast=contrast, units=units)


def rows_question(request: EffectRequest, rows: Rows, declared: Sequence[str] = ()) -> Question:
    """`declared` are the variables whose types the user gave."""
    x, y = rows.names.index(request.treatment), rows.names.index(request.outcome)
    # Plausible values go by a name that is not their columns'.
    treatment, outcome = (rows.columns[v]._replace(name=rows.names[v]) for v in (x, y))
    levels, results = _levels(rows, x), _levels(rows, y)
    contrast = None
    if request.contrast:
        values = [_value(level, treatment, levels) for level in request.contrast]
        contrast = _distinct(values, treatment.name)
    elif levels is not None and len(levels) == 2:
        # Two numbers keep their own units, unless the request is about levels.
        is_by_level = request.estimator == "aipw" or request.estimand == "att"
        if _is_worded(treatment) or levels[1] - levels[0] == 1 or is_by_level:
            contrast = float(levels[0]), float(levels[1])
    many = [outcome] if results is not None and len(results) > 2 else []
    if contrast is None and levels is not None and len(levels) > 2:
        many.insert(0, treatment)
    warnings = _read_as_scales(many, treatment, declared)
    named = contrast and (_name(contrast[0], treatment), _name(contrast[1], treatment))
    event, scale, measure = None, 1.0, f"units of {outcome.name}"
    if results is not None and len(results) == 2:
        event = float(results[1])
        scale = 1.0 if _is_worded(outcome) else float(results[1] - results[0])
        if scale == 1:
            measure = f"the probability that {outcome.name} is {_text(_name(event, outcome))}"
    units = f"{measure}, for {_change(treatment.name, named, 'unit')}"
    if request.estimand == "att":
        units += ", among the treated"
    levels = levels if contrast else None
    return Question(x, y, contrast, levels, event, scale, request.estimand, named, units, warnings)


def _levels(rows: Rows, v: int) -> Floats | None:
    """Those of a category, or of any variable with two values."""
    if v in rows.levels:
        return rows.levels[v]
    draws = rows.draws(v)
    low, high = np.nanmin(draws), np.nanmax(draws)
    return None if ((draws > low) & (draws < high)).any() else np.array([low, high])


def _read_as_scales(many: list[Column], treatment: Column, declared: Sequence[str]) -> list[Notice]:
    """To ask for a slope of a few whole numbers, such as grades, says that they are a scale."""
    for column in many:
        if not column.is_numeric or column.name in declared or column.measure == "categorical":
            way = "Name two in `contrast`" if column is treatment else "Merge its levels into two"
            message = (
                f"{column.name!r} is a category with more than two levels, so no single effect "
                f"is defined. {way} or, if they are steps on a scale, code them as numbers and "
                "declare it `ordinal` in `types`."
            )
            raise InvalidInput("no_linear_effect", message, [column.name])
    names = [column.name for column in many]
    message = (
        f"The values of {quoted(names)} were read as evenly spaced steps on a scale. "
        "If they are only labels, the effect has no meaning."
    )
    return [Notice(code="read_as_scale", message=message, variables=names)] if many else []


def _is_worded(column: Column) -> bool:
    return column.kind != "number" or bool(column.labels)


def _name(value: float, column: Column) -> Level:
    if column.kind == "boolean":
        return bool(value)
    return column.label(value) if _is_worded(column) else value


def _text(level: Level) -> str:
    if isinstance(level, bool):
        return str(level).lower()
    return level if isinstance(level, str) else spelled(level)


def _value(level: Level, column: Column, levels: Floats | None) -> float:
    if levels is None:
        return _number(level, column.name)
    known = {_text(_name(value, column)): value for value in levels.tolist()}
    if _text(level) in known:
        return float(known[_text(level)])
    if column.is_numeric and level in levels.tolist():
        return float(level)
    message = f"{column.name!r} has no level {_text(level)!r}; it has {quoted(known)}."
    raise InvalidInput("invalid_contrast", message, [column.name])


def _number(level: Level, name: str) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(level)):
            return number
    message = f"{name!r} is a number, so `contrast` must be two numbers, not {level!r}."
    raise InvalidInput("invalid_contrast", message, [name])


def _distinct(values: list[float], name: str) -> tuple[float, float]:
    if values[0] == values[1]:
        raise InvalidInput("invalid_contrast", "`contrast` needs two different values.", [name])
    return values[0], values[1]


def _change(treatment: str, contrast: tuple[Level, Level] | None, unit: str) -> str:
    if contrast is None:
        return f"one more {unit} of {treatment}"
    return f"a change of {treatment} from {_text(contrast[0])} to {_text(contrast[1])}"
