"""Unpack a file, tell its format from its first bytes, and hand it to that format's reader."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from core.data.table import Dataset
from core.io.decoding import decode
from core.io.files.arff import is_arff, read_arff
from core.io.files.sizes import Readable, check_bytes, counted
from core.io.files.text import read_text
from core.io.files.workbook import read_workbook
from core.models.datasets import ParsedAs, ReadOptions
from core.models.errors import InvalidInput, quoted
from core.runtime.limits import Limits

_ZIP = b"PK\x03\x04"
# zipfile raises RuntimeError for a password or an unknown method.
_ARCHIVE_ERRORS = (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
_TYPED = {
    "parquet": re.compile(rb"PAR1[^\0]{0,995}\0"),
    "arrow": re.compile(rb"ARROW1\0|\xff\xff\xff\xff"),
    "npy": re.compile(rb"\x93NUMPY"),
    "spss": re.compile(rb"\$FL[23]"),
    # Before version 13: a release number, the byte order, then 1 and 0.
    "stata": re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00"),
}
_UNSUPPORTED = {
    re.compile(rb"\xd0\xcf\x11\xe0"): "an old or password-protected Excel workbook",
    re.compile(
        rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a"
    ): "an unsupported archive",
    re.compile(rb"\x1f\x8b"): "packed twice",
    re.compile(rb".{257}ustar", re.DOTALL): "a tar archive",
    re.compile(rb"RD[XA]\d\n|X\n\0\0"): "one of R's own data files",
    re.compile(rb"%PDF-"): "a PDF",
    re.compile(rb"\s*<(\?xml|!doctype|html|table)", re.IGNORECASE): "HTML or XML",
    re.compile(rb"\s*/knowledge"): "background knowledge",
    re.compile(rb'\s*(\[\s*)?\{\s*"|\s*\[\s*\['): "JSON",
}


Reader = Callable[[bytes, ReadOptions, Limits], tuple[Dataset, ParsedAs]]


def read_any(path: Path, options: ReadOptions, limits: Limits) -> tuple[Dataset, ParsedAs]:
    check_bytes(path.stat().st_size, limits)
    data, compression = path.read_bytes(), None
    try:
        if data.startswith(b"\x1f\x8b"):
            data, compression = _unpack(gzip.GzipFile(fileobj=io.BytesIO(data)), limits), "gzip"
        elif data.startswith(_ZIP) and not _is_workbook(data):
            data, compression = _only_member(data, limits), "zip"
        if read := _binary_reader(data):
            dataset, parsed = read(data, options, limits)
        else:
            # Rebound, so that a large file is held once.
            data, encoding = _as_utf8(data)
            dataset, parsed = (read_arff if is_arff(data) else read_text)(
                data, encoding, options, limits
            )
    except _ARCHIVE_ERRORS as error:
        message = f"The archive is damaged, cut short or locked: {error}."
        raise InvalidInput("unreadable_file", message) from error
    return dataset, parsed.model_copy(update={"compression": compression})


def _binary_reader(data: bytes) -> Reader | None:
    """None for text. A format that is known and not read is refused by name."""
    if data.startswith(_ZIP):
        return read_workbook
    kinds = [kind for kind, signature in _TYPED.items() if signature.match(data)]
    if kinds:
        # Imported here, so that no other format waits for pyarrow.
        from core.io.files.typed import READERS

        return READERS[kinds[0]]
    for signature, what in _UNSUPPORTED.items():
        if signature.match(data):
            raise _unsupported(what)
    return None


def _as_utf8(data: bytes) -> tuple[bytes, str]:
    """The text in UTF-8 with Unix line ends, and the encoding that it came in."""
    text, encoding = decode(data)
    if text.count("\0", 0, 1000) > min(len(text), 1000) / 4:
        raise _unsupported("binary, or UTF-16 without a byte-order mark")
    data = data.removeprefix(codecs.BOM_UTF8) if encoding == "utf-8" else text.encode()
    del text
    return (data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data), encoding


def _unsupported(what: str) -> InvalidInput:
    message = f"The file is {what}. Data must be a table, such as UTF-8 CSV, xlsx or Parquet."
    return InvalidInput("unsupported_format", message)


def _unpack(stream: Readable, limits: Limits) -> bytes:
    unpacked = io.BytesIO()
    unpacked.writelines(counted(stream, limits))
    return unpacked.getvalue()


def _is_workbook(data: bytes) -> bool:
    return "xl/workbook.xml" in zipfile.ZipFile(io.BytesIO(data)).namelist()


def _only_member(data: bytes, limits: Limits) -> bytes:
    archive = zipfile.ZipFile(io.BytesIO(data))
    # macOS adds a hidden companion for each file.
    names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.[^/]*$", name)]
    if len(names) != 1:
        message = f"A zip file must be an xlsx workbook or hold one file; this has {quoted(names)}."
        raise InvalidInput("unsupported_format", message)
    return _unpack(archive.open(names[0]), limits)
