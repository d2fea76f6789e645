"""Comparing methods with each other and with a known truth."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from core.models.base import JobRequest, Model, Notice, Resamples, Seed
from core.models.discovery import Discovery
from core.models.examples import EXAMPLE_GRAPH, EXAMPLE_INPUT, example
from core.models.graph import MOST_LAGS, Graph, GraphInput, Joining, Lag
from core.models.inputs import Input
from core.models.knowledge import Knowledge
from core.models.methods import GES, PC, Method, MethodUsed
from core.models.result import JobResult

Mark = Joining | Literal["absent"]
Methods = Annotated[
    list[Method],
    Field(min_length=1, max_length=50, fail_fast=True, description="PC and GES by default."),
]
Curve = Literal["line", "tanh", "square", "sine", "abs", "relu"]
Measurement = Literal["exact", "skewed", "outliers", "five_point"]
WeightSize = Annotated[float, Field(ge=0, le=1e6)]


def _pc_and_ges() -> list[Method]:
    return [PC(name="pc"), GES(name="ges")]


class ScoreRequest(Model):
    """A graph, and the truth to hold it against."""

    model_config = example(graph=EXAMPLE_GRAPH, truth=EXAMPLE_GRAPH)

    graph: GraphInput = Field(description="The graph to score.")
    truth: GraphInput = Field(
        description="The true DAG, whose further nodes are hidden; or its CPDAG or PAG."
    )
    knowledge: Knowledge | None = Field(None, description="What the search was told.")


class Shares(Model):
    skeleton_precision: float = Field(description="The share of found adjacencies that are true.")
    skeleton_recall: float = Field(description="The share of true adjacencies that were found.")
    skeleton_f1: float = Field(description="The harmonic mean of precision and recall.")
    cpdag_f1: float = Field(
        description="An edge is right only with the true CPDAG's or PAG's marks."
    )
    lenient_f1: float = Field(
        description="An edge is right unless it points against the truth as given. "
        "This flatters a method that orients nothing."
    )
    false_causes: float | None = Field(
        None,
        description="The share of `directed` edges whose source is no cause of their target, "
        "even indirectly. Null unless the truth is a DAG.",
    )


class Metrics(Shares):
    """How close a graph is to the truth."""

    shd: int = Field(
        description="Pairs whose marks differ from the truth's CPDAG or PAG, given any knowledge."
    )


class CompareRequest(JobRequest):
    """One input, for several methods."""

    model_config = example(input=EXAMPLE_INPUT, methods=[{"name": "pc"}, {"name": "ges"}])

    input: Input = Field(description="The data, or what stands in for it.")
    methods: Methods = Field(default_factory=_pc_and_ges)
    knowledge: Knowledge | None = Field(None, description="Given to every method.")
    truth: GraphInput | None = Field(None, description="The true DAG, to score each result.")


class Disagreement(Model):
    """A pair that the methods do not all mark alike."""

    source: str = Field(description="The pair's earlier column, or its end in the past.")
    target: str = Field(description="The pair's other end.")
    lag: Lag = None
    about: Literal["adjacency", "direction"] = Field(
        description="`direction` if every method joins the pair."
    )
    marks: list[Mark] = Field(description="For each method; `forward` is source to target.")


class Agreement(Model):
    """Where the methods agree."""

    edge_counts: list[int] = Field(description="For each method, in order.")
    in_all: int = Field(description="The adjacencies that every method found.")
    disagreements: list[Disagreement] = Field(description="In column order.")


class Comparison(JobResult):
    """Several methods' results on the same input."""

    results: list[Discovery] = Field(
        description="For each method, in order. Every `stats.bic` is on one reading of the data: "
        "that of the first method with a score, or else of the first method."
    )
    agreement: Agreement = Field(description="Where they agree.")
    metrics: list[Metrics] | None = Field(None, description="For each method, given a `truth`.")


class Simulation(Model):
    """A random DAG, and data from it: by default linear, with unit Gaussian noise."""

    n_variables: int = Field(8, ge=2, description="Named X1, X2, ..., in no causal order.")
    hidden: int = Field(
        0,
        ge=0,
        description="Further variables, H1, H2, ..., which are in the DAG but not in the data. "
        "They are drawn from those with two or more children, as far as there are any.",
    )
    n: int = Field(2000, ge=4, description="The number of rows.")
    edge_probability: float = Field(0.35, ge=0, le=1, description="For each pair, independently.")
    n_edges: int | None = Field(
        None, ge=0, description="Exactly this many edges, in place of `edge_probability`."
    )
    weight_range: tuple[WeightSize, WeightSize] = Field(
        (0.25, 1), description="Each coefficient's size is uniform between these."
    )
    signs: Literal["positive", "mixed"] = Field(
        "positive", description="`mixed` gives each coefficient a random sign."
    )
    shapes: Literal["linear", "curved"] = Field(
        "linear", description="`curved` gives each edge one of six shapes, of which one is a line."
    )
    noise: Literal["gaussian", "non_gaussian"] = Field(
        "gaussian", description="`non_gaussian` is uniform, exponential or Laplace, by variable."
    )
    measurement: Measurement = Field(
        "exact",
        description="What is recorded: each value, its exponential (`skewed`), the values with "
        "five bad rows (`outliers`), or a rating from 1 to 5 (`five_point`).",
    )
    lags: int = Field(
        0,
        ge=0,
        le=MOST_LAGS,
        description="Above 0, rows are steps in time: each edge gets a lag from 0 to this, and "
        "each variable also follows its own last value.",
    )
    standardize: bool | None = Field(
        None,
        description="Give each variable mean 0 and variance 1 as it is drawn. By default, only "
        "if `shapes` is `curved` or `measurement` is not `exact`.",
    )

    @property
    def n_nodes(self) -> int:
        return self.n_variables + self.hidden

    @property
    def is_standardized(self) -> bool:
        needs_a_scale = self.shapes == "curved" or self.measurement != "exact"
        return needs_a_scale if self.standardize is None else self.standardize

    @model_validator(mode="after")
    def _edges_fit(self) -> Self:
        if (self.n_edges or 0) > (pairs := self.n_nodes * (self.n_nodes - 1) // 2):
            raise ValueError(f"n_edges may be at most {pairs:,}, the number of pairs")
        return self

    @model_validator(mode="after")
    def _range_ascends(self) -> Self:
        if self.weight_range[0] > self.weight_range[1]:
            raise ValueError("weight_range must give the smaller size first")
        return self


class SimulateRequest(Simulation, JobRequest):
    """A data set to draw."""

    model_config = example(n_variables=8, n=2000, seed=1)

    seed: Seed = 0


class TrueCoefficient(Model):
    """The direct effect along a true edge."""

    source: str = Field(description="The cause.")
    target: str = Field(description="The effect.")
    lag: Lag = None
    weight: float = Field(description="The cause's coefficient in the effect's equation.")
    shape: Curve = Field("line", description="The function of the cause that is weighted.")


class Simulated(JobResult):
    """A stored data set, and the model behind it."""

    dataset_id: str = Field(description="For an input of type `dataset`.")
    truth: Graph = Field(description="The DAG that made the data.")
    hidden: list[str] = Field(default=[], description="The truth's nodes that the data lack.")
    coefficients: list[TrueCoefficient] = Field(description="One for each edge.")


class MonteCarloRequest(JobRequest):
    """Methods to score on many simulated data sets."""

    model_config = example(simulation={"n_variables": 8}, methods=[{"name": "pc"}], replications=20)

    simulation: Simulation = Field(
        default_factory=Simulation, description="Each replication draws a new DAG and new data."
    )
    methods: Methods = Field(default_factory=_pc_and_ges)
    replications: Resamples = Field(100, description="How many data sets to draw.")
    seed: Seed = 0


class StudyFigures(Shares):
    """One statistic of each metric, over the replications."""

    shd: float = Field(description="Pairs whose marks differ from the truth's CPDAG.")
    ci_tests: float | None = Field(description="PC only: the skeleton's tests.")


class MethodSummary(Model):
    """One method's record."""

    method: MethodUsed = Field(description="With every default filled in.")
    mean: StudyFigures = Field(description="Over the replications that ran.")
    standard_error: StudyFigures | None = Field(description="Of the mean; null for a single run.")


class StudyRun(Metrics):
    """One method on one replication."""

    replication: int = Field(description="Counted from 0.")
    method: MethodUsed = Field(description="With every default filled in.")
    method_index: int = Field(description="The method's place in the request and in `summary`.")
    ci_tests: int | None = Field(description="PC only: the skeleton's tests.")


class Study(JobResult):
    """How well each method recovers simulated truths. All methods see the same data sets."""

    summary: list[MethodSummary] = Field(description="For each method, in order.")
    runs: list[StudyRun] = Field(description="By replication, then by method.")
    failed_replications: int = Field(description="Data sets that could not be analysed.")
    warnings: list[Notice] = Field(description="What to know before using the figures.")
