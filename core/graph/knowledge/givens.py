"""Knowledge about plain variables, extended to their past and to the other given nodes."""

import numpy as np

from core.graph.knowledge.constraints import GIVEN, Constraints, constraints_from, kept_apart
from core.models.knowledge import Knowledge
from core.runtime.arrays import Bools


def constraints_with_givens(
    knowledge: Knowledge | None, variables: list[str], lags: int | None, n_nodes: int
) -> Constraints:
    """What is ruled out is ruled out at every lag, and nothing points into a given node."""
    plain, p = constraints_from(knowledge, variables), len(variables)
    if n_nodes == p:
        return plain
    allowed, required = np.zeros((2, n_nodes, n_nodes), np.bool_)
    allowed[:, :p] = True
    allowed[:p, :p], required[:p, :p] = plain.allowed, plain.required
    if lags:
        allowed[p : p * (lags + 1), :p] = np.tile(_across_steps(knowledge, variables), (lags, 1))
    tier = np.full(n_nodes, GIVEN)
    tier[:p] = plain.tier
    return Constraints(allowed, required, tier, True)


def apart_with_givens(
    knowledge: Knowledge, variables: list[str], lags: int | None, n_nodes: int
) -> Bools:
    """`kept_apart` at every lag. Nothing is searched among the given nodes."""
    plain, p = kept_apart(knowledge, variables), len(variables)
    apart = np.ones((n_nodes, n_nodes), np.bool_)
    apart[:, :p] = False
    apart[: p * (1 + (lags or 0)), :p] = np.vstack(
        [plain, *[plain ^ np.eye(p, dtype=np.bool_)] * (lags or 0)]
    )
    apart[:p] = apart[:, :p].T
    return apart


def _across_steps(knowledge: Knowledge | None, variables: list[str]) -> Bools:
    """A required arrow leaves room for feedback, and a variable may follow its own past."""
    if knowledge is None:
        return np.ones((len(variables),) * 2, np.bool_)
    allowed = constraints_from(knowledge.model_copy(update={"required": []}), variables).allowed
    loops = {arrow.source for arrow in knowledge.forbidden if arrow.source == arrow.target}
    np.fill_diagonal(allowed, [name not in loops for name in variables])
    return allowed
