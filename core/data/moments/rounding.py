"""How coarsely numbers were rounded when they were written down."""

import numpy as np

from core.runtime.arrays import Floats

# The digits of a double that survive printing, parsing and a change of units.
DIGITS = 14
_POWERS = 10.0 ** np.arange(1, DIGITS)


def rounding_steps(values: Floats) -> Floats:
    """For each cell, the spacing of the numbers that its row of the array could have held.

    A row may have fixed decimals, fixed significant digits, or single precision.
    """
    sizes = np.abs(values)
    nonzero = sizes > 1e-280
    exponents = np.floor(np.log10(np.where(nonzero, sizes, 1.0)))
    mantissas = np.rint(sizes * 10.0 ** (DIGITS - 1 - exponents))
    shortened = mantissas[..., None] / _POWERS
    digits = DIGITS - np.count_nonzero(shortened == np.floor(shortened), axis=-1)
    last_place = np.min(exponents - digits + 1, axis=1, keepdims=True, where=nonzero, initial=300)
    most_digits = digits.max(axis=1, keepdims=True)
    places = np.where(nonzero, np.maximum(last_place, exponents - most_digits + 1), last_place)
    with np.errstate(over="ignore", invalid="ignore"):
        singles = sizes.astype(np.float32)
        is_single = (singles == sizes).all(axis=1, keepdims=True)
        steps = np.maximum(10.0**places, np.where(is_single, np.spacing(singles), 0))
    return np.where(nonzero.any(axis=1, keepdims=True), steps, 0.0)
