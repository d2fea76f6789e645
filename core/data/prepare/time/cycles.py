"""Finding the length of a cycle, as a line in the spectrum."""

import math

import numpy as np

from core.runtime.arrays import Floats

# A line is compared with the median of so many frequencies around it.
_BAND = 25
_FEWEST_CYCLES = 3
# The chance of seeing a line in noise, were the medians exact. Each line found is tested again.
_ALPHA = 1e-4


def strongest_period(values: Floats, clock: Floats) -> float | None:
    """In steps. `values` is (variables, rows), centred."""
    at = np.round(clock).astype(np.int64)
    span = int(at.max()) + 1
    if not 2 * _BAND < span <= 20 * len(at):
        return None
    grid = values
    if len(at) != span or (np.diff(at) != 1).any():
        grid = np.array([np.bincount(at, row, span) for row in values])
    # Taking out each series' memory flattens its spectrum. One that sums up another needs it twice.
    for first in range(2):
        memory = np.vecdot(grid[:, 1:], grid[:, :-1]) / (np.vecdot(grid, grid) + 1e-300)
        grid = grid - memory[:, None] * np.roll(grid, 1, axis=1)
        grid[:, first] = 0
    power = np.abs(np.fft.rfft(grid)) ** 2
    bands = power.shape[1] // _BAND
    medians = np.sort(power[:, : bands * _BAND].reshape(-1, bands, _BAND))[..., _BAND // 2]
    band = np.minimum(np.arange(power.shape[1]) // _BAND, bands - 1)
    height = power / (medians[:, band] + 1e-12 * power.mean(axis=1, keepdims=True) + 1e-300)
    height[:, :_FEWEST_CYCLES] = 0
    v, line = np.unravel_index(height.argmax(), height.shape)
    if height[v, line] * math.log(2) < math.log(height.size / _ALPHA):
        return None
    return _refined(grid[v], int(line))


def _refined(series: Floats, line: int) -> float:
    """The period near a line that fits best; or a whole one, if that fits about as well."""
    from scipy.optimize import minimize_scalar

    span, at = len(series), np.arange(len(series))

    def left_by(cycles: float) -> Floats:
        angles = (2 * np.pi * cycles / span) * at
        wave = np.array([np.cos(angles), np.sin(angles)])
        sizes = np.linalg.solve(wave @ wave.T + 1e-6 * np.eye(2), wave @ series)
        return np.asarray(series - sizes @ wave)

    def misfit(cycles: float) -> float:
        return float(np.square(left_by(cycles)).sum())

    best = minimize_scalar(misfit, bounds=(line - 0.7, line + 0.7), options={"xatol": 1e-4})
    nearby = np.fft.rfft(left_by(best.x))[max(line - _BAND, 0) : line + _BAND]
    noise = np.mean(np.abs(nearby) ** 2) / span
    # A harmonic of a whole period need not be whole itself.
    for harmonic in range(1, 5):
        whole = round(harmonic * span / best.x)
        if misfit(harmonic * span / whole) - best.fun < 12 * noise:
            return float(whole)
    return float(span / best.x)
