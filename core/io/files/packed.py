"""What Parquet and Arrow files say they unpack to."""

import re

import pyarrow
from pyarrow.parquet import read_metadata

# Arrow puts each buffer's unpacked length just before its Zstandard or LZ4 frame.
_FRAME = re.compile(rb"\x28\xb5\x2f\xfd|\x04\x22\x4d\x18")


def arrow_size(data: bytes) -> int:
    starts = (found.start() for found in _FRAME.finditer(data, 8) if found.start() % 8 == 0)
    sizes = (int.from_bytes(data[start - 8 : start], "little") for start in starts)
    # Among plain numbers the same four bytes turn up by chance, but not after a likely length.
    return sum(size for size in sizes if size < 2**48)


def parquet_size(data: bytes) -> int:
    """Raises ValueError if the footer is damaged."""
    try:
        footer = read_metadata(pyarrow.BufferReader(data))
        groups = map(footer.row_group, range(footer.num_row_groups))
        return sum(abs(group.total_byte_size) for group in groups)
    except (pyarrow.ArrowException, OSError) as error:
        raise ValueError("its footer cannot be read") from error
