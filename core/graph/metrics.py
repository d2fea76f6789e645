"""How close a graph is to the truth."""

from collections.abc import Sequence
from typing import NamedTuple

from core.graph.knowledge.constraints import orient_known
from core.graph.knowledge.givens import constraints_with_givens
from core.graph.lagged import refuse_lags, unrolled, unrolled_names
from core.graph.marks import JOININGS, marked_pairs
from core.graph.named import edges_in, from_model
from core.graph.pdag.equivalence import cpdag_of, extension
from core.graph.pdag.graph import Pdag, copy_graph, edge_list
from core.graph.pdag.meek import apply_meek_rules
from core.graph.pdag.members import one_member
from core.models.errors import InvalidInput, quoted
from core.models.evaluation import Mark, Metrics
from core.models.graph import AnyGraph
from core.models.knowledge import Knowledge
from core.runtime.arrays import Bools, Ints

# Each adjacent pair, lower node first.
Marks = dict[tuple[int, int], Mark]

_JOINING: dict[tuple[int, int], Mark] = {ends: name for name, ends in JOININGS.items()}


class Truth(NamedTuple):
    as_given: Marks
    # All that a search could learn: the truth's CPDAG, oriented by the knowledge.
    learnable: Marks


def marks_of(edges: Ints) -> Marks:
    return {(a, b): _JOINING[m, k] for a, b, m, k in marked_pairs(edges).tolist()}


def marks_in(graph: AnyGraph, names: Sequence[str]) -> Marks:
    """Variable v at lag k is the node v + k * len(names)."""
    return marks_of(edges_in(unrolled(graph), unrolled_names(names, graph.lags)))


def check_lags(graph: AnyGraph, truth: AnyGraph) -> None:
    if not truth.lags:
        refuse_lags(graph, "A truth with no lags can judge only a graph of one step")


def truth_from(model: AnyGraph, names: Sequence[str], knowledge: Knowledge | None = None) -> Truth:
    if strangers := sorted(set(names) ^ set(model.nodes)):
        message = f"The truth must have the same variables, but differs in {quoted(strangers)}."
        raise InvalidInput("unknown_variables", message, strangers)
    nodes = unrolled_names(names, model.lags)
    given = from_model(unrolled(model), nodes)
    dag, _ = one_member(given, nodes, "truth")
    learnable = cpdag_of(dag)
    if knowledge is not None or model.lags:
        known = constraints_with_givens(knowledge, list(names), model.lags, len(nodes))
        learnable = _oriented(learnable, dag, known.allowed)
    return Truth(marks_of(edge_list(given)), marks_of(edge_list(learnable)))


def _oriented(cpdag: Pdag, dag: Pdag, allowed: Bools) -> Pdag:
    """Knowledge that fits no member of the class counts only where it agrees with the DAG."""
    oriented = copy_graph(cpdag)
    orient_known(oriented, allowed | ~(allowed | allowed.T))
    member = extension(oriented)
    if member is None or (cpdag_of(member).marks != cpdag.marks).any():
        oriented = copy_graph(cpdag)
        orient_known(oriented, allowed | dag.marks)
    apply_meek_rules(oriented)
    return oriented


def metrics_of(guess: Marks, truth: Truth) -> Metrics:
    shared = guess.keys() & truth.learnable.keys()
    exact = sum(guess[pair] == truth.learnable[pair] for pair in shared)
    opposed = sum({guess[pair], truth.as_given[pair]} == {"forward", "backward"} for pair in shared)
    both = len(guess) + len(truth.learnable)

    def share(part: int, whole: int) -> float:
        """A share of nothing is perfect only when both graphs are empty."""
        return part / whole if whole else float(both == 0)

    return Metrics(
        skeleton_precision=share(len(shared), len(guess)),
        skeleton_recall=share(len(shared), len(truth.learnable)),
        skeleton_f1=share(2 * len(shared), both),
        shd=both - len(shared) - exact,
        cpdag_f1=share(2 * exact, both),
        lenient_f1=share(2 * (len(shared) - opposed), both),
    )
