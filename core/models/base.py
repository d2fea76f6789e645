"""What all models share."""

from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING, Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo

from core.models.errors import InvalidInput, quoted

if TYPE_CHECKING:
    from core.runtime.limits import Limits

_LONGEST_HINTED = 40


class Model(BaseModel):
    """Unknown fields, NaN and infinity are refused.

    A validator raises `InvalidInput` when it can name the variables at fault. That is no
    `ValueError`, so it passes through Pydantic with its code. Sizes are checked against the
    `Limits` given as the validation's context, so a stored result is under none.
    """

    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        json_schema_serialization_defaults_required=True,
    )


def check_distinct(names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InvalidInput("duplicate_names", f"Names are repeated: {quoted(repeated)}.", repeated)
    return names


def check_known(names: Iterable[str], known: Iterable[str], where: str) -> None:
    known = set(known)
    unknown = list(dict.fromkeys(name for name in names if name not in known))
    if unknown:
        message = f"Unknown variables in {where}: {quoted(unknown)}."
        folded = {name.casefold(): name for name in sorted(known)}
        # Comparing long names takes quadratic time.
        for close in get_close_matches(unknown[0][:_LONGEST_HINTED].casefold(), folded, 1, 0.75):
            message += f" Is {folded[close]!r} meant?"
        raise InvalidInput("unknown_variables", message, unknown)


def check_variable_count(count: int, limits: "Limits") -> int:
    if count > (most := limits.max_variables):
        message = f"There are {count:,} variables; the limit is {most:,}."
        raise InvalidInput("too_many_variables", message)
    return count


def _check_variables(names: list[str], info: ValidationInfo) -> list[str]:
    if info.context:
        check_variable_count(len(names), info.context)
    return check_distinct(names)


def _check_resamples(count: int, info: ValidationInfo) -> int:
    if info.context and count > (most := info.context.max_resamples):
        message = f"{count:,} resamples or replications were asked for; the limit is {most:,}."
        raise InvalidInput("too_many_resamples", message)
    return count


_Item = TypeVar("_Item")
# A list in a request. It stops at its first fault, or a long one would cost gigabytes of errors.
Items = Annotated[list[_Item], Field(fail_fast=True)]
Name = Annotated[str, Field(min_length=1, max_length=1000)]
Variables = Annotated[Items[Name], Field(min_length=1), AfterValidator(_check_variables)]
Resamples = Annotated[int, Field(ge=1), AfterValidator(_check_resamples)]
Seed = Annotated[int, Field(ge=0, lt=2**63, description="The same seed gives the same result.")]


def _check_label(label: str) -> str:
    if "/" in label or not label.isprintable() or label in (".", ".."):
        raise ValueError("a label is part of a URL's path: printable, with no slash, and not a dot")
    return label


Label = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_check_label)]


class JobRequest(Model):
    """A request that runs as a job."""

    timeout_seconds: float = Field(
        3600, gt=0, le=30 * 86400, description="The job fails this long after its work starts."
    )
    label: Label | None = Field(
        None, description="A name to find the job by. Many jobs may share it. It has no slash."
    )
    webhook: str | None = Field(
        None,
        max_length=2000,
        description="A URL that is called when the job ends. SEPSET_WEBHOOK_HOSTS lists its host.",
    )


class Notice(Model):
    """Something the user should know about a result."""

    code: str = Field(description="A stable identifier.", examples=["search_truncated"])
    message: str = Field(description="What happened, in plain words.")
    variables: list[str] = Field(default=[], description="The variables concerned.")
