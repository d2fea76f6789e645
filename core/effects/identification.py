"""What a graph alone says about the effect of one variable on another."""

from collections.abc import Iterable
from typing import NamedTuple

from core.effects.adjustment import open_first_step, optimal_set
from core.graph.pdag.members import DagClass, class_of
from core.models.graph_operations import EffectQuery


class Identification(NamedTuple):
    dags: DagClass
    x: int
    y: int
    # Whether every member gives the same effect.
    is_amenable: bool
    # None unless x causes y in every member.
    optimal: set[int] | None
    explanation: str


def identify(query: EffectQuery) -> Identification:
    names, treatment, outcome = query.graph.nodes, query.treatment, query.outcome
    dags, x, y = class_of(query.graph), names.index(treatment), names.index(outcome)
    first = open_first_step(dags.mpdag, x, y)
    optimal = optimal_set(dags.member, x, y) if first is None else None
    if first is not None:
        explanation = (
            f"The effect depends on the direction of {treatment} - {names[first]}, "
            "which the graph leaves open."
        )
    elif optimal is not None:
        explanation = (
            f"Every causal path leaves {treatment} by an arrow, so adjustment gives the effect."
        )
    elif y in dags.mpdag.parents[x]:
        explanation = (
            f"{outcome} causes {treatment}, so the effect is zero. No adjustment can show that."
        )
    else:
        explanation = f"No causal path leads from {treatment} to {outcome}, so the effect is zero."
    return Identification(dags, x, y, first is None, optimal, explanation)


def named(nodes: Iterable[int], names: list[str]) -> list[str]:
    return [names[v] for v in sorted(nodes)]
