"""Small parts of the data, to look at."""

from pydantic import Field

from core.models.base import Items, Model, Name
from core.models.graph import MOST_LAGS

MOST_PREVIEWED_COLUMNS = 100


class PreviewQuery(Model):
    """Which part of a data set to show."""

    rows: int = Field(10, ge=0, le=100, description="How many rows, from the top.")
    first_column: int = Field(0, ge=0, description="Counted from 0.")
    columns: int = Field(50, ge=1, le=MOST_PREVIEWED_COLUMNS, description="How many columns.")


class Preview(Model):
    """A data set's first rows, as they were read."""

    columns: list[str] = Field(description="The names of the columns shown.")
    rows: list[list[float | str | None]] = Field(
        description="Null is missing. A code shows as its label, and a date as ISO 8601 text. "
        "Text with too many values to be a category is not kept, and shows as `…`."
    )


class PairQuery(Model):
    """Two variables of a job's input."""

    x: Name = Field(description="One variable.")
    y: Name = Field(description="Another, or with `lag` the same.")
    lag: int = Field(0, ge=0, le=MOST_LAGS, description="How many steps earlier `x` is taken.")
    given: Items[Name] = Field(
        default=[], max_length=100, description="Variables to hold fixed. Repeat the option."
    )
    limit: int = Field(500, ge=1, le=5000, description="The most rows to give.")


class Axis(Model):
    """One variable's values."""

    name: str = Field(description="The variable, as `x[t-1]` if it is taken earlier.")
    values: list[float] = Field(description="One for each row given; for levels, their places.")
    levels: list[str] | None = Field(description="A category's levels. Null for numbers.")


class Pair(Model):
    """The rows behind a pair, unweighted, after the input's options have been applied."""

    x: Axis = Field(description="The first variable.")
    y: Axis = Field(description="The second variable.")
    given: list[str] = Field(
        description="What was removed from both by least squares. Empty if either is a category."
    )
    n: int = Field(description="The complete rows, of which a fixed random sample is given.")
