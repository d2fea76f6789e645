"""Columns that cannot be analysed, whatever the others hold."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from core.data.prepare.missing_codes import without_codes
from core.data.rows import FEWEST_ROWS
from core.data.table import Column, Table
from core.models.errors import InvalidInput, quoted
from core.runtime.arrays import Bools, Ints

# The fewest columns to leave out are searched for exactly among this many.
_MOST_SEARCHED = 50


class Fault(NamedTuple):
    code: str
    # A sentence in which {} stands for the columns.
    template: str


def find_faults(
    table: Table, columns: list[int], as_labels: set[str], most_levels: float
) -> dict[str, Fault]:
    """By name. Words among numbers are no fault of a column in `as_labels`."""
    faults = {}
    # The first rows show that most columns have enough values.
    is_sparse = np.asarray(np.isnan(table.values[:, :FEWEST_ROWS]).any(axis=1))
    for j, low, high in zip(columns, *table.ranges(columns), strict=True):
        column = table.columns[j]
        if column.kind == "other":
            fault = Fault("unsupported_column", "The cells of {} are neither numbers nor text.")
        elif column.places and column.name not in as_labels:
            fault = stray_words(column)
        elif is_sparse[j] and np.count_nonzero(~np.isnan(table.values[j])) < FEWEST_ROWS:
            fault = Fault("empty_columns", f"There are under {FEWEST_ROWS} values in {{}}.")
        elif low == -np.inf or high == np.inf:
            row = np.isinf(table.values[j]).argmax() + 1
            fault = Fault("not_finite", f"Data row {row} is infinite in {{}}.")
        elif low == high and column.name not in table.imputed:
            fault = Fault("constant_columns", "There is only one value in {}.")
        elif column.kind == "text" and high >= most_levels:
            template = f"There are over {most_levels} levels, the limit, in {{}}."
            fault = Fault("too_many_levels", template)
        else:
            continue
        faults[column.name] = fault
    return faults


def column_problems(table: Table) -> dict[str, str]:
    """What keeps each column out of an analysis that sets no option, whatever its limits."""
    every = list(range(len(table.columns)))
    worded = [j for j in every if table.columns[j].places]
    faults = find_faults(without_codes(table, {}, worded, []), every, set(), np.inf)
    return {name: describe_faults({name: fault}) for name, fault in faults.items()}


def stray_words(column: Column) -> Fault:
    words = quoted(label[:60] for label in column.labels)
    found = f"{words}, first in {column.places[0]}".replace("{}", "{ }")
    template = (
        f"Column {{}} holds numbers, but also {found}. Correct the cells, or list the words in "
        "`missing_values` if they stand for no value."
    )
    return Fault("not_a_number", template)


def describe_faults(faults: dict[str, Fault]) -> str:
    alike = defaultdict(list)
    for name, fault in faults.items():
        alike[fault.template].append(name)
    sentences = [template.replace("{}", quoted(names)) for template, names in alike.items()]
    return " ".join(sentences[:12] + ["More columns have such faults."] * (len(sentences) > 12))


def refusal(faults: dict[str, Fault], advice: str = "") -> InvalidInput:
    """Every fault at once, under the code of the first."""
    code = next(iter(faults.values())).code
    return InvalidInput(code, f"{describe_faults(faults)} {advice}".strip(), faults)


def check_observed_together(missing: Bools, names: list[str]) -> None:
    if np.count_nonzero(~missing.any(axis=0)) >= FEWEST_ROWS:
        return
    observed = (~missing).astype(np.float32)
    if (apart := observed @ observed.T < FEWEST_ROWS).any():
        fewest = [names[v] for v in _fewest_to_leave_out(apart, np.count_nonzero(~missing, axis=1))]
        a, b = np.unravel_index(apart.argmax(), apart.shape)
        message = f"{names[a]!r} and {names[b]!r} are observed together in under {FEWEST_ROWS} rows"
        if others := np.count_nonzero(np.triu(apart)) - 1:
            message += f", as are {others:,} more pairs"
        message += (
            ", so nothing shows how they are related. It is enough to leave out "
            f"{quoted(fewest, 50)}, with `exclude`."
        )
        raise InvalidInput("never_observed_together", message, fewest)


def _fewest_to_leave_out(apart: Bools, sizes: Ints) -> list[int]:
    """A least vertex cover of the pairs, which keeps the fuller columns where there is a choice."""
    import networkx as nx

    apart, cover = apart.copy(), []
    degrees = apart.sum(axis=1)
    while np.count_nonzero(degrees) > _MOST_SEARCHED or apart.diagonal().any():
        cover.append(v := int(np.argmax(degrees + len(apart) * apart.diagonal())))
        degrees -= apart[v]
        apart[v] = apart[:, v] = degrees[v] = 0
    involved = np.flatnonzero(degrees)
    together = nx.complement(nx.from_numpy_array(apart[np.ix_(involved, involved)]))
    weights = (sizes[involved] + int(sizes.sum())).tolist()
    nx.set_node_attributes(together, dict(enumerate(weights)), "weight")
    kept, _ = nx.max_weight_clique(together)
    return sorted(cover + np.delete(involved, kept).tolist())
