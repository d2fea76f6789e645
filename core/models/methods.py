"""The searches and their options."""

from typing import Annotated, Literal

from pydantic import Field

from core.models.base import Model, Seed

TestName = Literal["auto", "fisher_z", "spearman", "g2", "chi2", "mixed"]
ScoreName = Literal["auto", "gaussian", "discrete", "bdeu", "mixed"]
ColliderRule = Literal["max_p", "sepset", "majority", "conservative"]
Penalty = Annotated[float, Field(gt=0, le=1e6)] | Literal["auto"]
SetSize = Annotated[int, Field(ge=0, le=1_000_000)]

_PENALTY = "Times log n for each parameter: 1 is BIC, and `auto` is 1 + 2 log p / log n."


class PC(Model):
    """The PC algorithm: remove edges by independence tests, then orient what remains."""

    name: Literal["pc"] = Field(description="Chooses this method.")
    alpha: float = Field(0.01, gt=0, lt=1, description="A p-value this large removes an edge.")
    test: TestName = Field("auto", description="`auto` follows the column types.")
    skeleton: Literal["stable", "original"] = Field(
        "stable", description="`original` depends on the column order."
    )
    colliders: ColliderRule = Field(
        "max_p",
        description="`max_p` always gives a valid class. The others follow pcalg and can give a "
        "`pdag`; `sepset`, pcalg's default, also depends on the column order.",
    )
    max_depth: SetSize | None = Field(None, description="The largest conditioning set to try.")
    exhaustive: bool = Field(
        False, description="Lift the work budget, and try every subset even around hubs."
    )


class ScoreSearch(Model):
    score: ScoreName = Field("auto", description="`auto` follows the column types.")
    max_parents: SetSize | None = Field(None, description="The most parents a variable may have.")


class GES(ScoreSearch):
    """Greedy equivalence search."""

    name: Literal["ges"] = Field(description="Chooses this method.")
    penalty: Penalty | None = Field(
        None, description=f"{_PENALTY} The default is 1, or `auto` when p >= n."
    )
    turning: bool = Field(
        True,
        description="Repeat forward, backward and turning phases until none moves. "
        "False is one forward and one backward phase.",
    )


class BOSS(ScoreSearch):
    """Search over variable orders. The most accurate of the three."""

    name: Literal["boss"] = Field(description="Chooses this method.")
    penalty: Penalty = Field("auto", description=_PENALTY)
    restarts: int = Field(
        20, ge=0, le=1_000_000, description="How often to perturb the best order and search again."
    )
    seed: Seed = 0


Method = Annotated[PC | GES | BOSS, Field(discriminator="name")]
