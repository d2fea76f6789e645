"""What the result of every job says about its own making."""

from pydantic import Field

from core import __version__
from core.models.base import Model
from core.models.knowledge import Knowledge


class JobResult(Model):
    """The result of a job."""

    version: str = Field(
        default_factory=lambda: __version__,
        description="The version of sepset that made this result.",
    )
    seed: int | None = Field(
        default=None, description="The seed of its random draws. Null if it takes none."
    )
    knowledge: Knowledge | None = Field(
        default=None,
        description="The knowledge that it was given. Version 0.1.0 recorded neither this nor "
        "the seed of a resampling or a simulation.",
    )
