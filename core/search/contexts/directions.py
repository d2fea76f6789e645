"""Directing lines by invariance (Tian and Pearl, 2001; Peters and others, 2016).

Given its true parents, a variable whose mechanism is the same in two contexts looks the same in
both. So if some possible set of parents shows no difference, the sets that show one are wrong.
"""

import math
from collections import defaultdict

import numpy as np

from core.data.givens import Contexts
from core.graph.pdag.graph import Pdag
from core.graph.pdag.meek import apply_meek_rules
from core.runtime.context import Context
from core.search.contexts.families import Families
from core.search.space import SearchSpace

# As evidence: minus the logarithm of a p-value. Between the two, a set counts as still possible.
_SAME, _DIFFERENT = -math.log(0.05), -math.log(1e-4)


def direct_lines(graph: Pdag, families: Families, space: SearchSpace, context: Context) -> None:
    """In place, the clearest first. A line that is pointed both ways stays as it is."""
    assert space.contexts
    votes: dict[tuple[int, int], float] = defaultdict(float)
    for v in range(len(space.variables)):
        context.raise_if_stopped()
        if not (siblings := families.relatives.siblings[v]) or not families.is_complete(v):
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
                        votes[arrow] = max(votes[arrow], evidence[against].min())
    for a, b in sorted(votes, key=lambda arrow: (-votes[arrow], *space.rank[list(arrow)])):
        if (b, a) not in votes and graph.marks[a, b] and graph.marks[b, a]:
            graph.marks[b, a] = False
            apply_meek_rules(graph)


def _comparisons(families: Families, contexts: Contexts, v: int) -> list[list[int]]:
    """Of the contexts in which v was not set: all at once, and each with the plainest."""
    unset = np.flatnonzero(~contexts.targets[:, v]).tolist()
    if len(unset) <= 2:
        return [unset] * (len(unset) == 2)
    sizes = np.bincount(families.observed.values[-1].astype(np.int64))
    plainest = min(unset, key=lambda c: (contexts.targets[c].sum(), -sizes[c]))
    return [unset, *([plainest, c] for c in unset if c != plainest)]
