"""FCI (Spirtes, Glymour and Scheines) and RFCI: PC's kin for when causes may be hidden."""

import numpy as np

from core.graph.knowledge.constraints import GIVEN, reordered
from core.graph.pag.equivalence import (
    are_colliders,
    is_legal_pag,
    mark_colliders,
    mark_knowledge,
)
from core.graph.pag.graph import (
    NO_EDGE,
    Pag,
    circles,
    copy_pag,
    pag_from_ends,
    remove_edge,
    renumbered,
    skeleton_of,
)
from core.graph.pag.paths import new_trail
from core.graph.pag.rules import add_heads, add_tails, follow_knowledge
from core.graph.pdag.graph import Pdag, from_marks
from core.graph.pdag.triples import unshielded_triples
from core.models.base import Notice
from core.models.methods import FCI
from core.runtime.arrays import Floats, Ints
from core.runtime.context import Context
from core.search.definition import Search, Task
from core.search.fci.legal import legal_pag
from core.search.fci.possible_d_sep import separate_by_possible_d_sep
from core.search.fci.rfci import check_path, check_triples
from core.search.fci.separator import Separator
from core.search.pc import colliders
from core.search.skeleton.adjacencies import find_skeleton
from core.search.skeleton.lagged import lagged_skeleton
from core.search.skeleton.subsets import Testers, rules_for
from core.search.space import Clashes, Evidence, Found

_TRUNCATED = (
    "Too many subsets surround {}, so only the nearest and strongest variables were conditioned "
    "on, and some edges may be spurious. `exhaustive` tries every subset."
)
_ILLEGAL = Notice(
    code="illegal_pag",
    message="No causal structure has exactly these marks, so they give no effects or check. "
    'With colliders "max_p" the result is always a legal PAG.',
)
# The edges' shared budget for Possible-D-SEP, as a share of one variable's for one level.
_POSSIBLE_D_SEP_SHARE = 1 / 32


def fci(task: Task, method: FCI, context: Context) -> Found:
    return _Run(task, method, context).found()


class _Run:
    """After the skeleton, variables are numbered by name, so that column order decides nothing.

    With `sepset` they keep the order of the columns, as in pcalg.
    """

    def __init__(self, task: Task, method: FCI, context: Context) -> None:
        assert task.test
        self._space = space = task.space
        self._method, self._context, p = method, context, len(space.names)
        self._columns = columns = np.arange(p) if method.colliders == "sepset" else space.by_name
        self._places = columns.argsort()
        self._known = reordered(space.constraints, columns)
        # A given node's edges are the skeleton's to decide.
        self._is_given = is_given = self._known.tier == GIVEN
        self._may_go = ~(
            self._known.required | self._known.required.T | is_given | is_given[:, None]
        )
        self._testers = Testers(task.test.build, p, task.test.budget, context)
        self._rules = rules_for(task.test, method, space, context)
        self._separator = Separator(self._testers, self._rules, columns, context)
        joinable = space.constraints._replace(allowed=space.joinable)
        if space.lags:
            skeleton = lagged_skeleton(task.test.build(), self._rules, joinable, True, context)
        else:
            skeleton = find_skeleton(
                self._testers,
                self._rules,
                joinable,
                is_stable=method.skeleton == "stable",
                keep_sets_from=0 if task.keep_sets else 1,
                order=columns,
            )
        self._separator.record(skeleton.separations)
        self._separator.tests = skeleton.ci_tests
        self._graph = pag_from_ends(circles(skeleton.graph.marks[columns][:, columns]))
        self._shown = self._ambiguous = np.empty((0, 3), np.int64)
        # For each arrowhead, the evidence for the strongest collider that has it.
        self._support = np.zeros((p, p))

    def found(self) -> Found:
        context, space, columns = self._context, self._space, self._columns
        if self._method.variant == "rfci":
            triples = unshielded_triples(skeleton_of(self._graph))
            check_triples(self._graph, triples, self._separator, self._may_go)
        else:
            self._remove_by_possible_d_sep()
        graph, clashes = self._oriented()
        context.raise_if_stopped()
        warnings = space.truncation(self._rules.truncated, _TRUNCATED)
        is_legal = self._method.colliders == "max_p" or is_legal_pag(graph, context.stop)
        clashes = {code: columns[rows] for code, rows in clashes.items()}
        if space.constraints.binding:
            forced = np.argwhere(space.constraints.required)
            is_weak = self._rules.least_z[forced[:, 0], forced[:, 1]] <= self._rules.critical_z
            clashes["required_edge_unsupported"] = forced[is_weak]
        tests, separations = self._separator.tests, self._separator.separations
        return Found(
            renumbered(graph, self._places),
            is_class=is_legal,
            evidence=Evidence(tests, self._rules.least_z, columns[self._shown], separations),
            clashes=clashes,
            warnings=warnings if is_legal else [*warnings, _ILLEGAL],
        )

    def _remove_by_possible_d_sep(self) -> None:
        graph = self._graph
        marked = copy_pag(graph)
        triples = unshielded_triples(skeleton_of(graph))
        # The ends of a pair that knowledge keeps apart have no set, and may have a collider.
        mark_colliders(marked, triples[self._separator.lacks_middle(triples)])
        budget = self._rules.budget * _POSSIBLE_D_SEP_SHARE
        for a, b in separate_by_possible_d_sep(
            marked, self._separator, self._may_go, self._known.tier, budget, self._context.stop
        ).tolist():
            remove_edge(graph, a, b)

    def _oriented(self) -> tuple[Pag, Clashes]:
        graph, known, stop = self._graph, self._known, self._context.stop
        triples, strength = self._judge_triples()
        self._shown, self._ambiguous = triples[strength > 0], triples[np.isnan(strength)]
        for ends in self._shown.T[::2]:
            np.maximum.at(self._support, (ends, self._shown[:, 1]), strength[strength > 0])
        mark_knowledge(graph, known)
        mark_colliders(graph, self._shown)
        trail = new_trail(graph, stop, self._ambiguous)
        add_heads(graph, trail, self._discriminate)
        if self._method.colliders == "max_p":
            stands = (graph.ends[self._shown[:, ::2], self._shown[:, 1:2]] != NO_EDGE).all(axis=1)
            return legal_pag(graph, self._shown[stands], self._support, known, stop)
        add_tails(graph, trail)
        if known.binding:
            follow_knowledge(graph, trail, self._discriminate)
        return graph, {"collider_skipped": self._shown[~are_colliders(graph, self._shown)]}

    def _judge_triples(self) -> tuple[Ints, Floats]:
        """The unshielded triples; and a number that is positive for a collider, NaN for a doubt.

        Sets of neighbours vote. Where none separates the ends, the set that once did decides.
        """
        rule, places = self._method.colliders, self._places
        by_column: Pdag = from_marks(self._graph.ends[places][:, places] != NO_EDGE)
        listed = colliders.list_triples(by_column, self._rules.tier)
        triples = places[listed.rows]
        triples = np.where(triples[:, :1] < triples[:, 2:], triples, triples[:, ::-1])
        strength = np.where(self._separator.lacks_middle(triples), 1.0, -1.0)
        has_no_set = ~self._space.joinable[listed.rows[:, 0], listed.rows[:, 2]]
        if rule == "sepset" and not has_no_set.any():
            return triples, strength
        is_vote = rule in ("majority", "conservative")
        votes = colliders.collect_votes(self._testers, self._rules, by_column, listed, is_vote)
        has_say = has_no_set | (votes.was_separated & (rule != "sepset"))
        if is_vote:
            shown, ambiguous = colliders.vote(votes, unanimous=rule == "conservative")
            return triples, np.where(has_say, np.where(ambiguous, np.nan, shown - 0.5), strength)
        scores = votes.scores
        return triples, np.where(has_no_set | (has_say & (scores != 0)), scores, strength)

    def _discriminate(self, path: list[int]) -> bool | None:
        if not self._space.joinable[self._columns[path[0]], self._columns[path[-1]]]:
            return None
        if self._is_given[path[-2]]:
            return False
        if self._method.variant == "rfci":
            uncovered = check_path(
                self._graph, path, self._separator, self._may_go, self._rules.budget
            )
            if uncovered is not None:
                shown = uncovered[self._separator.lacks_middle(uncovered)]
                mark_colliders(self._graph, shown)
                self._shown = np.concatenate((self._shown, shown))
                return None
        return bool(self._separator.lacks_middle(np.array([[path[0], path[-2], path[-1]]]))[0])


SEARCH = Search(FCI, fci, needs_test=True, allows_hidden=True)
