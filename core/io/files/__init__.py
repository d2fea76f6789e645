"""Files as people save them, read into data sets."""

from pathlib import Path

from core.data.table import Dataset
from core.models.datasets import ParsedAs, ReadOptions
from core.runtime.limits import DEFAULT_LIMITS, Limits


def read_file(
    path: Path, options: ReadOptions, limits: Limits = DEFAULT_LIMITS
) -> tuple[Dataset, ParsedAs]:
    """Read a file of any supported format, which is told from its content."""
    # Imported here, because polars is slow to load and the stored format does not need it.
    from core.io.files.formats import read_any

    return read_any(path, options, limits)
