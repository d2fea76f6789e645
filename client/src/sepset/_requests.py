"""From keyword arguments to a request. The generated models say where each option belongs."""

from collections.abc import Iterable, Mapping
from typing import Any, get_args

from pydantic import BaseModel
from pydantic_core import to_json

from sepset import models
from sepset._bases import GraphResult, graph_of
from sepset.errors import InvalidInput


def _fields_within(annotation: Any) -> set[str]:
    """The fields of every model that a type allows."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        annotation.model_rebuild()
        return set(annotation.model_fields)
    return set().union(*map(_fields_within, get_args(annotation)))


def arrange(model: type[BaseModel], options: Mapping[str, Any]) -> dict[str, Any]:
    """Move `tiers` into `knowledge`, `alpha` into `method`, `weights` into `input`, and so on.

    An option that belongs nowhere stays at the top, and the service says that it is unknown.
    """
    model.model_rebuild()
    fields = model.model_fields
    parts = [part for part in ("input", "knowledge", "method", "simulation") if part in fields]
    request = {name: value for name, value in options.items() if value is not None}
    for name in [name for name in request if name not in fields]:
        for part in parts:
            if name in _fields_within(fields[part].annotation):
                request[part] = _as_object(part, request.get(part), name) | {
                    name: request.pop(name)
                }
                break
    return request


def _as_object(part: str, given: Any, option: str) -> dict[str, Any]:
    if part == "method" and given is None:
        message = f'`{option}` is an option of a method. Name the method too, as in "pc".'
        raise InvalidInput("invalid_request", message)
    return {"name": given} if isinstance(given, str) else dict(plain(given or {}))


def plain(value: Any) -> Any:
    """Models as the fields that were set, and a result as its graph."""
    if isinstance(value, GraphResult):
        value = graph_of(value)
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", by_alias=True, exclude_unset=True)
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    return list(map(plain, value)) if isinstance(value, list | tuple) else value


def encode(request: Any) -> bytes:
    return to_json(plain(request), inf_nan_mode="null", fallback=_from_array)


def _from_array(value: Any) -> Any:
    """numpy's arrays and numbers, and pandas' indexes and series."""
    return value.tolist() if hasattr(value, "tolist") else list(value)


def _job_models() -> Iterable[tuple[str, type[BaseModel]]]:
    for model in vars(models).values():
        if {"kind", "result"} <= getattr(model, "__annotations__", {}).keys():
            (kind,) = get_args(model.model_fields["kind"].annotation)
            yield kind, model


# By the name of their route.
JOBS: dict[str, Any] = dict(_job_models())
REQUESTS: dict[str, type[BaseModel]] = {
    "discover": models.DiscoverRequest,
    "bootstrap": models.BootstrapRequest,
    "compare": models.CompareRequest,
    "effects": models.EffectRequest,
    "check": models.CheckRequest,
    "simulate": models.SimulateRequest,
    "monte-carlo": models.MonteCarloRequest,
}
