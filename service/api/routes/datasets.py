"""Uploading, listing and deleting data sets."""

import asyncio
import pathlib
import resource
import sys
from collections.abc import AsyncGenerator
from typing import IO, Annotated

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import Field
from starlette.datastructures import Headers, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from core.io.files import read_file
from core.models.datasets import ReadOptions
from core.models.errors import InvalidInput
from core.models.problems import Refused
from core.runtime.limits import MB
from core.runtime.settings import configured_limits
from service.api.access import owner_of
from service.api.bodies import media_type_of, received
from service.api.errors import problems
from service.api.isolation import Call, Reply
from service.api.models import Cursor, DatasetPage, Limit
from service.api.turns import Turns
from service.settings import service_settings
from workers.store import datasets, room
from workers.store.datasets import StoredDataset

router = APIRouter(tags=["datasets"])

DatasetId = Annotated[str, Path(description="The data set's `id`.")]

# A small packed file can fill a reader's allowance of memory, so few are read at once.
_readers = Turns(2)

_MULTIPART_FRAMING_BYTES = 4096
_FILE = {"type": "string", "format": "binary"}
_UPLOAD_BODY = {
    "required": True,
    "description": "The file, as the whole body or as the one file of a form.",
    "content": {
        "application/octet-stream": {"schema": _FILE},
        "multipart/form-data": {
            "schema": {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
        },
    },
}


class UploadOptions(ReadOptions):
    name: str | None = Field(None, max_length=255, description="What people call the data set.")


class Ingestion(Call):
    owner: str
    options: UploadOptions
    # The body's `Content-Type`, if it is a form.
    form: str | None

    def perform_on(self, file: IO[bytes]) -> Reply:
        limits = configured_limits()
        if sys.platform == "linux":
            # A damaged file can claim any size, and a reader may believe it.
            most = 2048 * MB + 4 * limits.max_upload_bytes
            allowed, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
            if allowed == resource.RLIM_INFINITY or allowed > most:
                resource.setrlimit(resource.RLIMIT_DATA, (most, ceiling))
        if self.form:
            file = asyncio.run(_file_in_form(self.form, file))
        path = pathlib.Path(f"/dev/fd/{file.fileno()}")
        stored = datasets.save(
            self.owner, *read_file(path, self.options, limits), name=self.options.name
        )
        return Reply.of(stored)


async def _file_in_form(content_type: str, body: IO[bytes]) -> IO[bytes]:
    async def pieces() -> AsyncGenerator[bytes]:
        while piece := body.read(MB):
            yield piece

    headers = Headers({"content-type": content_type})
    try:
        form = await MultiPartParser(headers, pieces(), max_files=2, max_fields=16).parse()
    except MultiPartException as error:
        raise Refused(400, "bad_request", error.message) from None
    parts = [part for _, part in form.multi_items()]
    if len(parts) != 1 or not isinstance(parts[0], UploadFile):
        message = "A form must hold one file and nothing else. Options go in the query."
        raise InvalidInput("invalid_form", message)
    # Asking for its descriptor puts a small file on the disk.
    parts[0].file.fileno()
    parts[0].file.flush()
    return parts[0].file


@router.post(
    "/v1/datasets",
    summary="Upload a data set",
    status_code=201,
    response_model=StoredDataset,
    responses=problems(400, 413, 429),
    openapi_extra={"requestBody": _UPLOAD_BODY},
)
async def upload_dataset(request: Request, options: Annotated[UploadOptions, Query()]) -> Response:
    """The format is told from the content. `parsed_as` says how the file was read."""
    owner, seconds = owner_of(request), service_settings().max_parse_seconds
    await asyncio.to_thread(room.require_room, owner, 0)
    is_form = media_type_of(request) == "multipart/form-data"
    form, framing = (
        (request.headers["content-type"], _MULTIPART_FRAMING_BYTES) if is_form else (None, 0)
    )
    call = Ingestion(owner=owner, options=options, form=form)
    async with (
        received(request, "file", configured_limits().max_upload_bytes, framing) as spool,
        _readers.take(owner),
    ):
        reply = await request.state.isolation.run(
            owner, call, await spool.as_file(), seconds=seconds
        )
    headers = {"Location": f"/v1/datasets/{StoredDataset.model_validate_json(reply.content).id}"}
    return Response(reply.content, 201, headers, reply.media_type)


@router.get("/v1/datasets", summary="List data sets")
async def list_datasets(request: Request, cursor: Cursor = None, limit: Limit = 50) -> DatasetPage:
    items, next_cursor = await asyncio.to_thread(datasets.page, owner_of(request), cursor, limit)
    return DatasetPage(items=items, next_cursor=next_cursor)


@router.get("/v1/datasets/{dataset_id}", summary="Describe a data set", responses=problems(404))
async def get_dataset(request: Request, dataset_id: DatasetId) -> StoredDataset:
    return await asyncio.to_thread(datasets.get, owner_of(request), dataset_id)


@router.delete(
    "/v1/datasets/{dataset_id}",
    summary="Delete a data set",
    status_code=204,
    responses=problems(404),
)
async def delete_dataset(request: Request, dataset_id: DatasetId) -> None:
    """Jobs already accepted still read it. Its data goes when the last of them ends."""
    await asyncio.to_thread(datasets.delete, owner_of(request), dataset_id)
