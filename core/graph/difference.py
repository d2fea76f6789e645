"""What changed from one graph to another."""

from core.graph.marks import END_MARKS, Ends
from core.graph.named import refuse_pag
from core.models.difference import ChangedEdge, Difference
from core.models.graph import DiscoveredEdge, GraphInput

# Two variables, and a lag. With a lag, the first is the earlier.
_Place = tuple[str, str, int]


def difference(before: GraphInput, after: GraphInput) -> Difference:
    if (before.kind == "pag") != (after.kind == "pag"):
        pag = before if before.kind == "pag" else after
        refuse_pag(pag, "Arrows mean the same only if both graphs are PAGs or neither is")
    old, new = ({_place(edge): edge for edge in graph.edges} for graph in (before, after))
    old_nodes, new_nodes = set(before.nodes), set(after.nodes)
    return Difference(
        added=[edge for place, edge in new.items() if place not in old],
        removed=[edge for place, edge in old.items() if place not in new],
        changed=[
            ChangedEdge(source=e.source, target=e.target, lag=e.lag, before=old[place], after=e)
            for place, e in new.items()
            if place in old and _marks(old[place]) != _marks(e)
        ],
        nodes_added=[name for name in after.nodes if name not in old_nodes],
        nodes_removed=[name for name in before.nodes if name not in new_nodes],
    )


def _is_turned(edge: DiscoveredEdge) -> bool:
    return not edge.lag and edge.target < edge.source


def _place(edge: DiscoveredEdge) -> _Place:
    a, b = (edge.target, edge.source) if _is_turned(edge) else (edge.source, edge.target)
    return a, b, edge.lag or 0


def _marks(edge: DiscoveredEdge) -> Ends:
    ends = END_MARKS[edge.type]
    return Ends(ends.target, ends.source) if _is_turned(edge) else ends
