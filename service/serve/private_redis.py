"""The Redis that `sepset serve` keeps in its data directory."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from core.runtime.limits import MB
from workers.store.room import Disk

# Linux allows 108 bytes in a socket's path, and macOS 104.
_LONGEST_SOCKET_PATH = 100
_CHECKSUM_BYTES = 8


@dataclass(frozen=True)
class PrivateRedis:
    program: str
    directory: Path
    socket: Path
    most_bytes: int

    @property
    def url(self) -> str:
        return f"unix://{quote(str(self.socket))}"

    def execute(self) -> None:
        """Become the Redis server."""
        for pattern in ("appendonlydir/*.incr.aof", "appendonly.aof"):
            for log in self.directory.glob(pattern):
                _repair_tail(log)
        options = {
            "port": 0,
            "unixsocket": self.socket,
            "unixsocketperm": 700,
            "dir": self.directory,
            "logfile": "redis.log",
            "loglevel": "warning",
            "maxmemory": self.most_bytes,
            "maxmemory-policy": "noeviction",
            "save": "",
            "appendonly": "yes",
            # Redis answers only once a write is on the disk.
            "appendfsync": "always",
            # Plain commands, unlike snapshots, are read by every version of Redis and Valkey.
            "aof-use-rdb-preamble": "no",
            "auto-aof-rewrite-min-size": Disk.under(self.directory).reserve,
        }
        arguments = [word for name, value in options.items() for word in (f"--{name}", str(value))]
        os.execv(self.program, [self.program, *arguments])


def _repair_tail(log: Path) -> None:
    """A power cut can leave zeros where a write had begun, and Redis will not start on them.

    That write was never acknowledged. Redis itself drops a last command that is cut short.
    """
    with log.open("r+b") as file:
        begins_with_snapshot = file.read(5) == b"REDIS"
        size = end = file.seek(0, os.SEEK_END)
        while end:
            start = file.seek(max(0, end - MB))
            kept = len(file.read(end - start).rstrip(b"\0"))
            end = start + kept
            if kept:
                break
        # Commands end in a newline, but a snapshot's checksum may end in zeros.
        if size - end > (_CHECKSUM_BYTES if begins_with_snapshot else 0):
            file.truncate(end)


@contextlib.contextmanager
def private_redis(program: str, directory: Path, most_bytes: int) -> Iterator[PrivateRedis]:
    socket = directory / "redis.sock"
    with contextlib.ExitStack() as stack:
        if len(bytes(socket)) > _LONGEST_SOCKET_PATH:
            elsewhere = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))
            socket = Path(elsewhere) / socket.name
        yield PrivateRedis(program, directory, socket, most_bytes)
