"""What an analysis is run on."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, FailFast, Field, StrictBool, model_validator

from core.models.base import Items, Model, Name, Variables, check_distinct, check_known
from core.models.graph import MOST_LAGS, GraphInput

VariableType = Literal["continuous", "ordinal", "categorical"]
Cell = StrictBool | float | str | None


class SampleSize(Model):
    n: float | None = Field(None, gt=0, le=1e15, description="The number of rows behind a matrix.")
    n_eff: float | None = Field(
        None, gt=0, le=1e15, description="In place of `n`: an effective size, maybe fractional."
    )

    @model_validator(mode="after")
    def _check_one_size(self) -> Self:
        if self.n is not None and self.n_eff is not None:
            raise ValueError("give one of `n` and `n_eff`, not both")
        return self


class MatrixInput(SampleSize):
    """A correlation or covariance matrix, with one of `n` and `n_eff`."""

    type: Literal["correlation", "covariance"] = Field(description="What the matrix holds.")
    variables: Variables = Field(description="The rows' names.", examples=[["A", "B", "C"]])
    matrix: list[Annotated[list[float], FailFast()]] = Field(
        fail_fast=True,
        description="Square and symmetric.",
        examples=[[[1, 0, 0.5], [0, 1, 0.5], [0.5, 0.5, 1]]],
    )

    @model_validator(mode="after")
    def _check_size_given(self) -> Self:
        if self.n is None and self.n_eff is None:
            raise ValueError("a matrix needs its sample size, as `n` or `n_eff`")
        return self


class ReplicateWeights(Model):
    """Replicate weights that a survey ships in place of its clusters and strata."""

    columns: list[Name] = Field(
        min_length=2, fail_fast=True, description="One column for each replicate."
    )
    method: Literal["fay", "brr", "jackknife", "bootstrap"] = Field(
        description="How the replicates were made."
    )
    fay_factor: float | None = Field(
        None, ge=0, lt=1, description="Fay's k; PISA's is 0.5. By default, read off the weights."
    )

    @model_validator(mode="after")
    def _check_fay_factor(self) -> Self:
        if self.fay_factor and self.method != "fay":
            raise ValueError("`fay_factor` goes only with the method `fay`")
        return self


class Time(Model):
    """The rows are steps in time."""

    column: Name | None = Field(
        None, description="Dates or numbers, in any order. By default, the file's order holds."
    )
    lags: Annotated[int, Field(ge=0, le=MOST_LAGS)] | Literal["auto"] = Field(
        "auto", description="How many steps back a cause may lie. `auto` chooses from 1 to 12."
    )
    series: Name | None = Field(None, description="A column that tells runs or people apart.")


class RowOptions(Model):
    variables: Variables | None = Field(
        None,
        description="The columns to analyse. By default, all that no other option names, "
        "less identifiers, dates and those that cannot be analysed.",
    )
    exclude: list[Name] = Field(default=[], fail_fast=True, description="Columns to leave out.")
    missing_values: dict[Name, Annotated[list[float | Name], Field(max_length=1000)]] = Field(
        default={},
        description="A column's name, to the numbers or words that stand for a missing cell in "
        "it. An empty list keeps a value that would be taken for such a code.",
        examples=[{"pressure": [0]}],
    )
    counts: Name | None = Field(
        None, description="A column of frequencies: each row stands for that many cases."
    )
    imputation: Name | None = Field(
        None, description="A column that numbers stacked imputations, which are then pooled."
    )
    types: dict[Name, VariableType] = Field(
        default={},
        description="Unlisted text, booleans and whole numbers with at most 5 values are "
        "categorical; the rest are continuous.",
    )
    weights: Name | None = Field(None, description="A column of survey weights.")
    clusters: Name | None = Field(None, description="A column naming each row's sampling unit.")
    strata: Name | None = Field(None, description="A column naming each row's stratum.")
    replicate_weights: ReplicateWeights | None = Field(
        None, description="They give the variance, in place of `clusters` and `strata`."
    )
    plausible_values: dict[Name, Annotated[list[Name], Field(min_length=1, fail_fast=True)]] = (
        Field(
            default={},
            description="A new variable's name, to the columns that hold its plausible values.",
            examples=[{"MATH": ["PV1MATH", "PV2MATH"]}],
        )
    )
    missing: Literal["auto", "complete_cases"] = Field(
        "auto", description="`auto` uses every observed cell; `complete_cases` drops rows."
    )
    time: Time | None = Field(None, description="Search for lagged causes too.")
    context: Name | None = Field(
        None, description="A column of groups, sites, periods or conditions. It is not a variable."
    )
    interventions: dict[Name, Items[Name]] = Field(
        default={},
        description="Levels of `context`, to the variables that were set in them.",
        examples=[{"drug_a": ["mek"]}],
    )

    @model_validator(mode="after")
    def _check_draws(self) -> Self:
        if len({len(columns) for columns in self.plausible_values.values()}) > 1:
            raise ValueError("every entry of `plausible_values` needs the same number of columns")
        if self.imputation and self.plausible_values:
            raise ValueError("give one of `imputation` and `plausible_values`, not both")
        if self.time and self.counts:
            raise ValueError("`counts` cannot go with `time`, where each row is one step")
        if self.interventions and not self.context:
            raise ValueError("`interventions` needs `context`, the column whose levels it names")
        return self


class TableInput(RowOptions):
    """Rows of data in the request itself."""

    type: Literal["table"] = Field(description="Chooses this kind of input.")
    columns: Annotated[
        list[Name], Field(min_length=1, fail_fast=True), AfterValidator(check_distinct)
    ] = Field(description="The columns' names.")
    rows: list[Annotated[list[Cell], FailFast()]] = Field(
        fail_fast=True, description="One list for each row; null is missing."
    )


class DatasetInput(RowOptions, SampleSize):
    """An uploaded file. `n` and `n_eff` are for a matrix file that states neither."""

    type: Literal["dataset"] = Field(description="Chooses this kind of input.")
    id: str = Field(min_length=1, max_length=100, description="From `POST /v1/datasets`.")


class Statement(Model):
    """x is independent of y given a set."""

    x: Name = Field(description="One variable.")
    y: Name = Field(description="Another variable.")
    given: list[Name] = Field(default=[], fail_fast=True, description="The conditioning set.")


class IndependencesInput(Model):
    """Independence statements; what is not listed is dependent. PC only."""

    type: Literal["independences"] = Field(description="Chooses this kind of input.")
    variables: Variables = Field(description="Every variable.")
    statements: list[Statement] = Field(fail_fast=True, description="The independences that hold.")
    max_given: int | None = Field(
        None, ge=0, description="The list is complete only for sets up to this size."
    )


class DagInput(Model):
    """A DAG whose d-separations answer the tests, for `pc` or `fci`."""

    type: Literal["dag"] = Field(description="Chooses this kind of input.")
    graph: GraphInput = Field(description="A directed acyclic graph.")
    hidden: Items[Name] = Field(default=[], description="Nodes that the search is not shown.")

    @model_validator(mode="after")
    def _hides_some_of_its_nodes(self) -> Self:
        check_known(check_distinct(self.hidden), self.graph.nodes, "hidden")
        if not self.variables:
            raise ValueError("hidden must leave at least one node")
        return self

    @property
    def variables(self) -> list[str]:
        hidden = set(self.hidden)
        return [name for name in self.graph.nodes if name not in hidden]


DataInput = MatrixInput | TableInput | DatasetInput
OracleInput = IndependencesInput | DagInput
Data = Annotated[DataInput, Field(discriminator="type")]
Input = Annotated[DataInput | OracleInput, Field(discriminator="type")]
