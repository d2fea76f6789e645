"""The data files of `sepset run`. This imports no kernel, so reading can begin before they load."""

import contextlib
import multiprocessing
import re
import signal
import sys
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path

from core.data.table import Dataset
from core.io.files import read_file
from core.models.datasets import ParsedAs, ReadOptions
from core.models.errors import InvalidInput
from core.runtime.limits import MB
from core.runtime.settings import configured_limits

# The id of FILE itself, when it is a data file.
THE_FILE = "FILE"
# A brace after any byte-order mark and white space. In UTF-16, every other byte of those is zero.
_OPENS_OBJECT = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*\{")
# For a larger file, handing the table over would cost more memory than the time is worth.
_READ_AHEAD_BYTES = 16 * MB


def holds_request(file: Path) -> bool:
    if not file.is_file():
        raise InvalidInput("not_a_file", f"{file} is not a regular file.")
    with file.open("rb") as stream:
        return bool(_OPENS_OBJECT.match(stream.read(1024))) or file.suffix.lower() == ".json"


@dataclass
class FileDatasets:
    """Data sets whose ids are paths, from the folder of `file`."""

    file: Path
    options: ReadOptions
    held: dict[str, Dataset] = field(default_factory=dict)
    # What reading them left out or changed.
    notes: list[str] = field(default_factory=list)
    _ahead: Connection | None = None

    def read_ahead(self) -> None:
        """Have another process load polars and read `file`, while this one loads numba."""
        is_small_table = (
            not holds_request(self.file) and self.file.stat().st_size < _READ_AHEAD_BYTES
        )
        # Once in use, polars does not survive a fork.
        if is_small_table and "polars" not in sys.modules:
            forking = multiprocessing.get_context("fork")
            ours, theirs = forking.Pipe(duplex=False)
            with theirs:
                forking.Process(target=self._send, args=(ours, theirs), daemon=True).start()
            self._ahead = ours

    def _send(self, unused: Connection, pipe: Connection) -> None:
        unused.close()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        # After a fault nothing is sent, and `load` meets the fault itself.
        with contextlib.suppress(Exception):
            pipe.send(self._read(THE_FILE))

    def _read(self, dataset_id: str) -> tuple[Dataset, ParsedAs]:
        if dataset_id == THE_FILE and self._ahead:
            with contextlib.suppress(EOFError):
                sent: tuple[Dataset, ParsedAs] = self._ahead.recv()
                return sent
        path = self.file if dataset_id == THE_FILE else self.file.parent / dataset_id
        return read_file(path, self.options, configured_limits())

    def load(self, dataset_id: str) -> Dataset:
        if dataset_id not in self.held:
            self.held[dataset_id], parsed = self._read(dataset_id)
            self.notes += parsed.notes
        return self.held[dataset_id]

    def save(self, dataset: Dataset) -> str:
        self.held["simulated"] = dataset
        return "simulated"
