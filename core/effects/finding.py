"""What any kind of graph says about an effect, in the graph's own names."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Names = frozenset[str]


class Query(NamedTuple):
    treatment: str
    outcome: str
    # A learnt graph may lack edges, so sets should stay valid if it does.
    is_learnt: bool = False
    # The variables that the user's tiers put before the treatment.
    earlier: Names = frozenset()
    # With `time`: how many steps back the treatment's node lies.
    lag: int = 0
    # Causes of every variable that the graph does not draw, such as a context.
    common: tuple[str, ...] = ()

    @property
    def without_path(self) -> str:
        return (
            f"The graph shows no causal path from {self.treatment} to {self.outcome}. An edge that "
            "is missing is not a measured zero, so the effect was estimated as if it were there."
        )


class Possibility(NamedTuple):
    """One way for the graph to be completed around the treatment."""

    parents: Names
    # None if the outcome then comes first, so that the effect is zero.
    adjustment: Names | None


@dataclass(frozen=True)
class Finding:
    # `path`: adjustment gives the effect. `no_path`: the graph shows no effect. `reversed`: it
    # puts the outcome before the treatment. `open`: its members differ. In a PAG, `no_cause`:
    # a mark rules the effect out; and `confounded`: a hidden cause may leave no number to give.
    verdict: Literal["path", "no_path", "reversed", "open", "no_cause", "confounded"]
    # Valid if the treatment causes the outcome, whatever the graph shows. None if `open` or
    # `no_cause`. If `confounded`, the set that would serve with nothing hidden.
    adjustment: Names | None
    explanation: str
    # A PAG's members are not listed, as some of them may give no number.
    possibilities: Callable[[], Iterable[Possibility]] = tuple
    # Why a set is not valid, as a sentence; None if it is.
    objection: Callable[[Names], str | None] = lambda _: None
    # If `reversed`: a chain of arrows from the outcome to the treatment.
    chain: tuple[str, ...] = ()
