"""Timing one contender in a process of its own. Needs only numpy, so the peers can import it."""

import gc
import json
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float64]
# marks[a, b]: a -> b or a - b. For a bootstrap, the share of resamples that join a and b.
Marks = NDArray[Any]
Outcome = TypeVar("Outcome")
# The timed call, and what turns its outcome into marks afterwards.
Contender = tuple[Callable[[Rows], Any], Callable[[Any], Marks]]

RESAMPLES = 200


def names_for(rows: Rows) -> list[str]:
    return [f"V{v}" for v in range(rows.shape[1])]


def median_seconds(call: Callable[[], Outcome], seconds: float = 1.5) -> tuple[float, Outcome]:
    """Repeat a call for about so long, and at least once."""
    times: list[float] = []
    while not times or sum(times) < seconds:
        started = time.perf_counter()
        outcome = call()
        times.append(time.perf_counter() - started)
    return float(np.median(times)), outcome


def peak_megabytes() -> float:
    """Linux only. `getrusage` would count the peak of the process that started this one."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def report(contender: Contender, path: str, rehearsals: int = 0) -> None:
    """Print the time, peak memory and result on the rows saved at `path`."""
    (call, to_marks), rows = contender, np.load(path)
    call(np.ascontiguousarray(rows[:, :8]))  # imports and compiled code load here, untimed
    for _ in range(rehearsals):
        call(rows)
    gc.freeze()  # As a server would, so that no collection walks through the imported modules.
    seconds, outcome = median_seconds(lambda: call(rows))
    megabytes = peak_megabytes()
    marks = to_marks(outcome)
    cells = [[int(a), int(b), float(marks[a, b])] for a, b in np.argwhere(marks)]
    print(json.dumps({"seconds": seconds, "megabytes": megabytes, "cells": cells}))
