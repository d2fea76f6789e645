"""What an edge's colour, width and number mean, and the legend that says so.

The dashboard draws the same way, and a test holds its colours to these.
"""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from core.io.export.texts import printable, shares_of, strength_of
from core.models.figures import Figure
from core.models.graph import AnyGraph, Edge

# Blue and orange stay apart under every common colour blindness.
COLOURS = {
    "positive": "#1f74bd",
    "negative": "#cf5f0a",
    "share": "#4b2f96",
    "muted": "#596475",
    "ink": "#1b2330",
}
_WEIGHT_WITHOUT_SIGN = 0.15

_MARKS = {
    "directed": "A → B: A is a direct cause of B",
    "undirected": "A — B: the direction is unknown",
}
_PAG_MARKS = {
    "directed": "A → B: A is a cause of B, maybe not directly",
    "bidirected": "A ↔ B: a hidden variable causes both",
    "partially_directed": "A ○→ B: B is not a cause of A",
    "nondirected": "A ○—○ B: a cause either way, or a hidden one",
}
_ROLES = {
    "treatment": "Treatment: {}",
    "outcome": "Outcome: {}",
    "adjusted": "Yellow: adjusted for",
}
_LAG = "lag k: the cause comes k steps earlier"
_PAG_LAG = "lag k: A comes k steps before B"


class Look(NamedTuple):
    # A key of COLOURS.
    tone: str
    # From 0 to 1.
    weight: float
    number: str = ""

    @property
    def width(self) -> float:
        return 1.2 + 3.4 * self.weight


def look_of(edge: Edge) -> Look:
    if shares := shares_of(edge):
        return _by_share(shares["adjacent"])
    if (strength := strength_of(edge)) is None:
        return Look("muted", _WEIGHT_WITHOUT_SIGN)
    tone = "negative" if strength < 0 else "positive"
    return Look(tone, min(abs(strength), 1), f"{strength:.2f}".replace("-", "\N{MINUS SIGN}"))


def _by_share(share: float) -> Look:
    # Squared, since a consensus edge's share is seldom below a half.
    return Look("share", share**2, f"{share:.2f}")


def mark_meanings(graph: AnyGraph) -> list[str]:
    """A line for each kind of edge that the graph has."""
    types = {edge.type for edge in graph.edges}
    marks, lag = (_PAG_MARKS, _PAG_LAG) if graph.kind == "pag" else (_MARKS, _LAG)
    lagged = [lag] if any(edge.lag for edge in graph.edges) else []
    return [meaning for kind, meaning in marks.items() if kind in types] + lagged


def role_meanings(figure: Figure) -> list[str]:
    return [
        _ROLES[role].format(printable(figure.label_of(name)))
        for name, role in figure.roles.items()
        if role != "adjusted"
    ] + [_ROLES["adjusted"]] * ("adjusted" in figure.roles.values())


def legend(graph: AnyGraph, with_numbers: bool, more: Sequence[str] = ()) -> str | None:
    """A table for Graphviz. Plain arrows and lines, with no evidence, need none."""
    tones = {look_of(edge).tone for edge in graph.edges}
    is_plain = not tones or (tones == {"muted"} and graph.kind != "pag" and not graph.lags)
    if is_plain and not more:
        return None
    carriers = "Width and number" if with_numbers else "Width"
    rows = []
    samples: list[tuple[Look, str]]
    if tones & {"positive", "negative"}:
        samples = [(Look(tone, 0.5), tone) for tone in ("positive", "negative") if tone in tones]
        if "muted" in tones:
            samples.append((Look("muted", _WEIGHT_WITHOUT_SIGN), "no sign"))
        rows.append(_row(f"{carriers}: partial correlation", samples))
    if "share" in tones:
        samples = [(_by_share(share), f"{share:g}") for share in (0.5, 0.75, 1)]
        rows.append(_row(f"{carriers}: share of resamples that join the pair", samples))
    rows += [_row(meaning, []) for meaning in (*mark_meanings(graph), *more)]
    return _table(['<td height="14"></td>', *(f'<td cellpadding="1">{row}</td>' for row in rows)])


def _row(text: str, samples: list[tuple[Look, str]]) -> str:
    cells = f"<td>{escape(text)}</td>"
    for look, meaning in samples:
        size = f'width="22" height="{look.width:.0f}" fixedsize="true"'
        bar = _table(["<td></td>"], f'{size} bgcolor="{COLOURS[look.tone]}"')
        cells += f'<td width="8"></td><td>{bar}</td><td> {meaning}</td>'
    return _table([cells])


def _table(rows: list[str], attributes: str = "") -> str:
    body = "".join(f"<tr>{cells}</tr>" for cells in rows)
    return f'<table border="0" cellspacing="0" cellpadding="0" {attributes}>{body}</table>'
