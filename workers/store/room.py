"""Whether there is room for new work. `lua/room.lua` decides, from what only we can see."""

import contextlib
import shutil
from pathlib import Path
from typing import Literal, NamedTuple

from core.runtime.limits import MB
from workers.settings import store_settings
from workers.store.connection import Argument, store
from workers.store.refusals import refusal

Place = Literal["redis", "storage"]


class Disk(NamedTuple):
    free: int
    # The measure of what is kept free on it.
    reserve: int

    @classmethod
    def under(cls, folder: Path) -> "Disk":
        total, _, free = shutil.disk_usage(folder)
        return cls(free, min(32 * MB, total // 16))

    @property
    def room_for_new_work(self) -> int:
        return self.free - 3 * self.reserve

    @property
    def room_for_accepted_work(self) -> int:
        """The last of the disk is for Redis's log, without which nothing can be deleted."""
        return self.free - self.reserve // 8


def place_for_blobs() -> Place:
    return "storage" if store_settings().storage_url else "redis"


def disks() -> list[Disk]:
    """Those under the storage and under Redis, where they are this machine's."""
    settings, found = store_settings(), []
    for folder in filter(None, (settings.storage_folder, settings.redis_dir)):
        # The first write makes the folder, or says what is wrong with it.
        with contextlib.suppress(OSError):
            found.append(Disk.under(folder))
    return found


def require_disk() -> int | None:
    """The room for new work. Redis is not asked, since a full disk may have stopped it."""
    room = min((disk.room_for_new_work for disk in disks()), default=None)
    if room is not None and room <= 0:
        raise refusal("disk_full")
    return room


def terms() -> tuple[Argument, Argument]:
    """The room on the disk, if there is one, and whether several owners share the store."""
    return require_disk() or "", int(len(set(store_settings().owners.values())) > 1)


def require_room(owner: str, size: int) -> None:
    """Refuse new work that would add `size` bytes to the place for blobs."""
    store().call("require_room", owner, place_for_blobs(), size, *terms())


def require_room_to_finish(size: int) -> None:
    if any(disk.room_for_accepted_work < size for disk in disks()):
        raise refusal("disk_full")
