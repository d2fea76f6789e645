"""Meek's rules: the arrows that follow from those a graph already has.

Each rule says whether the line a - b must become a -> b.
"""

from core.graph.pdag.graph import Pdag, is_adjacent, is_arrow, is_line, orient
from core.runtime.jit import inlined, kernel


@inlined
def rule_1(graph: Pdag, a: int, b: int) -> bool:
    """c -> a - b, with c and b not adjacent. Otherwise a would be a new collider."""
    for i in range(graph.degree[a]):
        c = graph.adjacent[a, i]
        if not graph.marks[a, c] and not is_adjacent(graph, c, b):
            return True
    return False


@inlined
def rule_2(graph: Pdag, a: int, b: int) -> bool:
    """a -> c -> b. Otherwise there would be a cycle."""
    for i in range(graph.degree[b]):
        c = graph.adjacent[b, i]
        if not graph.marks[b, c] and is_arrow(graph, a, c):
            return True
    return False


@inlined
def rule_3(graph: Pdag, a: int, b: int) -> bool:
    """a - c -> b and a - d -> b, with c and d not adjacent. Otherwise c -> a <- d would follow."""
    for i in range(graph.degree[b]):
        c = graph.adjacent[b, i]
        if not graph.marks[b, c] and is_line(graph, a, c):
            for j in range(i):
                d = graph.adjacent[b, j]
                if not graph.marks[b, d] and is_line(graph, a, d) and not is_adjacent(graph, c, d):
                    return True
    return False


@inlined
def rule_4(graph: Pdag, a: int, b: int) -> bool:
    """a - d -> c -> b, with a adjacent to c and d not to b. Otherwise d -> a <- b would follow.

    The pattern arises only from background knowledge.
    """
    for i in range(graph.degree[b]):
        c = graph.adjacent[b, i]
        if not graph.marks[b, c] and is_adjacent(graph, a, c):
            for j in range(graph.degree[c]):
                d = graph.adjacent[c, j]
                if not graph.marks[c, d] and is_line(graph, a, d) and not is_adjacent(graph, d, b):
                    return True
    return False


@kernel
def apply_meek_rules(graph: Pdag) -> None:
    """Orient lines in place until no rule applies. The graph must extend to a DAG."""
    p = len(graph.degree)
    changed, ascending = True, True
    while changed:
        changed = False
        for step in range(p):
            # Sweeping in both directions keeps the sweeps few along a long chain.
            a = step if ascending else p - 1 - step
            for i in range(graph.degree[a]):
                b = graph.adjacent[a, i]
                if is_line(graph, a, b) and (
                    rule_1(graph, a, b)
                    or rule_2(graph, a, b)
                    or rule_3(graph, a, b)
                    or rule_4(graph, a, b)
                ):
                    orient(graph, a, b)
                    changed = True
        ascending = not ascending
