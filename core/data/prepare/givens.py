"""The rows with their given nodes: each variable's past, and the context."""

from dataclasses import replace

import numpy as np

from core.data.givens import Contexts, Givens
from core.data.prepare.roles import Roles
from core.data.prepare.selection import select_rows
from core.data.prepare.time import Windows, make_windows
from core.data.rows import Rows
from core.data.table import Column
from core.models.base import Notice, check_known
from core.models.errors import InvalidInput, quoted
from core.models.inputs import RowOptions
from core.runtime.arrays import Bools, Floats
from core.runtime.limits import Limits


def rows_with_givens(
    roles: Roles, options: RowOptions, warnings: list[Notice], limits: Limits
) -> Rows:
    windows = Windows(roles, roles.names, None)
    if options.time:
        windows = make_windows(roles, options, warnings, limits)
    nodes, variables, lags, series_levels, freedom, level_inflation = windows
    if not (name := options.context):
        rows = select_rows(nodes.table, nodes, options, warnings, limits)
        return replace(rows, givens=Givens(variables, lags, None, freedom))

    j = roles.table.names.index(name)
    column, levels = roles.table.columns[j], np.unique(roles.table.values[j])
    levels = levels[~np.isnan(levels)]
    _check_count(len(levels), name, limits)
    targets = _targets(options, [context_label(column, level) for level in levels], variables)
    nodes = nodes._replace(
        names=[*nodes.names, name],
        types=[*nodes.types, "categorical"],
        columns=[*nodes.columns, nodes.table.names.index(name)],
    )
    rows = select_rows(nodes.table, nodes, options, warnings, limits)
    used = rows.levels[len(rows.names) - 1]
    _check_count(len(used), name, limits)
    labels = [context_label(column, level) for level in used]
    contexts = Contexts(
        labels, targets[np.isin(levels, used)], _recoded(series_levels, used), level_inflation
    )
    return replace(rows, givens=Givens(variables, lags, contexts, freedom))


def _check_count(count: int, name: str, limits: Limits) -> None:
    if not 2 <= count <= limits.max_levels:
        message = (
            f"`context` needs from 2 to {limits.max_levels} levels, but {name!r} has {count:,} in "
            "the usable rows. Name a column of groups, or leave `context` out."
        )
        raise InvalidInput("invalid_context", message, [name])


def context_label(column: Column, level: float) -> str:
    if column.kind == "date":
        return str(np.datetime_as_string(np.datetime64(int(level), "us"), unit="auto"))
    return column.label(level)


def _targets(options: RowOptions, labels: list[str], variables: list[str]) -> Bools:
    if unknown := [label for label in options.interventions if label not in labels]:
        message = (
            f"`interventions` names {quoted(unknown)}, but the levels of {options.context!r} are "
            f"{quoted(labels)}."
        )
        raise InvalidInput("unknown_context", message, [str(options.context)])
    targets = np.zeros((len(labels), len(variables)), np.bool_)
    for label, names in options.interventions.items():
        check_known(names, variables, "`interventions`")
        targets[labels.index(label), [variables.index(name) for name in names]] = True
    return targets


def _recoded(series_levels: Floats | None, used: Floats) -> Floats | None:
    """The last row holds each series' context, which becomes its code."""
    if series_levels is None:
        return None
    kept = series_levels[:, np.isin(series_levels[-1], used)]
    kept[-1] = np.searchsorted(used, kept[-1])
    return kept
