"""Written dates and times of day, as moments."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache, partial

import numpy as np

from core.runtime.arrays import Floats

_TIME = re.compile(r"[T, ]*(\d{1,2}:\d\d.*)?$")
_EPOCH = datetime(1970, 1, 1)


def microseconds_of(words: Sequence[str]) -> Floats | None:
    """Since 1970, in UTC unless a word names its zone. None if some word is no date."""
    try:
        seconds = np.array([_seconds(datetime.fromisoformat(word)) for word in words])
    except ValueError:
        readings = [_read(words, day_first) for day_first in (False, True)]
        if not (possible := [reading for reading in readings if reading is not None]):
            return None
        # 01/02 and 01/03 may be days or months apart. The wrong reading leaves wider gaps.
        seconds = min(possible, key=lambda times: np.diff(np.sort(times)).max(initial=0))
    return np.asarray(np.round(seconds * 1e6))


def _seconds(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _read(words: Sequence[str], day_first: bool) -> Floats | None:
    """Days and times of day recur, so each is parsed once."""
    from dateutil.parser import parse

    read = partial(parse, default=_EPOCH)

    @cache
    def day(text: str) -> float:
        if not text:
            return 0.0
        moment = read(text, dayfirst=day_first and not text[:4].isdigit())
        first = re.match(r"(\d\d?)[-/.]\d", text)
        # The parser swaps day and month where it must, but one column has one order.
        if first and int(first[1]) != (moment.day if day_first else moment.month):
            raise ValueError(text)
        return _seconds(moment)

    time_of_day = cache(lambda text: _seconds(read(text)) if text else 0.0)
    try:
        return np.array([day(a) + time_of_day(b) for a, b, _ in (_TIME.split(w, 1) for w in words)])
    except (ValueError, OverflowError):
        return None
