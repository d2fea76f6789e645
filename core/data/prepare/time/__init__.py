"""Rows as steps in time: each becomes a window that holds the variables at every lag."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.data.moments.innovations import carried_forward
from core.data.prepare.roles import Roles
from core.data.prepare.time.baselines import Baselines
from core.data.prepare.time.depth import choose_lags
from core.data.prepare.time.levels import group_means
from core.data.prepare.time.steps import Steps, steps_by_time, steps_in_file_order
from core.data.rows import check_size
from core.data.table import Column, Table
from core.models.base import Notice, check_distinct
from core.models.errors import InvalidInput, quoted
from core.models.graph import lagged_name
from core.models.inputs import RowOptions, VariableType
from core.runtime.arrays import Bools, Floats, Ints
from core.runtime.limits import Limits

# A variable with less of its variance left is the clock's, or the series', alone.
_DETERMINED = 1e-9
_BASELINE_LEVELS = 6


class Windows(NamedTuple):
    roles: Roles
    variables: list[str]
    lags: int | None
    series_levels: Floats | None = None
    freedom: float = 1.0
    level_inflation: float = 1.0


class Node(NamedTuple):
    column: Column
    type: VariableType
    # (draws, rows)
    draws: Floats


def make_windows(
    roles: Roles, options: RowOptions, warnings: list[Notice], limits: Limits
) -> Windows:
    """The new table holds the nodes, and the design and context of each window's last step."""
    assert options.time
    table, steps = roles.table, _steps(roles.table, options, warnings)
    contexts = _codes(table, options.context, steps.rows) if options.context else None
    nodes = [_node(roles, v, steps.rows) for v in range(len(roles.names))]
    nodes = _without_fixed(nodes, steps, warnings)
    # Only baselines and the depth rest on these cells.
    filled = carried_forward(np.array([node.draws[0] for node in nodes]))
    scale = filled.std(axis=1, keepdims=True)
    fit = Baselines(filled / scale, steps, contexts)
    series_levels = _remove_baselines(fit, filled, nodes, steps, contexts, warnings)
    left, freedom, inflation = fit.left * scale, fit.freedom(), fit.level_inflation()
    if series_levels is not None:
        column = table.values[table.names.index(str(options.context)), steps.rows]
        series_levels[-1] = np.unique(column)[series_levels[-1].astype(np.int64)]

    varies = left.var(axis=1) > _DETERMINED * filled.var(axis=1)
    nodes = _keep(nodes, varies, "follow the clock exactly", warnings)
    left, baselines = left[varies], (filled - left)[varies]
    if series_levels is not None:
        series_levels = series_levels[np.append(varies, True)]
    baselines -= baselines.mean(axis=1, keepdims=True)
    stand_ins = _baseline_nodes(nodes, baselines, roles.reading == "categories")
    nodes = [
        node._replace(draws=node.draws - baseline) if node.type == "continuous" else node
        for node, baseline in zip(nodes, baselines, strict=True)
    ]

    most = (limits.max_variables - len(stand_ins) - bool(options.context)) // len(nodes) - 1
    lags = options.time.lags
    if lags == "auto":
        if contexts is not None:
            left -= group_means(left, contexts)[:, contexts]
        lags = choose_lags(left, steps.history, most)
    _check_size(len(nodes), lags, most, len(steps.rows), limits)
    ends = np.flatnonzero(steps.history >= lags)
    check_size(len(ends), f"rows that follow {lags} earlier steps without a gap")

    placed = [(_at_lag(node, lag), ends - lag) for lag in range(lags + 1) for node in nodes]
    placed += [(node, ends) for node in stand_ins]
    kept = {options.weights, options.clusters, options.strata, options.context}
    kept.update(options.replicate_weights.columns if options.replicate_weights else ())
    others = [j for j, name in enumerate(table.names) if name in kept]
    roles = _as_roles(roles, placed, others, steps.rows[ends])
    left *= np.array([[node.type == "continuous"] for node in nodes])
    for lag in range(lags + 1) if fit.has_terms else ():
        remnants = fit.remnants(left.take(ends - lag, axis=1), ends)
        _subtract(roles, lag * len(nodes), remnants)
    return Windows(roles, roles.names[: len(nodes)], lags, series_levels, freedom, inflation)


def _subtract(roles: Roles, first: int, amounts: Floats) -> None:
    """In place, from the nodes that start at `first`."""
    for v, amount in enumerate(amounts, first):
        roles.table.values[roles.columns[v]] -= amount
        if (draws := roles.table.imputed.get(roles.names[v])) is not None:
            draws -= amount


def _steps(table: Table, options: RowOptions, warnings: list[Notice]) -> Steps:
    time = options.time
    assert time
    rows = np.arange(table.n_rows)
    for name in filter(None, (time.column, time.series)):
        if (absent := np.isnan(table.values[table.names.index(name), rows])).any():
            rows = rows[~absent]
            message = f"Rows with no value for {name!r} were dropped: {absent.sum():,}."
            warnings.append(Notice(code="rows_dropped", message=message, variables=[name]))
    check_size(len(rows), "rows with a place in time")
    series = _codes(table, time.series, rows) if time.series else np.zeros_like(rows)
    if time.column is None:
        return steps_in_file_order(rows, series)
    j = table.names.index(time.column)
    times = table.values[j, rows]
    if options.context and np.unique(times + 1j * series).size < len(rows):
        # Contexts that share their times, such as sites, are series of their own.
        within = series * len(rows) + _codes(table, options.context, rows)
        series = np.unique(within, return_inverse=True)[1]
    return steps_by_time(rows, series, table.columns[j], times, warnings)


def _codes(table: Table, name: str, rows: Ints) -> Ints:
    return np.unique(table.values[table.names.index(name), rows], return_inverse=True)[1]


def _node(roles: Roles, v: int, rows: Ints) -> Node:
    table, j = roles.table, roles.columns[v]
    draws = table.values[roles.plausible[v]] if v in roles.plausible else table.draws(j)
    if np.isinf(draws).any():
        message = f"There are infinite values in {roles.names[v]!r}."
        raise InvalidInput("not_finite", message, [roles.names[v]])
    column = table.columns[j]._replace(name=roles.names[v])
    return Node(column, roles.types[v], draws.take(rows, axis=1))


def _at_lag(node: Node, lag: int) -> Node:
    return node._replace(column=node.column._replace(name=lagged_name(node.column.name, lag)))


def _without_fixed(nodes: list[Node], steps: Steps, warnings: list[Notice]) -> list[Node]:
    """Such a variable, as a person's sex, would equal its own past."""
    starts = np.flatnonzero(np.diff(steps.series, prepend=-1))
    values = np.array([node.draws[0] for node in nodes])
    varies = (np.fmax.reduceat(values, starts, 1) > np.fmin.reduceat(values, starts, 1)).any(axis=1)
    return _keep(nodes, np.asarray(varies), "never change within a series", warnings)


def _keep(nodes: list[Node], varies: Bools, fault: str, warnings: list[Notice]) -> list[Node]:
    if names := [nodes[v].column.name for v in np.flatnonzero(~varies)]:
        message = f"Columns that {fault} were left out: {quoted(names)}."
        if not varies.any():
            raise InvalidInput("no_variables", f"{message} No other is left to analyse.", names)
        warnings.append(Notice(code="columns_left_out", message=message, variables=names))
    return [nodes[v] for v in np.flatnonzero(varies)]


def _remove_baselines(
    baselines: Baselines,
    values: Floats,
    nodes: list[Node],
    steps: Steps,
    contexts: Ints | None,
    warnings: list[Notice],
) -> Floats | None:
    """Returns any levels of series that lie within contexts."""
    starts = np.flatnonzero(np.diff(steps.series, prepend=-1))
    is_nested = contexts is not None and (contexts[starts][steps.series] == contexts).all()
    # A series that is a whole context keeps its level, which the context's node explains.
    is_whole = contexts is not None and is_nested and len(starts) == contexts.max() + 1
    series_levels: Floats | None = None
    if not is_whole and baselines.remove_levels() and contexts is not None and is_nested:
        series_levels = np.vstack((group_means(values, steps.series), contexts[starts]))
        baselines.left -= group_means(baselines.left, contexts)[:, contexts]
    baselines.remove_clock()
    if patterns := baselines.patterns:
        shown = [nodes[v].column.name for v in sorted(set().union(*patterns.values()))]
        message = f"The variables were compared net of {'; '.join(patterns)}."
        warnings.append(Notice(code="baselines_removed", message=message, variables=shown))
    return series_levels


def _baseline_nodes(nodes: list[Node], baselines: Floats, as_levels: bool) -> list[Node]:
    """Nothing can be subtracted from a category, so its baseline is offered as a cause."""
    added: list[Node] = []
    spanned = baselines[:0]
    for node, baseline in zip(nodes, baselines, strict=True):
        if node.type == "continuous" or baseline.var() < 1e-3 * np.nanvar(node.draws):
            continue
        new = baseline - spanned @ baseline @ spanned
        if new @ new > 0.05 * (baseline @ baseline):
            spanned = np.vstack((spanned, new / np.linalg.norm(new)))
            column = Column(f"{node.column.name}[baseline]")
            if as_levels:
                edges = np.linspace(baseline.min(), baseline.max(), _BASELINE_LEVELS + 1)[1:-1]
                added.append(Node(column, "categorical", np.digitize(baseline, edges)[None] * 1.0))
            else:
                added.append(Node(column, "continuous", baseline[None]))
    return added


def _check_size(p: int, lags: int, most: int, n: int, limits: Limits) -> None:
    if lags > most or 8 * p * (lags + 1) * n > 4 * limits.max_upload_bytes:
        message = (
            f"{p:,} variables at lags 0 to {lags} make {p * (lags + 1):,} columns of {n:,} rows. "
            f"The limit is {limits.max_variables:,} columns, and four times the largest upload. "
            "Choose fewer `variables` or `time.lags`."
        )
        raise InvalidInput("too_many_variables", message)


def _as_roles(
    roles: Roles, placed: list[tuple[Node, Ints]], others: list[int], rows: Ints
) -> Roles:
    """Each node comes with the steps at which it is read. `rows` are the windows' last."""
    table, first = roles.table, len(others)
    values, imputed = np.empty((first + len(placed), len(rows))), {}
    values[:first] = table.values[np.ix_(np.array(others, int), rows)]
    for row, (node, at) in zip(values[first:], placed, strict=True):
        node.draws[0].take(at, out=row, mode="clip")
        if len(node.draws) > 1:
            imputed[node.column.name] = node.draws.take(at, axis=1)
    columns = (*(table.columns[j] for j in others), *(node.column for node, _ in placed))
    return roles._replace(
        names=check_distinct([node.column.name for node, _ in placed]),
        types=[node.type for node, _ in placed],
        columns=list(range(first, len(columns))),
        plausible={},
        table=replace(table, columns=columns, values=values, imputed=imputed),
    )
