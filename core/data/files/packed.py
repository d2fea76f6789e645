"""What Parquet and Arrow files say they unpack to. polars unpacks before it tells."""

import io
import re
from typing import Any

# Arrow puts each buffer's unpacked length just before its Zstandard or LZ4 frame.
_FRAME = re.compile(rb"\x28\xb5\x2f\xfd|\x04\x22\x4d\x18")
# Thrift's compact types, and the fields of Parquet's footer that are needed.
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _, _STRUCT = range(1, 13)
_ROW_GROUPS, _TOTAL_BYTE_SIZE = 4, 2


def arrow_size(data: bytes) -> int:
    starts = (found.start() for found in _FRAME.finditer(data, 8) if found.start() % 8 == 0)
    sizes = (int.from_bytes(data[start - 8 : start], "little") for start in starts)
    # Among plain numbers the same four bytes turn up by chance, but not after a likely length.
    return sum(size for size in sizes if size < 2**48)


def parquet_size(data: bytes) -> int:
    """Raises ValueError if the footer is damaged."""
    length = int.from_bytes(data[-8:-4], "little")
    try:
        footer = _thrift(io.BytesIO(data[-8 - length : -8]), _STRUCT)
        return sum(group[_TOTAL_BYTE_SIZE] // 2 for group in footer[_ROW_GROUPS])
    except (LookupError, TypeError, RecursionError, OverflowError) as error:
        raise ValueError("its footer cannot be read") from error


def _thrift(stream: io.BytesIO, kind: int) -> Any:
    """Structs become dictionaries by field number. Integers stay zigzagged: n is 2n."""
    if kind in (_I16, _I32, _I64):
        return _varint(stream)
    if kind in (_TRUE, _FALSE, _BYTE):
        return stream.read(1)[0]
    if kind in (_DOUBLE, _BINARY):
        return stream.read(8 if kind == _DOUBLE else _varint(stream))
    if kind in (_LIST, _SET):
        size, kind = divmod(stream.read(1)[0], 16)
        items = range(_varint(stream) if size == 15 else size)
        if len(items) > len(stream.getvalue()) - stream.tell():
            raise IndexError
        return [_thrift(stream, kind) for _ in items]
    if kind != _STRUCT:
        raise TypeError
    fields, number = {}, 0
    while header := stream.read(1)[0]:
        step, kind = divmod(header, 16)
        number = number + step if step else _varint(stream) // 2
        fields[number] = kind == _TRUE if kind in (_TRUE, _FALSE) else _thrift(stream, kind)
    return fields


def _varint(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte = stream.read(1)[0]
        value |= (byte & 127) << shift
        if byte < 128:
            return value
    raise OverflowError
