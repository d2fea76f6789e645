"""Background knowledge."""

from pydantic import Field, NonNegativeInt

from core.models.base import Items, Model, Name
from core.models.examples import example


class Arrow(Model):
    """One direction of an edge."""

    source: Name = Field(description="The cause.")
    target: Name = Field(description="The effect.")


class Knowledge(Model):
    """What is known before looking at the data. It holds inside every search and resample."""

    model_config = example(tiers=[["A", "B"], ["C"]], required=[{"source": "A", "target": "C"}])

    tiers: Items[Items[Name]] = Field(
        default=[],
        description="Groups in time order: no arrow points to an earlier tier. "
        "A variable in no tier is free.",
    )
    forbid_within_tiers: Items[NonNegativeInt] = Field(
        default=[], description="Tiers, counted from 0, whose members are not adjacent."
    )
    required: Items[Arrow] = Field(default=[], description="Arrows that must be present.")
    forbidden: Items[Arrow] = Field(
        default=[], description="Arrows that must be absent; the opposite arrow stays possible."
    )
    nonadjacent: Items[tuple[Name, Name]] = Field(
        default=[], description="Pairs with no edge in either direction."
    )
