"""Responses that may be large. However slowly a client reads, little is held in memory for it."""

import asyncio
import os
from collections.abc import AsyncIterator, Mapping, Sequence

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from core.models.errors import SepsetError
from service.api.access import owner_of
from service.api.bodies import Payload
from service.api.isolation import Call
from service.api.spool import LIGHT_BYTES, Spool
from service.settings import service_settings
from workers.store.blobs import Blob, Content, size_of

_SLICE_BYTES = 2**16


async def reply(
    owner: str,
    parts: Sequence[Content],
    status: int = 200,
    headers: Mapping[str, str] | None = None,
    media_type: str = "application/json",
) -> Response:
    """A response of the parts, one after another."""
    light = [part for part in parts if isinstance(part, bytes) and len(part) <= LIGHT_BYTES]
    if len(light) == len(parts):
        return Response(b"".join(light), status, headers, media_type)
    length = {"Content-Length": str(sum(map(size_of, parts)))}
    return StreamingResponse(
        await stream(owner, parts), status, {**(headers or {}), **length}, media_type
    )


async def respond_apart(
    request: Request, call: Call, body: Payload = b"", stem: str = "graph"
) -> Response:
    """The answer of a call in a process of its own. A file is named after `stem`."""
    owner, seconds = owner_of(request), service_settings().max_graph_seconds
    answer = await request.state.isolation.run(owner, call, body, seconds=seconds)
    naming = {"Content-Disposition": f'inline; filename="{stem}{answer.suffix}"'}
    headers = naming if answer.suffix else {}
    return await reply(owner, [answer.content], 200, headers, answer.media_type)


async def stream(owner: str, parts: Sequence[Content]) -> AsyncIterator[bytes]:
    """The parts in slices. A storage that is away raises here, while an error can still be sent."""
    sources = [_from_blob(p) if isinstance(p, Blob) else _from_memory(owner, p) for p in parts]
    firsts = [await anext(source, b"") for source in sources]

    async def slices() -> AsyncIterator[bytes]:
        for source in sources:
            piece = firsts.pop(0)
            while piece:
                for start in range(0, len(piece), _SLICE_BYTES):
                    yield piece[start : start + _SLICE_BYTES]
                piece = await anext(source, b"")

    return slices()


async def _from_blob(blob: Blob) -> AsyncIterator[bytes]:
    pieces = blob.pieces(LIGHT_BYTES)
    while piece := await asyncio.to_thread(next, pieces, b""):
        yield piece


async def _from_memory(owner: str, content: bytes) -> AsyncIterator[bytes]:
    if len(content) <= LIGHT_BYTES:
        yield content
        return
    starts = range(0, len(content), LIGHT_BYTES)
    with Spool(owner) as spool:
        try:
            for start in starts:
                await spool.add(content[start : start + LIGHT_BYTES])
            file = await spool.as_file()
        except SepsetError:  # Reads must work on a full disk.
            yield content
            return
        del content
        for start in starts:
            yield await asyncio.to_thread(os.pread, file.fileno(), LIGHT_BYTES, start)
