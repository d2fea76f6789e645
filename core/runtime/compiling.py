"""Whether this process is waiting for a kernel to compile, and for how long it has waited.

That time is the installation's and not the request's, so no limit counts it.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import NamedTuple

# The stage that a job shows meanwhile.
STAGE = "compiling"

# Each is entered for as long as a wait lasts.
during_waits: list[Callable[[], AbstractContextManager[object]]] = []


class Seconds(NamedTuple):
    wall: float = 0.0
    processor: float = 0.0


def _now() -> Seconds:
    return Seconds(time.monotonic(), time.process_time())


# The waits that have ended, and the start of the present one. It is replaced whole, since other
# threads read it.
_waits: tuple[Seconds, Seconds | None] = Seconds(), None


def is_compiling() -> bool:
    return _waits[1] is not None


def spent() -> Seconds:
    """All of this process's waiting so far."""
    ended, began = _waits
    if began is None:
        return ended
    return Seconds(*(sum_ + now - at for sum_, now, at in zip(ended, _now(), began, strict=True)))


def working_clock() -> Seconds:
    """Clocks that stand still during a wait."""
    return Seconds(*(now - waited for waited, now in zip(spent(), _now(), strict=True)))


@contextmanager
def waiting() -> Iterator[None]:
    """Only the thread that holds numba's lock enters this, and again for a kernel's callees."""
    global _waits
    if is_compiling():
        yield
        return
    with ExitStack() as stack:
        for make in during_waits:
            stack.enter_context(make())
        _waits = _waits[0], _now()
        try:
            yield
        finally:
            _waits = spent(), None
