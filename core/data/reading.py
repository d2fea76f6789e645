"""How a test or score wants the columns read."""

from typing import Literal

# `auto` becomes one of the others when the rows are prepared.
Reading = Literal["auto", "continuous", "ranks", "categories", "mixed", "curves"]
