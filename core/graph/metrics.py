"""How close a graph is to the truth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.graph.knowledge.constraints import Constraints, orient_known
from core.graph.knowledge.givens import constraints_with_givens
from core.graph.lagged import refuse_lags, unrolled, unrolled_names
from core.graph.marks import JOININGS, marked_pairs
from core.graph.named import edges_in, from_model, pag_from_model
from core.graph.pag.equivalence import pag_of, revealing
from core.graph.pag.graph import CIRCLE, HEAD, TAIL, Pag, pag_edges
from core.graph.pag.windows import true_causes, true_window, window_mag
from core.graph.pdag.equivalence import cpdag_of, extension
from core.graph.pdag.graph import Pdag, copy_graph, edge_list
from core.graph.pdag.meek import apply_meek_rules
from core.graph.pdag.members import one_member
from core.models.errors import InvalidInput, quoted
from core.models.evaluation import Mark, Metrics
from core.models.graph import AnyGraph, Joining
from core.models.knowledge import Knowledge
from core.runtime.arrays import Bools, Bytes, Ints

# Each adjacent pair, lower node first.
Marks = dict[tuple[int, int], Joining]

_JOINING: dict[tuple[int, int], Joining] = {ends: name for name, ends in JOININGS.items()}


class Truth(NamedTuple):
    as_given: Marks
    # All that a search could learn: the truth's CPDAG or PAG, oriented by the knowledge.
    learnable: Marks
    # Whether each node causes each other. None unless the truth is a DAG.
    causes: Bools | None


def marks_of(edges: Ints) -> Marks:
    return {(a, b): _JOINING[m, k] for a, b, m, k in marked_pairs(edges).tolist()}


def marks_in(graph: AnyGraph, names: Sequence[str]) -> Marks:
    """Variable v at lag k is the node v + k * len(names)."""
    return marks_of(edges_in(unrolled(graph), unrolled_names(names, graph.lags)))


def check_truth(model: AnyGraph, names: Sequence[str], stop: Bytes) -> None:
    _truth(model, names, None, False, 0, stop)


def score_graphs(
    graphs: Sequence[AnyGraph],
    model: AnyGraph,
    names: Sequence[str],
    knowledge: Knowledge | None,
    stop: Bytes,
) -> list[Metrics]:
    """A PAG is held against the truth's PAG, and so is any graph if the truth hides causes."""
    for graph in graphs if not model.lags else ():
        refuse_lags(graph, "A truth with no lags can judge only a graph of one step")
    depth = max(graph.lags or 0 for graph in graphs)
    truths = {
        is_pag: _truth(model, names, knowledge, is_pag, depth, stop)
        for is_pag in {graph.kind == "pag" for graph in graphs}
    }
    return [metrics_of(marks_in(g, names), truths[g.kind == "pag"]) for g in graphs]


def stance(mark: Mark) -> Mark:
    """What a mark says about direction: a line and o-o both leave it open."""
    return "undirected" if mark == "nondirected" else mark


def _truth(
    model: AnyGraph,
    names: Sequence[str],
    knowledge: Knowledge | None,
    as_pag: bool,
    depth: int,
    stop: Bytes,
) -> Truth:
    """A DAG's nodes beyond `names` are hidden. They may join steps as far apart as `depth`."""
    observed = set(names)
    hidden = [name for name in model.nodes if name not in observed]
    is_dag = model.kind != "pag" and all(edge.type == "directed" for edge in model.edges)
    if observed.difference(model.nodes) or (hidden and not is_dag):
        strangers = sorted(observed ^ set(model.nodes))
        message = (
            f"The truth differs in the variables {quoted(strangers)}. It must have all of the "
            "graph's, and only a DAG may have more, which are then hidden."
        )
        raise InvalidInput("unknown_variables", message, strangers)
    p, lags = len(names), max(model.lags or 0, depth)

    def learnable_pag(mag: Pag, is_shown: Bools) -> Marks:
        known = constraints_with_givens(knowledge, list(names), lags, len(mag.degree))
        return _learnable_pag(mag, revealing(known, mag, is_shown), stop)

    if model.kind == "pag":
        nodes = unrolled_names(names, lags)
        window = pag_from_model(unrolled(model, lags), nodes)
        mag = window_mag(window, is_past := np.arange(len(nodes)) >= p, nodes, stop, "truth")
        marks = learnable_pag(mag, (is_past & (window.ends != CIRCLE)).T)
        return Truth(marks_in(model, names), marks, None)
    nodes = unrolled_names([*names, *hidden], model.lags)
    given = from_model(unrolled(model), nodes)
    dag, _ = one_member(given, nodes, "truth")
    as_given, total = marks_of(edge_list(given)), p + len(hidden)
    causes = true_causes(dag.marks, total, p, lags) if is_dag else None
    if as_pag or hidden:
        mag, is_shown = true_window(dag.marks, total, p, lags, stop)
        as_given = marks_of(pag_edges(mag)) if hidden else as_given
        return Truth(as_given, learnable_pag(mag, is_shown), causes)
    learnable = cpdag_of(dag)
    if knowledge is not None or model.lags:
        known = constraints_with_givens(knowledge, list(names), model.lags, len(nodes))
        learnable = _oriented(learnable, dag, known.allowed)
    return Truth(as_given, marks_of(edge_list(learnable)), causes)


def _learnable_pag(mag: Pag, known: Constraints, stop: Bytes) -> Marks:
    """Knowledge counts only where it agrees with the MAG."""
    arrows = mag.ends.T == TAIL
    true = known._replace(allowed=known.allowed | arrows, required=known.required & arrows)
    return marks_of(pag_edges(pag_of(mag, stop, true)))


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
    exact = sum(stance(guess[pair]) == stance(truth.learnable[pair]) for pair in shared)
    opposed = sum(_are_opposed(guess[pair], truth.as_given[pair]) for pair in shared)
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
        false_causes=None if truth.causes is None else _false_causes(guess, truth.causes),
    )


def _are_opposed(guess: Joining, true: Joining) -> bool:
    """Whether one has a cause at an end where the other has an arrowhead."""
    ends = [JOININGS[mark] for mark in (guess, true) if mark != "undirected"]
    return any({*marks} == {TAIL, HEAD} for marks in zip(*ends, strict=True))


def _false_causes(guess: Marks, causes: Bools) -> float:
    arrows = [pair for pair, mark in guess.items() if mark == "forward"]
    arrows += [(b, a) for (a, b), mark in guess.items() if mark == "backward"]
    return sum(not causes[arrow] for arrow in arrows) / max(len(arrows), 1)
