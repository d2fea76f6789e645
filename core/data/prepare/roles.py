"""Which columns of a table are an analysis's variables, and how each is read."""

from collections import Counter
from typing import NamedTuple

from core.data.prepare.cases import check_rows_are_cases, expand_counts, unstack
from core.data.prepare.column_types import default_types, has_few_whole_values
from core.data.prepare.faults import describe_faults, find_faults, refusal, stray_words
from core.data.prepare.indicators import find_indicators, with_categories
from core.data.prepare.missing_codes import without_codes, words_among_numbers
from core.data.reading import Reading
from core.data.rows import check_size
from core.data.table import Table
from core.models.base import Notice, check_known, check_variable_count
from core.models.errors import InvalidInput, quoted
from core.models.inputs import RowOptions, Time, VariableType
from core.runtime.limits import Limits

_ANALYSED_AS: dict[str, VariableType] = {
    "continuous": "continuous",
    "ordinal": "ordinal",
    "categorical": "categorical",
    "identifier": "continuous",
    "date": "continuous",
}


class Roles(NamedTuple):
    names: list[str]
    types: list[VariableType]
    reading: Reading
    # Each variable's column in the table; with plausible values, the first of them.
    columns: list[int]
    # A variable's position, to the columns of its plausible values.
    plausible: dict[int, list[int]]
    # The table as it is analysed: a row for each case, with no codes for missing cells. Its
    # columns keep their places, and categories made from indicators come after them.
    table: Table


def assign_roles(
    table: Table, options: RowOptions, reading: Reading, warnings: list[Notice], limits: Limits
) -> Roles:
    reserved = _reserved_columns(options, {name: j for j, name in enumerate(table.names)})
    table = _as_cases(table, options, reserved, warnings, limits)
    table, replaced = _merge_indicators(table, options, reserved, reading, warnings)
    position = {name: j for j, name in enumerate(table.names)}
    defaults = dict(zip(position, default_types(table), strict=True))
    # Sorted, so that the order in which they are listed changes nothing.
    draws = {
        name: [position[column] for column in sorted(columns)]
        for name, columns in options.plausible_values.items()
    }
    for name, columns in draws.items():
        check_numeric(table, columns, "Plausible values")
        few = has_few_whole_values(table.values[columns].reshape(1, -1), 0)
        defaults[name] = "categorical" if few else "continuous"
        position[name] = columns[0]
    check_known(options.types, position, "`types`")
    check_known(options.exclude, position, "`exclude`")

    excluded = {*options.exclude, *replaced}
    if options.variables is None:
        names = [name for name in position if name not in reserved or name in draws]
        left_out = [
            name
            for name in names
            if defaults[name] in ("identifier", "date")
            and not (name in options.types or name in excluded)
        ]
        if left_out:
            excluded.update(left_out)
            message = f"Identifiers and dates were left out: {quoted(left_out)}."
            warnings.append(Notice(code="columns_left_out", message=message, variables=left_out))
    else:
        names = options.variables
        check_known(names, position, "`variables`")
        if taken := [name for name in names if name in reserved and name not in draws]:
            _check_may_be_variables(taken, options)
    names = [name for name in names if name not in excluded]
    names = _without_faulty(table, names, position, options, warnings, limits)
    check_variable_count(len(names), limits)

    columns = [position[name] for name in names]
    types = [options.types.get(name) or _ANALYSED_AS[defaults[name]] for name in names]
    worded = [v for v, j in enumerate(columns) if not table.columns[j].is_numeric]
    for v in worded:
        types[v] = _type_of_words(table, columns[v], options, reading, warnings)
    types, reading = _resolve(types, reading)
    plausible = {v: draws[name] for v, name in enumerate(names) if name in draws} if draws else {}
    return Roles(names, types, reading, columns, plausible, table)


def _as_cases(
    table: Table, options: RowOptions, reserved: set[str], warnings: list[Notice], limits: Limits
) -> Table:
    """One row for each case, and NaN in each missing cell."""
    check_known(options.missing_values, table.names, "`missing_values`")
    asked, excluded = set(options.variables or ()), set(options.exclude)
    check_rows_are_cases(table, options, {*reserved, *asked, *excluded, *options.types})
    if options.counts:
        table = expand_counts(table, options.counts, limits)
    analysed = (asked or set(table.names) - reserved) - excluded
    analysed.update(*options.plausible_values.values())
    judged = [j for j, name in enumerate(table.names) if name in analysed]
    table = without_codes(table, options.missing_values, judged, warnings)
    if options.imputation:
        table = unstack(table, options.imputation, reserved, warnings)
    check_size(table.n_rows, "rows")
    return table


def _merge_indicators(
    table: Table, options: RowOptions, reserved: set[str], reading: Reading, warnings: list[Notice]
) -> tuple[Table, list[str]]:
    """Also returns the columns that are no longer variables. Those asked for by name stay."""
    names, asked = table.names, set(options.variables or ())
    if asked and asked.issubset(names):
        return table, []
    spoken_for = {*reserved, *asked, *options.exclude, *options.types}
    groups = find_indicators(table, [j for j, name in enumerate(names) if name not in spoken_for])
    merged, replaced = [], []
    for group in groups:
        members, name = [names[j] for j in group.columns], group.category.name
        if asked and name not in asked:
            continue
        if reading not in ("continuous", "ranks") or len(group.category.labels) == 2:
            merged.append(group)
            replaced += members
            message = f"The indicators {quoted(members)} were read as one category, {name!r}."
        elif group.is_complete:
            replaced.append(members[0])
            message = f"The indicators {quoted(members)} add up to 1, so the first was left out."
        else:
            continue
        message += " To keep them as they are, name them in `variables` or `types`."
        warnings.append(Notice(code="indicators_merged", message=message, variables=members))
    return with_categories(table, merged) if merged else table, replaced


def _without_faulty(
    table: Table,
    names: list[str],
    position: dict[str, int],
    options: RowOptions,
    warnings: list[Notice],
    limits: Limits,
) -> list[str]:
    """A column that cannot be analysed stops the run only if it was asked for."""
    as_labels = {name for name, kind in options.types.items() if kind == "categorical"}
    plain = [position[name] for name in names if name not in options.plausible_values]
    faults = find_faults(table, plain, as_labels, limits.max_levels)
    asked = {name: f for name, f in faults.items() if options.variables or name in options.types}
    if asked:
        raise refusal(asked, "To go on without them, name them in `exclude`.")
    kept = [name for name in names if name not in faults]
    if faults and len(kept) < 2:
        raise refusal(faults, "Too few columns are left to analyse.")
    if not kept:
        raise InvalidInput("no_variables", "No column is left to analyse.")
    if faults:
        message = f"Columns that cannot be analysed were left out. {describe_faults(faults)}"
        warnings.append(Notice(code="columns_left_out", message=message, variables=list(faults)))
    return kept


def _reserved_columns(options: RowOptions, position: dict[str, int]) -> set[str]:
    """The columns that other options name."""
    replicates = options.replicate_weights.columns if options.replicate_weights else []
    design = {name for name in (options.clusters, options.strata) if name}
    roles = {
        "`weights`": [options.weights] if options.weights else [],
        "`counts`": [options.counts] if options.counts else [],
        "`imputation`": [options.imputation] if options.imputation else [],
        "`clusters` or `strata`": sorted(design),
        "`replicate_weights`": replicates,
        "`plausible_values`": [c for draws in options.plausible_values.values() for c in draws],
    }
    for option, columns in roles.items():
        if columns:
            check_known(columns, position, option)
    uses = Counter(column for columns in roles.values() for column in columns)
    uses.update(_places_and_times(options, position) - design)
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


def _places_and_times(options: RowOptions, position: dict[str, int]) -> set[str]:
    """One column may serve several of these, and the design: a site is a series and a stratum."""
    time = options.time or Time()
    named = {
        "`time.column`": time.column,
        "`time.series`": time.series,
        "`context`": options.context,
    }
    for option, name in named.items():
        check_known([name] if name else [], position, option)
    return set(filter(None, named.values()))


def _check_may_be_variables(reserved: list[str], options: RowOptions) -> None:
    """A stratum, such as a region, may also be analysed; weights and clusters may not."""
    if taken := [name for name in reserved if name != options.strata or name == options.context]:
        message = f"These columns have another role, so cannot be variables: {quoted(taken)}."
        raise InvalidInput("conflicting_roles", message, taken)


def check_numeric(table: Table, columns: list[int], role: str) -> None:
    chosen = [table.columns[j] for j in columns]
    if strays := {column.name: stray_words(column) for column in chosen if column.places}:
        raise refusal(strays)
    if words := [column.name for column in chosen if not column.is_numeric]:
        raise InvalidInput("not_numeric", f"{role} must be numbers; see {quoted(words)}.", words)


def _type_of_words(
    table: Table, j: int, options: RowOptions, reading: Reading, warnings: list[Notice]
) -> VariableType:
    """Text has no order or spacing, unless it has just two values."""
    name = table.columns[j].name
    declared = options.types.get(name)
    if not declared and (words := words_among_numbers(table.columns[j])):
        message = (
            f"{name!r} holds numbers and also {quoted(words)}, so all were read as levels of a "
            "category. If the words stand for no value, list them in `missing_values`."
        )
        warnings.append(Notice(code="words_among_numbers", message=message, variables=[name]))
    if not (table.values[j] > 1).any():
        return declared or "categorical"
    if declared == "continuous" or reading in ("continuous", "ranks"):
        message = (
            f"{name!r} is not numeric and has more than two values, so it cannot be read as "
            "continuous. Name it in `exclude`, or read it as categorical under `auto` or `mixed`."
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
    return types, "mixed" if reading == "auto" else reading
