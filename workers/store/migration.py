"""Brings every record to format 2, and moves blobs out of Redis if there is a storage.

Records are also upgraded as they are read, so the service runs meanwhile. This keeps no state: it
can be killed at any point, and finds what is left when it starts again.
"""

from collections.abc import Iterator
from contextlib import suppress

from core.models.errors import NotFound
from workers.store import blobs, room
from workers.store.connection import store
from workers.store.refusals import StoreUnavailable


def migration_steps() -> Iterator[None]:
    """Each step is short, or moves one record."""
    has_storage, cursor = room.place_for_blobs() == "storage", b""
    while cursor != b"0":
        cursor, records = store().call("find_unmigrated", cursor or 0, int(has_storage))
        for kind, record_id in records:
            for field, owner, blob in store().call("upgrade_record", kind, record_id):
                if has_storage:
                    _move(kind, record_id, field, owner.decode(), blobs.Blob.from_store(blob))
            yield
        yield


def _move(kind: bytes, record_id: bytes, field: bytes, owner: str, old: blobs.Blob) -> None:
    def give_up() -> None:
        raise StoreUnavailable

    # An owner's share does not hold back what is already stored, but a nearly full disk does.
    if any(disk.room_for_new_work < old.size for disk in room.disks()):
        return
    # The record may be deleted meanwhile.
    with suppress(NotFound), blobs.written(owner, old.pieces(), patience=give_up) as new:
        store().call("replace_blob", kind, record_id, field, old.id, new)
