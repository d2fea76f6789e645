"""Where an effect's data and graph come from: an earlier job, a search, or the request."""

from dataclasses import dataclass

from core.graph.lagged import split_name
from core.models.discovery import DiscoverRequest, Discovery
from core.models.effects import EffectRequest
from core.models.errors import InvalidInput
from core.models.graph import GraphInput
from core.models.inputs import DataInput, MatrixInput, RowOptions
from core.models.knowledge import Knowledge
from core.models.methods import BOSS, Method
from core.models.stability import Stability
from core.runtime.context import Context


@dataclass(frozen=True)
class Basis:
    input: DataInput
    # The user's own. With no `method` either, there is only the user's adjustment set.
    graph: GraphInput | None = None
    # The search that learnt the graph, or is to.
    method: Method | None = None
    knowledge: Knowledge | None = None
    # What that search found, if it has run.
    discovery: Discovery | Stability | None = None


def basis_of(request: EffectRequest, context: Context) -> Basis:
    if request.job is not None:
        return basis_of_job(request.job, context)
    assert request.input
    if request.graph:
        return Basis(only_columns(request.graph.nodes, request.input), request.graph)
    if request.adjust is not None and not (request.method or request.knowledge):
        names = [request.treatment, request.outcome, *request.adjust]
        return Basis(only_columns(plain_names(names, request.input), request.input))
    method = request.method or BOSS(name="boss")
    return Basis(request.input, None, method, request.knowledge)


def basis_of_job(job: str, context: Context) -> Basis:
    kind, request, result = context.earlier_job(job)
    if not (isinstance(request, DiscoverRequest) and isinstance(result, Discovery | Stability)):
        message = f"`job` must name a search or a bootstrap, but its kind is `{kind}`."
        raise InvalidInput("job_not_applicable", message)
    if not isinstance(request.input, DataInput):
        message = f"That job's input is `{request.input.type}`, which holds no data."
        raise InvalidInput("job_not_applicable", message)
    return Basis(request.input, None, request.method, request.knowledge, result)


def only_columns(names: list[str], source: DataInput) -> DataInput:
    """Other columns must not cost rows, or raise faults."""
    if isinstance(source, MatrixInput) or source.variables is not None:
        return source
    targets = {c: [v for v in own if v in names] for c, own in source.interventions.items()}
    return source.model_copy(update={"variables": names, "interventions": targets})


def plain_names(nodes: list[str], source: DataInput) -> list[str]:
    """The variables behind nodes such as `x[t-1]`. The context is none."""
    if not isinstance(source, RowOptions):
        return nodes
    names = [split_name(name)[0] for name in nodes] if source.time else nodes
    return [name for name in dict.fromkeys(names) if name != source.context]
