"""Every analysis, by its route's name."""

from typing import Any

from core.analysis.bootstrap import BOOTSTRAP
from core.analysis.compare import COMPARE
from core.analysis.definition import Analysis
from core.analysis.discover import DISCOVER
from core.analysis.effects import EFFECTS
from core.analysis.monte_carlo import MONTE_CARLO
from core.analysis.simulate import SIMULATE

ANALYSES: dict[str, Analysis[Any, Any]] = {
    analysis.kind: analysis
    for analysis in (DISCOVER, BOOTSTRAP, COMPARE, EFFECTS, SIMULATE, MONTE_CARLO)
}
