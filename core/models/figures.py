"""How a graph is to be drawn."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from core.models.base import Items, Model, Name, check_distinct


def _check_tiers(tiers: list[list[str]]) -> list[list[str]]:
    check_distinct([name for tier in tiers for name in tier])
    return tiers


Labels = dict[Name, Annotated[str, Field(min_length=1, max_length=200)]]
Tiers = Annotated[Items[Items[Name]], AfterValidator(_check_tiers)]


class Position(Model):
    """A node's centre, in points. Labels of 12 points fit without overlap."""

    x: float = Field(ge=-1e7, le=1e7, description="Grows to the right.")
    y: float = Field(ge=-1e7, le=1e7, description="Grows downwards.")


class Arrangement(Model):
    """What decides where the nodes go."""

    labels: Labels = Field(default={}, description="Names to show in place of the variables' own.")
    tiers: Tiers = Field(
        default=[], description="Groups to draw as rows, from the top. Others go where they fit."
    )

    def label_of(self, name: str) -> str:
        return self.labels.get(name, name)


class Figure(Arrangement):
    """All that an export takes besides its graph."""

    positions: dict[Name, Position] | None = Field(
        default=None, description="From `/v1/graphs/layout`, for the formats that can hold them."
    )
    roles: dict[Name, Literal["treatment", "outcome", "adjusted"]] = Field(
        default={}, description="The variables of an effect, which a picture marks."
    )
    numbers: bool | None = Field(
        default=None,
        description="Whether a picture writes each edge's strength or share. By default, for up "
        "to 50 nodes and 100 edges.",
    )
    legend: bool = Field(
        default=True, description="Whether a picture explains its colours, widths and marks."
    )
