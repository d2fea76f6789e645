"""Every analysis, by its route's name."""

from typing import Any

from core.analysis.bootstrap import BOOTSTRAP
from core.analysis.check import CHECK
from core.analysis.compare import COMPARE
from core.analysis.discover import DISCOVER
from core.analysis.effects import EFFECTS
from core.analysis.monte_carlo import MONTE_CARLO
from core.analysis.simulate import SIMULATE
from core.runtime.definition import Analysis

ANALYSES: dict[str, Analysis[Any, Any]] = {
    analysis.kind: analysis
    for analysis in (DISCOVER, BOOTSTRAP, COMPARE, CHECK, EFFECTS, SIMULATE, MONTE_CARLO)
}
