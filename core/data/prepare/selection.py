"""From a table and its row options to the rows that an analysis uses."""

import numpy as np

from core.data.narrow import MOST_KEPT_CELLS, Narrow, Values, columns_of, gaps_in, rows_of
from core.data.prepare.faults import check_observed_together
from core.data.prepare.roles import Roles, check_numeric
from core.data.rows import FEWEST_ROWS, Rows, check_size
from core.data.survey.columns import check_weights, read_design, read_replicates
from core.data.survey.design import Design, WeightReplicates
from core.data.table import Table, distinct_in, distinct_values, number_levels, places_among
from core.models.base import Notice
from core.models.errors import InvalidInput, quoted
from core.models.inputs import RowOptions
from core.runtime.arrays import Bools, Floats
from core.runtime.limits import Limits


def select_rows(
    table: Table, roles: Roles, options: RowOptions, warnings: list[Notice], limits: Limits
) -> Rows:
    values, plausible = _read_values(table, roles)
    missing = _missing_cells(values, roles.names)
    kept = _usable_rows(table, options, warnings)
    if missing is not None:
        complete_only = options.missing == "complete_cases"
        kept &= ~missing.any(axis=0) if complete_only else ~missing.all(axis=0)
    if not kept.all():
        check_size(int(kept.sum()), "usable rows")
        values = rows_of(values, np.flatnonzero(kept))
        plausible = {v: draws[:, kept] for v, draws in plausible.items()}
        missing = None if missing is None else missing[:, kept]
    if missing is not None:
        _check_observed(missing, roles.names)
        check_observed_together(missing, roles.names)

    values, levels = _code_categories(values, plausible, roles, is_shared=values is table.values)
    _check_levels(levels, roles.names, limits.max_levels)

    weights, replicates = _read_weights(table, kept, options, warnings)
    design = _read_design(table, kept, options, warnings)
    missing_cells = 0 if missing is None else int(np.count_nonzero(missing))
    rows = Rows(
        roles.names,
        roles.types,
        values,
        weights=weights,
        replicates=replicates,
        plausible=plausible,
        design=design,
        levels=levels,
        missing_cells=missing_cells,
        columns=[table.columns[j] for j in roles.columns],
    )
    check_size(rows.n_eff, "effective rows")
    return rows


def _read_values(table: Table, roles: Roles) -> tuple[Values, dict[int, Floats]]:
    """The table's own array if possible, so it must not be written to."""
    whole_table = roles.columns == list(range(len(table.columns))) and not roles.plausible
    whole_table &= not table.imputed
    values = table.values if whole_table else columns_of(table.values, roles.columns)
    if roles.reading in ("continuous", "ranks") and values.size <= MOST_KEPT_CELLS:
        values = np.asarray(values)
    drawn = {v: table.values[columns] for v, columns in roles.plausible.items()}
    for v, name in enumerate(roles.names):
        if name in table.imputed:
            drawn[v] = table.imputed[name].copy()
    plausible = {}
    for v, draws in drawn.items():
        draws[:, np.isnan(draws).any(axis=0)] = np.nan
        values[v] = draws[0]
        if (draws > draws[0]).any() or (draws < draws[0]).any():
            plausible[v] = draws
    return values, plausible


def _missing_cells(values: Values, names: list[str]) -> Bools | None:
    if not isinstance(values, Narrow) and np.isfinite(values).all():
        return None
    floats = values.wide.items() if isinstance(values, Narrow) else enumerate(values)
    if infinite := [names[v] for v, column in floats if np.isinf(column).any()]:
        raise InvalidInput(
            "not_finite", f"There are infinite values in {quoted(infinite)}.", infinite
        )
    gaps = gaps_in(values)
    return gaps if gaps.any() else None


def _check_observed(missing: Bools, names: list[str]) -> None:
    observed = np.count_nonzero(~missing, axis=1)
    if empty := [names[v] for v in np.flatnonzero(observed < FEWEST_ROWS)]:
        message = (
            f"In the usable rows, these columns have under {FEWEST_ROWS} values: {quoted(empty)}. "
            "Name them in `exclude`."
        )
        raise InvalidInput("empty_columns", message, empty)


def _usable_rows(table: Table, options: RowOptions, warnings: list[Notice]) -> Bools:
    """Those with a place in the design, and a weight above zero."""
    kept = np.ones(table.n_rows, np.bool_)
    for name in filter(None, (options.weights, options.clusters, options.strata, options.context)):
        if (absent := np.isnan(_column(table, name))).any():
            kept &= ~absent
            message = f"Rows with no value for {name!r} were dropped: {absent.sum():,}."
            warnings.append(Notice(code="rows_dropped", message=message, variables=[name]))
    if name := options.weights or "":
        check_numeric(table, [table.names.index(name)], "Weights")
        check_weights((weights := _column(table, name))[None], [name])
        if not (weights > 0).any():
            raise InvalidInput("zero_weights", f"No weight in {name!r} is above zero.", [name])
        kept &= weights > 0
    return kept


def _code_categories(
    values: Values, plausible: dict[int, Floats], roles: Roles, is_shared: bool
) -> tuple[Values, dict[int, Floats]]:
    """Replace each category's values by 0, 1, ... in their order, and say what those stand for."""
    levels = {}
    for v in (v for v, kind in enumerate(roles.types) if kind == "categorical"):
        levels[v] = distinct_values(plausible[v]) if v in plausible else distinct_in(values, v)
        # Text is coded so already, and then a large table need not be copied.
        if levels[v].tolist() != list(range(len(levels[v]))):
            if is_shared:
                values, is_shared = values.copy(), False
            number_levels(values, v, levels[v])
            if v in plausible:
                plausible[v] = places_among(levels[v], plausible[v])
    return values, levels


def _check_levels(levels: dict[int, Floats], names: list[str], most: int) -> None:
    if crowded := [names[v] for v, values in levels.items() if len(values) > most]:
        message = (
            f"A category may have {most} levels, but these have more: {quoted(crowded)}. "
            "Merge levels, name the columns in `exclude`, or read numbers as continuous."
        )
        raise InvalidInput("too_many_levels", message, crowded)


def _read_weights(
    table: Table, kept: Bools, options: RowOptions, warnings: list[Notice]
) -> tuple[Floats | None, WeightReplicates | None]:
    if not options.weights and not options.replicate_weights:
        return None, None
    raw = _column(table, options.weights)[kept] if options.weights else np.ones(kept.sum())
    unit = raw.max() * (raw / raw.max()).mean()
    weights = raw / unit
    replicates = None
    if option := options.replicate_weights:
        position = {name: j for j, name in enumerate(table.names)}
        columns = [position[name] for name in option.columns]
        check_numeric(table, columns, "Replicate weights")
        replicated = table.values[np.ix_(np.array(columns), np.flatnonzero(kept))]
        replicated /= unit
        replicates = read_replicates(replicated, weights, option, warnings)
    return (weights if np.ptp(raw) > 0 else None), replicates


def _read_design(
    table: Table, kept: Bools, options: RowOptions, warnings: list[Notice]
) -> Design | None:
    if not options.clusters and not options.strata:
        return None
    row_numbers = np.arange(table.n_rows, dtype=np.float64)
    clusters = _column(table, options.clusters) if options.clusters else row_numbers
    strata = _column(table, options.strata) if options.strata else np.zeros(table.n_rows)
    return read_design(clusters[kept], strata[kept], options, warnings)


def _column(table: Table, name: str) -> Floats:
    values: Floats = table.values[table.names.index(name)]
    return values
