"""The service's models. client/generate.py writes this file: do not edit it."""

from __future__ import annotations

from typing import Literal

from pydantic import AwareDatetime, Field

from sepset._bases import BaseGraph, GraphResult, Model, Result


class Adjustment(Model):
    """
    What to adjust for, to get a total effect.
    """

    identifiable: bool
    """
    Whether one set is valid in every member.
    """

    optimal_set: list[str] | None
    """
    The valid set with the least asymptotic variance. Null if no set is valid, or if the treatment cannot affect the outcome. In a PAG, the set nearest the outcome.
    """

    minimal_sets: list[list[str]]
    """
    Valid sets with no valid subset. `[[]]` means that none is needed.
    """

    truncated: bool
    """
    Whether there are more minimal sets than are listed.
    """

    explanation: str
    """
    The finding, in plain words.
    """


class Arrow(Model):
    """
    One direction of an edge.
    """

    source: str
    """
    The cause.
    """

    target: str
    """
    The effect.
    """


class Axis(Model):
    """
    One variable's values.
    """

    name: str
    """
    The variable, as `x[t-1]` if it is taken earlier.
    """

    values: list[float]
    """
    One for each row given; for levels, their places.
    """

    levels: list[str] | None
    """
    A category's levels. Null for numbers.
    """


class BOSS(Model):
    """
    Search over variable orders. It usually errs least when no common cause is hidden.
    """

    ranks: bool | None = None
    """
    For `mixed` and `spline`: use the measurements' normal scores.
    """

    trends: list[str] | None = None
    """
    For `mixed` and `spline`: the numbered categories to read as ordinal.
    """

    serial: bool | None = None
    """
    Allow for rows that depend on the rows before them.
    """

    inflation: float | None = None
    """
    Divide the sample size by this, for errors that are not independent and alike. Tables of counts ignore it.
    """

    score: Literal["auto", "gaussian", "spearman", "discrete", "bdeu", "mixed", "spline"] = "auto"
    """
    `auto` adapts to the data.
    """

    max_parents: int | None = None
    """
    The most parents a variable may have.
    """

    penalty: float | Literal["auto"] = "auto"
    """
    Times log n for each parameter: 1 is BIC, and `auto` is 1 + 2 log p / log n.
    """

    restarts: int | None = None
    """
    How often to perturb the best order and search again. The default is 20, or up to 6 for each variable if the score `auto` takes tables of counts.
    """

    seed: int = 0
    """
    The same seed gives the same result.
    """

    orient: Literal["asymmetry"] | None = None
    """
    `asymmetry` also directs edges by non-Gaussian noise or curvature. On real data it is often wrong.
    """

    name: Literal["boss"]
    """
    Chooses this method.
    """


class BOSSUsed(Model):
    """
    The search over variable orders, as it ran.
    """

    ranks: bool | None
    """
    For `mixed` and `spline`: use the measurements' normal scores.
    """

    trends: list[str] | None
    """
    For `mixed` and `spline`: the numbered categories to read as ordinal.
    """

    serial: bool | None
    """
    Allow for rows that depend on the rows before them.
    """

    inflation: float | None
    """
    Divide the sample size by this, for errors that are not independent and alike. Tables of counts ignore it.
    """

    score: Literal["auto", "gaussian", "spearman", "discrete", "bdeu", "mixed", "spline"]
    """
    `auto` adapts to the data.
    """

    max_parents: int | None
    """
    The most parents a variable may have.
    """

    penalty: float
    """
    Times log n for each parameter: 1 is BIC.
    """

    restarts: int
    """
    How often the best order was perturbed.
    """

    seed: int
    """
    The same seed gives the same result.
    """

    orient: Literal["asymmetry"] | None
    """
    `asymmetry` also directs edges by non-Gaussian noise or curvature. On real data it is often wrong.
    """

    name: Literal["boss"]
    """
    Chooses this method.
    """


class BossFCI(Model):
    """
    `boss`, then a search for hidden common causes. The one to use when there may be some.
    """

    ranks: bool | None = None
    """
    For `mixed` and `spline`: use the measurements' normal scores.
    """

    trends: list[str] | None = None
    """
    For `mixed` and `spline`: the numbered categories to read as ordinal.
    """

    serial: bool | None = None
    """
    Allow for rows that depend on the rows before them.
    """

    inflation: float | None = None
    """
    Divide the sample size by this, for errors that are not independent and alike. Tables of counts ignore it.
    """

    score: Literal["auto", "gaussian", "spearman", "discrete", "bdeu", "mixed", "spline"] = "auto"
    """
    `auto` adapts to the data.
    """

    max_parents: int | None = None
    """
    The most parents a variable may have.
    """

    penalty: float | Literal["auto"] = "auto"
    """
    Times log n for each parameter: 1 is BIC, and `auto` is 1 + 2 log p / log n.
    """

    restarts: int | None = None
    """
    How often to perturb the best order and search again. The default is 20, or up to 6 for each variable if the score `auto` takes tables of counts.
    """

    seed: int = 0
    """
    The same seed gives the same result.
    """

    name: Literal["boss_fci"]
    """
    Chooses this method.
    """


class BossFCIUsed(Model):
    """
    The search for hidden common causes, as it ran.
    """

    ranks: bool | None
    """
    For `mixed` and `spline`: use the measurements' normal scores.
    """

    trends: list[str] | None
    """
    For `mixed` and `spline`: the numbered categories to read as ordinal.
    """

    serial: bool | None
    """
    Allow for rows that depend on the rows before them.
    """

    inflation: float | None
    """
    Divide the sample size by this, for errors that are not independent and alike. Tables of counts ignore it.
    """

    score: Literal["auto", "gaussian", "spearman", "discrete", "bdeu", "mixed", "spline"]
    """
    `auto` adapts to the data.
    """

    max_parents: int | None
    """
    The most parents a variable may have.
    """

    penalty: float
    """
    Times log n for each parameter: 1 is BIC.
    """

    restarts: int
    """
    How often the best order was perturbed.
    """

    seed: int
    """
    The same seed gives the same result.
    """

    name: Literal["boss_fci"]
    """
    Chooses this method.
    """


class ColliderTest(Model):
    """
    Why the tests took x -> middle <- y for a collider.

    The rule `max_p` goes by the p-values, `majority` and `conservative` by the counts. The rule
    `sepset` goes by the pair's one separating set, and leaves all four null.
    """

    x: str
    """
    One of two variables that are not joined.
    """

    middle: str
    """
    Their common neighbour.
    """

    y: str
    """
    The other.
    """

    p_without: float | None
    """
    The largest p-value of a set without `middle`.
    """

    p_with: float | None
    """
    The largest with it. Null if none was tried.
    """

    sets_without: int | None
    """
    How many tests without it separated x and y.
    """

    sets_with: int | None
    """
    How many with it did.
    """


class ColumnInfo(Model):
    """
    A column of a data set.
    """

    name: str
    """
    What requests call it.
    """

    type: Literal["continuous", "ordinal", "categorical", "identifier", "date"]
    """
    How an analysis reads it unless `types` says otherwise. Identifiers and dates are left out.
    """

    missing: int
    """
    How many of its cells are missing.
    """

    labels: list[str]
    """
    The levels of text, or the labels that the file gives to codes.
    """

    problem: str | None
    """
    Why it cannot be analysed; it is then left out unless it is asked for.
    """


class Conflict(Model):
    """
    A place where evidence, knowledge and acyclicity could not all be honoured.
    """

    code: Literal[
        "collider_skipped",
        "collider_forced",
        "oriented_both_ways",
        "cycle",
        "required_edge_unsupported",
        "excluded_edge_supported",
        "edge_removed",
        "edge_dropped",
        "edge_added",
        "arrow_overruled",
    ]
    """
    A stable identifier.
    """

    message: str
    """
    What happened, in plain words.
    """

    variables: list[str]
    """
    An edge's two ends, a triple with its middle variable second, or a cycle.
    """


class Disagreement(Model):
    """
    A pair that the methods do not all mark alike.
    """

    source: str
    """
    The pair's earlier column, or its end in the past.
    """

    target: str
    """
    The pair's other end.
    """

    lag: int | None = None
    """
    With `time`: how many steps earlier `source` is than `target`.
    """

    about: Literal["adjacency", "direction"]
    """
    `direction` if every method joins the pair.
    """

    marks: list[
        Literal[
            "forward",
            "backward",
            "undirected",
            "bidirected",
            "partially_forward",
            "partially_backward",
            "nondirected",
        ]
        | Literal["absent"]
    ]
    """
    For each method; `forward` is source to target.
    """


class Edge(Model):
    """
    An adjacency. `undirected` means an unknown direction, not a hidden cause.
    """

    source: str
    """
    The cause, if the edge is directed.
    """

    target: str
    """
    The effect, if the edge is directed.
    """

    type: Literal["directed", "undirected", "bidirected", "partially_directed", "nondirected"]
    """
    `directed` (-->) or `undirected` (---). A PAG has `directed`, `bidirected` (<->), `partially_directed` (o->) and `nondirected` (o-o). There, an arrowhead says that its end does not cause the other, a tail that it does, and a circle that the data leave it open.
    """

    lag: int | None = None
    """
    With `time`: how many steps earlier `source` is than `target`.
    """


class EdgeSharesInput(Model):
    """
    How often a pair was joined in each way, as shares of the resamples that ran.
    """

    adjacent: float
    """
    Joined in any way: the sum of the others.
    """

    forward: float
    """
    source --> target.
    """

    backward: float
    """
    source <-- target.
    """

    undirected: float
    """
    source --- target.
    """

    bidirected: float = 0.0
    """
    source <-> target, in a PAG.
    """

    partially_forward: float = 0.0
    """
    source o-> target, in a PAG.
    """

    partially_backward: float = 0.0
    """
    source <-o target, in a PAG.
    """

    nondirected: float = 0.0
    """
    source o-o target, in a PAG.
    """


class EdgeSharesOutput(Model):
    """
    How often a pair was joined in each way, as shares of the resamples that ran.
    """

    adjacent: float
    """
    Joined in any way: the sum of the others.
    """

    forward: float
    """
    source --> target.
    """

    backward: float
    """
    source <-- target.
    """

    undirected: float
    """
    source --- target.
    """

    bidirected: float
    """
    source <-> target, in a PAG.
    """

    partially_forward: float
    """
    source o-> target, in a PAG.
    """

    partially_backward: float
    """
    source <-o target, in a PAG.
    """

    nondirected: float
    """
    source o-o target, in a PAG.
    """


class FCI(Model):
    """
    PC's counterpart for when causes may be hidden. It finds a partial ancestral graph.
    """

    ranks: bool | None = None
    """
    For `mixed` and `spline`: use the measurements' normal scores.
    """

    trends: list[str] | None = None
    """
    For `mixed` and `spline`: the numbered categories to read as ordinal.
    """

    serial: bool | None = None
    """
    Allow for rows that depend on the rows before them.
    """

    inflation: float | None = None
    """
    Divide the sample size by this, for errors that are not independent and alike. Tables of counts ignore it.
    """

    alpha: float | Literal["auto"] = "auto"
    """
    A p-value this large removes an edge. `auto` is 0.01 up to 100 variables, and 0.01 (100 / p)² beyond.
    """

    test: Literal["auto", "fisher_z", "spearman", "g2", "chi2", "mixed", "spline"] = "auto"
    """
    `auto` adapts to the data.
    """

    skeleton: Literal["stable", "original"] = "stable"
    """
    `original` depends on the column order.
    """

    colliders: Literal["max_p", "sepset", "majority", "conservative"] = "max_p"
    """
    `max_p` always gives a valid class. The others follow pcalg and can give a `pdag` or an illegal PAG; `sepset`, pcalg's default, also depends on the column order.
    """

    max_depth: int | None = None
    """
    The largest conditioning set to try.
    """

    exhaustive: bool = False
    """
    Lift the work budget, and try every subset even around hubs.
    """

    name: Literal["fci"]
    """
    Chooses this method.
    """

    variant: Literal["fci", "rfci"] = "fci"
    """
    `rfci` makes far fewer tests, and may keep a few more edges.
    """


class FCIUsed(Model):
    """
    FCI or RFCI, as it ran.
    """

    ranks: bool | None
    """
    For `mixed` and `spline`: use the measurements' normal scores.
    """

    trends: list[str] | None
    """
    For `mixed` and `spline`: the numbered categories to read as ordinal.
    """

    serial: bool | None
    """
    Allow for rows that depend on the rows before them.
    """

    inflation: float | None
    """
    Divide the sample size by this, for errors that are not independent and alike. Tables of counts ignore it.
    """

    alpha: float
    """
    A p-value this large removed an edge.
    """

    test: Literal["auto", "fisher_z", "spearman", "g2", "chi2", "mixed", "spline"]
    """
    `auto` adapts to the data.
    """

    skeleton: Literal["stable", "original"]
    """
    `original` depends on the column order.
    """

    colliders: Literal["max_p", "sepset", "majority", "conservative"]
    """
    `max_p` always gives a valid class. The others follow pcalg and can give a `pdag` or an illegal PAG; `sepset`, pcalg's default, also depends on the column order.
    """

    max_depth: int | None
    """
    The largest conditioning set to try.
    """

    exhaustive: bool
    """
    Lift the work budget, and try every subset even around hubs.
    """

    name: Literal["fci"]
    """
    Chooses this method.
    """

    variant: Literal["fci", "rfci"]
    """
    `rfci` makes far fewer tests, and may keep a few more edges.
    """


class FieldError(Model):
    """
    One field of a request that was refused.
    """

    field: str
    """
    Where it is.
    """

    message: str
    """
    What is wrong with it.
    """


class GES(Model):
    """
    Greedy equivalence search.
    """

    ranks: bool | None = None
    """
    For `mixed` and `spline`: use the measurements' normal scores.
    """

    trends: list[str] | None = None
    """
    For `mixed` and `spline`: the numbered categories to read as ordinal.
    """

    serial: bool | None = None
    """
    Allow for rows that depend on the rows before them.
    """

    inflation: float | None = None
    """
    Divide the sample size by this, for errors that are not independent and alike. Tables of counts ignore it.
    """

    score: Literal["auto", "gaussian", "spearman", "discrete", "bdeu", "mixed", "spline"] = "auto"
    """
    `auto` adapts to the data.
    """

    max_parents: int | None = None
    """
    The most parents a variable may have.
    """

    orient: Literal["asymmetry"] | None = None
    """
    `asymmetry` also directs edges by non-Gaussian noise or curvature. On real data it is often wrong.
    """

    name: Literal["ges"]
    """
    Chooses this method.
    """

    penalty: float | Literal["auto"] | None = None
    """
    Times log n for each parameter: 1 is BIC, and `auto` is 1 + 2 log p / log n. The default is 1 up to 10 variables, and grows to reach `auto` at 100, or when p >= n.
    """

    turning: bool = True
    """
    Repeat forward, backward and turning phases until none moves. False is one forward and one backward phase.
    """


class GESUsed(Model):
    """
    Greedy equivalence search, as it ran.
    """

    ranks: bool | None
    """
    For `mixed` and `spline`: use the measurements' normal scores.
    """

    trends: list[str] | None
    """
    For `mixed` and `spline`: the numbered categories to read as ordinal.
    """

    serial: bool | None
    """
    Allow for rows that depend on the rows before them.
    """

    inflation: float | None
    """
    Divide the sample size by this, for errors that are not independent and alike. Tables of counts ignore it.
    """

    score: Literal["auto", "gaussian", "spearman", "discrete", "bdeu", "mixed", "spline"]
    """
    `auto` adapts to the data.
    """

    max_parents: int | None
    """
    The most parents a variable may have.
    """

    orient: Literal["asymmetry"] | None
    """
    `asymmetry` also directs edges by non-Gaussian noise or curvature. On real data it is often wrong.
    """

    name: Literal["ges"]
    """
    Chooses this method.
    """

    penalty: float
    """
    Times log n for each parameter: 1 is BIC.
    """

    turning: bool
    """
    Repeat forward, backward and turning phases until none moves. False is one forward and one backward phase.
    """


class Graph(BaseGraph):
    """
    A graph over named variables.
    """

    kind: Literal["cpdag", "mpdag", "dag", "pdag", "pag"]
    """
    `cpdag`: a Markov equivalence class. `mpdag`: a CPDAG that knowledge has oriented further. `dag`: one member of a class. `pdag`: any other graph of arrows and lines. `pag`: a partial ancestral graph, which allows for hidden common causes.
    """

    nodes: list[str]
    """
    Every variable, isolated ones too.
    """

    edges: list[Edge]
    """
    Each adjacent pair once.
    """

    lags: int | None = None
    """
    With `time`: the deepest lag searched. Each pair may then be joined once at each lag, and `kind` is that of the edges of lag 0.
    """


class KnowledgeInput(Model):
    """
    What is known before looking at the data. It holds inside every search and resample.
    """

    tiers: list[list[str]] = []
    """
    Groups in time order: no arrow points to an earlier tier. A variable in no tier is free.
    """

    forbid_within_tiers: list[int] = []
    """
    Tiers, counted from 0, whose members are not adjacent.
    """

    required: list[Arrow] = Field([], validate_default=True)
    """
    Arrows that must be present.
    """

    forbidden: list[Arrow] = Field([], validate_default=True)
    """
    Arrows that must be absent; the opposite arrow stays possible.
    """

    nonadjacent: list[tuple[str, str]] = []
    """
    Pairs with no edge in either direction.
    """


class KnowledgeOutput(Model):
    """
    What is known before looking at the data. It holds inside every search and resample.
    """

    tiers: list[list[str]]
    """
    Groups in time order: no arrow points to an earlier tier. A variable in no tier is free.
    """

    forbid_within_tiers: list[int]
    """
    Tiers, counted from 0, whose members are not adjacent.
    """

    required: list[Arrow]
    """
    Arrows that must be present.
    """

    forbidden: list[Arrow]
    """
    Arrows that must be absent; the opposite arrow stays possible.
    """

    nonadjacent: list[tuple[str, str]]
    """
    Pairs with no edge in either direction.
    """


class MarkReasons(Model):
    """
    Why each end of a PAG's edge has its mark. A circle is `undetermined`.
    """

    source: (
        Literal[
            "collider",
            "propagated",
            "knowledge",
            "consistency",
            "intervention",
            "time",
            "asymmetry",
        ]
        | Literal["undetermined"]
    )
    """
    For the mark at the source.
    """

    target: (
        Literal[
            "collider",
            "propagated",
            "knowledge",
            "consistency",
            "intervention",
            "time",
            "asymmetry",
        ]
        | Literal["undetermined"]
    )
    """
    For the mark at the target.
    """


class MatrixInputInput(Model):
    """
    A correlation or covariance matrix, with one of `n` and `n_eff`.
    """

    n: float | None = None
    """
    The number of rows behind a matrix.
    """

    n_eff: float | None = None
    """
    In place of `n`: an effective size, maybe fractional.
    """

    type: Literal["correlation", "covariance"]
    """
    What the matrix holds.
    """

    variables: list[str]
    """
    The rows' names.
    """

    matrix: list[list[float]]
    """
    Square and symmetric.
    """


class MatrixInputOutput(Model):
    """
    A correlation or covariance matrix, with one of `n` and `n_eff`.
    """

    n: float | None
    """
    The number of rows behind a matrix.
    """

    n_eff: float | None
    """
    In place of `n`: an effective size, maybe fractional.
    """

    type: Literal["correlation", "covariance"]
    """
    What the matrix holds.
    """

    variables: list[str]
    """
    The rows' names.
    """

    matrix: list[list[float]]
    """
    Square and symmetric.
    """


class Members(Model):
    """
    The DAGs with a graph's adjacencies, arrows and colliders.
    """

    count: int | None
    """
    Exact, and can exceed 64 bits. Null only for an MPDAG whose knowledge orders a large clique too irregularly to count.
    """

    dags: list[Graph]
    """
    Distinct members; not a random sample.
    """

    truncated: bool
    """
    Whether there are more members than are listed.
    """


class Metrics(Model):
    """
    How close a graph is to the truth.
    """

    skeleton_precision: float
    """
    The share of found adjacencies that are true.
    """

    skeleton_recall: float
    """
    The share of true adjacencies that were found.
    """

    skeleton_f1: float
    """
    The harmonic mean of precision and recall.
    """

    cpdag_f1: float
    """
    An edge is right only with the true CPDAG's or PAG's marks.
    """

    lenient_f1: float
    """
    An edge is right unless it points against the truth as given. This flatters a method that orients nothing.
    """

    false_causes: float | None
    """
    The share of `directed` edges whose source is no cause of their target, even indirectly. Null unless the truth is a DAG.
    """

    shd: int
    """
    Pairs whose marks differ from the truth's CPDAG or PAG, given any knowledge.
    """


class Notice(Model):
    """
    Something the user should know about a result.
    """

    code: str
    """
    A stable identifier.
    """

    message: str
    """
    What happened, in plain words.
    """

    variables: list[str]
    """
    The variables concerned.
    """


class Orientation(Model):
    """
    A graph that honours the knowledge.
    """

    graph: Graph
    """
    With the known arrows, and all that follow from them.
    """

    conflicts: list[Conflict]
    """
    What the knowledge overruled.
    """


class Overlap(Model):
    """
    Whether rows that are alike are found at both levels of the treatment.
    """

    propensity_range: tuple[float, float]
    """
    The range of the chance of the contrast's second level, and not its first.
    """

    share_unmatched: float
    """
    The share of the rows of interest that had almost no chance of one level.
    """

    effective_sizes: tuple[float, float]
    """
    Kish's size of the rows at each level, once they are weighted.
    """

    poor: bool
    """
    Whether over 5% of those rows are unmatched.
    """


class PC(Model):
    """
    The PC algorithm: remove edges by independence tests, then orient what remains.
    """

    ranks: bool | None = None
    """
    For `mixed` and `spline`: use the measurements' normal scores.
    """

    trends: list[str] | None = None
    """
    For `mixed` and `spline`: the numbered categories to read as ordinal.
    """

    serial: bool | None = None
    """
    Allow for rows that depend on the rows before them.
    """

    inflation: float | None = None
    """
    Divide the sample size by this, for errors that are not independent and alike. Tables of counts ignore it.
    """

    alpha: float | Literal["auto"] = "auto"
    """
    A p-value this large removes an edge. `auto` is 0.01 up to 100 variables, and 0.01 (100 / p)² beyond.
    """

    test: Literal["auto", "fisher_z", "spearman", "g2", "chi2", "mixed", "spline"] = "auto"
    """
    `auto` adapts to the data.
    """

    skeleton: Literal["stable", "original"] = "stable"
    """
    `original` depends on the column order.
    """

    colliders: Literal["max_p", "sepset", "majority", "conservative"] = "max_p"
    """
    `max_p` always gives a valid class. The others follow pcalg and can give a `pdag` or an illegal PAG; `sepset`, pcalg's default, also depends on the column order.
    """

    max_depth: int | None = None
    """
    The largest conditioning set to try.
    """

    exhaustive: bool = False
    """
    Lift the work budget, and try every subset even around hubs.
    """

    orient: Literal["asymmetry"] | None = None
    """
    `asymmetry` also directs edges by non-Gaussian noise or curvature. On real data it is often wrong.
    """

    name: Literal["pc"]
    """
    Chooses this method.
    """


class PCUsed(Model):
    """
    The PC algorithm, as it ran.
    """

    ranks: bool | None
    """
    For `mixed` and `spline`: use the measurements' normal scores.
    """

    trends: list[str] | None
    """
    For `mixed` and `spline`: the numbered categories to read as ordinal.
    """

    serial: bool | None
    """
    Allow for rows that depend on the rows before them.
    """

    inflation: float | None
    """
    Divide the sample size by this, for errors that are not independent and alike. Tables of counts ignore it.
    """

    alpha: float
    """
    A p-value this large removed an edge.
    """

    test: Literal["auto", "fisher_z", "spearman", "g2", "chi2", "mixed", "spline"]
    """
    `auto` adapts to the data.
    """

    skeleton: Literal["stable", "original"]
    """
    `original` depends on the column order.
    """

    colliders: Literal["max_p", "sepset", "majority", "conservative"]
    """
    `max_p` always gives a valid class. The others follow pcalg and can give a `pdag` or an illegal PAG; `sepset`, pcalg's default, also depends on the column order.
    """

    max_depth: int | None
    """
    The largest conditioning set to try.
    """

    exhaustive: bool
    """
    Lift the work budget, and try every subset even around hubs.
    """

    orient: Literal["asymmetry"] | None
    """
    `asymmetry` also directs edges by non-Gaussian noise or curvature. On real data it is often wrong.
    """

    name: Literal["pc"]
    """
    Chooses this method.
    """


class Pair(Model):
    """
    The rows behind a pair, unweighted, after the input's options have been applied.
    """

    x: Axis
    """
    The first variable.
    """

    y: Axis
    """
    The second variable.
    """

    given: list[str]
    """
    What was removed from both by least squares. Empty if either is a category.
    """

    n: int
    """
    The complete rows, of which a fixed random sample is given.
    """


class PairShares(Model):
    """
    How often a pair was joined, as shares of the resamples that ran.
    """

    adjacent: float
    """
    Joined in any way: the sum of the others.
    """

    forward: float
    """
    source --> target.
    """

    backward: float
    """
    source <-- target.
    """

    undirected: float
    """
    source --- target.
    """

    bidirected: float
    """
    source <-> target, in a PAG.
    """

    partially_forward: float
    """
    source o-> target, in a PAG.
    """

    partially_backward: float
    """
    source <-o target, in a PAG.
    """

    nondirected: float
    """
    source o-o target, in a PAG.
    """

    source: str
    """
    The pair's earlier column, or its end in the past.
    """

    target: str
    """
    The pair's other end.
    """

    lag: int | None = None
    """
    With `time`: how many steps earlier `source` is than `target`.
    """


class ParsedAs(Model):
    """
    How the file was read. What does not apply to its format is null.
    """

    format: Literal["text", "xlsx", "parquet", "arrow", "spss", "stata", "arff", "npy"]
    """
    Told from the content, not from the name.
    """

    content: Literal["table", "matrix"]
    """
    Rows of data, or a covariance or correlation matrix.
    """

    compression: Literal["gzip", "zip"] | None
    """
    How it was packed.
    """

    encoding: str | None
    """
    The text's encoding.
    """

    delimiter: str | None
    """
    A space is any run of spaces and tabs.
    """

    decimal: Literal[".", ","] | None
    """
    The decimal mark.
    """

    header: bool | None
    """
    If false, the columns are named V1, V2, ...
    """

    skip_rows: int | None
    """
    The lines or sheet rows above the table.
    """

    sheet: str | None
    """
    The sheet that was read.
    """

    missing_values: list[str]
    """
    The spellings that were found and read as missing.
    """

    index_column: bool
    """
    Whether R's or pandas' row labels were found and left out.
    """

    total_row: bool
    """
    Whether a last row of sums was left out.
    """

    n: float | None
    """
    The sample size that a matrix file states.
    """

    notes: list[str]
    """
    What else was left out or read in another way, in plain words.
    """


class Position(Model):
    """
    A node's centre, in points. Labels of 12 points fit without overlap.
    """

    x: float
    """
    Grows to the right.
    """

    y: float
    """
    Grows downwards.
    """


class PossibleEffect(Model):
    """
    The effect in the members where the treatment has these parents.
    """

    parents: list[str]
    """
    The treatment's parents, which are adjusted for.
    """

    estimate: float
    """
    Zero if the outcome is one of the parents.
    """

    interval: tuple[float, float]
    """
    95%, taking the parents as given.
    """


class Preview(Model):
    """
    A data set's first rows, as they were read.
    """

    columns: list[str]
    """
    The names of the columns shown.
    """

    rows: list[list[float | str | None]]
    """
    Null is missing. A code shows as its label, and a date as ISO 8601 text. Text with too many values to be a category is not kept, and shows as `…`.
    """


class Problem(Model):
    """
    An error, as RFC 9457 describes.
    """

    type: str
    """
    The code as a URI.
    """

    title: str
    """
    The code in words.
    """

    status: int
    """
    The HTTP status that fits the error.
    """

    detail: str
    """
    What happened, in plain words.
    """

    code: str
    """
    A stable identifier.
    """

    variables: list[str]
    """
    The columns at fault.
    """

    errors: list[FieldError]
    """
    The fields at fault.
    """


class Progress(Model):
    """
    How far the present stage has come.
    """

    stage: str
    """
    What is being done.
    """

    done: int
    """
    Steps finished in this stage.
    """

    total: int
    """
    Steps in this stage.
    """


class ReplicateWeights(Model):
    """
    Replicate weights that a survey ships in place of its clusters and strata.
    """

    columns: list[str]
    """
    One column for each replicate.
    """

    method: Literal["fay", "brr", "jackknife", "bootstrap"]
    """
    How the replicates were made.
    """

    fay_factor: float | None = None
    """
    Fay's k; PISA's is 0.5. By default, read off the weights.
    """


class RiskRatio(Model):
    """
    The chance of the outcome's second level after the contrast, over its chance before.
    """

    estimate: float
    """
    1 is no effect.
    """

    interval: tuple[float, float]
    """
    95%, on the same terms as the effect's.
    """


class SampleSummary(Model):
    """
    The data as the analysis saw it. Sizes are null for statements and DAGs.
    """

    n: int | float | None
    """
    The rows used, or the `n` of a matrix.
    """

    n_eff: float | None
    """
    The effective size: Kish's under weights, and under a declared design `n` over the mean design effect.
    """

    rows_dropped: int
    """
    Rows that could not be used.
    """

    types: dict[str, Literal["continuous", "ordinal", "categorical"]]
    """
    How each variable was read.
    """

    missing_cells: int
    """
    The missing cells in the rows used.
    """

    missing_method: str | None
    """
    How missing cells were handled; null if there were none.
    """

    choice: str | None
    """
    What the test or score `auto` chose, and why. Null if one was named.
    """

    design_effect: float | None
    """
    With clusters, strata or replicate weights: `n` over `n_eff`.
    """


class SearchStats(Model):
    """
    The work done and the fit reached.
    """

    seconds: float
    """
    From the input to the finished graph.
    """

    ci_tests: int | None
    """
    PC only: the skeleton's tests, as the sequential algorithm counts them.
    """

    bic: float | None
    """
    At penalty 1, relative to the empty graph; lower is better. Null without data, or if the graph extends to no DAG.
    """


class Sensitivity(Model):
    """
    How strong a hidden confounder would have to be to erase the effect.
    """

    robustness_value: float
    """
    The share of the residual variance of both the treatment and the outcome that it must explain (Cinelli and Hazlett, 2020).
    """

    robustness_value_of_interval: float
    """
    The same, for the interval to reach zero.
    """

    e_value: float | None
    """
    With a risk ratio: the risk ratio that it must have with both (VanderWeele and Ding, 2017).
    """

    e_value_of_interval: float | None
    """
    The same, for the risk ratio's interval to reach 1.
    """

    explanation: str
    """
    These figures, in plain words.
    """


class SeparatingSet(Model):
    """
    The test that removed the edge between x and y.
    """

    x: str
    """
    One variable.
    """

    y: str
    """
    Another variable.
    """

    given: list[str]
    """
    The conditioning set.
    """

    p_value: float | None
    """
    Null for statements and DAGs.
    """


class Shift(Model):
    """
    A variable whose dependence on its parents differs between contexts.
    """

    variable: str
    """
    Its own mechanism differs, not only its causes.
    """

    p_value: float
    """
    It allows for all the variables and contexts compared.
    """

    contexts: list[str]
    """
    Those that differ from the rest, the clearest first. Of two, the smaller.
    """

    aspects: list[Literal["level", "slope", "noise"]]
    """
    What differs there, the clearest first.
    """


class SimulateRequest(Model):
    """
    A data set to draw.
    """

    timeout_seconds: float = 3600
    """
    The job fails this long after its work starts.
    """

    label: str | None = None
    """
    A name to find the job by. Many jobs may share it. It has no slash.
    """

    webhook: str | None = None
    """
    A URL that is called when the job ends. SEPSET_WEBHOOK_HOSTS lists its host.
    """

    n_variables: int = 8
    """
    Named X1, X2, ..., in no causal order.
    """

    hidden: int = 0
    """
    Further variables, H1, H2, ..., which are in the DAG but not in the data. They are drawn from those with two or more children, as far as there are any.
    """

    n: int = 2000
    """
    The number of rows.
    """

    edge_probability: float = 0.35
    """
    For each pair, independently.
    """

    n_edges: int | None = None
    """
    Exactly this many edges, in place of `edge_probability`.
    """

    weight_range: tuple[float, float] | None = None
    """
    Each coefficient's size is uniform between these.
    """

    signs: Literal["positive", "mixed"] = "positive"
    """
    `mixed` gives each coefficient a random sign.
    """

    shapes: Literal["linear", "curved"] = "linear"
    """
    `curved` gives each edge one of six shapes, of which one is a line.
    """

    noise: Literal["gaussian", "non_gaussian"] = "gaussian"
    """
    `non_gaussian` is uniform, exponential or Laplace, by variable.
    """

    measurement: Literal["exact", "skewed", "outliers", "five_point"] = "exact"
    """
    What is recorded: each value, its exponential (`skewed`), the values with five bad rows (`outliers`), or a rating from 1 to 5 (`five_point`).
    """

    lags: int = 0
    """
    Above 0, rows are steps in time: each edge gets a lag from 0 to this, and each variable also follows its own last value.
    """

    standardize: bool | None = None
    """
    Give each variable mean 0 and variance 1 as it is drawn. By default, only if `shapes` is `curved` or `measurement` is not `exact`.
    """

    seed: int = 0
    """
    The same seed gives the same result.
    """


class Simulation(Model):
    """
    A random DAG, and data from it: by default linear, with unit Gaussian noise.
    """

    n_variables: int = 8
    """
    Named X1, X2, ..., in no causal order.
    """

    hidden: int = 0
    """
    Further variables, H1, H2, ..., which are in the DAG but not in the data. They are drawn from those with two or more children, as far as there are any.
    """

    n: int = 2000
    """
    The number of rows.
    """

    edge_probability: float = 0.35
    """
    For each pair, independently.
    """

    n_edges: int | None = None
    """
    Exactly this many edges, in place of `edge_probability`.
    """

    weight_range: tuple[float, float] | None = None
    """
    Each coefficient's size is uniform between these.
    """

    signs: Literal["positive", "mixed"] = "positive"
    """
    `mixed` gives each coefficient a random sign.
    """

    shapes: Literal["linear", "curved"] = "linear"
    """
    `curved` gives each edge one of six shapes, of which one is a line.
    """

    noise: Literal["gaussian", "non_gaussian"] = "gaussian"
    """
    `non_gaussian` is uniform, exponential or Laplace, by variable.
    """

    measurement: Literal["exact", "skewed", "outliers", "five_point"] = "exact"
    """
    What is recorded: each value, its exponential (`skewed`), the values with five bad rows (`outliers`), or a rating from 1 to 5 (`five_point`).
    """

    lags: int = 0
    """
    Above 0, rows are steps in time: each edge gets a lag from 0 to this, and each variable also follows its own last value.
    """

    standardize: bool | None = None
    """
    Give each variable mean 0 and variance 1 as it is drawn. By default, only if `shapes` is `curved` or `measurement` is not `exact`.
    """


class StatementInput(Model):
    """
    x is independent of y given a set.
    """

    x: str
    """
    One variable.
    """

    y: str
    """
    Another variable.
    """

    given: list[str] = []
    """
    The conditioning set.
    """


class StatementOutput(Model):
    """
    x is independent of y given a set.
    """

    x: str
    """
    One variable.
    """

    y: str
    """
    Another variable.
    """

    given: list[str]
    """
    The conditioning set.
    """


class Status(Model):
    """
    The service is well.
    """

    status: Literal["ok"]
    """
    Anything else is an error response.
    """

    version: str
    """
    The version of sepset.
    """


class StoredDataset(Model):
    """
    A data set that analyses can name by its id.
    """

    name: str | None
    """
    The `name` that its upload gave.
    """

    n_rows: int
    """
    The rows of data, or of the matrix.
    """

    columns: list[ColumnInfo]
    """
    The columns, in the file's order.
    """

    parsed_as: ParsedAs | None
    """
    How the file was read; null if simulated.
    """

    id: str
    """
    Use it as `{"type": "dataset", "id": ...}`.
    """

    created_at: AwareDatetime
    """
    When it was stored.
    """

    expires_at: AwareDatetime | None
    """
    When it goes, unless it is used again. Null while a job needs it.
    """


class StudyFigures(Model):
    """
    One statistic of each metric, over the replications.
    """

    skeleton_precision: float
    """
    The share of found adjacencies that are true.
    """

    skeleton_recall: float
    """
    The share of true adjacencies that were found.
    """

    skeleton_f1: float
    """
    The harmonic mean of precision and recall.
    """

    cpdag_f1: float
    """
    An edge is right only with the true CPDAG's or PAG's marks.
    """

    lenient_f1: float
    """
    An edge is right unless it points against the truth as given. This flatters a method that orients nothing.
    """

    false_causes: float | None
    """
    The share of `directed` edges whose source is no cause of their target, even indirectly. Null unless the truth is a DAG.
    """

    shd: float
    """
    Pairs whose marks differ from the truth's CPDAG.
    """

    ci_tests: float | None
    """
    PC only: the skeleton's tests.
    """


class StudyRun(Model):
    """
    One method on one replication.
    """

    skeleton_precision: float
    """
    The share of found adjacencies that are true.
    """

    skeleton_recall: float
    """
    The share of true adjacencies that were found.
    """

    skeleton_f1: float
    """
    The harmonic mean of precision and recall.
    """

    cpdag_f1: float
    """
    An edge is right only with the true CPDAG's or PAG's marks.
    """

    lenient_f1: float
    """
    An edge is right unless it points against the truth as given. This flatters a method that orients nothing.
    """

    false_causes: float | None
    """
    The share of `directed` edges whose source is no cause of their target, even indirectly. Null unless the truth is a DAG.
    """

    shd: int
    """
    Pairs whose marks differ from the truth's CPDAG or PAG, given any knowledge.
    """

    replication: int
    """
    Counted from 0.
    """

    method: PCUsed | GESUsed | BOSSUsed | FCIUsed | BossFCIUsed = Field(..., discriminator="name")
    """
    With every default filled in.
    """

    method_index: int
    """
    The method's place in the request and in `summary`.
    """

    ci_tests: int | None
    """
    PC only: the skeleton's tests.
    """


class Time(Model):
    """
    The rows are steps in time.
    """

    column: str | None = None
    """
    Dates or numbers, in any order. By default, the file's order holds.
    """

    lags: int | Literal["auto"] = "auto"
    """
    How many steps back a cause may lie. `auto` chooses from 1 to 12.
    """

    series: str | None = None
    """
    A column that tells runs or people apart.
    """


class TrueCoefficient(Model):
    """
    The direct effect along a true edge.
    """

    source: str
    """
    The cause.
    """

    target: str
    """
    The effect.
    """

    lag: int | None = None
    """
    With `time`: how many steps earlier `source` is than `target`.
    """

    weight: float
    """
    The cause's coefficient in the effect's equation.
    """

    shape: Literal["line", "tanh", "square", "sine", "abs", "relu"]
    """
    The function of the cause that is weighted.
    """


class Violation(Model):
    """
    An independence that the graph implies, and that the data reject.
    """

    x: str
    """
    One of two variables that the graph does not join.
    """

    y: str
    """
    The other.
    """

    given: list[str]
    """
    The variables that should separate them.
    """

    p_value: float
    """
    Of this test alone.
    """

    strength: float
    """
    Their partial correlation. Where categories or curves leave it no sign, the size of a correlation that would give the same evidence.
    """


class WebhookSecret(Model):
    """
    What signs the webhooks of this key's jobs.
    """

    secret: str
    """
    For any Standard Webhooks library. It does not change.
    """


class Agreement(Model):
    """
    Where the methods agree.
    """

    edge_counts: list[int]
    """
    For each method, in order.
    """

    in_all: int
    """
    The adjacencies that every method found.
    """

    disagreements: list[Disagreement]
    """
    In column order.
    """


class Check(Result):
    """
    Whether a graph fits, where it does not, and which assumptions look broken.
    """

    version: str
    """
    The version of sepset that made this result.
    """

    seed: int | None
    """
    The seed of its random draws. Null if it takes none.
    """

    knowledge: KnowledgeOutput | None
    """
    The knowledge that it was given. Version 0.1.0 recorded neither this nor the seed of a resampling or a simulation.
    """

    fits: bool
    """
    Whether no independence is rejected. This is no proof.
    """

    p_value: float
    """
    The smallest p-value, adjusted for the number of tests.
    """

    tests: int
    """
    How many independences were tested.
    """

    untested: int
    """
    How many more the data were too sparse to test.
    """

    violations: list[Violation]
    """
    The worst 20 at most, the worst first.
    """

    assumptions: list[Notice]
    """
    How the rows depart from independent, linear, Gaussian data: `nonlinear`, `skewed`, `outliers` or `serial_dependence`.
    """

    summary: str
    """
    The verdict, in one line.
    """

    test: Literal["auto", "fisher_z", "spearman", "g2", "chi2", "mixed", "spline"]
    """
    The test that was used.
    """

    alpha: float
    """
    The graph fits unless `p_value` is below this.
    """

    sample: SampleSummary
    """
    The data as the tests saw it.
    """

    warnings: list[Notice]
    """
    What to know before using the verdict.
    """


class CheckJob(Model):
    """
    A job of `POST /v1/check`.
    """

    id: str
    """
    The job's address is `/v1/jobs/{id}`.
    """

    kind: Literal["check"]
    """
    The name of the route that made it.
    """

    label: str | None
    """
    The request's `label`.
    """

    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    """
    The last three are final.
    """

    progress: Progress
    """
    How far it has come.
    """

    created_at: AwareDatetime
    """
    When it was accepted.
    """

    started_at: AwareDatetime | None
    """
    When its work began.
    """

    finished_at: AwareDatetime | None
    """
    When it ended.
    """

    expires_at: AwareDatetime | None
    """
    When it goes; null until it ends.
    """

    error: Problem | None
    """
    Why it failed.
    """

    webhook_status: Literal["pending", "delivered", "abandoned"] | None
    """
    Null if the request has no `webhook`.
    """

    result: Check | None
    """
    Null unless the job succeeded.
    """


class ConsensusEdge(Model):
    """
    An edge that many resamples have.
    """

    source: str
    """
    The cause, if the edge is directed.
    """

    target: str
    """
    The effect, if the edge is directed.
    """

    type: Literal["directed", "undirected", "bidirected", "partially_directed", "nondirected"]
    """
    `directed` (-->) or `undirected` (---). A PAG has `directed`, `bidirected` (<->), `partially_directed` (o->) and `nondirected` (o-o). There, an arrowhead says that its end does not cause the other, a tail that it does, and a circle that the data leave it open.
    """

    lag: int | None = None
    """
    With `time`: how many steps earlier `source` is than `target`.
    """

    shares: EdgeSharesOutput
    """
    Seen from this edge's own source.
    """


class ConsensusGraph(BaseGraph):
    """
    The graph on which resamples agree.
    """

    kind: Literal["cpdag", "mpdag", "dag", "pdag", "pag"]
    """
    `cpdag`: a Markov equivalence class. `mpdag`: a CPDAG that knowledge has oriented further. `dag`: one member of a class. `pdag`: any other graph of arrows and lines. `pag`: a partial ancestral graph, which allows for hidden common causes.
    """

    nodes: list[str]
    """
    Every variable, in the input's order.
    """

    edges: list[ConsensusEdge]
    """
    Each adjacent pair once.
    """

    lags: int | None = None
    """
    With `time`: the deepest lag searched. Each pair may then be joined once at each lag, and `kind` is that of the edges of lag 0.
    """


class DatasetInput(Model):
    """
    An uploaded file. `n` and `n_eff` are for a matrix file that states neither.
    """

    n: float | None = None
    """
    The number of rows behind a matrix.
    """

    n_eff: float | None = None
    """
    In place of `n`: an effective size, maybe fractional.
    """

    variables: list[str] | None = None
    """
    The columns to analyse. By default, all that no other option names, less identifiers, dates and those that cannot be analysed.
    """

    exclude: list[str] = []
    """
    Columns to leave out.
    """

    missing_values: dict[str, list[float | str]] = {}
    """
    A column's name, to the numbers or words that stand for a missing cell in it. An empty list keeps a value that would be taken for such a code.
    """

    counts: str | None = None
    """
    A column of frequencies: each row stands for that many cases.
    """

    imputation: str | None = None
    """
    A column that numbers stacked imputations, which are then pooled.
    """

    types: dict[str, Literal["continuous", "ordinal", "categorical"]] = {}
    """
    Unlisted text, booleans and whole numbers with at most 5 values are categorical; the rest are continuous.
    """

    weights: str | None = None
    """
    A column of survey weights.
    """

    clusters: str | None = None
    """
    A column naming each row's sampling unit.
    """

    strata: str | None = None
    """
    A column naming each row's stratum.
    """

    replicate_weights: ReplicateWeights | None = None
    """
    They give the variance, in place of `clusters` and `strata`.
    """

    plausible_values: dict[str, list[str]] = {}
    """
    A new variable's name, to the columns that hold its plausible values.
    """

    missing: Literal["auto", "complete_cases"] = "auto"
    """
    `auto` uses every observed cell; `complete_cases` drops rows.
    """

    time: Time | None = None
    """
    Search for lagged causes too.
    """

    context: str | None = None
    """
    A column of groups, sites, periods or conditions. It is not a variable.
    """

    interventions: dict[str, list[str]] = {}
    """
    Levels of `context`, to the variables that were set in them.
    """

    type: Literal["dataset"]
    """
    Chooses this kind of input.
    """

    id: str
    """
    From `POST /v1/datasets`.
    """


class DatasetPage(Model):
    """
    Data sets, newest first.
    """

    items: list[StoredDataset]
    """
    This page's data sets.
    """

    next_cursor: str | None
    """
    Send it as `cursor`; null on the last page.
    """


class DiscoveredEdge(Model):
    """
    An edge with the evidence for it.
    """

    source: str
    """
    The cause, if the edge is directed.
    """

    target: str
    """
    The effect, if the edge is directed.
    """

    type: Literal["directed", "undirected", "bidirected", "partially_directed", "nondirected"]
    """
    `directed` (-->) or `undirected` (---). A PAG has `directed`, `bidirected` (<->), `partially_directed` (o->) and `nondirected` (o-o). There, an arrowhead says that its end does not cause the other, a tail that it does, and a circle that the data leave it open.
    """

    lag: int | None = None
    """
    With `time`: how many steps earlier `source` is than `target`.
    """

    reason: (
        Literal[
            "collider",
            "propagated",
            "knowledge",
            "consistency",
            "intervention",
            "time",
            "asymmetry",
        ]
        | None
    )
    """
    Why it is directed: it is part of a `collider`; it was `propagated` by Meek's rules; `knowledge` demands it; or it is part of a collider that the tests did not show but that `consistency` with a DAG needs; a context or an `intervention` shows it; its source is earlier in `time`; or an `asymmetry` of its noise or curve favours it. Null when undirected.
    """

    mark_reasons: MarkReasons | None
    """
    In a PAG, the reason for each end's mark; `reason` is the target's.
    """

    strength: float | None
    """
    The partial correlation of the two ends given the parents of both. Null where no signed value is defined.
    """

    p_value: float | None
    """
    PC and FCI: the largest of the edge's tests.
    """


class DiscoveredGraph(BaseGraph):
    """
    A graph that a search found.
    """

    kind: Literal["cpdag", "mpdag", "dag", "pdag", "pag"]
    """
    `cpdag`: a Markov equivalence class. `mpdag`: a CPDAG that knowledge has oriented further. `dag`: one member of a class. `pdag`: any other graph of arrows and lines. `pag`: a partial ancestral graph, which allows for hidden common causes.
    """

    nodes: list[str]
    """
    Every variable, in the input's order.
    """

    edges: list[DiscoveredEdge]
    """
    Each adjacent pair once.
    """

    lags: int | None = None
    """
    With `time`: the deepest lag searched. Each pair may then be joined once at each lag, and `kind` is that of the edges of lag 0.
    """


class EdgeInput(Model):
    """
    An edge in a request, with whatever evidence a result gave it.
    """

    source: str
    """
    The cause, if the edge is directed.
    """

    target: str
    """
    The effect, if the edge is directed.
    """

    type: Literal["directed", "undirected", "bidirected", "partially_directed", "nondirected"] = (
        "directed"
    )
    """
    `directed` (-->) or `undirected` (---). A PAG has `directed`, `bidirected` (<->), `partially_directed` (o->) and `nondirected` (o-o). There, an arrowhead says that its end does not cause the other, a tail that it does, and a circle that the data leave it open.
    """

    lag: int | None = None
    """
    With `time`: how many steps earlier `source` is than `target`.
    """

    reason: (
        Literal[
            "collider",
            "propagated",
            "knowledge",
            "consistency",
            "intervention",
            "time",
            "asymmetry",
        ]
        | None
    ) = None
    """
    Why it is directed: it is part of a `collider`; it was `propagated` by Meek's rules; `knowledge` demands it; or it is part of a collider that the tests did not show but that `consistency` with a DAG needs; a context or an `intervention` shows it; its source is earlier in `time`; or an `asymmetry` of its noise or curve favours it. Null when undirected.
    """

    mark_reasons: MarkReasons | None = None
    """
    In a PAG, the reason for each end's mark; `reason` is the target's.
    """

    strength: float | None = None
    """
    The partial correlation of the two ends given the parents of both. Null where no signed value is defined.
    """

    p_value: float | None = None
    """
    PC and FCI: the largest of the edge's tests.
    """

    shares: EdgeSharesInput | None = None
    """
    A consensus edge's, which exports carry.
    """


class Effect(Result):
    """
    The change in the outcome that a change in the treatment causes.
    """

    version: str
    """
    The version of sepset that made this result.
    """

    seed: int | None
    """
    The seed of its random draws. Null if it takes none.
    """

    knowledge: KnowledgeOutput | None
    """
    The knowledge that it was given. Version 0.1.0 recorded neither this nor the seed of a resampling or a simulation.
    """

    treatment: str | None
    """
    The variable intervened on.
    """

    outcome: str | None
    """
    The variable that responds.
    """

    lag: int | None
    """
    With `time`: the steps from one to the other.
    """

    contrast: tuple[bool | float | str, bool | float | str] | None
    """
    The treatment's values, from and to. Null for one more unit.
    """

    units: str | None
    """
    What the estimate measures, in words.
    """

    estimator: Literal["linear", "additive", "aipw"]
    """
    The one named, or that `auto` chose.
    """

    estimand: Literal["ate", "att"]
    """
    Whether it is the effect on all or the treated.
    """

    identifiable: bool
    """
    Whether every member of the graph gives one effect.
    """

    adjustment_set: list[str] | None
    """
    What the estimate adjusts for. Null if the effect is not identifiable, or if the outcome comes before the treatment.
    """

    products: list[tuple[str, str]]
    """
    The pairs of variables whose products `auto` also adjusted for.
    """

    estimate: float | None
    """
    Null if the effect is not identifiable.
    """

    standard_error: float | None
    """
    Given the adjustment set. Null for a zero that a search found.
    """

    interval: tuple[float, float] | None
    """
    95%. Null if a given graph leaves the effect open, or `bounds` is null.
    """

    includes_search: bool
    """
    Whether the interval allows for the graph's being learnt.
    """

    risk_ratio: RiskRatio | None
    """
    For an outcome with two levels.
    """

    sensitivity: Sensitivity | None
    """
    Null without an adjustment set.
    """

    overlap: Overlap | None
    """
    For `aipw`, and where poor overlap made `auto` avoid it.
    """

    possible_effects: list[PossibleEffect]
    """
    One for each parent set that the treatment can have (IDA).
    """

    bounds: tuple[float, float] | None
    """
    The range of the possible effects and the estimate. Null if a PAG cannot rule out a hidden common cause, which leaves the effect unbounded.
    """

    truncated: bool
    """
    Whether there are more parent sets than are listed.
    """

    explanation: str
    """
    The finding, in plain words.
    """

    graph: DiscoveredGraph | None
    """
    The graph, if it was learnt.
    """

    method: PCUsed | GESUsed | BOSSUsed | FCIUsed | BossFCIUsed | None
    """
    The search that learnt it.
    """

    sample: SampleSummary
    """
    The data as the regressions saw it.
    """

    warnings: list[Notice]
    """
    What to know before using the estimate.
    """


class EffectsJob(Model):
    """
    A job of `POST /v1/effects`.
    """

    id: str
    """
    The job's address is `/v1/jobs/{id}`.
    """

    kind: Literal["effects"]
    """
    The name of the route that made it.
    """

    label: str | None
    """
    The request's `label`.
    """

    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    """
    The last three are final.
    """

    progress: Progress
    """
    How far it has come.
    """

    created_at: AwareDatetime
    """
    When it was accepted.
    """

    started_at: AwareDatetime | None
    """
    When its work began.
    """

    finished_at: AwareDatetime | None
    """
    When it ended.
    """

    expires_at: AwareDatetime | None
    """
    When it goes; null until it ends.
    """

    error: Problem | None
    """
    Why it failed.
    """

    webhook_status: Literal["pending", "delivered", "abandoned"] | None
    """
    Null if the request has no `webhook`.
    """

    result: Effect | None
    """
    Null unless the job succeeded.
    """


class Fit(Model):
    """
    The independences that a graph implies, tested against the data.
    """

    fits: bool
    """
    Whether no independence is rejected. This is no proof.
    """

    p_value: float
    """
    The smallest p-value, adjusted for the number of tests.
    """

    tests: int
    """
    How many independences were tested.
    """

    untested: int
    """
    How many more the data were too sparse to test.
    """

    violations: list[Violation]
    """
    The worst 20 at most, the worst first.
    """

    assumptions: list[Notice]
    """
    How the rows depart from independent, linear, Gaussian data: `nonlinear`, `skewed`, `outliers` or `serial_dependence`.
    """

    summary: str
    """
    The verdict, in one line.
    """


class GraphInput(BaseGraph):
    """
    A graph in a request. One from a result can be sent as it is: its evidence is ignored.
    """

    kind: Literal["cpdag", "mpdag", "dag", "pdag", "pag"] | None = None
    """
    `pag` is honoured, and is implied by an edge type that only a PAG has. Any other kind is worked out again.
    """

    nodes: list[str]
    """
    Every variable, isolated ones too.
    """

    edges: list[EdgeInput]
    """
    Each adjacent pair once.
    """

    lags: int | None = None
    """
    With `time`: the deepest lag searched. Each pair may then be joined once at each lag, and `kind` is that of the edges of lag 0.
    """


class Independences(Model):
    """
    Every d-separation of a graph. With `"type": "independences"` it is an input for PC.
    """

    variables: list[str]
    """
    The graph's nodes.
    """

    statements: list[StatementOutput]
    """
    Each pair and set once, smallest sets first.
    """

    max_given: int | None
    """
    As requested; null if the list is complete.
    """


class IndependencesInput(Model):
    """
    Independence statements; what is not listed is dependent. PC only.
    """

    type: Literal["independences"]
    """
    Chooses this kind of input.
    """

    variables: list[str]
    """
    Every variable.
    """

    statements: list[StatementInput]
    """
    The independences that hold.
    """

    max_given: int | None = None
    """
    The list is complete only for sets up to this size.
    """


class IndependencesRequest(Model):
    """
    A graph whose d-separations are wanted.
    """

    graph: GraphInput
    """
    A DAG, a class of them, or a PAG.
    """

    max_given: int | None = None
    """
    The largest conditioning set to list.
    """


class JobSummary(Model):
    """
    A job, without its result.
    """

    id: str
    """
    The job's address is `/v1/jobs/{id}`.
    """

    kind: str
    """
    The name of the route that made it.
    """

    label: str | None
    """
    The request's `label`.
    """

    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    """
    The last three are final.
    """

    progress: Progress
    """
    How far it has come.
    """

    created_at: AwareDatetime
    """
    When it was accepted.
    """

    started_at: AwareDatetime | None
    """
    When its work began.
    """

    finished_at: AwareDatetime | None
    """
    When it ended.
    """

    expires_at: AwareDatetime | None
    """
    When it goes; null until it ends.
    """

    error: Problem | None
    """
    Why it failed.
    """

    webhook_status: Literal["pending", "delivered", "abandoned"] | None
    """
    Null if the request has no `webhook`.
    """


class Layout(Model):
    """
    One place for each variable, the same in every graph.
    """

    positions: dict[str, Position]
    """
    By name.
    """

    routes: list[list[list[Position]]] | None
    """
    On request, for each graph and each of its edges: the points of a cubic Bézier path from the source's box to the target's, as an export at these positions draws it. It goes around other boxes in graphs of up to 50 nodes and 100 edges.
    """


class LayoutRequest(Model):
    """
    Graphs to be drawn side by side.
    """

    labels: dict[str, str] = {}
    """
    Names to show in place of the variables' own.
    """

    tiers: list[list[str]] = []
    """
    Groups to draw as rows, from the top. Others go where they fit.
    """

    graphs: list[GraphInput]
    """
    Their nodes may differ.
    """

    routes: bool = False
    """
    Also give the course of each edge.
    """


class MembersRequest(Model):
    """
    A graph whose member DAGs are wanted.
    """

    graph: GraphInput
    """
    Its arrows hold in every member.
    """

    limit: int = 100
    """
    The most DAGs to list; the service's own limit also applies.
    """


class MethodSummary(Model):
    """
    One method's record.
    """

    method: PCUsed | GESUsed | BOSSUsed | FCIUsed | BossFCIUsed = Field(..., discriminator="name")
    """
    With every default filled in.
    """

    mean: StudyFigures
    """
    Over the replications that ran.
    """

    standard_error: StudyFigures | None
    """
    Of the mean; null for a single run.
    """


class MonteCarloRequest(Model):
    """
    Methods to score on many simulated data sets.
    """

    timeout_seconds: float = 3600
    """
    The job fails this long after its work starts.
    """

    label: str | None = None
    """
    A name to find the job by. Many jobs may share it. It has no slash.
    """

    webhook: str | None = None
    """
    A URL that is called when the job ends. SEPSET_WEBHOOK_HOSTS lists its host.
    """

    simulation: Simulation | None = None
    """
    Each replication draws a new DAG and new data.
    """

    methods: (
        list[PC | GES | BOSS | FCI | BossFCI | Literal["pc", "ges", "boss", "fci", "boss_fci"]]
        | None
    ) = None
    """
    PC and GES by default.
    """

    replications: int = 100
    """
    How many data sets to draw.
    """

    seed: int = 0
    """
    The same seed gives the same result.
    """


class OrientRequest(Model):
    """
    A graph, and knowledge to apply to it.
    """

    graph: GraphInput
    """
    The graph to orient.
    """

    knowledge: KnowledgeInput
    """
    What is known.
    """

    on_conflict: Literal["error", "override"] = "error"
    """
    Where the graph contradicts the knowledge: refuse, or let the knowledge win.
    """


class ScoreRequest(Model):
    """
    A graph, and the truth to hold it against.
    """

    graph: GraphInput
    """
    The graph to score.
    """

    truth: GraphInput
    """
    The true DAG, whose further nodes are hidden; or its CPDAG or PAG.
    """

    knowledge: KnowledgeInput | None = None
    """
    What the search was told.
    """


class Simulated(Result):
    """
    A stored data set, and the model behind it.
    """

    version: str
    """
    The version of sepset that made this result.
    """

    seed: int | None
    """
    The seed of its random draws. Null if it takes none.
    """

    knowledge: KnowledgeOutput | None
    """
    The knowledge that it was given. Version 0.1.0 recorded neither this nor the seed of a resampling or a simulation.
    """

    dataset_id: str
    """
    For an input of type `dataset`.
    """

    truth: Graph
    """
    The DAG that made the data.
    """

    hidden: list[str]
    """
    The truth's nodes that the data lack.
    """

    coefficients: list[TrueCoefficient]
    """
    One for each edge.
    """


class Stability(GraphResult):
    """
    How well each edge withstands resampling.
    """

    version: str
    """
    The version of sepset that made this result.
    """

    seed: int | None
    """
    The seed of its random draws. Null if it takes none.
    """

    knowledge: KnowledgeOutput | None
    """
    The knowledge that it was given. Version 0.1.0 recorded neither this nor the seed of a resampling or a simulation.
    """

    graph: DiscoveredGraph
    """
    The graph of the full sample.
    """

    consensus: ConsensusGraph
    """
    The pairs at or above the threshold, with no cycle.
    """

    pairs: list[PairShares]
    """
    Every pair ever joined, most frequent first.
    """

    scheme: Literal["rows", "subsample", "design", "parametric", "blocks"]
    """
    The scheme used.
    """

    threshold: float
    """
    The share a consensus edge needed.
    """

    resamples: int
    """
    How many resamples were drawn.
    """

    failed_resamples: int
    """
    Those that could not be analysed.
    """

    method: PCUsed | GESUsed | BOSSUsed | FCIUsed | BossFCIUsed = Field(..., discriminator="name")
    """
    The method, with every default filled in.
    """

    sample: SampleSummary
    """
    The full sample as the search saw it.
    """

    warnings: list[Notice]
    """
    What to know before using the shares.
    """

    shifts: list[Shift] | None
    """
    With `context`: the full sample's.
    """

    separating_sets: list[SeparatingSet] | None
    """
    PC only, on request: those of the full sample.
    """

    colliders: list[ColliderTest] | None
    """
    PC and FCI, on request: those of the full sample.
    """

    fit: Fit | None
    """
    On request: whether `graph` fits the data.
    """

    correlation: MatrixInputOutput | None
    """
    On request: the full sample's matrix.
    """


class Study(Result):
    """
    How well each method recovers simulated truths. All methods see the same data sets.
    """

    version: str
    """
    The version of sepset that made this result.
    """

    seed: int | None
    """
    The seed of its random draws. Null if it takes none.
    """

    knowledge: KnowledgeOutput | None
    """
    The knowledge that it was given. Version 0.1.0 recorded neither this nor the seed of a resampling or a simulation.
    """

    summary: list[MethodSummary]
    """
    For each method, in order.
    """

    runs: list[StudyRun]
    """
    By replication, then by method.
    """

    failed_replications: int
    """
    Data sets that could not be analysed.
    """

    warnings: list[Notice]
    """
    What to know before using the figures.
    """


class TableInput(Model):
    """
    Rows of data in the request itself.
    """

    variables: list[str] | None = None
    """
    The columns to analyse. By default, all that no other option names, less identifiers, dates and those that cannot be analysed.
    """

    exclude: list[str] = []
    """
    Columns to leave out.
    """

    missing_values: dict[str, list[float | str]] = {}
    """
    A column's name, to the numbers or words that stand for a missing cell in it. An empty list keeps a value that would be taken for such a code.
    """

    counts: str | None = None
    """
    A column of frequencies: each row stands for that many cases.
    """

    imputation: str | None = None
    """
    A column that numbers stacked imputations, which are then pooled.
    """

    types: dict[str, Literal["continuous", "ordinal", "categorical"]] = {}
    """
    Unlisted text, booleans and whole numbers with at most 5 values are categorical; the rest are continuous.
    """

    weights: str | None = None
    """
    A column of survey weights.
    """

    clusters: str | None = None
    """
    A column naming each row's sampling unit.
    """

    strata: str | None = None
    """
    A column naming each row's stratum.
    """

    replicate_weights: ReplicateWeights | None = None
    """
    They give the variance, in place of `clusters` and `strata`.
    """

    plausible_values: dict[str, list[str]] = {}
    """
    A new variable's name, to the columns that hold its plausible values.
    """

    missing: Literal["auto", "complete_cases"] = "auto"
    """
    `auto` uses every observed cell; `complete_cases` drops rows.
    """

    time: Time | None = None
    """
    Search for lagged causes too.
    """

    context: str | None = None
    """
    A column of groups, sites, periods or conditions. It is not a variable.
    """

    interventions: dict[str, list[str]] = {}
    """
    Levels of `context`, to the variables that were set in them.
    """

    type: Literal["table"]
    """
    Chooses this kind of input.
    """

    columns: list[str]
    """
    The columns' names.
    """

    rows: list[list[bool | float | str | None]]
    """
    One list for each row; null is missing.
    """


class AdjustmentRequest(Model):
    """
    A graph, and the effect to identify.
    """

    graph: GraphInput
    """
    A DAG, a class of them, or a PAG, taken as drawn.
    """

    treatment: str
    """
    The variable intervened on.
    """

    outcome: str
    """
    The variable that responds.
    """


class BootstrapJob(Model):
    """
    A job of `POST /v1/bootstrap`.
    """

    id: str
    """
    The job's address is `/v1/jobs/{id}`.
    """

    kind: Literal["bootstrap"]
    """
    The name of the route that made it.
    """

    label: str | None
    """
    The request's `label`.
    """

    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    """
    The last three are final.
    """

    progress: Progress
    """
    How far it has come.
    """

    created_at: AwareDatetime
    """
    When it was accepted.
    """

    started_at: AwareDatetime | None
    """
    When its work began.
    """

    finished_at: AwareDatetime | None
    """
    When it ended.
    """

    expires_at: AwareDatetime | None
    """
    When it goes; null until it ends.
    """

    error: Problem | None
    """
    Why it failed.
    """

    webhook_status: Literal["pending", "delivered", "abandoned"] | None
    """
    Null if the request has no `webhook`.
    """

    result: Stability | None
    """
    Null unless the job succeeded.
    """


class BootstrapRequest(Model):
    """
    A search, repeated on resamples of its data.
    """

    timeout_seconds: float = 3600
    """
    The job fails this long after its work starts.
    """

    label: str | None = None
    """
    A name to find the job by. Many jobs may share it. It has no slash.
    """

    webhook: str | None = None
    """
    A URL that is called when the job ends. SEPSET_WEBHOOK_HOSTS lists its host.
    """

    input: MatrixInputInput | TableInput | DatasetInput = Field(..., discriminator="type")
    """
    The data.
    """

    method: (
        PC | GES | BOSS | FCI | BossFCI | Literal["pc", "ges", "boss", "fci", "boss_fci"] | None
    ) = None
    """
    PC by default.
    """

    knowledge: KnowledgeInput | None = None
    """
    What is already known.
    """

    include: list[Literal["separating_sets", "colliders", "correlation", "fit"]] = []
    """
    Optional parts of the result.
    """

    resamples: int = 200
    """
    How many resamples to draw.
    """

    scheme: Literal["rows", "subsample", "design", "parametric", "blocks"] | Literal["auto"] = (
        "auto"
    )
    """
    `rows`: with replacement. `subsample`: halves, without replacement. `design`: clusters within strata. `parametric`: Wishart draws. `blocks`: runs of consecutive rows. `auto` is `design` with clusters or strata, `blocks` with `time`, `parametric` for a matrix or replicate weights, and otherwise `rows`.
    """

    threshold: float = 0.5
    """
    The share a consensus edge needs.
    """

    seed: int = 0
    """
    The same seed gives the same result.
    """


class ChangedEdge(Model):
    """
    A pair that both graphs join at the same lag, but in different ways.
    """

    source: str
    """
    The later edge's source.
    """

    target: str
    """
    The later edge's target.
    """

    lag: int | None = None
    """
    With `time`: how many steps earlier `source` is than `target`.
    """

    before: DiscoveredEdge
    """
    The edge as it was.
    """

    after: DiscoveredEdge
    """
    The edge as it is.
    """


class CheckRequest(Model):
    """
    A search's job, or data and a graph.
    """

    timeout_seconds: float = 3600
    """
    The job fails this long after its work starts.
    """

    label: str | None = None
    """
    A name to find the job by. Many jobs may share it. It has no slash.
    """

    webhook: str | None = None
    """
    A URL that is called when the job ends. SEPSET_WEBHOOK_HOSTS lists its host.
    """

    job: str | None = None
    """
    A search or a bootstrap, whose graph and input are used.
    """

    input: MatrixInputInput | TableInput | DatasetInput | None = None
    """
    Data on every node of the graph.
    """

    graph: GraphInput | None = None
    """
    The graph to check.
    """

    test: Literal["auto", "fisher_z", "spearman", "g2", "chi2", "mixed", "spline"] = "auto"
    """
    `auto` adapts to the data, as it does in PC.
    """

    alpha: float = 0.05
    """
    How often a true graph may fail.
    """


class DagInput(Model):
    """
    A DAG whose d-separations answer the tests, for `pc` or `fci`.
    """

    type: Literal["dag"]
    """
    Chooses this kind of input.
    """

    graph: GraphInput
    """
    A directed acyclic graph.
    """

    hidden: list[str] = []
    """
    Nodes that the search is not shown.
    """


class DiffRequest(Model):
    """
    Two graphs, such as yesterday's and today's. Their nodes may differ.
    """

    before: GraphInput
    """
    The earlier graph.
    """

    after: GraphInput
    """
    The later graph.
    """


class Difference(Model):
    """
    What changed. An edge that moved to another lag is one removed and one added.
    """

    added: list[DiscoveredEdge]
    """
    Edges of `after` that `before` lacks.
    """

    removed: list[DiscoveredEdge]
    """
    Edges of `before` that `after` lacks.
    """

    changed: list[ChangedEdge]
    """
    Edges whose direction or type differs.
    """

    nodes_added: list[str]
    """
    Their edges are among those added.
    """

    nodes_removed: list[str]
    """
    Their edges are among those removed.
    """


class DiscoverRequest(Model):
    """
    An input, a method and optional knowledge.
    """

    timeout_seconds: float = 3600
    """
    The job fails this long after its work starts.
    """

    label: str | None = None
    """
    A name to find the job by. Many jobs may share it. It has no slash.
    """

    webhook: str | None = None
    """
    A URL that is called when the job ends. SEPSET_WEBHOOK_HOSTS lists its host.
    """

    input: MatrixInputInput | TableInput | DatasetInput | IndependencesInput | DagInput = Field(
        ..., discriminator="type"
    )
    """
    The data, or what stands in for it.
    """

    method: (
        PC | GES | BOSS | FCI | BossFCI | Literal["pc", "ges", "boss", "fci", "boss_fci"] | None
    ) = None
    """
    PC by default.
    """

    knowledge: KnowledgeInput | None = None
    """
    What is already known.
    """

    include: list[Literal["separating_sets", "colliders", "correlation", "fit"]] = []
    """
    Optional parts of the result.
    """


class Discovery(GraphResult):
    """
    A graph, and the evidence for it.
    """

    version: str
    """
    The version of sepset that made this result.
    """

    seed: int | None
    """
    The seed of its random draws. Null if it takes none.
    """

    knowledge: KnowledgeOutput | None
    """
    The knowledge that it was given. Version 0.1.0 recorded neither this nor the seed of a resampling or a simulation.
    """

    graph: DiscoveredGraph
    """
    What the search found.
    """

    method: PCUsed | GESUsed | BOSSUsed | FCIUsed | BossFCIUsed = Field(..., discriminator="name")
    """
    The method, with every default filled in.
    """

    sample: SampleSummary
    """
    The data as the search saw it.
    """

    stats: SearchStats
    conflicts: list[Conflict]
    """
    Evidence that the graph could not honour: the 500 strongest of each kind.
    """

    n_conflicts: int
    """
    How many conflicts there are, listed or not.
    """

    warnings: list[Notice]
    """
    What to know before using the graph.
    """

    shifts: list[Shift] | None
    """
    With `context`: the variables that differ, the clearest first.
    """

    separating_sets: list[SeparatingSet] | None
    """
    PC only, on request: why each missing edge is missing.
    """

    colliders: list[ColliderTest] | None
    """
    PC and FCI, on request: the colliders that the tests showed.
    """

    correlation: MatrixInputOutput | None
    """
    On request: the matrix used, as an input that can be sent again.
    """

    fit: Fit | None
    """
    On request: whether the graph fits the data.
    """

    faithful: bool | None
    """
    For `independences`: whether some DAG has exactly those statements.
    """


class EffectRequest(Model):
    """
    The effect to estimate, from an earlier `job`, from an `input`, or on a given `graph`.
    """

    timeout_seconds: float = 3600
    """
    The job fails this long after its work starts.
    """

    label: str | None = None
    """
    A name to find the job by. Many jobs may share it. It has no slash.
    """

    webhook: str | None = None
    """
    A URL that is called when the job ends. SEPSET_WEBHOOK_HOSTS lists its host.
    """

    treatment: str
    """
    The variable intervened on.
    """

    outcome: str
    """
    The variable that responds.
    """

    job: str | None = None
    """
    A search or a bootstrap, whose graph, input, method and knowledge are used.
    """

    input: MatrixInputInput | TableInput | DatasetInput | None = None
    """
    The data, in place of `job`.
    """

    method: (
        PC | GES | BOSS | FCI | BossFCI | Literal["pc", "ges", "boss", "fci", "boss_fci"] | None
    ) = None
    """
    The search for the graph; `boss` by default.
    """

    knowledge: KnowledgeInput | None = None
    """
    What the search must honour.
    """

    graph: GraphInput | None = None
    """
    In place of a search: a graph that is taken as given.
    """

    adjust: list[str] | None = None
    """
    Your own adjustment set. It is checked against the graph; with only an `input`, no graph is learnt.
    """

    estimator: Literal["linear", "additive", "aipw"] | Literal["auto"] = "auto"
    """
    `auto` follows the treatment's type, the curvature and the overlap.
    """

    estimand: Literal["ate", "att"] = "ate"
    """
    The average effect on all, or on the treated, which needs `aipw`.
    """

    contrast: tuple[bool | float | str, bool | float | str] | None = None
    """
    The treatment's values to compare, as [from, to].
    """

    lag: int | None = None
    """
    With `time`: how many steps before the outcome the treatment changes, for that one step. By default 0.
    """

    seed: int = 0
    """
    The same seed gives the same result.
    """


class ExportRequest(Model):
    """
    A graph, and the file format wanted.
    """

    labels: dict[str, str] = {}
    """
    Names to show in place of the variables' own.
    """

    tiers: list[list[str]] = []
    """
    Groups to draw as rows, from the top. Others go where they fit.
    """

    positions: dict[str, Position] | None = None
    """
    From `/v1/graphs/layout`, for the formats that can hold them.
    """

    roles: dict[str, Literal["treatment", "outcome", "adjusted"]] = {}
    """
    The variables of an effect, which a picture marks.
    """

    numbers: bool | None = None
    """
    Whether a picture writes each edge's strength or share. By default, for up to 50 nodes and 100 edges.
    """

    legend: bool = True
    """
    Whether a picture explains its colours, widths and marks.
    """

    graph: GraphInput
    """
    Drawings show its edges' `strength`, if they have one.
    """

    format: Literal[
        "svg",
        "png",
        "pdf",
        "dot",
        "graphml",
        "gml",
        "node_link",
        "cytoscape",
        "mermaid",
        "dagitty",
        "tetrad",
        "csv",
        "pcalg",
    ]
    """
    The file's format.
    """


class JobPage(Model):
    """
    Jobs without their results, newest first.
    """

    items: list[JobSummary]
    """
    This page's jobs.
    """

    next_cursor: str | None
    """
    Send it as `cursor`; null on the last page.
    """


class MonteCarloJob(Model):
    """
    A job of `POST /v1/monte-carlo`.
    """

    id: str
    """
    The job's address is `/v1/jobs/{id}`.
    """

    kind: Literal["monte-carlo"]
    """
    The name of the route that made it.
    """

    label: str | None
    """
    The request's `label`.
    """

    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    """
    The last three are final.
    """

    progress: Progress
    """
    How far it has come.
    """

    created_at: AwareDatetime
    """
    When it was accepted.
    """

    started_at: AwareDatetime | None
    """
    When its work began.
    """

    finished_at: AwareDatetime | None
    """
    When it ended.
    """

    expires_at: AwareDatetime | None
    """
    When it goes; null until it ends.
    """

    error: Problem | None
    """
    Why it failed.
    """

    webhook_status: Literal["pending", "delivered", "abandoned"] | None
    """
    Null if the request has no `webhook`.
    """

    result: Study | None
    """
    Null unless the job succeeded.
    """


class SimulateJob(Model):
    """
    A job of `POST /v1/simulate`.
    """

    id: str
    """
    The job's address is `/v1/jobs/{id}`.
    """

    kind: Literal["simulate"]
    """
    The name of the route that made it.
    """

    label: str | None
    """
    The request's `label`.
    """

    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    """
    The last three are final.
    """

    progress: Progress
    """
    How far it has come.
    """

    created_at: AwareDatetime
    """
    When it was accepted.
    """

    started_at: AwareDatetime | None
    """
    When its work began.
    """

    finished_at: AwareDatetime | None
    """
    When it ended.
    """

    expires_at: AwareDatetime | None
    """
    When it goes; null until it ends.
    """

    error: Problem | None
    """
    Why it failed.
    """

    webhook_status: Literal["pending", "delivered", "abandoned"] | None
    """
    Null if the request has no `webhook`.
    """

    result: Simulated | None
    """
    Null unless the job succeeded.
    """


class CompareRequest(Model):
    """
    One input, for several methods.
    """

    timeout_seconds: float = 3600
    """
    The job fails this long after its work starts.
    """

    label: str | None = None
    """
    A name to find the job by. Many jobs may share it. It has no slash.
    """

    webhook: str | None = None
    """
    A URL that is called when the job ends. SEPSET_WEBHOOK_HOSTS lists its host.
    """

    input: MatrixInputInput | TableInput | DatasetInput | IndependencesInput | DagInput = Field(
        ..., discriminator="type"
    )
    """
    The data, or what stands in for it.
    """

    methods: (
        list[PC | GES | BOSS | FCI | BossFCI | Literal["pc", "ges", "boss", "fci", "boss_fci"]]
        | None
    ) = None
    """
    PC and GES by default.
    """

    knowledge: KnowledgeInput | None = None
    """
    Given to every method.
    """

    truth: GraphInput | None = None
    """
    The true DAG, to score each result.
    """


class Comparison(Result):
    """
    Several methods' results on the same input.
    """

    version: str
    """
    The version of sepset that made this result.
    """

    seed: int | None
    """
    The seed of its random draws. Null if it takes none.
    """

    knowledge: KnowledgeOutput | None
    """
    The knowledge that it was given. Version 0.1.0 recorded neither this nor the seed of a resampling or a simulation.
    """

    results: list[Discovery]
    """
    For each method, in order. Every `stats.bic` is on one reading of the data: that of the first method with a score, or else of the first method.
    """

    agreement: Agreement
    """
    Where they agree.
    """

    metrics: list[Metrics] | None
    """
    For each method, given a `truth`.
    """


class DiscoverJob(Model):
    """
    A job of `POST /v1/discover`.
    """

    id: str
    """
    The job's address is `/v1/jobs/{id}`.
    """

    kind: Literal["discover"]
    """
    The name of the route that made it.
    """

    label: str | None
    """
    The request's `label`.
    """

    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    """
    The last three are final.
    """

    progress: Progress
    """
    How far it has come.
    """

    created_at: AwareDatetime
    """
    When it was accepted.
    """

    started_at: AwareDatetime | None
    """
    When its work began.
    """

    finished_at: AwareDatetime | None
    """
    When it ended.
    """

    expires_at: AwareDatetime | None
    """
    When it goes; null until it ends.
    """

    error: Problem | None
    """
    Why it failed.
    """

    webhook_status: Literal["pending", "delivered", "abandoned"] | None
    """
    Null if the request has no `webhook`.
    """

    result: Discovery | None
    """
    Null unless the job succeeded.
    """


class CompareJob(Model):
    """
    A job of `POST /v1/compare`.
    """

    id: str
    """
    The job's address is `/v1/jobs/{id}`.
    """

    kind: Literal["compare"]
    """
    The name of the route that made it.
    """

    label: str | None
    """
    The request's `label`.
    """

    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    """
    The last three are final.
    """

    progress: Progress
    """
    How far it has come.
    """

    created_at: AwareDatetime
    """
    When it was accepted.
    """

    started_at: AwareDatetime | None
    """
    When its work began.
    """

    finished_at: AwareDatetime | None
    """
    When it ended.
    """

    expires_at: AwareDatetime | None
    """
    When it goes; null until it ends.
    """

    error: Problem | None
    """
    Why it failed.
    """

    webhook_status: Literal["pending", "delivered", "abandoned"] | None
    """
    Null if the request has no `webhook`.
    """

    result: Comparison | None
    """
    Null unless the job succeeded.
    """
