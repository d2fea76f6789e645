"""One choice among the graphs that identical variables make equally good."""

from dataclasses import replace

import numpy as np

from core.graph.pdag.equivalence import cpdag_of, extension
from core.graph.pdag.graph import Pdag, from_marks
from core.search.space import Found


def with_twins_gathered(found: Found, twins: list[list[int]]) -> Found:
    """Give all of a group's edges to its first member, and make the others its children.

    A score is the same whichever copy takes an edge, so a search would scatter them by chance.
    """
    if not twins or not isinstance(found.graph, Pdag) or (dag := extension(found.graph)) is None:
        return found
    marks = dag.marks
    for group in twins:
        heads = [v for v in group if not marks[group, v].any()]
        # With several heads, the search did not see them as one.
        if len(heads) == 1:
            parents, children = marks[:, heads[0]].copy(), np.any(marks[group], axis=0)
            marks[group] = marks[:, group] = False
            marks[:, group[0]], marks[group[0]] = parents, children
            marks[group[0], group] = np.array(group) != group[0]
    return replace(found, graph=cpdag_of(from_marks(marks)))
