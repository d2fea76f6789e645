"""What contexts add to a PAG. As in JCI (Mooij and others, 2020), nothing causes the context."""

from dataclasses import replace

import numpy as np

from core.graph.pag.ancestral import nearest_mag
from core.graph.pag.equivalence import colliders_of, find_member, is_legal_pag, pag_of, revealing
from core.graph.pag.graph import (
    CIRCLE,
    HEAD,
    INTERVENTION,
    KNOWLEDGE,
    NO_EDGE,
    TAIL,
    Pag,
    copy_pag,
    pag_from_ends,
)
from core.graph.pag.paths import new_trail
from core.graph.pag.rules import follow_knowledge
from core.graph.pdag.graph import from_marks
from core.runtime.arrays import Bytes
from core.runtime.context import Context
from core.search.contexts.directions import Vote, experiments, votes_of
from core.search.contexts.families import Families
from core.search.contexts.slopes import mend
from core.search.space import Found, SearchSpace
from core.stats.invariance import Observed


class PagFamilies(Families):
    """`siblings` are the variables that are joined to a node by anything but -->.

    The past counts among the parents unless it is known to be no cause.
    """

    def __init__(self, graph: Pag, observed: Observed, space: SearchSpace) -> None:
        is_adjacent, p = graph.ends != NO_EDGE, len(space.variables)
        marks = is_adjacent & (graph.ends != TAIL)
        marks[:, p:] = graph.ends[:, p:] == HEAD
        super().__init__(from_marks(marks), observed)

    def may_all_be_parents(self, siblings: tuple[int, ...]) -> bool:
        """Any of them may also meet the variable at a collider."""
        return True


def pag_in_contexts(
    found: Found, observed: Observed, space: SearchSpace, inflation: float, context: Context
) -> Found:
    assert space.contexts
    graph, stop = found.graph, context.stop
    assert isinstance(graph, Pag)
    if not found.is_class:
        return found
    # Setting a variable changes the slopes around it, which is no sign of a missing edge.
    if not space.contexts.targets.any():
        graph = _mended(found, observed, space, inflation, context)
    before = graph.ends
    families = PagFamilies(graph, observed, space)
    for vote in experiments(families.relatives.adjacent, families, space, inflation):
        # The experiment outranks the search's colliders.
        a, b = vote.arrow
        is_refuted = graph.ends[b, a] == HEAD or graph.ends[a, b] == TAIL
        if vote.is_cause and is_refuted and space.constraints.allowed[a, b]:
            graph = _class_near(_marked(graph, vote), graph, space, stop)
    for vote in votes_of(PagFamilies(graph, observed, space), space, inflation, context):
        graph = _narrowed(graph, vote, stop)
    graph.why[(graph.ends != before) & (graph.ends != CIRCLE)] = INTERVENTION
    return replace(found, graph=graph)


def _mended(
    found: Found, observed: Observed, space: SearchSpace, inflation: float, context: Context
) -> Pag:
    """The slopes are those of one member's arrows."""
    graph = found.graph
    assert isinstance(graph, Pag)
    ends = find_member(graph, context.stop)[0].ends
    dag = from_marks(ends.T == TAIL)
    joined = dag.marks | dag.marks.T
    mended, added = mend(dag, Families(dag, observed), space, inflation, context)
    ends[joined & ~(mended.marks | mended.marks.T)] = NO_EDGE
    for (a, b), z in added.items():
        if ends[a, b] == NO_EDGE:
            ends[a, b], ends[b, a] = HEAD, TAIL
            if found.evidence:
                found.evidence.least_z[a, b] = found.evidence.least_z[b, a] = z
    if ((ends == NO_EDGE) == (graph.ends == NO_EDGE)).all():
        return graph
    return _class_near(pag_from_ends(ends), graph, space, context.stop)


def _marked(graph: Pag, vote: Vote) -> Pag:
    (a, b), draft = vote.arrow, copy_pag(graph)
    draft.ends[a, b], draft.why[a, b] = HEAD, KNOWLEDGE
    if vote.is_cause:
        draft.ends[b, a], draft.why[b, a] = TAIL, KNOWLEDGE
    return draft


def _class_near(draft: Pag, graph: Pag, space: SearchSpace, stop: Bytes) -> Pag:
    """The class of the draft's nearest MAG. It keeps the marks that the graph did not owe to its
    own class: those at given nodes, and those that were set from outside.
    """
    mag = nearest_mag(draft, space.constraints.allowed, stop)
    is_kept = (draft.why == KNOWLEDGE) & (draft.ends == mag.ends)
    is_kept[:, len(space.variables) :] |= (graph.ends == mag.ends)[:, len(space.variables) :]
    near = pag_of(mag, stop, revealing(space.constraints, mag, is_kept.T))
    return near._replace(why=np.where(near.ends == graph.ends, graph.why, near.why))


def _narrowed(graph: Pag, vote: Vote, stop: Bytes) -> Pag:
    """With the vote's marks and all that follow, if some member of the graph has them."""
    draft = _marked(graph, vote)
    if (draft.ends == graph.ends).all():
        return graph
    follow_knowledge(draft, new_trail(draft, stop), lambda _: False)
    is_same_class = np.array_equal(colliders_of(draft), colliders_of(graph))
    keeps_marks = ((draft.ends == graph.ends) | (graph.ends == CIRCLE)).all()
    if not (is_same_class and keeps_marks and is_legal_pag(draft, stop)):
        return graph
    return draft._replace(why=np.where(draft.ends == graph.ends, graph.why, draft.why))
