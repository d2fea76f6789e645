"""Which columns of a table are an analysis's variables, and how each is read."""

from collections import Counter
from typing import NamedTuple

from core.data.prepare.column_types import default_types, has_few_whole_values
from core.data.reading import Reading
from core.data.table import Table
from core.models.base import Notice, check_known, check_variable_count
from core.models.errors import InvalidInput, quoted
from core.models.inputs import RowOptions, VariableType
from core.runtime.limits import Limits


class Roles(NamedTuple):
    names: list[str]
    types: list[VariableType]
    reading: Reading
    # Each variable's column in the table; with plausible values, the first of them.
    columns: list[int]
    # A variable's position, to the columns of its plausible values.
    plausible: dict[int, list[int]]


def assign_roles(
    table: Table, options: RowOptions, reading: Reading, warnings: list[Notice], limits: Limits
) -> Roles:
    position = {name: j for j, name in enumerate(table.names)}
    reserved = _reserved_columns(options, position)
    defaults = dict(zip(position, default_types(table), strict=True))
    # Sorted, so that the order in which they are listed changes nothing.
    draws = {
        name: [position[column] for column in sorted(columns)]
        for name, columns in options.plausible_values.items()
    }
    for name, columns in draws.items():
        check_numeric(table, columns, "Plausible values")
        few = has_few_whole_values(table.values[columns].ravel())
        defaults[name] = "categorical" if few else "continuous"
        position[name] = columns[0]
    check_known(options.types, position, "`types`")

    if options.variables is None:
        names = [name for name in position if name not in reserved or name in draws]
        left_out = [
            name
            for name in names
            if defaults[name] in ("identifier", "date") and name not in options.types
        ]
        if left_out:
            names = [name for name in names if name not in left_out]
            message = f"Identifiers and dates were left out: {quoted(left_out)}."
            warnings.append(Notice(code="columns_left_out", message=message, variables=left_out))
    else:
        names = options.variables
        check_known(names, position, "`variables`")
        if taken := [name for name in names if name in reserved and name not in draws]:
            _check_may_be_variables(taken, options)
    if not names:
        raise InvalidInput("no_variables", "No column is left to analyse.")
    check_variable_count(len(names), limits)

    columns = [position[name] for name in names]
    types: list[VariableType] = [
        options.types.get(name)
        or ("categorical" if defaults[name] == "categorical" else "continuous")
        for name in names
    ]
    worded = [v for v, j in enumerate(columns) if table.columns[j].kind in ("text", "date")]
    for v in worded:
        types[v] = _type_of_words(table, columns[v], options, reading, warnings)
    types, reading = _resolve(types, reading)
    plausible = {v: draws[name] for v, name in enumerate(names) if name in draws} if draws else {}
    return Roles(names, types, reading, columns, plausible)


def _reserved_columns(options: RowOptions, position: dict[str, int]) -> set[str]:
    """The columns that other options name."""
    replicates = options.replicate_weights.columns if options.replicate_weights else []
    design = {name for name in (options.clusters, options.strata) if name}
    roles = {
        "`weights`": [options.weights] if options.weights else [],
        "`clusters` or `strata`": sorted(design),
        "`replicate_weights`": replicates,
        "`plausible_values`": [c for draws in options.plausible_values.values() for c in draws],
    }
    for option, columns in roles.items():
        if columns:
            check_known(columns, position, option)
    uses = Counter(column for columns in roles.values() for column in columns)
    if twice := [name for name, count in uses.items() if count > 1]:
        message = f"These columns are given more than one role: {quoted(twice)}."
        raise InvalidInput("conflicting_roles", message, twice)
    if clashes := [
        name
        for name, columns in options.plausible_values.items()
        if name in position and name not in columns
    ]:
        message = f"`plausible_values` needs new names, but these are columns: {quoted(clashes)}."
        raise InvalidInput("duplicate_names", message, clashes)
    return set(uses)


def _check_may_be_variables(reserved: list[str], options: RowOptions) -> None:
    """A stratum, such as a region, may also be analysed; weights and clusters may not."""
    if taken := [name for name in reserved if name != options.strata]:
        message = f"These columns have another role, so cannot be variables: {quoted(taken)}."
        raise InvalidInput("conflicting_roles", message, taken)


def check_numeric(table: Table, columns: list[int], role: str) -> None:
    chosen = [table.columns[j] for j in columns]
    if words := [column.name for column in chosen if column.kind in ("text", "date")]:
        raise InvalidInput("not_numeric", f"{role} must be numbers; see {quoted(words)}.", words)


def _type_of_words(
    table: Table, j: int, options: RowOptions, reading: Reading, warnings: list[Notice]
) -> VariableType:
    """Text has no order or spacing, unless it has just two values."""
    name = table.columns[j].name
    declared = options.types.get(name)
    if not (table.values[j] > 1).any():
        return declared or "categorical"
    if declared == "continuous" or reading in ("continuous", "ranks"):
        message = (
            f"{name!r} is not numeric and has more than two values, so it cannot be read as "
            "continuous. Leave it out, or read it as categorical under `auto` or `mixed`."
        )
        raise InvalidInput("not_numeric", message, [name])
    if declared == "ordinal":
        message = f"{name!r} is text, whose order is unknown, so it was read as categorical. "
        message += "Code it as numbers to use its order."
        warnings.append(Notice(code="order_unknown", message=message, variables=[name]))
    return "categorical"


def _resolve(types: list[VariableType], reading: Reading) -> tuple[list[VariableType], Reading]:
    if reading == "continuous":
        return ["continuous"] * len(types), reading
    if reading == "ranks":
        return [kind if kind == "ordinal" else "continuous" for kind in types], reading
    if reading == "categories":
        return ["categorical"] * len(types), reading
    if reading == "auto" and set(types) == {"continuous"}:
        return types, "continuous"
    if reading == "auto" and set(types) == {"categorical"}:
        return types, "categories"
    return types, "mixed"
