"""What every search is given, and what it gives back."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core.graph.knowledge.constraints import Constraints
from core.graph.pag.graph import Pag
from core.graph.pdag.graph import Pdag
from core.models.base import Notice
from core.models.errors import quoted
from core.models.graph import ConflictCode
from core.runtime.arrays import Bools, Floats, Ints

# For each kind of conflict, its edges or triples as rows.
Clashes = dict[ConflictCode, Ints]


@dataclass(frozen=True)
class SearchSpace:
    names: list[str]
    constraints: Constraints

    @cached_property
    def by_name(self) -> Ints:
        return np.array(sorted(range(len(self.names)), key=self.names.__getitem__))

    @cached_property
    def rank(self) -> Ints:
        """Each variable's place by name. Ties go by it, so that column order decides nothing."""
        return self.by_name.argsort()

    def truncation(self, truncated: Bools, message: str) -> list[Notice]:
        """The warning, if any variable's work was cut short. `message` has a {} for their names."""
        names = [self.names[v] for v in truncated.nonzero()[0]]
        if not names:
            return []
        message = message.format(quoted(names))
        return [Notice(code="search_truncated", message=message, variables=names)]


@dataclass(frozen=True)
class Separations:
    """Pairs that PC separated by sets of one size."""

    pairs: Ints
    sets: Ints
    z: Floats


@dataclass(frozen=True)
class Evidence:
    """What PC's tests showed."""

    ci_tests: int
    # For adjacent pairs, the least z of their tests.
    least_z: Floats
    # The unshielded triples that the tests showed to be colliders.
    colliders: Ints
    separations: list[Separations]


@dataclass(frozen=True)
class Found:
    graph: Pdag | Pag
    # Whether the graph is by construction a CPDAG or a PAG, oriented further by any knowledge.
    is_class: bool = True
    evidence: Evidence | None = None
    clashes: Clashes = field(default_factory=dict)
    warnings: list[Notice] = field(default_factory=list)
