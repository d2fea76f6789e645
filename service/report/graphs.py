"""What a report says about a graph: its picture, its edges, and how well it holds and fits."""

from collections import Counter
from collections.abc import Iterator, Sequence

from core.graph.marks import CIRCLE, END_MARKS, HEAD, JOININGS, TAIL, Ends
from core.io.export.looks import mark_meanings
from core.io.export.texts import evidence_of, strength_of
from core.models.base import Notice
from core.models.discovery import Shift
from core.models.fit import Fit
from core.models.graph import AnyGraph, Conflict, Edge
from core.models.stability import Stability
from service.report.blocks import (
    Block,
    Bullets,
    Cell,
    Heading,
    Paragraph,
    Picture,
    p_value,
    table,
    two_decimals,
)
from service.report.methods import Naming
from service.wording import counted, listed

Blocks = Iterator[Block]

KINDS = {
    "cpdag": "a class of equivalent DAGs (a CPDAG)",
    "mpdag": "a class of equivalent DAGs, with further directions (an MPDAG)",
    "dag": "a single DAG",
    "pdag": "partly directed, and may stand for no DAG at all",
    "pag": "a partial ancestral graph (a PAG), which allows for hidden common causes",
}
_REASONS = {
    "collider": "a collider",
    "propagated": "other arrows",
    "consistency": "the need for a valid graph",
    "asymmetry": "an asymmetry of its noise or curve",
    "time": "time order",
    "intervention": "a context or intervention",
}
_MOST_CONFLICTS = 20


def sign(ends: Ends) -> str:
    if ends == (HEAD, HEAD):
        return "↔"
    left, right = ("○" * (mark == CIRCLE) for mark in ends)
    return left + ("←" if ends.source == HEAD else "→" if ends.target == HEAD else "—") + right


def overview(graph: AnyGraph) -> str:
    types = Counter(END_MARKS[edge.type] for edge in graph.edges)
    open_edges = sum(
        count for ends, count in types.items() if CIRCLE in ends or ends == (TAIL, TAIL)
    )
    size = f"{counted(len(graph.edges), 'edge')} among {counted(len(graph.nodes), 'variable')}"
    text = f"The graph has {size}."
    if graph.kind:
        text += f" It is {KINDS[graph.kind]}."
    if open_edges:
        text += f" The data leave {open_edges:,} of the edges wholly or partly undecided."
    return text


def cautions(warnings: Sequence[Notice]) -> Blocks:
    if messages := list(dict.fromkeys(warning.message for warning in warnings)):
        yield Heading("Warnings")
        yield Bullets(messages, is_caution=True)


def edges(graph: AnyGraph, name: Naming, heading: str = "Edges") -> Blocks:
    def row(edge: Edge) -> list[Cell]:
        evidence = evidence_of(edge)
        p, reason = evidence.get("p_value"), str(evidence.get("reason") or "")
        ends = name(edge.source), sign(END_MARKS[edge.type]), name(edge.target)
        shown = p_value(p) if isinstance(p, float) else None
        return [
            *ends,
            edge.lag,
            two_decimals(strength_of(edge)),
            shown,
            _REASONS.get(reason, reason),
        ]

    yield Heading(heading)
    header = ("From", "", "To", "Lag", "Partial correlation", "Largest p-value", "Directed by")
    yield from table(header, list(map(row, graph.edges)))
    if meanings := mark_meanings(graph):
        yield Paragraph(" ".join(f"{meaning[0].upper()}{meaning[1:]}." for meaning in meanings))
    joined = {end for edge in graph.edges for end in (edge.source, edge.target)}
    if alone := [name(node) for node in graph.nodes if node not in joined]:
        yield Paragraph(f"No edge touches {listed(alone)}.")


def conflicts(found: Sequence[Conflict], count: int) -> Blocks:
    """`found` are those that the result lists, of `count` in all."""
    if found:
        yield Heading("Conflicts")
        yield Paragraph("The graph could not honour all of the evidence and knowledge at once.")
        yield Bullets([conflict.message for conflict in found[:_MOST_CONFLICTS]])
    if len(found) > _MOST_CONFLICTS:
        yield Paragraph(
            f"There are {count:,} in all, of which the job's result lists {len(found):,}."
        )


def stability(result: Stability, name: Naming) -> Blocks:
    ways = [way for way in JOININGS if any(getattr(pair, way) for pair in result.pairs)]
    rows = [
        [
            name(pair.source),
            name(pair.target),
            pair.lag,
            *(two_decimals(getattr(pair, way)) for way in ("adjacent", *ways)),
        ]
        for pair in result.pairs
    ]
    yield Heading("Stability")
    yield Picture(result.consensus, f"The consensus of {counted(result.resamples, 'resample')}.")
    yield Paragraph(
        "Each number is the share of the resamples that joined the pair in that way. It shows how "
        "much the edge depends on the sample, and is not the probability that it is true."
    )
    signs = (f"A {sign(JOININGS[way])} B" for way in ways)
    yield from table(("A", "B", "Lag", "Joined", *signs), rows)


def shifts(found: Sequence[Shift] | None, name: Naming) -> Blocks:
    if found is None:
        return
    rows = [
        [name(each.variable), listed(each.contexts), listed(each.aspects), p_value(each.p_value)]
        for each in found
    ]
    yield Heading("Differences between contexts")
    which = "These variables depend" if found else "No variable was found to depend"
    yield Paragraph(f"{which} on the same causes differently in some contexts.")
    yield from table(("Variable", "Context", "What differs", "p-value"), rows)


def fit(found: Fit | None, name: Naming) -> Blocks:
    if found is None:
        return
    rows = [
        [
            name(each.x),
            name(each.y),
            listed(list(map(name, each.given))) or "nothing",
            two_decimals(each.strength),
            p_value(each.p_value),
        ]
        for each in found.violations
    ]
    yield Heading("Fit")
    yield Paragraph(found.summary)
    yield from table(("A", "B", "Still dependent given", "Strength", "p-value"), rows)
    if found.assumptions:
        yield Bullets([notice.message for notice in found.assumptions])
