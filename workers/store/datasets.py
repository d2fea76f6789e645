"""Data sets: a blob, and a description to list them by."""

import json
import secrets
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Any, Self

from cachetools import LRUCache
from pydantic import Field

from core.data.table import Dataset
from core.io.storage import array_of, describe_columns, from_chunks, to_chunks
from core.models.base import Model
from core.models.datasets import ColumnInfo, ParsedAs
from core.runtime.limits import MB
from workers.store import blobs
from workers.store.connection import as_dict, store

# A data set never changes, so each process keeps the last few that it loaded, with their sizes.
_CACHE_BYTES = 64 * MB
_cache = LRUCache[str, tuple[Dataset, int]](_CACHE_BYTES, getsizeof=lambda entry: entry[1] + MB)
_cache_lock = threading.Lock()


class DatasetDescription(Model):
    name: str | None = Field(None, description="The `name` that its upload gave.")
    n_rows: int = Field(description="The rows of data, or of the matrix.")
    columns: list[ColumnInfo] = Field(description="The columns, in the file's order.")
    parsed_as: ParsedAs | None = Field(description="How the file was read; null if simulated.")


class StoredDataset(DatasetDescription):
    """A data set that analyses can name by its id."""

    id: str = Field(description='Use it as `{"type": "dataset", "id": ...}`.')
    created_at: datetime = Field(description="When it was stored.")
    expires_at: datetime | None = Field(
        None, description="When it goes, unless it is used again. Null while a job needs it."
    )

    @classmethod
    def from_store(cls, reply: list[Any]) -> Self:
        fields = as_dict(reply)
        description = json.loads(fields.pop("description"))
        return cls.model_validate({**fields, **description})


def save(
    owner: str,
    dataset: Dataset,
    parsed_as: ParsedAs | None,
    dataset_id: str | None = None,
    patience: blobs.Patience | None = None,
    name: str | None = None,
) -> StoredDataset:
    description = DatasetDescription(
        name=name, n_rows=dataset.n_rows, columns=describe_columns(dataset), parsed_as=parsed_as
    )
    # The size is that in memory as doubles, the most that those who load it may need.
    size, text = 8 * array_of(dataset).size, description.model_dump_json()
    chunks = to_chunks(dataset)
    # The header is JSON, which holds no line break.
    with blobs.written(owner, chain([next(chunks), b"\n"], chunks), patience) as blob_id:
        dataset_id = dataset_id or secrets.token_hex(16)
        reply = store().call("commit_dataset", owner, dataset_id, blob_id, size, text)
    return StoredDataset.from_store(reply)


def get(owner: str, dataset_id: str) -> StoredDataset:
    return StoredDataset.from_store(store().call("get_dataset", owner, dataset_id))


def page(owner: str, cursor: str | None, limit: int) -> tuple[list[StoredDataset], str | None]:
    next_cursor, items = store().call("list_datasets", owner, cursor or "", limit)
    return [StoredDataset.from_store(item) for item in items], next_cursor.decode() or None


def delete(owner: str, dataset_id: str) -> None:
    blobs.remove(store().call("delete_dataset", owner, dataset_id))


class TooHeavy(Exception):
    """A data set or a job is larger than this process should load."""


@dataclass(frozen=True)
class OwnedDatasets:
    """One owner's data sets, for a `Context`."""

    owner: str
    # A job reads the data set that it pinned even if that has since been deleted.
    pinned: str = ""
    # A job saves under its own id, so that a second attempt leaves no second data set.
    save_as: str | None = None
    most_bytes: float = float("inf")
    patience: blobs.Patience | None = None

    def load(self, dataset_id: str) -> Dataset:
        stated, blob = store().call("open_dataset", self.owner, dataset_id, self.pinned)
        size = int(stated)
        if size > self.most_bytes:
            raise TooHeavy
        with _cache_lock:
            cached = _cache.get(dataset_id)
        if cached:
            return cached[0]
        dataset = from_chunks(_chunks_of(blobs.Blob.from_store(blob).pieces()))
        if size <= _CACHE_BYTES // 2:
            with _cache_lock:
                _cache[dataset_id] = dataset, size
        return dataset

    def save(self, dataset: Dataset) -> str:
        return save(self.owner, dataset, None, self.save_as, self.patience).id


def _chunks_of(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """The header, and then the cells."""
    header = b""
    for piece in pieces:
        end, found, cells = piece.partition(b"\n")
        header += end
        if found:
            yield from (header, cells)
            break
    yield from pieces
