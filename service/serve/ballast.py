"""A file that holds some of the disk for Redis, and gives it up when something else fills the disk.

Redis must write to its log even to delete, so on a disk with no room at all it cannot run.
"""

import contextlib
import logging
import os
import time
from pathlib import Path

from core.runtime.logs import log
from workers.store.room import Disk

# Room is given up by halves, with pauses, since whatever fills the disk may take that too.
_SETTLING_SECONDS = 0.5
_STEP_BYTES = 2**23


class Ballast:
    def __init__(self, directory: Path) -> None:
        self._path = directory / "sepset-ballast"
        self._given_at = -_SETTLING_SECONDS
        self.adjust()

    def adjust(self) -> None:
        disk = Disk.under(self._path.parent)
        with contextlib.suppress(OSError):
            size = self._path.stat().st_size if self._path.exists() else 0
            has_settled = time.monotonic() - self._given_at >= _SETTLING_SECONDS
            if size < disk.reserve and disk.free > 2 * disk.reserve:
                self._grow(disk.reserve - size)
            elif size and has_settled and disk.free < disk.reserve // 3:
                os.truncate(self._path, size // 2)
                self._given_at = time.monotonic()
                log("the disk is full, so room is given up for Redis", logging.WARNING)

    def _grow(self, size: int) -> None:
        with self._path.open("ab") as file:
            # Some file systems would compress zeros away.
            file.write(os.urandom(min(size, _STEP_BYTES)))
