"""Background knowledge, checked and in the form that kernels read."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np

from core.graph.pdag.equivalence import DorTarsi, dag_to_cpdag, extend
from core.graph.pdag.graph import Pdag, is_line, orient
from core.graph.pdag.meek import apply_meek_rules
from core.models.base import check_known
from core.models.errors import InvalidInput, quoted
from core.models.knowledge import Knowledge
from core.runtime.arrays import Bools, Ints
from core.runtime.jit import kernel

FREE = -1
# The tier of a node that is only ever a cause, such as a variable's past. These nodes come last.
GIVEN = -2


class Constraints(NamedTuple):
    # allowed[a, b]: a -> b may be present. False on the diagonal, and against a required arrow.
    allowed: Bools
    required: Bools
    # Each variable's tier, FREE or GIVEN.
    tier: Ints
    # False when there is no knowledge at all.
    binding: bool


def constraints_from(knowledge: Knowledge | None, names: Sequence[str]) -> Constraints:
    """Raises `InvalidInput` for knowledge that names strangers or contradicts itself."""
    p = len(names)
    allowed, required = np.ones((p, p), np.bool_), np.zeros((p, p), np.bool_)
    allowed.flat[:: p + 1] = False
    tier = np.full(p, FREE)
    if knowledge is None:
        return Constraints(allowed, required, tier, False)
    check_knowledge(knowledge, names)
    index = {name: v for v, name in enumerate(names)}
    earlier = np.zeros(p, np.bool_)
    closed = set(knowledge.forbid_within_tiers)
    for number, members in enumerate(knowledge.tiers):
        rows = [index[name] for name in members]
        tier[rows] = number
        allowed[rows] &= ~earlier
        earlier[rows] = True
        if number in closed:
            allowed[rows] &= ~earlier
    for arrow in knowledge.forbidden:
        allowed[index[arrow.source], index[arrow.target]] = False
    for a, b in knowledge.nonadjacent:
        allowed[index[a], index[b]] = allowed[index[b], index[a]] = False
    for arrow in knowledge.required:
        required[index[arrow.source], index[arrow.target]] = True
        allowed[index[arrow.target], index[arrow.source]] = False
    return Constraints(allowed, required, tier, int(allowed.sum()) < p * (p - 1))


def kept_apart(knowledge: Knowledge, names: Sequence[str]) -> Bools:
    """The pairs that not even a hidden cause may join. Forbidding both arrows leaves that open."""
    allowed = constraints_from(knowledge.model_copy(update={"forbidden": []}), names).allowed
    return ~(allowed | allowed.T)


def reordered(constraints: Constraints, order: Ints) -> Constraints:
    """The constraints whose variable v is order[v] in these."""
    allowed, required, tier, binding = constraints
    if not binding:
        return constraints
    return Constraints(
        allowed[order].take(order, 1), required[order].take(order, 1), tier[order], True
    )


@kernel
def orient_known(graph: Pdag, allowed: Bools) -> None:
    """Direct each line whose other direction is ruled out. Meek's rules are not applied."""
    for a in range(len(graph.degree)):
        for i in range(graph.degree[a]):
            b = graph.adjacent[a, i]
            if is_line(graph, a, b) and not allowed[b, a]:
                orient(graph, a, b)


@kernel
def to_class(dag: Pdag, constraints: Constraints, dor_tarsi: DorTarsi) -> bool:
    """Turn a DAG that honours the knowledge into the class of its equivalents that do too.

    Return False, leaving the graph as it was, if it has a cycle.
    """
    if not extend(dag, dor_tarsi):
        return False
    dag_to_cpdag(dag, dor_tarsi)
    if constraints.binding:
        orient_known(dag, constraints.allowed)
        apply_meek_rules(dag)
    return True


def add_required(graph: Pdag, required: Bools, is_class: bool) -> bool:
    """Narrow a class in place to its members with the required arrows; False if it has none."""
    for a, b in np.argwhere(required).tolist():
        if not graph.marks[a, b] or (graph.marks[b, a] and not is_class):
            return False
        if graph.marks[b, a]:
            graph.marks[b, a] = False
            apply_meek_rules(graph)
    return True


def check_knowledge(knowledge: Knowledge, names: Sequence[str]) -> None:
    pairs = [(arrow.source, arrow.target) for arrow in knowledge.required + knowledge.forbidden]
    pairs += knowledge.nonadjacent
    check_known(
        (name for group in (*knowledge.tiers, *pairs) for name in group), names, "knowledge"
    )
    tier: dict[str, int] = {}
    for number, members in enumerate(knowledge.tiers):
        repeated = [name for name in members if tier.setdefault(name, number) != number]
        if repeated:
            raise _contradiction(f"{quoted(repeated)} cannot be in two tiers.", repeated)
    for number in knowledge.forbid_within_tiers:
        if number >= len(knowledge.tiers):
            message = (
                f"knowledge.forbid_within_tiers names tier {number}, but there are "
                f"{len(knowledge.tiers)} tiers, counted from 0."
            )
            raise InvalidInput("unknown_tier", message)
    _check_required_paths(knowledge, tier)
    _check_required_arrows(knowledge, tier)


def _check_required_arrows(knowledge: Knowledge, tier: dict[str, int]) -> None:
    forbidden = {(arrow.source, arrow.target) for arrow in knowledge.forbidden}
    nonadjacent = set(map(frozenset, knowledge.nonadjacent))
    closed = set(knowledge.forbid_within_tiers)
    for arrow in knowledge.required:
        a, b = ends = arrow.source, arrow.target
        if ends in forbidden:
            raise _contradiction(f"{a} -> {b} is both required and forbidden.", ends)
        if frozenset(ends) in nonadjacent:
            raise _contradiction(f"{a} -> {b} is required, but the two are nonadjacent.", ends)
        if tier.get(a) in closed and tier[a] == tier.get(b):
            message = f"{a} -> {b} is required, but edges within their tier are forbidden."
            raise _contradiction(message, ends)


def _check_required_paths(knowledge: Knowledge, tier: dict[str, int]) -> None:
    """No chain of required arrows may return to its start, or lead to an earlier tier."""
    causes: dict[str, list[str]] = {}
    for arrow in knowledge.required:
        causes.setdefault(arrow.target, []).append(arrow.source)
    try:
        order = list(TopologicalSorter(causes).static_order())
    except CycleError as error:
        cycle = error.args[1]
        message = f"The required arrows form a cycle: {' -> '.join(cycle)}."
        raise InvalidInput("cyclic_knowledge", message, cycle[:-1]) from None
    # For each variable, the chain that reaches it from the latest tier.
    chains: dict[str, list[str]] = {}
    for name in order:
        reaching = [chains[cause] for cause in causes.get(name, []) if cause in chains]
        chain = [*max(reaching, key=lambda chain: tier[chain[0]], default=[]), name]
        if name in tier and tier[chain[0]] > tier[name]:
            message = (
                f"{' -> '.join(chain)} is required, but the tiers put {name} before {chain[0]}: "
                f"the cycle {' -> '.join([*chain, chain[0]])}."
            )
            raise InvalidInput("cyclic_knowledge", message, chain)
        if name in tier:
            chains[name] = [name]
        elif reaching:
            chains[name] = chain


def _contradiction(message: str, variables: Sequence[str]) -> InvalidInput:
    return InvalidInput("contradictory_knowledge", message, variables)
