"""The PC algorithm (Spirtes, Glymour and Scheines)."""

from dataclasses import replace
from functools import partial

import numpy as np

from core.graph.knowledge.constraints import to_class
from core.graph.pdag.equivalence import new_dor_tarsi
from core.graph.pdag.graph import Pdag, edge_list, from_marks
from core.graph.pdag.impose import impose_arrows
from core.graph.pdag.triples import are_colliders
from core.models.graph import ConflictCode
from core.models.methods import PC
from core.runtime.arrays import Bools, Floats, Ints
from core.runtime.context import Context
from core.search.definition import Search, Task
from core.search.pc import colliders
from core.search.pc.classic import orient_classically
from core.search.pc.sparsest import is_revised, sparsest_dag
from core.search.pc.valid import orient_to_dag
from core.search.skeleton.adjacencies import find_skeleton
from core.search.skeleton.lagged import lagged_skeleton
from core.search.skeleton.subsets import Rules, Testers, rules_for
from core.search.space import Clashes, Evidence, Found, SearchSpace, Separations

_TRUNCATED = (
    "Too many subsets surround {}, so only the strongest neighbours were conditioned on, and some "
    "edges may be spurious. A hidden common cause can do this. `exhaustive` tries every subset."
)


def pc(task: Task, method: PC, context: Context) -> Found:
    assert task.test
    space, test = task.space, task.test
    constraints, p = space.constraints, len(space.names)
    testers = Testers(test.build, p, test.budget, context)
    rules = rules_for(test, method, space, context)
    kept_from = 0 if task.keep_sets else 1 if method.colliders == "sepset" else None
    if space.lags:
        skeleton = lagged_skeleton(test.build(), rules, constraints, kept_from is not None, context)
    else:
        is_stable = method.skeleton == "stable"
        skeleton = find_skeleton(
            testers, rules, constraints, is_stable=is_stable, keep_sets_from=kept_from
        )
    graph, clashes = _apply_knowledge(skeleton.graph, rules, space)
    orienter = _Orienter(space, graph, testers, rules)
    if space.givens and is_revised(vars(method)):
        votes = orienter.to_dag()
        skeleton = sparsest_dag(replace(skeleton, graph=graph), task, rules, context)
        graph, removed = skeleton.graph, clashes["edge_removed"]
        clashes["edge_removed"] = removed[~graph.marks[*removed.T]]
        shown = orienter.by_dag(graph, votes)
    elif method.colliders == "max_p":
        shown = orienter.by_max_p()
    elif method.colliders == "sepset":
        shown = orienter.by_separating_set(skeleton.separations)
    else:
        shown = orienter.by_vote(unanimous=method.colliders == "conservative")
    return Found(
        graph,
        is_class=method.colliders == "max_p",
        evidence=Evidence(
            skeleton.ci_tests, rules.least_z, shown, skeleton.separations, orienter.tallies
        ),
        clashes=clashes | orienter.clashes,
        clash_strengths=orienter.strengths,
        warnings=space.truncation(rules.truncated, _TRUNCATED),
    )


def _apply_knowledge(graph: Pdag, rules: Rules, space: SearchSpace) -> tuple[Pdag, Clashes]:
    """Direct the edges that have one direction left, dropping the weakest of any cycle."""
    allowed, required, _, binding = space.constraints
    if not binding:
        return graph, {}
    pairs = edge_list(graph)[:, :2]
    arrows = np.concatenate((pairs, pairs[:, ::-1]))
    arrows = arrows[~allowed[arrows[:, 1], arrows[:, 0]]]
    a, b = arrows.T
    z = rules.least_z[a, b]
    order = np.lexsort((space.rank[b], space.rank[a], -z.round(6), ~required[a, b]))
    cyclic = arrows[order[~impose_arrows(graph, arrows[order])]]
    if len(cyclic):
        graph.marks[cyclic, cyclic[:, ::-1]] = False
        graph = from_marks(graph.marks)
    unsupported = arrows[required[a, b] & (z <= rules.critical_z)]
    return graph, {"required_edge_unsupported": unsupported, "edge_removed": cyclic}


class _Orienter:
    """Each rule orients the graph in place, and returns the triples it took for colliders."""

    def __init__(self, space: SearchSpace, graph: Pdag, testers: Testers, rules: Rules) -> None:
        self._space, self._graph = space, graph
        self._triples = triples = colliders.list_triples(graph, rules.tier)
        self._votes = partial(colliders.collect_votes, testers, rules, graph, triples)
        self._is_unfounded = partial(colliders.has_untested_edge, triples.rows, rules)
        self.tallies: Floats | None = None
        self.clashes: Clashes = {}
        self.strengths: dict[ConflictCode, Floats] = {}

    def to_dag(self) -> colliders.Votes:
        """Direct whatever is not yet directed."""
        votes = self._votes(every_set=False)
        orient_to_dag(self._graph, self._triples, votes.scores, self._space.rank)
        return votes

    def by_max_p(self) -> Ints:
        graph, rows = self._graph, self._triples.rows
        votes = self.to_dag()
        scores = votes.scores
        favoured, made = scores > 0, are_colliders(graph, rows)
        clashing: dict[ConflictCode, Bools] = {
            "collider_skipped": favoured & ~made,
            "collider_forced": made & ~favoured,
        }
        for code, chosen in clashing.items():
            self.clashes[code] = rows.compress(chosen, 0)
            self.strengths[code] = np.abs(scores[chosen]) / 1e6
        to_class(graph, self._space.constraints, new_dor_tarsi(len(graph.degree)))
        self.tallies = votes.tallies.compress(favoured, 0)
        return rows.compress(favoured, 0)

    def by_dag(self, dag: Pdag, votes: colliders.Votes) -> Ints:
        """Tests chose this DAG's colliders. Those that the `votes` were on keep their tallies."""
        rows = colliders.list_triples(dag, self._space.constraints.tier).rows
        rows = rows[are_colliders(dag, rows)]
        places = {tuple(row): t for t, row in enumerate(self._triples.rows.tolist())}
        tallies = np.vstack((votes.tallies, np.full(4, np.nan)))
        self.tallies = tallies[[places.get(tuple(row), -1) for row in rows.tolist()]]
        to_class(dag, self._space.constraints, new_dor_tarsi(len(dag.degree)))
        return rows

    def by_separating_set(self, separations: list[Separations]) -> Ints:
        rows, allowed = self._triples.rows, self._space.constraints.allowed
        shown = colliders.outside_separating_set(rows, separations, len(allowed))
        shown &= ~self._is_unfounded()
        # A pair that knowledge keeps apart, or that was dropped from a cycle, has no such set.
        x, _, z = rows.T
        dropped = self._space.constraints.binding and ~(allowed[x, z] | allowed[z, x])
        if np.any(dropped):
            shown = np.where(dropped, self._votes(every_set=False).scores > 0, shown)
        return self._orient_classically(rows[shown], rows[:0], overwrite=True)

    def by_vote(self, unanimous: bool) -> Ints:
        rows = self._triples.rows
        votes = self._votes(every_set=True)
        shown, ambiguous = colliders.vote(votes, unanimous)
        self.tallies = votes.tallies[shown]
        return self._orient_classically(rows[shown], rows[ambiguous], overwrite=False)

    def _orient_classically(self, shown: Ints, ambiguous: Ints, overwrite: bool) -> Ints:
        graph, (allowed, _, _, binding) = self._graph, self._space.constraints
        x, middle, z = shown.T
        possible: Bools = allowed[x, middle] & allowed[z, middle]
        both_ways = orient_classically(
            graph, shown[possible], ambiguous, overwrite=overwrite, with_rule_4=binding
        )
        lost = ~are_colliders(graph, shown) if overwrite else ~possible
        self.clashes["collider_skipped"] = shown[lost]
        self.clashes["oriented_both_ways"] = np.array(both_ways)
        if self.tallies is not None:
            self.tallies = self.tallies[possible]
        return shown[possible]


SEARCH = Search(PC, pc, needs_test=True, is_local=True)
