"""The searches and their options."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag

from core.models.base import Items, Model, Name, Seed

TestName = Literal["auto", "fisher_z", "spearman", "g2", "chi2", "mixed", "spline"]
ScoreName = Literal["auto", "gaussian", "spearman", "discrete", "bdeu", "mixed", "spline"]
ColliderRule = Literal["max_p", "sepset", "majority", "conservative"]
Penalty = Annotated[float, Field(gt=0, le=1e6)]
Alpha = Annotated[float, Field(gt=0, lt=1)]
# Tagged, so that a bad number gets one error, and no second one about `auto`.
AlphaOrAuto = Annotated[
    Annotated[Alpha, Tag("number")] | Annotated[Literal["auto"], Tag("auto")],
    Discriminator(lambda value: "auto" if value == "auto" else "number"),
]
Restarts = Annotated[int, Field(ge=0, le=1_000_000)]
SetSize = Annotated[int, Field(ge=0, le=1_000_000)]

_PENALTY = "Times log n for each parameter: 1 is BIC, and `auto` is 1 + 2 log p / log n."


class Modelling(Model):
    """What a test or score assumes. Null is `auto`'s choice, and off under a named one."""

    ranks: bool | None = Field(
        default=None,
        description="For `mixed` and `spline`: use the measurements' normal scores.",
    )
    trends: Items[Name] | None = Field(
        default=None,
        description="For `mixed` and `spline`: the numbered categories to read as ordinal.",
    )
    serial: bool | None = Field(
        default=None, description="Allow for rows that depend on the rows before them."
    )
    inflation: float | None = Field(
        default=None,
        ge=1,
        le=1e9,
        description="Divide the sample size by this, for errors that are not independent and "
        "alike. Tables of counts ignore it.",
    )


class Orienting(Model):
    orient: Literal["asymmetry"] | None = Field(
        default=None,
        description="`asymmetry` also directs edges by non-Gaussian noise or curvature. On real "
        "data it is often wrong.",
    )


class ConstraintSearch(Modelling):
    alpha: AlphaOrAuto = Field(
        "auto",
        description="A p-value this large removes an edge. `auto` is 0.01 up to 100 variables, "
        "and 0.01 (100 / p)² beyond.",
    )
    test: TestName = Field("auto", description="`auto` adapts to the data.")
    skeleton: Literal["stable", "original"] = Field(
        "stable", description="`original` depends on the column order."
    )
    colliders: ColliderRule = Field(
        "max_p",
        description="`max_p` always gives a valid class. The others follow pcalg and can give a "
        "`pdag` or an illegal PAG; `sepset`, pcalg's default, also depends on the column order.",
    )
    max_depth: SetSize | None = Field(None, description="The largest conditioning set to try.")
    exhaustive: bool = Field(
        False, description="Lift the work budget, and try every subset even around hubs."
    )


class PC(Orienting, ConstraintSearch):
    """The PC algorithm: remove edges by independence tests, then orient what remains."""

    name: Literal["pc"] = Field(description="Chooses this method.")


class FCI(ConstraintSearch):
    """PC's counterpart for when causes may be hidden. It finds a partial ancestral graph."""

    name: Literal["fci"] = Field(description="Chooses this method.")
    variant: Literal["fci", "rfci"] = Field(
        "fci", description="`rfci` makes far fewer tests, and may keep a few more edges."
    )


class ScoreSearch(Modelling):
    score: ScoreName = Field("auto", description="`auto` adapts to the data.")
    max_parents: SetSize | None = Field(None, description="The most parents a variable may have.")


class GES(Orienting, ScoreSearch):
    """Greedy equivalence search."""

    name: Literal["ges"] = Field(description="Chooses this method.")
    penalty: Penalty | Literal["auto"] | None = Field(
        None,
        description=f"{_PENALTY} The default is 1 up to 10 variables, and grows to reach `auto` "
        "at 100, or when p >= n.",
    )
    turning: bool = Field(
        True,
        description="Repeat forward, backward and turning phases until none moves. "
        "False is one forward and one backward phase.",
    )


class OrderSearch(ScoreSearch):
    penalty: Penalty | Literal["auto"] = Field("auto", description=_PENALTY)
    restarts: Restarts | None = Field(
        None,
        description="How often to perturb the best order and search again. The default is 20, or "
        "up to 6 for each variable if the score `auto` takes tables of counts.",
    )
    seed: Seed = 0


class BOSS(Orienting, OrderSearch):
    """Search over variable orders. It usually errs least when no common cause is hidden."""

    name: Literal["boss"] = Field(description="Chooses this method.")


class BossFCI(OrderSearch):
    """`boss`, then a search for hidden common causes. The one to use when there may be some."""

    name: Literal["boss_fci"] = Field(description="Chooses this method.")


# A result's method has numbers where a request's may say `auto`, and generated clients see that.
class PCUsed(PC):
    """The PC algorithm, as it ran."""

    alpha: Alpha = Field(description="A p-value this large removed an edge.")


class FCIUsed(FCI):
    """FCI or RFCI, as it ran."""

    alpha: Alpha = Field(description="A p-value this large removed an edge.")


class GESUsed(GES):
    """Greedy equivalence search, as it ran."""

    penalty: Penalty = Field(description="Times log n for each parameter: 1 is BIC.")


class BOSSUsed(BOSS):
    """The search over variable orders, as it ran."""

    penalty: Penalty = Field(description="Times log n for each parameter: 1 is BIC.")
    restarts: Restarts = Field(description="How often the best order was perturbed.")


class BossFCIUsed(BossFCI):
    """The search for hidden common causes, as it ran."""

    penalty: Penalty = Field(description="Times log n for each parameter: 1 is BIC.")
    restarts: Restarts = Field(description="How often the best order was perturbed.")


def _spelt_out(method: Any) -> Any:
    return {"name": method} if isinstance(method, str) else method


def _options(method: Any) -> Any:
    return dict(method) if isinstance(method, Model) else method


MethodName = Literal["pc", "ges", "boss", "fci", "boss_fci"]
_Options = Annotated[PC | GES | BOSS | FCI | BossFCI, Field(discriminator="name")]
# A name alone is short for the method with its defaults.
Method = Annotated[
    _Options, BeforeValidator(_spelt_out, json_schema_input_type=_Options | MethodName)
]
MethodUsed = Annotated[
    PCUsed | GESUsed | BOSSUsed | FCIUsed | BossFCIUsed,
    Field(discriminator="name"),
    BeforeValidator(_options),
]
