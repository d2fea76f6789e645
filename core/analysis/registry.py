"""Every analysis, by its route's name."""

from typing import Any

from core.analysis.bootstrap import BOOTSTRAP
from core.analysis.definition import Analysis
from core.analysis.discover import DISCOVER

ANALYSES: dict[str, Analysis[Any, Any]] = {
    analysis.kind: analysis for analysis in (DISCOVER, BOOTSTRAP)
}
