"""Uploading, listing and deleting data sets."""

import asyncio
import pathlib
import resource
import shutil
from tempfile import NamedTemporaryFile
from typing import IO, Annotated

from fastapi import APIRouter, Path, Query, Request, Response
from starlette.datastructures import UploadFile

from core.io.files import read_file
from core.models.datasets import ReadOptions
from core.models.errors import InvalidInput
from core.runtime.limits import MB
from core.runtime.settings import configured_limits
from service.api.access import owner_of
from service.api.bodies import limited_receive, media_type_of
from service.api.errors import problems
from service.api.isolation import Call, Reply
from service.api.models import Cursor, DatasetPage, Limit
from service.settings import service_settings
from workers.store import datasets
from workers.store.datasets import StoredDataset

router = APIRouter(tags=["datasets"])

DatasetId = Annotated[str, Path(description="The data set's `id`.")]

# A small packed file can fill a reader's allowance of memory, so few are read at once.
_readers = asyncio.Semaphore(2)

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


class Ingestion(Call):
    owner: str
    path: pathlib.Path
    options: ReadOptions

    def perform(self, body: bytes) -> Reply:
        # A damaged file can claim any size, and a reader may believe it.
        most = 2048 * MB + 4 * configured_limits().max_upload_bytes
        allowed, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        if allowed == resource.RLIM_INFINITY or allowed > most:
            resource.setrlimit(resource.RLIMIT_DATA, (most, ceiling))
        stored = datasets.save(self.owner, *read_file(self.path, self.options, configured_limits()))
        return Reply(content=stored.model_dump_json().encode())


async def _receive_raw(request: Request, file: IO[bytes]) -> None:
    receive = limited_receive(request, "file", configured_limits().max_upload_bytes)
    pending = bytearray()
    async for piece in Request(request.scope, receive).stream():
        pending += piece
        if len(pending) >= MB or not piece:  # The stream ends with an empty piece.
            await asyncio.to_thread(file.write, pending)
            pending.clear()


async def _receive_form(request: Request, file: IO[bytes]) -> None:
    receive = limited_receive(
        request, "file", configured_limits().max_upload_bytes, _MULTIPART_FRAMING_BYTES
    )
    async with Request(request.scope, receive).form(max_files=2, max_fields=16) as form:
        parts = [part for _, part in form.multi_items()]
        if len(parts) != 1 or not isinstance(parts[0], UploadFile):
            message = "A form must hold one file and nothing else. Options go in the query."
            raise InvalidInput("invalid_form", message)
        await asyncio.to_thread(shutil.copyfileobj, parts[0].file, file, MB)


@router.post(
    "/v1/datasets",
    summary="Upload a data set",
    status_code=201,
    response_model=StoredDataset,
    responses=problems(400, 413),
    openapi_extra={"requestBody": _UPLOAD_BODY},
)
async def upload_dataset(request: Request, options: Annotated[ReadOptions, Query()]) -> Response:
    """The format is told from the content. `parsed_as` says how the file was read."""
    await asyncio.to_thread(datasets.require_room, 0)
    is_form = media_type_of(request) == "multipart/form-data"
    with NamedTemporaryFile(prefix="sepset-upload-") as file:
        await (_receive_form if is_form else _receive_raw)(request, file)
        file.flush()
        call = Ingestion(owner=owner_of(request), path=pathlib.Path(file.name), options=options)
        seconds = service_settings().max_parse_seconds
        async with _readers:
            reply = await request.state.isolation.run(call, seconds=seconds)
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
