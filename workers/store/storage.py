"""The folder or bucket that SEPSET_STORAGE_URL names. A blob is a few numbered objects in it."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from pathlib import Path

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from core.runtime.logs import log
from workers.settings import store_settings
from workers.store.refusals import StoreUnavailable, disk_full_named


class StorageUnavailable(StoreUnavailable):
    def __init__(self, cause: str = "cannot be reached") -> None:
        super().__init__("storage_unavailable", f"The storage of SEPSET_STORAGE_URL {cause}.")


class Missing(Exception):
    """Something that Redis knows of is not there."""


@contextmanager
def _translated() -> Iterator[None]:
    try:
        with disk_full_named():
            yield
    except (BaseError, OSError) as error:
        # The message names only our own objects, and is all that the operator has to go on.
        log("the storage failed", logging.WARNING, reason=str(error).partition("\n")[0])
        raise StorageUnavailable from error


class Storage:
    def __init__(self, objects: LocalStore | S3Store) -> None:
        self._objects = objects

    def put(self, blob_id: str, index: int, content: bytes) -> None:
        with _translated():
            # The parts of a multipart upload would stay in the bucket, unseen, after a crash.
            self._objects.put(f"{blob_id}/{index}", content, use_multipart=False)

    def get(self, blob_id: str, index: int, start: int, length: int) -> bytes:
        with _translated():
            try:
                found = self._objects.get_range(f"{blob_id}/{index}", start=start, length=length)
            except FileNotFoundError:
                raise Missing from None
        return bytes(found)

    def remove(self, blob_id: str) -> None:
        with _translated():
            for listed in self._objects.list(blob_id):
                self._objects.delete([found["path"] for found in listed])

    def check(self) -> None:
        with _translated():
            self._objects.list_with_delimiter("nothing")


class _Folder(Storage):
    """obstore neither waits for the disk, nor lists the file of a write that was cut short."""

    def __init__(self, path: Path) -> None:
        with _translated():
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            super().__init__(LocalStore(path))
        self._path = path

    def put(self, blob_id: str, index: int, content: bytes) -> None:
        super().put(blob_id, index, content)
        with _translated():
            for path in (self._path / blob_id / str(index), self._path / blob_id, self._path):
                descriptor = os.open(path, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)

    def remove(self, blob_id: str) -> None:
        with _translated(), suppress(FileNotFoundError):
            shutil.rmtree(self._path / blob_id)


@cache
def storage() -> Storage:
    """obstore starts threads, so a process that will fork must not call this."""
    settings = store_settings()
    if not settings.storage_url:
        log("content is in a storage, but SEPSET_STORAGE_URL is not set here", logging.ERROR)
        raise StorageUnavailable("holds this content, but the setting is missing here")
    if folder := settings.storage_folder:
        return _Folder(folder)
    with _translated():
        return Storage(
            S3Store.from_url(
                settings.storage_url,
                retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=10)},
            )
        )
