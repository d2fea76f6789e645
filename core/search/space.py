"""What every search is given, and what it gives back."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from core.data.givens import Contexts, Givens
from core.graph.knowledge.constraints import Constraints
from core.graph.marks import EDGE_TYPES
from core.graph.pag.graph import Pag
from core.graph.pdag.graph import Pdag
from core.models.base import Notice
from core.models.errors import quoted
from core.models.graph import ConflictCode
from core.runtime.arrays import Bools, Floats, Ints
from core.runtime.jit import inlined

# For each kind of conflict, its edges or triples as rows.
Clashes = dict[ConflictCode, Ints]


@dataclass(frozen=True)
class SearchSpace:
    names: list[str]
    constraints: Constraints
    givens: Givens | None = None
    # For a search that allows hidden causes: the pairs that knowledge keeps apart.
    apart: Bools | None = None

    @cached_property
    def joinable(self) -> Bools:
        """The pairs that an edge of some type may join."""
        allowed = self.constraints.allowed
        return allowed | allowed.T if self.apart is None else ~self.apart

    @property
    def variables(self) -> list[str]:
        """The first of the `names`; any others are given nodes."""
        return self.givens.variables if self.givens else self.names

    @property
    def lags(self) -> int | None:
        return self.givens.lags if self.givens else None

    @property
    def contexts(self) -> Contexts | None:
        return self.givens.contexts if self.givens else None

    @property
    def n_shown(self) -> int:
        """The first nodes are a variable at some lag. Users never see the others."""
        return self.givens.n_timed if self.givens else len(self.names)

    def shown(self, pairs: Ints) -> Ints:
        """Rows that start with two nodes, less those with a node that is no variable at any lag."""
        return pairs[pairs[:, :2].max(axis=1) < self.n_shown] if self.givens else pairs

    def past_first(self, pairs: Ints) -> Ints:
        """Turn the rows whose second node lies in the past."""
        turned, is_past = pairs.copy(), pairs[:, 1] >= len(self.variables)
        turned[is_past, :2] = pairs[is_past, 1::-1]
        return turned

    def named(self, pairs: Ints) -> list[dict[str, Any]]:
        """Each row's `source`, `target` and `lag`. Only its first node may lie in the past."""
        names, p, lags = self.variables, len(self.variables), self.lags
        return [
            {"source": names[a % p], "target": names[b], "lag": lags and a // p}
            for a, b in zip(*pairs.T[:2].tolist(), strict=True)
        ]

    def typed(self, edges: Ints) -> list[dict[str, Any]]:
        """The fields of an `Edge` for each row of an edge list."""
        described = self.named(edges)
        for edge, place in zip(described, edges[:, 2].tolist(), strict=True):
            edge["type"] = EDGE_TYPES[place]
        return described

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


@inlined
def first_admitted(parents: Ints, max_parents: int, n_shown: int) -> int:
    """The first node that may still join. Those that users never see do not count as parents."""
    count = 0
    for u in parents:
        count += u < n_shown
    return 0 if count < max_parents else n_shown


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
    # If those were put to a vote: for each, the least z of the sets without and with its middle,
    # and how many sets of each kind separate its ends.
    tallies: Floats | None = None


@dataclass(frozen=True)
class Found:
    graph: Pdag | Pag
    # Whether the graph is by construction a CPDAG or a PAG, oriented further by any knowledge.
    is_class: bool = True
    evidence: Evidence | None = None
    # The arrows, as rows, that only contexts or interventions direct.
    intervened: Ints | None = None
    # And those that asymmetry directs, if it directs any.
    asymmetries: Ints | None = None
    clashes: Clashes = field(default_factory=dict)
    # For some kinds, how strongly the data speak in each row.
    clash_strengths: dict[ConflictCode, Floats] = field(default_factory=dict)
    warnings: list[Notice] = field(default_factory=list)
