"""Between a class and its members: a MAG to its PAG, and a PAG to one of its MAGs."""

from collections.abc import Sequence

import numpy as np

from core.graph.knowledge.constraints import Constraints
from core.graph.pag.ancestral import nearest_mag
from core.graph.pag.graph import (
    CIRCLE,
    COLLIDER,
    HEAD,
    KNOWLEDGE,
    NO_EDGE,
    TAIL,
    Pag,
    circles,
    copy_pag,
    skeleton_of,
)
from core.graph.pag.paths import new_trail
from core.graph.pag.rules import Discriminator, add_heads, add_tails, follow_knowledge
from core.graph.pdag.triples import unshielded_triples
from core.models.errors import InvalidInput, quoted
from core.runtime.arrays import Bools, Bytes, Ints

# Bounds the work spent on a graph that has no member.
_MOST_DECISIONS = 100


def are_colliders(graph: Pag, triples: Ints) -> Bools:
    x, middle, z = triples.T
    both: Bools = (graph.ends[x, middle] == HEAD) & (graph.ends[z, middle] == HEAD)
    return both


def colliders_of(graph: Pag) -> Ints:
    """The unshielded ones, as rows (x, middle, z)."""
    triples = unshielded_triples(skeleton_of(graph))
    return triples[are_colliders(graph, triples)]


def mark_colliders(graph: Pag, triples: Ints) -> None:
    """Put arrowheads at each middle, unless knowledge has put a tail there."""
    x, middle, z = triples.T
    possible = triples[(graph.ends[x, middle] != TAIL) & (graph.ends[z, middle] != TAIL)]
    cells = possible[:, ::2], possible[:, 1:2]
    graph.ends[cells], graph.why[cells] = HEAD, np.maximum(graph.why[cells], COLLIDER)


def mark_knowledge(graph: Pag, constraints: Constraints) -> None:
    """An arrowhead at each end that may not cause the other, and a tail at each that must."""
    if constraints.binding:
        is_head, is_tail = ~constraints.allowed.T, constraints.required.T
        known = (graph.ends != NO_EDGE) & (is_head | is_tail)
        graph.ends[known], graph.why[known] = np.where(is_tail[known], TAIL, HEAD), KNOWLEDGE


def revealing(known: Constraints, mag: Pag, is_known: Bools) -> Constraints:
    """The knowledge, and for each is_known[a, b] the MAG's answer to whether a causes b."""
    return known._replace(
        allowed=known.allowed & ~(is_known & (mag.ends.T == HEAD)),
        required=known.required | (is_known & (mag.ends.T == TAIL)),
    )


def as_in(mag: Pag) -> Discriminator:
    return lambda path: bool(mag.ends[path[-3], path[-2]] == mag.ends[path[-1], path[-2]] == HEAD)


def pag_of(mag: Pag, stop: Bytes, constraints: Constraints | None = None) -> Pag:
    """The marks shared by the MAGs that are equivalent to this one and honour the knowledge."""
    graph = mag._replace(ends=circles(mag.ends != NO_EDGE), why=np.zeros_like(mag.why))
    mark_colliders(graph, colliders_of(mag))
    trail = new_trail(graph, stop)
    add_heads(graph, trail, as_in(mag))
    add_tails(graph, trail)
    if constraints is not None and constraints.binding:
        mark_knowledge(graph, constraints)
        follow_knowledge(graph, trail, as_in(mag))
    return graph


def misfits(graph: Pag, mag: Pag, stop: Bytes) -> Bools:
    """The ends that keep a MAG from being a member of the graph.

    A member has all the graph's marks, and the graph has all that the member's class shares. It may
    have more, from knowledge.
    """
    shared = pag_of(mag, stop).ends
    wrong: Bools = (graph.ends != mag.ends) & (graph.ends != CIRCLE)
    return wrong if wrong.any() else (shared != graph.ends) & (shared != CIRCLE)


def find_member(graph: Pag, stop: Bytes) -> tuple[Pag, Bools]:
    """A MAG, and its `misfits`. There are none if the graph is legal.

    One greedy pass serves a PAG. With marks from knowledge it can go astray, and then the circles
    around the fault are decided one at a time, each followed by all that the rules make of it.
    """
    narrowed, trail = copy_pag(graph), new_trail(graph, stop)
    for _ in range(_MOST_DECISIONS):
        mag = nearest_mag(narrowed, graph.ends.T != HEAD, stop)
        wrong = misfits(graph, mag, stop)
        is_open = narrowed.ends == CIRCLE
        if not (wrong.any() and is_open.any()):
            break
        is_near = is_open & (wrong | wrong.T).any(axis=1, keepdims=True)
        a, b = np.argwhere(is_near if is_near.any() else is_open)[0]
        narrowed.ends[a, b], narrowed.ends[b, a] = TAIL, HEAD
        follow_knowledge(narrowed, trail, lambda _: False)
    return mag, wrong


def is_legal_pag(graph: Pag, stop: Bytes) -> bool:
    return not find_member(graph, stop)[1].any()


def one_mag(graph: Pag, names: Sequence[str], stop: Bytes, field: str = "graph") -> Pag:
    """A member. Raises `InvalidInput`, saying where, if there is none."""
    mag, wrong = find_member(graph, stop)
    if wrong.any():
        around = [names[v] for v in np.unique(np.argwhere(wrong)).tolist()]
        message = (
            f"The {field} is not a legal PAG: no causal structure has exactly its marks among "
            f"{quoted(around)}. `boss_fci`, and `fci` with its defaults, give legal ones."
        )
        raise InvalidInput("illegal_pag", message, around)
    return mag
