"""The request and result of a bootstrap."""

from typing import Literal

from pydantic import Field

from core.models.base import Notice, Resamples, Seed
from core.models.discovery import ColliderTest, DiscoverRequest, SeparatingSet, Shift
from core.models.examples import EXAMPLE_INPUT, example
from core.models.fit import Fit
from core.models.graph import ConsensusGraph, DiscoveredGraph, EdgeShares, Lag
from core.models.inputs import Data, MatrixInput
from core.models.methods import MethodUsed
from core.models.result import JobResult
from core.models.sample import SampleSummary

Scheme = Literal["rows", "subsample", "design", "parametric", "blocks"]


class BootstrapRequest(DiscoverRequest):
    """A search, repeated on resamples of its data."""

    model_config = example(input=EXAMPLE_INPUT, method={"name": "pc"}, resamples=200)

    input: Data = Field(description="The data.")
    resamples: Resamples = Field(200, description="How many resamples to draw.")
    scheme: Scheme | Literal["auto"] = Field(
        "auto",
        description="`rows`: with replacement. `subsample`: halves, without replacement. `design`: "
        "clusters within strata. `parametric`: Wishart draws. `blocks`: runs of consecutive "
        "rows. `auto` is `design` with clusters or strata, `blocks` with `time`, "
        "`parametric` for a matrix or replicate weights, and otherwise `rows`.",
    )
    threshold: float = Field(0.5, gt=0, le=1, description="The share a consensus edge needs.")
    seed: Seed = 0


class PairShares(EdgeShares):
    """How often a pair was joined, as shares of the resamples that ran."""

    source: str = Field(description="The pair's earlier column, or its end in the past.")
    target: str = Field(description="The pair's other end.")
    lag: Lag = None


class Stability(JobResult):
    """How well each edge withstands resampling."""

    graph: DiscoveredGraph = Field(description="The graph of the full sample.")
    consensus: ConsensusGraph = Field(
        description="The pairs at or above the threshold, with no cycle."
    )
    pairs: list[PairShares] = Field(description="Every pair ever joined, most frequent first.")
    scheme: Scheme = Field(description="The scheme used.")
    threshold: float = Field(description="The share a consensus edge needed.")
    resamples: int = Field(description="How many resamples were drawn.")
    failed_resamples: int = Field(description="Those that could not be analysed.")
    method: MethodUsed = Field(description="The method, with every default filled in.")
    sample: SampleSummary = Field(description="The full sample as the search saw it.")
    warnings: list[Notice] = Field(description="What to know before using the shares.")
    shifts: list[Shift] | None = Field(None, description="With `context`: the full sample's.")
    separating_sets: list[SeparatingSet] | None = Field(
        None, description="PC only, on request: those of the full sample."
    )
    colliders: list[ColliderTest] | None = Field(
        None, description="PC and FCI, on request: those of the full sample."
    )
    fit: Fit | None = Field(None, description="On request: whether `graph` fits the data.")
    correlation: MatrixInput | None = Field(
        None, description="On request: the full sample's matrix."
    )
