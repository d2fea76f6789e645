"""The request and result of estimating a total effect."""

from typing import Literal, Self

from pydantic import Field, StrictBool, model_validator

from core.models.base import Items, JobRequest, Model, Name, Notice, Seed, check_distinct
from core.models.errors import InvalidInput, quoted
from core.models.examples import EXAMPLE_INPUT, example
from core.models.graph import MOST_LAGS, DiscoveredGraph, GraphInput, lagged_name
from core.models.inputs import Data
from core.models.knowledge import Knowledge
from core.models.methods import Method, MethodUsed
from core.models.result import JobResult
from core.models.sample import SampleSummary

Interval = tuple[float, float]
EstimatorName = Literal["linear", "additive", "aipw"]
Estimand = Literal["ate", "att"]
Level = StrictBool | float | str

# A way to give the graph, and the fields that it leaves no room for.
_EXCLUDES = {"job": ("input", "graph", "method", "knowledge"), "graph": ("method", "knowledge")}


class EffectRequest(JobRequest):
    """The effect to estimate, from an earlier `job`, from an `input`, or on a given `graph`."""

    model_config = example(input=EXAMPLE_INPUT, treatment="A", outcome="C")

    treatment: Name = Field(description="The variable intervened on.")
    outcome: Name = Field(description="The variable that responds.")
    job: str | None = Field(
        None,
        min_length=1,
        max_length=100,
        description="A search or a bootstrap, whose graph, input, method and knowledge are used.",
    )
    input: Data | None = Field(None, description="The data, in place of `job`.")
    method: Method | None = Field(None, description="The search for the graph; `boss` by default.")
    knowledge: Knowledge | None = Field(None, description="What the search must honour.")
    graph: GraphInput | None = Field(
        None, description="In place of a search: a graph that is taken as given."
    )
    adjust: Items[Name] | None = Field(
        None,
        description="Your own adjustment set. It is checked against the graph; with only an "
        "`input`, no graph is learnt.",
    )
    estimator: EstimatorName | Literal["auto"] = Field(
        "auto", description="`auto` follows the treatment's type, the curvature and the overlap."
    )
    estimand: Estimand = Field(
        "ate", description="The average effect on all, or on the treated, which needs `aipw`."
    )
    contrast: tuple[Level, Level] | None = Field(
        None, description="The treatment's values to compare, as [from, to]."
    )
    lag: int | None = Field(
        None,
        ge=0,
        le=MOST_LAGS,
        description="With `time`: how many steps before the outcome the treatment changes, for "
        "that one step. By default 0.",
    )
    seed: Seed = 0

    @model_validator(mode="after")
    def _asks_one_question(self) -> Self:
        if self.job is None and self.input is None:
            raise ValueError("give `job` or `input`")
        given = {name for name, value in self if value is not None}
        for way, excluded in _EXCLUDES.items():
            if way in given and (clashes := sorted(given.intersection(excluded))):
                raise ValueError(f"`{way}` settles the graph, so leave out {quoted(clashes)}")
        treatment = lagged_name(self.treatment, self.lag or 0)
        if treatment == self.outcome:
            message = f"{self.outcome!r} is both the treatment and the outcome."
            raise InvalidInput("treatment_is_outcome", message, [self.outcome])
        if ends := sorted({treatment, self.outcome} & {*check_distinct(self.adjust or [])}):
            message = f"`adjust` cannot hold the treatment or the outcome: {quoted(ends)}."
            raise InvalidInput("invalid_adjustment", message, ends)
        return self


class PossibleEffect(Model):
    """The effect in the members where the treatment has these parents."""

    parents: list[str] = Field(description="The treatment's parents, which are adjusted for.")
    estimate: float = Field(description="Zero if the outcome is one of the parents.")
    interval: Interval = Field(description="95%, taking the parents as given.")


class RiskRatio(Model):
    """The chance of the outcome's second level after the contrast, over its chance before."""

    estimate: float = Field(description="1 is no effect.")
    interval: Interval = Field(description="95%, on the same terms as the effect's.")


class Sensitivity(Model):
    """How strong a hidden confounder would have to be to erase the effect."""

    robustness_value: float = Field(
        description="The share of the residual variance of both the treatment and the outcome "
        "that it must explain (Cinelli and Hazlett, 2020)."
    )
    robustness_value_of_interval: float = Field(
        description="The same, for the interval to reach zero."
    )
    e_value: float | None = Field(
        None,
        description="With a risk ratio: the risk ratio that it must have with both "
        "(VanderWeele and Ding, 2017).",
    )
    e_value_of_interval: float | None = Field(
        None, description="The same, for the risk ratio's interval to reach 1."
    )
    explanation: str = Field(description="These figures, in plain words.")


class Overlap(Model):
    """Whether rows that are alike are found at both levels of the treatment."""

    propensity_range: Interval = Field(
        description="The range of the chance of the contrast's second level, and not its first."
    )
    share_unmatched: float = Field(
        description="The share of the rows of interest that had almost no chance of one level."
    )
    effective_sizes: tuple[float, float] = Field(
        description="Kish's size of the rows at each level, once they are weighted."
    )
    poor: bool = Field(description="Whether over 5% of those rows are unmatched.")


class Effect(JobResult):
    """The change in the outcome that a change in the treatment causes."""

    treatment: str | None = Field(None, description="The variable intervened on.")
    outcome: str | None = Field(None, description="The variable that responds.")
    lag: int | None = Field(None, description="With `time`: the steps from one to the other.")
    contrast: tuple[Level, Level] | None = Field(
        None, description="The treatment's values, from and to. Null for one more unit."
    )
    units: str | None = Field(None, description="What the estimate measures, in words.")
    estimator: EstimatorName = Field("linear", description="The one named, or that `auto` chose.")
    estimand: Estimand = Field("ate", description="Whether it is the effect on all or the treated.")
    identifiable: bool = Field(description="Whether every member of the graph gives one effect.")
    adjustment_set: list[str] | None = Field(
        description="What the estimate adjusts for. Null if the effect is not identifiable, or "
        "if the outcome comes before the treatment."
    )
    products: list[tuple[str, str]] = Field(
        [], description="The pairs of variables whose products `auto` also adjusted for."
    )
    estimate: float | None = Field(description="Null if the effect is not identifiable.")
    standard_error: float | None = Field(
        description="Given the adjustment set. Null for a zero that a search found."
    )
    interval: Interval | None = Field(
        description="95%. Null if a given graph leaves the effect open, or `bounds` is null."
    )
    includes_search: bool = Field(
        False, description="Whether the interval allows for the graph's being learnt."
    )
    risk_ratio: RiskRatio | None = Field(None, description="For an outcome with two levels.")
    sensitivity: Sensitivity | None = Field(None, description="Null without an adjustment set.")
    overlap: Overlap | None = Field(
        None, description="For `aipw`, and where poor overlap made `auto` avoid it."
    )
    possible_effects: list[PossibleEffect] = Field(
        description="One for each parent set that the treatment can have (IDA)."
    )
    bounds: Interval | None = Field(
        description="The range of the possible effects and the estimate. Null if a PAG cannot "
        "rule out a hidden common cause, which leaves the effect unbounded."
    )
    truncated: bool = Field(description="Whether there are more parent sets than are listed.")
    explanation: str = Field(description="The finding, in plain words.")
    graph: DiscoveredGraph | None = Field(None, description="The graph, if it was learnt.")
    method: MethodUsed | None = Field(None, description="The search that learnt it.")
    sample: SampleSummary = Field(description="The data as the regressions saw it.")
    warnings: list[Notice] = Field(description="What to know before using the estimate.")
