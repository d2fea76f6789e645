"""The form in which rows are summarised: what `auto` chooses, and a method's options name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Form:
    # Measurements are replaced by their normal scores.
    ranks: bool = False
    # A cause acts through a spline, or through all its levels, as well as through a line.
    curves: bool = False
    # The categories that are read as ordinals.
    trends: tuple[str, ...] = ()
    # Each row depends on those before it.
    serial: bool = False
    # The variance of an association, over that which the number of rows implies.
    inflation: float = 1.0


PLAIN = Form()
