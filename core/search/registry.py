"""Every search, by its method's name."""

from typing import Any

from core.search import boss, boss_fci, fci, ges, pc
from core.search.definition import Search

SEARCHES: dict[str, Search[Any]] = {
    "pc": pc.SEARCH,
    "ges": ges.SEARCH,
    "boss": boss.SEARCH,
    "fci": fci.SEARCH,
    "boss_fci": boss_fci.SEARCH,
}
