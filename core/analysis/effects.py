"""From a graph and data to a linear total effect."""

from itertools import islice

import numpy as np
from scipy.special import stdtrit

from core.data.prepare.roles import assign_roles
from core.data.sample import Sample
from core.data.table import ColumnKind, Table
from core.effects.estimators import ESTIMATORS
from core.effects.identification import identify, named
from core.effects.variance import Coefficient, Estimation
from core.graph.pdag.members import class_of, parent_sets
from core.io.inputs import check_input, load, sample_from
from core.models.base import Notice, check_known
from core.models.effects import Effect, EffectRequest, Interval, PossibleEffect
from core.models.errors import InvalidInput, quoted
from core.models.inputs import DataInput, MatrixInput
from core.runtime.context import Context
from core.runtime.definition import Analysis

# The bounds look at this many parent sets, all those of a treatment in a clique of 13.
MAX_PARENT_SETS = 4096
# The effect that the graph itself rules out.
NO_EFFECT = Coefficient(0.0, 0.0, 1.0)


def _data_for_graph(request: EffectRequest) -> DataInput:
    """Columns that the graph does not have must not cost rows, or raise faults."""
    source = request.input
    if isinstance(source, MatrixInput) or source.variables is not None:
        return source
    return source.model_copy(update={"variables": request.graph.nodes})


def _many_levelled(source: DataInput, names: list[str], context: Context) -> dict[str, ColumnKind]:
    """Those of `names` that are categories with over two levels, and what their cells hold."""
    if isinstance(source, MatrixInput) or not isinstance(table := load(source, context), Table):
        return {}
    chosen = source.model_copy(update={"variables": names})
    roles = assign_roles(table, chosen, "auto", [], context.limits)
    return {
        name: roles.table.columns[j].kind
        for name, kind, j in zip(roles.names, roles.types, roles.columns, strict=True)
        if kind == "categorical" and np.isfinite(np.unique(roles.table.values[j])).sum() > 2
    }


def _scales(request: EffectRequest, context: Context) -> list[str]:
    """To ask for a linear effect of a few whole numbers, such as grades, says they are a scale."""
    found = _many_levelled(request.input, [request.treatment, request.outcome], context)
    for name, kind in found.items():
        if kind != "number" or name in getattr(request.input, "types", ()):
            message = (
                f"{name!r} is a category with more than two levels, so no single linear effect is "
                "defined. Merge its levels into two or, if they are steps on a scale, code them "
                "as numbers and declare it `ordinal` in `types`."
            )
            raise InvalidInput("no_linear_effect", message, [name])
    return list(found)


def _sample(request: EffectRequest, context: Context) -> Sample:
    source, scales = _data_for_graph(request), _scales(request, context)
    if isinstance(source, MatrixInput) or not scales:
        return sample_from(source, "auto", context)
    types = source.types | dict.fromkeys(scales, "ordinal")
    sample = sample_from(source.model_copy(update={"types": types}), "auto", context)
    message = (
        f"The values of {quoted(scales)} were read as evenly spaced steps on a scale. "
        "If they are only labels, the effect has no meaning."
    )
    sample.warnings.append(Notice(code="read_as_scale", message=message, variables=scales))
    return sample


def check_effects(request: EffectRequest, context: Context) -> None:
    class_of(request.graph)
    names = check_input(_data_for_graph(request), "auto", context)
    check_known(request.graph.nodes, names, "graph")
    _scales(request, context)


def effects(request: EffectRequest, context: Context) -> Effect:
    names, found = request.graph.nodes, identify(request)
    sample = _sample(request, context)
    check_known(names, sample.names, "graph")
    column = {name: v for v, name in enumerate(sample.names)}

    estimation = Estimation(sample, ESTIMATORS["linear"], context)

    def adjusted_for(nodes: set[int]) -> Coefficient:
        context.raise_if_stopped()
        if found.y in nodes:
            return NO_EFFECT
        covariates = [column[name] for name in named(nodes, names)]
        return estimation(column[request.outcome], column[request.treatment], covariates)

    most, warnings = context.limits.max_listed, list(sample.warnings)
    examined = max(most, MAX_PARENT_SETS)
    sets = list(islice(parent_sets(found.dags, found.x), examined + 1))
    if len(sets) > examined:
        del sets[examined:]
        message = (
            f"The bounds cover only the {examined:,} smallest of the treatment's possible parent "
            "sets, and may be too narrow. Orient some of its edges with knowledge."
        )
        warnings.append(
            Notice(code="bounds_truncated", message=message, variables=[names[found.x]])
        )
    possible = []
    for parents in sets:
        fit = adjusted_for(parents)
        possible.append(
            PossibleEffect(
                parents=named(parents, names), estimate=fit.estimate, interval=_interval(fit)
            )
        )
        context.progress("parent sets", len(possible), len(sets))
    total = None
    if found.is_amenable:
        total = NO_EFFECT if found.optimal is None else adjusted_for(found.optimal)
    estimates = [effect.estimate for effect in possible]
    return Effect(
        identifiable=found.is_amenable,
        adjustment_set=None if found.optimal is None else named(found.optimal, names),
        estimate=total.estimate if total else None,
        standard_error=total.standard_error if total else None,
        interval=_interval(total) if total else None,
        possible_effects=possible[:most],
        bounds=(min(estimates), max(estimates)),
        truncated=len(possible) > most,
        explanation=found.explanation,
        sample=sample.summary,
        warnings=warnings,
    )


def _interval(fit: Coefficient) -> Interval:
    margin = float(stdtrit(fit.degrees_of_freedom, 0.975)) * fit.standard_error
    return fit.estimate - margin, fit.estimate + margin


EFFECTS = Analysis(
    "effects", "Estimate a total effect", EffectRequest, Effect, check_effects, effects
)
