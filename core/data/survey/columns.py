"""A survey's weights, clusters, strata and replicate weights, read from their columns."""

import numpy as np

from core.data.survey.design import Design, WeightReplicates
from core.models.base import Notice
from core.models.errors import InvalidInput, quoted
from core.models.inputs import ReplicateWeights, RowOptions
from core.runtime.arrays import Floats, Ints

FEW_DEGREES_OF_FREEDOM = 15
_ROUNDING = 1e-2


def check_weights(weights: Floats, names: list[str]) -> None:
    """`weights` has a row for each name."""
    if (faulty := ((weights < 0) | np.isinf(weights)).any(axis=1)).any():
        names = [names[i] for i in np.flatnonzero(faulty)]
        message = f"Weights must be finite and not negative; see {quoted(names)}."
        raise InvalidInput("negative_weights", message, names)


def number_by_appearance(labels: Floats | Ints) -> Ints:
    """Codes 0, 1, ... that do not depend on what the labels are."""
    _, first, codes = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[codes]


def read_design(
    clusters: Floats, strata: Floats, options: RowOptions, warnings: list[Notice]
) -> Design:
    """A cluster's label needs to be unique only within its stratum."""
    columns = [name for name in (options.clusters, options.strata) if name]
    row_strata = number_by_appearance(strata)
    units = number_by_appearance(row_strata * len(strata) + number_by_appearance(clusters))
    unit_strata = np.empty(units.max() + 1, np.int64)
    unit_strata[units] = row_strata

    sizes = np.bincount(unit_strata)
    if len(sizes) > 1 and len(lonely := np.flatnonzero(sizes == 1)):
        merged = lonely if len(lonely) > 1 else np.argsort(sizes, kind="stable")[:2]
        unit_strata[np.isin(unit_strata, merged)] = merged[0]
        unit_strata = number_by_appearance(unit_strata)
        message = (
            f"Strata with a single cluster ({len(lonely)}) show no variance of their own, so "
            "they were merged, which errs on the side of caution."
        )
        warnings.append(Notice(code="strata_merged", message=message, variables=columns))

    renumbered = np.argsort(np.argsort(unit_strata, kind="stable"))
    design = Design(renumbered[units], np.bincount(unit_strata))
    _check_freedom(design.degrees_of_freedom, columns, warnings)
    return design


def read_replicates(
    replicated: Floats, weights: Floats, option: ReplicateWeights, warnings: list[Notice]
) -> WeightReplicates:
    """`replicated` and `weights` are on the same scale."""
    count = len(replicated)
    check_weights(replicated, option.columns)
    if len(empty := np.flatnonzero(~(replicated.sum(axis=1) > 0))):
        names = [option.columns[i] for i in empty]
        message = f"These replicate weights have missing cells or only zeros: {quoted(names)}."
        raise InvalidInput("invalid_replicate_weights", message, names)

    some = slice(None, None, 1 + len(weights) // 2000)
    changes = replicated[:, some] / weights[some] - 1
    if np.median(np.abs(changes.mean(axis=0))) > 0.1 + 1.5 / np.sqrt(count) or not changes.any():
        message = (
            "Replicate weights must vary around the column named in `weights`, on its scale. "
            "If they are only multipliers, multiply them by it."
        )
        raise InvalidInput("invalid_replicate_weights", message, option.columns)

    freedom = _replicate_freedom(replicated, weights)
    _check_freedom(freedom, option.columns, warnings)
    if option.method == "jackknife":
        return WeightReplicates(replicated, _jackknife_coefficients(replicated, weights), freedom)
    return WeightReplicates(replicated, np.full(count, _coefficient(option, changes)), freedom)


def _replicate_freedom(replicated: Floats, weights: Floats) -> float:
    """The rank of the replicate weights less one, as in R's `survey::degf`."""
    # Random sums of the rows have the same rank, and can be few.
    count, n = replicated.shape
    groups = np.random.default_rng(0).permutation(n) % (4 * count)
    factors = np.random.default_rng(1).normal(size=n) / weights
    sums = np.array([np.bincount(groups, replicate * factors) for replicate in replicated])
    # The tolerance allows for weights that were rounded when they were saved.
    return float(np.linalg.matrix_rank(sums, rtol=_ROUNDING / count) - 1)


def _coefficient(option: ReplicateWeights, changes: Floats) -> float:
    """`changes` holds each replicate's relative change in each row's weight."""
    count = len(changes)
    match option.method:
        case "brr":
            return 1 / count
        case "bootstrap":
            return 1 / (count - 1)
        case "fay" if option.fay_factor is not None:
            return 1 / (count * (1 - option.fay_factor) ** 2)
        case _:
            # Fay's method changes every weight by 1 - k; successive differences do on average.
            return 1 / (count * float(np.square(changes[:, changes.any(axis=0)]).mean()))


def _jackknife_coefficients(replicated: Floats, weights: Floats) -> Floats:
    """In every kind of jackknife, a row's squared relative changes times the coefficient of the
    replicate that drops it sum to 1. That gives (m - 1) / m in a stratum of m clusters, and 1
    if a pair of clusters has only one replicate.
    """
    sums = np.zeros(len(weights))
    for replicate in replicated:
        sums += np.square(replicate / weights - 1)
    dropped = (sums[replicate == 0] for replicate in replicated)
    return 1 / np.array([np.median(part if len(part) else sums[sums > 0]) for part in dropped])


def _check_freedom(freedom: float, columns: list[str], warnings: list[Notice]) -> None:
    message = f"The design's variance has only {freedom:.0f} degrees of freedom"
    if freedom < 2:
        message += ": it needs more clusters or replicates."
        raise InvalidInput("too_few_clusters", message, columns)
    if freedom < FEW_DEGREES_OF_FREEDOM:
        message += ", so tests have little power and true edges may be missed."
        warnings.append(Notice(code="few_clusters", message=message, variables=columns))
