"""The columns that let a measurement act through a curve."""

import numpy as np

from core.runtime.arrays import Floats

# Beside their mean square, a direction with less variance is a rounding error of the others.
_NEGLIGIBLE = 1e-9


def spline_width(n: float) -> int:
    """A spline's columns, its line included. They grow as smoothing theory advises."""
    return int(np.clip(round(1.3 * n**0.2), 3, 8))


def curve_columns(draws: Floats, weights: Floats, width: int) -> Floats:
    """(columns, draws, rows) that span, with the line, a natural cubic spline.

    They are uncorrelated with each other and with the line. A variable with few values has fewer.
    """
    from scipy.interpolate import CubicSpline
    from scipy.special import ndtr

    observed = ~np.isnan(draws)
    values, shares = draws[observed], np.broadcast_to(weights, draws.shape)[observed]
    # For a normal variable these knots are evenly spaced. Evenly spaced quantiles would leave the
    # tails, where curves bend most, with none.
    inner = ndtr(np.linspace(-1, 1, width - 1) * 0.35 * (width - 1))
    knots = np.unique(np.quantile(values, [0, *inner, 1], method="nearest"))
    if len(knots) < 3:
        return np.empty((0, *draws.shape))
    scaled, knots = ((x - knots[0]) / np.ptp(knots) for x in (values, knots))
    cardinal = CubicSpline(knots, np.eye(len(knots))[:, 1:-1], bc_type="natural")(scaled).T
    shares = shares / shares.sum()
    line = scaled - scaled @ shares
    cardinal = cardinal - (cardinal @ shares)[:, None]
    cardinal -= np.outer(cardinal @ (line * shares) / (line**2 @ shares), line)
    variances, directions = np.linalg.eigh((cardinal * shares) @ cardinal.T)
    kept = variances > _NEGLIGIBLE * variances[-1]
    columns = np.full((kept.sum(), *draws.shape), np.nan)
    columns[:, observed] = (directions[:, kept] / np.sqrt(variances[kept])).T @ cardinal
    return columns
