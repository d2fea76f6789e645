"""Content too large for a record: in the storage if there is one, and otherwise in Redis.

`lua/blobs.lua` keeps the books, so that a crash between the two leaves nothing behind.
"""

import contextlib
import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from core.models.errors import NotFound
from core.runtime.limits import MB
from workers.settings import store_settings
from workers.store import room
from workers.store.connection import PREFIX, store
from workers.store.refusals import StoreUnavailable, WriteLost
from workers.store.storage import Missing, storage

# Up to this size, a request or result stays in its job's record.
SMALL_BYTES = 2**16
# The size of an object in the storage is part of the stored format.
_PIECE_BYTES = {"redis": MB // 4, "storage": 8 * MB}
# A writer that is silent for this many leases is taken for dead.
_SILENT_LEASES = 4
_RETRY_SECONDS = 0.25
_MOST_REMOVED = 100

# Accepted work does not give up on a store that is full or away. It calls this while it waits,
# and that raises if the work is no longer wanted.
Patience = Callable[[], None]


class Blob(NamedTuple):
    id: str
    place: str
    size: int

    @classmethod
    def from_store(cls, reply: list[bytes]) -> "Blob":
        return cls(reply[0].decode(), reply[1].decode(), int(reply[2]))

    def pieces(self, most_bytes: int = _PIECE_BYTES["storage"]) -> Iterator[bytes]:
        """Each is fetched when it is asked for."""
        done = count = 0
        while done < self.size:
            try:
                piece = self._piece(count, done, min(most_bytes, self.size - done))
            except Missing:
                message = "What was stored has just been deleted, or is missing from the storage."
                raise NotFound("content_missing", message) from None
            done, count = done + len(piece), count + 1
            yield piece

    def _piece(self, count: int, start: int, length: int) -> bytes:
        if self.place == "storage":
            index, offset = divmod(start, whole := _PIECE_BYTES["storage"])
            return storage().get(self.id, index, offset, min(length, whole - offset))
        with store().client() as client:
            piece: bytes | None = client.lindex(f"{PREFIX}blob:{self.id}:pieces", count)
        if piece is None:
            raise Missing
        return piece


Content = bytes | Blob


def content_from(reply: Any) -> Content:
    """What `content` in Lua answers."""
    return reply if isinstance(reply, bytes) else Blob.from_store(reply)


def size_of(content: Content) -> int:
    return content.size if isinstance(content, Blob) else len(content)


def read(content: Content) -> bytes:
    return b"".join(content.pieces()) if isinstance(content, Blob) else content


def write(owner: str, parts: Iterable[bytes], patience: Patience | None = None) -> str:
    """The id of a new blob, which goes again unless a record soon adopts it."""
    blob_id, place, start = secrets.token_hex(16), room.place_for_blobs(), 0
    try:
        for piece in _cut(parts, _PIECE_BYTES[place]):
            attempt = partial(_append, blob_id, owner, place, start, piece)
            if patience:
                _persevere(attempt, patience)
            else:
                room.require_room(owner, len(piece))
                attempt()
            start += len(piece)
    except BaseException:
        discard(blob_id)
        raise
    return blob_id


@contextlib.contextmanager
def written(owner: str, parts: Iterable[bytes], patience: Patience | None = None) -> Iterator[str]:
    """A new blob, which goes at once unless a record adopts it within the block."""
    blob_id = write(owner, parts, patience)
    try:
        yield blob_id
    finally:
        discard(blob_id)


def discard(blob_id: str) -> None:
    with contextlib.suppress(StoreUnavailable):
        remove(store().call("discard_blob", blob_id))


def remove(released: list[bytes]) -> bool:
    """Remove blobs that the store has let go of. What fails is left for `collect`."""
    try:
        for blob_id in released:
            storage().remove(blob_id.decode())
            store().call("forget_blob", blob_id)
    except StoreUnavailable:
        return False
    return True


def collect() -> None:
    """Remove the blobs of expired records and of dead writers."""
    while due := store().call("due_blobs", _MOST_REMOVED):
        if not remove(due):
            return


def _append(blob_id: str, owner: str, place: room.Place, start: int, piece: bytes) -> None:
    room.require_room_to_finish(len(piece))
    seconds = _SILENT_LEASES * store_settings().lease_seconds
    extend = partial(store().call, "extend_blob", blob_id, owner, place, start, start + len(piece))
    if place == "redis":
        extend(seconds, piece)
        return
    extend(seconds)
    try:
        storage().put(blob_id, start // _PIECE_BYTES[place], piece)
        extend(seconds)
    except WriteLost:
        storage().remove(blob_id)
        raise


def _persevere(attempt: Callable[[], None], patience: Patience) -> None:
    while True:
        try:
            return attempt()
        except WriteLost:
            raise
        except StoreUnavailable:
            patience()
            time.sleep(_RETRY_SECONDS)


def _cut(parts: Iterable[bytes], size: int) -> Iterator[bytes]:
    """The same bytes in pieces of one size, but for the last."""
    pending = bytearray()
    for part in parts:
        rest = memoryview(part)
        while len(pending) + len(rest) >= size:
            wanted = size - len(pending)
            yield b"".join((pending, rest[:wanted]))
            pending, rest = bytearray(), rest[wanted:]
        pending += rest
    if pending:
        yield bytes(pending)
