"""Directing lines by invariance (Tian and Pearl, 2001; Peters and others, 2016).

Given its true parents, a variable whose mechanism is the same in two contexts looks the same in
both. So if some possible set of parents shows no difference, the sets that show one are wrong.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from core.data.givens import Contexts
from core.graph.pdag.graph import Pdag
from core.graph.pdag.meek import apply_meek_rules
from core.runtime.arrays import Floats
from core.runtime.context import Context
from core.search.contexts.families import Families
from core.search.space import SearchSpace
from core.stats.invariance.regressors import indicators, residuals, straight_columns

# As evidence: minus the logarithm of a p-value. Between the two, a set counts as still possible.
_SAME, _DIFFERENT = -math.log(0.05), -math.log(1e-4)
_FEWEST_ROWS = 10


class Vote(NamedTuple):
    evidence: float
    arrow: tuple[int, int]
    # Whether it shows that the first causes the second, or only that the second does not cause
    # the first. With nothing hidden, the two are one.
    is_cause: bool


def direct_lines(
    graph: Pdag, families: Families, space: SearchSpace, inflation: float, context: Context
) -> None:
    """In place."""
    for _, (a, b), _ in votes_of(families, space, inflation, context):
        if graph.marks[a, b] and graph.marks[b, a]:
            graph.marks[b, a] = False
            apply_meek_rules(graph)


def votes_of(
    families: Families, space: SearchSpace, inflation: float, context: Context
) -> list[Vote]:
    """On the lines, the clearest first. A line that is pointed both ways gets none."""
    assert space.contexts
    votes = list(experiments(families.relatives.siblings, families, space, inflation))
    for v in range(len(space.variables)):
        context.raise_if_stopped()
        siblings = [u for u in families.relatives.siblings[v] if u < len(space.variables)]
        if not siblings or not families.is_complete(v):
            continue
        sets = families.parent_sets(v)
        comparisons = _comparisons(families, space.contexts, v)
        for compared in comparisons:
            evidence = np.array([families.mechanism(v, s).evidence(compared) for s in sets])
            is_wrong = evidence > _DIFFERENT + math.log(len(comparisons))
            if evidence.min() > _SAME or not is_wrong.any():
                continue
            for u in siblings:
                holds = np.array([u in parents for parents in sets])
                for arrow, against in (((u, v), ~holds), ((v, u), holds)):
                    if is_wrong[against].all():
                        votes.append(Vote(evidence[against].min(), arrow, arrow[1] == v))
    pointed = {vote.arrow for vote in votes}
    return sorted(
        (vote for vote in votes if vote.arrow[::-1] not in pointed),
        key=lambda vote: (-vote.evidence, *space.rank[list(vote.arrow)]),
    )


def experiments(
    around: list[set[int]], families: Families, space: SearchSpace, inflation: float
) -> Iterator[Vote]:
    """The votes on the edges from each variable that was set to those `around` it."""
    assert space.contexts
    for v in np.flatnonzero(space.contexts.targets.any(axis=0)).tolist():
        for u in sorted(u for u in around[v] if u < len(space.variables)):
            if vote := _cut_off(families, space.contexts, v, u, inflation):
                yield vote


def _comparisons(families: Families, contexts: Contexts, v: int) -> list[list[int]]:
    """Of the contexts in which v was not set: all at once, and each with the plainest."""
    unset = np.flatnonzero(~contexts.targets[:, v]).tolist()
    if len(unset) <= 2:
        return [unset] * (len(unset) == 2)
    sizes = np.bincount(families.observed.values[-1].astype(np.int64))
    plainest = min(unset, key=lambda c: (contexts.targets[c].sum(), -sizes[c]))
    return [unset, *([plainest, c] for c in unset if c != plainest)]


def _cut_off(
    families: Families, contexts: Contexts, v: int, u: int, inflation: float
) -> Vote | None:
    """Where v was set, it is still related to its effects, and no longer to its causes."""
    from scipy.special import chdtrc

    # Only the past is given: u's other parents may be v's effects too.
    given = sorted(w for w in families.relatives.parents[u] if w >= contexts.targets.shape[1])
    observed = families.observed
    _, values, codes, weights = observed.complete([v, u, *given])
    is_set, is_free = contexts.targets[codes, v], ~contexts.targets[codes, u]
    sides = []
    for inside in (is_set & is_free, ~is_set & is_free):
        if (size := int(inside.sum())) < _FEWEST_ROWS + len(given):
            return None
        columns = straight_columns(values[2:, inside], observed.is_category[given])
        columns = np.vstack((columns, indicators(codes[inside])))
        ends = [
            _whitened(
                indicators(row) if observed.is_category[w] else row[None], columns, weights[inside]
            )
            for w, row in zip((v, u), values[:2, inside], strict=True)
        ]
        shared = ends[0] @ ends[1].T
        sides.append((np.sum(shared**2), float(size - len(columns)), max(shared.size, 1)))
    (share, spare, count), (usual, _, _) = sides
    seen, expected = (
        -math.log(chdtrc(count, spare / inflation * each) + 1e-300) for each in (share, usual)
    )
    if seen > _DIFFERENT:
        return Vote(seen, (v, u), True)
    return Vote(expected, (u, v), False) if seen < _SAME and expected > 2 * _DIFFERENT else None


def _whitened(targets: Floats, columns: Floats, weights: Floats) -> Floats:
    """An orthonormal basis of the residuals; empty if nothing is left of them."""
    _, sizes, basis = np.linalg.svd(residuals(targets, columns, weights) * np.sqrt(weights), False)
    return np.asarray(basis[sizes > 1e-9 * np.linalg.norm(targets)])
