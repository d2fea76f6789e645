"""The variables whose own mechanism differs between contexts."""

import math
from typing import NamedTuple

import numpy as np

from core.data.givens import Contexts
from core.data.rows import Rows
from core.models.discovery import Shift
from core.models.inputs import VariableType
from core.runtime.context import Context
from core.search.contexts.families import Families
from core.search.space import SearchSpace
from core.stats.invariance import Mechanism, Observed
from core.stats.invariance.fit import Difference

# The chance that any variable is listed when nothing differs.
ALPHA = 0.02
# Other parents explain a difference away if they leave no more than this share of its evidence.
_EXPLAINED = 0.1
# They are sought one change at a time, while each leaves no more than this share.
_MOST_MISTAKES, _PROGRESS = 3, 0.7


def find_shifts(families: Families, space: SearchSpace, context: Context) -> list[Shift]:
    """A variable is listed only if it differs given every set of parents that its class allows."""
    assert space.contexts
    p, labels = len(space.variables), space.contexts.labels
    needed, listed = math.log(p / ALPHA), []
    between = _between_series(families.observed.rows, space.contexts)
    for v, name in enumerate(space.variables):
        context.progress("shifts", v, p)
        variable = _Variable(v, families, between, space)
        evidence, parents = math.inf, set[int]()
        for candidate in families.parent_sets(v):
            if evidence > needed and (own := variable.evidence(candidate)) < evidence:
                evidence, parents = own, candidate
        if evidence <= needed:
            continue
        differences = _peel(variable.mechanisms(parents), list(families.contexts), needed)
        shift = Shift(
            variable=name,
            p_value=p * math.exp(-evidence),
            contexts=list(dict.fromkeys(labels[d.context] for d in differences)),
            aspects=list(dict.fromkeys(d.aspect for d in differences)),
        )
        enough = min(needed, _EXPLAINED * evidence)
        listed.append((variable.is_explained(parents, evidence, enough), -evidence, name, shift))
    listed.sort(key=lambda entry: entry[:3])
    # Something did differ, so if all can be explained away, the clearest stays.
    return [
        shift for at, (is_explained, *_, shift) in enumerate(listed) if not (at and is_explained)
    ]


class _Variable(NamedTuple):
    v: int
    families: Families
    between: Observed | None
    space: SearchSpace

    def mechanisms(self, parents: set[int]) -> list[Mechanism]:
        own, p = self.families.mechanism(self.v, parents), len(self.space.variables)
        if self.between is None:
            return [own]
        plain = {u % p for u in parents if u < p * (1 + (self.space.lags or 0))} - {self.v}
        return [own, Mechanism(self.between, self.v, plain)]

    def evidence(self, parents: set[int]) -> float:
        return max(each.evidence(self.families.contexts) for each in self.mechanisms(parents))

    def is_explained(self, parents: set[int], evidence: float, enough: float) -> bool:
        """Whether it takes only a few edges missed or reversed to bring the evidence down."""
        p = len(self.space.variables)
        neighbours = {u for u in self.families.relatives.adjacent[self.v] if u < p}
        for _ in range(_MOST_MISTAKES):
            changes = sorted(neighbours | self._missed(parents))
            tried = [(self.evidence(parents ^ {u}), u) for u in changes]
            least, u = min(tried, default=(evidence, -1))
            if least < enough or least > _PROGRESS * evidence:
                return least < enough
            evidence, parents = least, parents ^ {u}
        return False

    def _missed(self, parents: set[int]) -> set[int]:
        """The few other nodes that would add most to the parents."""
        correlation, given = self.families.correlation, sorted(parents)
        among = np.linalg.pinv(correlation[np.ix_(given, given)], 1e-10, hermitian=True)
        slopes = correlation[:, given] @ among
        shared = correlation[self.v] - slopes @ correlation[given, self.v]
        left = 1 - np.vecdot(slopes, correlation[:, given])
        gains = shared**2 / left.clip(1e-6) * self.space.constraints.allowed[:-1, self.v]
        return {u for u in np.argsort(-gains)[:_MOST_MISTAKES].tolist() if gains[u] > 1e-9}


def _peel(mechanisms: list[Mechanism], contexts: list[int], needed: float) -> list[Difference]:
    """Set the most deviant context aside until the others agree."""
    peeled: list[Difference] = []
    while len(contexts) > 1:
        found = sorted((d for m in mechanisms for d in m.differences(contexts)), reverse=True)
        if not found or found[0].evidence <= needed:
            break
        peeled += [d for d in found if d.context == found[0].context and d.evidence > needed]
        contexts.remove(found[0].context)
    return peeled


def _between_series(rows: Rows, contexts: Contexts) -> Observed | None:
    """If series lie within contexts, levels are compared between series, each counting once."""
    if (levels := contexts.series_levels) is None:
        return None
    p, codes = len(levels) - 1, rows.levels[len(rows.names) - 1]
    types: list[VariableType] = ["continuous"] * p
    return Observed.of(
        Rows([*rows.variables, ""], [*types, "categorical"], levels, levels={p: codes})
    )
