"""Tests on data with gaps: weights that make the complete rows stand for all rows.

Deleting incomplete rows can join two independent variables, unless each gap's drivers are all
conditioned on but for one of the two. Otherwise each row is weighted by the inverse of its chance
of being complete (Tu and others, 2019).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.data.counts import MISSING, Counts
from core.runtime.arrays import Floats, Ints
from core.runtime.jit import inlined, inner
from core.stats.discrete.crosstab import FOURTH, LAYERS, ROWS, SQUARE, WEIGHT, CodedRows

MOST_DRIVERS = 8


class Drivers(NamedTuple):
    """Each array has a row for each variable that has drivers."""

    variables: Ints
    # Padded with -1.
    drivers: Ints
    # Each data row's combination of the drivers' levels. A gap counts as a level.
    classes: NDArray[np.int32]


class Response(NamedTuple):
    of: Drivers
    # Scratch: each class's weight in all and where observed; each row's factor; its new masses.
    tallies: Floats
    factors: Floats
    masses: Floats


def classify(counts: Counts, found: dict[int, Ints]) -> Drivers:
    drivers = np.full((len(found), MOST_DRIVERS), -1)
    classes = np.zeros((len(found), counts.codes.shape[1]), np.int32)
    for at, chosen in enumerate(found.values()):
        drivers[at, : len(chosen)] = chosen
        for codes in counts.codes[chosen]:
            classes[at] = np.unique(classes[at] * np.int64(256) + codes, return_inverse=True)[1]
    return Drivers(np.array(list(found), np.int64), drivers, classes)


def new_response(drivers: Drivers) -> Response:
    rows = drivers.classes.shape[1] if len(drivers.variables) else 0
    tallies = np.empty((drivers.classes.max(initial=0) + 1, 2))
    return Response(drivers, tallies, np.empty(rows), np.empty((rows, LAYERS)))


@inlined
def _holds(variables: Ints, v: int) -> bool:
    for u in variables:  # noqa: SIM110 (numba has no generators)
        if u == v:
            return True
    return False


@inlined
def _could_bias(response: Response, at: int, x: int, y: int, given: Ints) -> bool:
    v, ends = response.of.variables[at], 0
    if v != x and v != y and not _holds(given, v):
        return False
    for driver in response.of.drivers[at]:
        if driver in (x, y):
            ends += 1
        elif driver >= 0 and not _holds(given, driver):
            return True
    return ends == 2


@inner
def reweigh(response: Response, data: CodedRows, x: int, y: int, given: Ints) -> bool:
    """Fill `factors` and `masses` for one test. False if deleting rows cannot bias it."""
    factors, is_needed = response.factors, False
    for at in range(len(response.of.variables)):
        if _could_bias(response, at, x, y, given):
            if not is_needed:
                factors[:], is_needed = 1.0, True
            _divide_by_chance(response, data, at)
    for row in range(len(factors) if is_needed else 0):
        masses, factor = response.masses[row], factors[row]
        for layer in range(LAYERS):
            masses[layer] = data.masses[row, layer] if len(data.masses) else 1.0
        masses[WEIGHT] *= factor
        masses[SQUARE] *= factor**2
        masses[FOURTH] *= factor**4
        masses[ROWS] *= factor > 0
    return is_needed


@inlined
def _divide_by_chance(response: Response, data: CodedRows, at: int) -> None:
    """The chance is among the rows complete so far, since variables may go missing together."""
    codes, classes = data.codes[response.of.variables[at]], response.of.classes[at]
    factors, tallies = response.factors, response.tallies
    tallies[:] = 0.0
    for row in range(len(factors)):
        weight = (data.masses[row, WEIGHT] if len(data.masses) else 1.0) * (factors[row] > 0)
        tallies[classes[row], 0] += weight
        tallies[classes[row], 1] += weight * (codes[row] != MISSING)
    for row in range(len(factors)):
        everyone, observed = tallies[classes[row], 0], tallies[classes[row], 1]
        factors[row] *= everyone / observed if codes[row] != MISSING and observed > 0 else 0.0
