"""What the store says when it cannot do as asked."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import redis
from obstore.exceptions import BaseError

from core.models.errors import SepsetError
from core.models.problems import Refused
from workers.settings import store_settings

_NOT_READY = re.compile(r"\b(READONLY|BUSY|MASTERDOWN|NOREPLICAS|LOADING)\b")
_FORBIDDEN = re.compile(r"NOPERM|no permissions|can't (run|access|publish)")
_NO_SPACE = re.compile(r"No space left|quota exceeded|StorageFull|QuotaExceeded")
_FREE_SOME = "Delete jobs or data sets"
_SHARE = "This key has used its share of the {}, and the rest is kept for other keys. {}."


class StoreUnavailable(SepsetError):
    """Redis or the storage is down, frozen or still loading."""

    status = 503

    def __init__(
        self,
        code: str = "store_unavailable",
        message: str = "The store cannot be reached. Try again shortly.",
    ) -> None:
        super().__init__(code, message)


class StoreFull(StoreUnavailable):
    """There is no room in Redis's memory, or on a disk."""


def refusal(code: str) -> SepsetError:
    """The error behind a `refuse(code)` in Lua."""
    if message := {
        "store_full": f"The store is full. {_FREE_SOME}, or give it more memory.",
        "disk_full": f"The disk is full. {_FREE_SOME}, or make room on it.",
        "store_share": _SHARE.format("store's memory", _FREE_SOME),
        "disk_share": _SHARE.format("disk", _FREE_SOME),
    }.get(code):
        return StoreFull(code.replace("share", "full"), message)
    if code == "blob_lost":
        return WriteLost()
    most = store_settings().max_unfinished_jobs
    status, message = {
        "store_format": (503, "The store was written in a format that this version cannot read."),
        "store_forbidden": (
            503,
            "The Redis user lacks a permission. It needs the keys and channels `sepset:*`, and "
            "the commands `+@all -@dangerous +info`.",
        ),
        "job_not_found": (404, "There is no such job. It may have been deleted, or have expired."),
        "dataset_not_found": (404, "There is no such data set. It may have expired."),
        "too_many_jobs": (429, f"This key has {most:,} unfinished jobs, which is the limit."),
        "idempotency_key_reused": (422, "This Idempotency-Key was sent with another request."),
    }[code]
    return Refused(status, code, message)


class WriteLost(StoreUnavailable):
    """A blob's writer was silent for so long that what it had written was removed."""


def meaning_of(error: redis.RedisError) -> Exception:
    """Ours, if there is one. Redis 6 wraps a script's errors, so their text is searched."""
    text = str(error)
    if refused := re.search(r"REFUSED (\w+)", text):
        return refusal(refused[1])
    if "MISCONF" in text:
        return refusal("disk_full")
    if isinstance(error, redis.OutOfMemoryError):
        return refusal("store_full")
    if _FORBIDDEN.search(text):
        return refusal("store_forbidden")
    away = redis.TimeoutError | redis.ConnectionError | redis.ReadOnlyError
    return StoreUnavailable() if isinstance(error, away) or _NOT_READY.search(text) else error


@contextmanager
def disk_full_named() -> Iterator[None]:
    """obstore's errors have no number, so their text is searched."""
    try:
        yield
    except (OSError, BaseError) as error:
        if _NO_SPACE.search(str(error)):
            raise refusal("disk_full") from error
        raise
