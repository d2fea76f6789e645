"""The state of a greedy equivalence search, and the move under consideration."""

from typing import NamedTuple

import numpy as np

from core.graph.knowledge.constraints import Constraints
from core.graph.pdag.equivalence import DorTarsi
from core.graph.pdag.graph import Pdag
from core.graph.pdag.reach import Reach, new_reach
from core.runtime.arrays import Bools, Bytes, Floats, Ints

FORWARD, BACKWARD, TURNING = range(3)
SOURCE, TARGET, N_PARENTS, N_FAMILY = range(4)


class GesState(NamedTuple):
    graph: Pdag
    constraints: Constraints
    by_name: Ints
    rank: Ints
    # Only parents among the first `n_shown` nodes count towards it.
    max_parents: int
    n_shown: int
    # Gains that differ by less are equal, and a gain below it is none.
    tolerance: float
    # Whether the graph is one DAG rather than a class, as the score tells members apart.
    is_dag: bool
    # For each target that is not stale, a bound on the gain of its best valid move.
    gain: Floats
    is_stale: Bools
    # Whether a path ruled out a better move, which that path's loss would make valid.
    is_blocked: Bools
    # Set for each target that had too many cliques to try them all.
    truncated: Bools
    stop: Bytes


class Scratch(NamedTuple):
    """One thread's scratch. A move for target v is a source u and a clique K of v's neighbours."""

    # The best move found: indexed by SOURCE, TARGET, N_PARENTS and N_FAMILY.
    move: Ints
    # Its Pa(v) + K.
    move_family: Ints
    # Where the walk over cliques stands.
    cursor: Ints
    # Ne(v), the places there of K's members, and Pa(v) + K.
    neighbours: Ints
    places: Ints
    family: Ints
    trial: Ints
    # The nodes that no clique keeps a path from reaching.
    beyond: Ints
    merit: Floats
    # For each child of the target, what it would lose without the target as a parent.
    loss: Floats
    reach: Reach


class Repair(NamedTuple):
    """Scratch for making a move."""

    # The graph as the last move left it, and the nodes whose edges may differ from that.
    before: Pdag
    dor_tarsi: DorTarsi
    is_touched: Bools


def new_scratch(p: int) -> Scratch:
    move_family, neighbours, places, family, trial, beyond = np.empty((6, p), np.int64)
    move, cursor = np.empty((2, 4), np.int64)
    return Scratch(
        move=move,
        move_family=move_family,
        cursor=cursor,
        neighbours=neighbours,
        places=places,
        family=family,
        trial=trial,
        beyond=beyond,
        merit=np.empty(p),
        loss=np.empty(p),
        reach=new_reach(p),
    )
