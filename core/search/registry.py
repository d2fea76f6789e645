"""Every search, by its method's name."""

from typing import Any

from core.search import boss, ges, pc
from core.search.definition import Search

SEARCHES: dict[str, Search[Any]] = {
    "pc": pc.SEARCH,
    "ges": ges.SEARCH,
    "boss": boss.SEARCH,
}
