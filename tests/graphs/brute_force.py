"""Slow, plain definitions to hold the graph algorithms against. A DAG is a set of arrows."""

from functools import cache
from itertools import combinations, permutations, product

import networkx as nx

from core.analysis.graph_operations import GRAPH_OPERATIONS
from core.analysis.registry import ANALYSES
from core.runtime.context import Context


def call(name, context=None, **request):
    """A graph operation or an analysis, by its route's name."""
    route, context = GRAPH_OPERATIONS.get(name) or ANALYSES[name], context or Context()
    request = route.request(**request)
    if name in ANALYSES:
        route.check(request, context)
    return route.run(request, context)


def graph_of(arrows=(), lines=(), nodes=None):
    edges = [{"source": a, "target": b, "type": "directed"} for a, b in sorted(arrows)]
    edges += [{"source": a, "target": b, "type": "undirected"} for a, b in sorted(lines)]
    nodes = nodes or sorted({end for edge in [*arrows, *lines] for end in edge})
    return {"nodes": list(nodes), "edges": edges}


def parse(text, nodes=None):
    """A graph from text such as "A>B B-C"."""
    arrows = [edge.split(">") for edge in text.split() if ">" in edge]
    lines = [edge.split("-") for edge in text.split() if "-" in edge]
    return graph_of(arrows, lines, nodes)


def text_of(graph):
    """The inverse of `parse`, in alphabetical order."""
    arrows = [f"{e.source}>{e.target}" for e in graph.edges if e.type == "directed"]
    lines = ["-".join(sorted((e.source, e.target))) for e in graph.edges if e.type != "directed"]
    return " ".join(sorted(arrows + lines))


def arrows_of(graph):
    return frozenset((edge.source, edge.target) for edge in graph.edges)


def as_knowledge(arrows):
    return [{"source": a, "target": b} for a, b in arrows]


def subsets(items):
    return [frozenset(s) for size in range(len(items) + 1) for s in combinations(items, size)]


def colliders(dag):
    return frozenset(
        (a, v, b)
        for (a, v), (b, w) in product(dag, dag)
        if v == w and a < b and (a, b) not in dag and (b, a) not in dag
    )


def equivalents(dag, nodes):
    """The DAGs with the same adjacencies and colliders."""
    orders = ({v: at for at, v in enumerate(order)} for order in permutations(nodes))
    acyclic = {frozenset((a, b) if at[a] < at[b] else (b, a) for a, b in dag) for at in orders}
    own = colliders(dag)
    return {other for other in acyclic if colliders(other) == own}


def union_graph(dags, nodes):
    """An arrow where all the DAGs agree, and otherwise a line."""
    shared = frozenset.intersection(*dags)
    return graph_of(shared, next(iter(dags)) - shared, nodes)


@cache
def all_classes(nodes):
    """Every DAG on the nodes, grouped by Markov equivalence."""
    dags = {frozenset(s) for o in permutations(nodes) for s in subsets(list(combinations(o, 2)))}
    classes = {}
    for dag in sorted(dags, key=sorted):
        classes.setdefault((frozenset(map(frozenset, dag)), colliders(dag)), []).append(dag)
    return list(classes.values())


def random_dag(rng, nodes):
    """Half are chordal, since those have the large classes."""
    order, density = rng.sample(list(nodes), len(nodes)), rng.uniform(0.3, 0.9)
    if rng.random() < 0.5:
        return frozenset(pair for pair in combinations(order, 2) if rng.random() < density)
    parents = {order[0]: []}
    for v in order[1:]:
        last = rng.choice(list(parents))
        parents[v] = [last, *(u for u in parents[last] if rng.random() < density)]
    return frozenset((u, v) for v in order for u in parents[v])


def random_class(rng, nodes):
    """The members of a random CPDAG, or of an MPDAG with a few more arrows."""
    dag = random_dag(rng, nodes)
    known = set(rng.sample(sorted(dag), min(len(dag), rng.choice([0, 1, 1, 2, 3]))))
    return {other for other in equivalents(dag, nodes) if known <= other}


def network(dag, nodes):
    graph = nx.DiGraph(list(dag))
    graph.add_nodes_from(nodes)
    return graph


def d_separations(dag, nodes, max_given=99):
    graph = network(dag, nodes)
    return frozenset(
        (x, y, given)
        for x, y in combinations(nodes, 2)
        for given in subsets([v for v in nodes if v not in (x, y)])
        if len(given) <= max_given and nx.is_d_separator(graph, x, y, set(given))
    )


def valid_sets(dag, nodes, x, y):
    """Shpitser's adjustment criterion."""
    graph = network(dag, nodes)
    causal = nx.descendants(graph, x) & (nx.ancestors(graph, y) | {y})
    forbidden = causal.union(*(nx.descendants(graph, v) for v in causal))
    graph.remove_edges_from((x, v) for v in causal)
    allowed = [v for v in nodes if v not in forbidden | {x, y}]
    return {given for given in subsets(allowed) if nx.is_d_separator(graph, x, y, set(given))}


def least(sets):
    return {s for s in sets if not any(other < s for other in sets)}
