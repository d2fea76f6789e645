"""The schemes of resampling, as how often each row is drawn."""

import math
from typing import Literal

import numpy as np

from core.data.rows import Rows
from core.models.errors import InvalidInput
from core.models.inputs import RowOptions
from core.models.stability import Scheme
from core.runtime.arrays import Floats


def choose_scheme(options: RowOptions | None, scheme: Scheme | Literal["auto"]) -> Scheme:
    """`options` is None for a matrix."""
    has_design = bool(options and (options.clusters or options.strata))
    if scheme == "auto":
        if has_design:
            return "design"
        if options and options.time and not options.replicate_weights:
            return "blocks"
        return "rows" if options and not options.replicate_weights else "parametric"
    if options is None and scheme != "parametric":
        message = f"The scheme `{scheme}` needs rows of data; a matrix allows only `parametric`."
    elif scheme == "design" and not has_design:
        message = "The scheme `design` needs `clusters` or `strata`."
    else:
        return scheme
    raise InvalidInput("scheme_not_applicable", message)


def draw_times(rows: Rows, scheme: Scheme, n_score: float, random: np.random.Generator) -> Floats:
    """How many times each row counts in one resample."""
    n = rows.n
    match scheme:
        case "rows":
            return np.bincount(random.integers(n, size=n), minlength=n).astype(np.float64)
        case "blocks":
            # Circular, so that every row is as likely. Each row holds its own lags.
            length = math.ceil(n ** (1 / 3))
            starts = random.integers(n, size=(math.ceil(n / length), 1))
            drawn = (starts + np.arange(length)).ravel()[:n] % n
            return np.bincount(drawn, minlength=n).astype(np.float64)
        case "subsample":
            return (random.permutation(n) < n // 2).astype(np.float64)
        case "design":
            assert rows.design
            return rows.design.draw(random)
        case "parametric":
            # What a Wishart draw is to a matrix: a multinomial draw from the weighted table.
            size, weights = round(n_score), rows.row_weights
            return random.multinomial(size, weights / weights.sum()) * (n / size) / weights


def keeps_size(scheme: Scheme) -> bool:
    """These schemes imitate the design, whose variance the full sample's tests allow for."""
    return scheme in ("design", "parametric")


def is_redrawn(scheme: Scheme) -> bool:
    return scheme != "subsample"
