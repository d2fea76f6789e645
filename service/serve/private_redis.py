"""The Redis that `sepset serve` keeps in its data directory."""

import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from core.models.errors import SepsetError

# Linux allows 108 bytes in a socket's path, and macOS 104.
_LONGEST_SOCKET_PATH = 100
_INSTALLERS = {
    "apt-get": "sudo apt-get install redis-server",
    "brew": "brew install redis",
    "dnf": "sudo dnf install valkey",
}


def find_redis() -> str:
    program = shutil.which("valkey-server") or shutil.which("redis-server")
    if program:
        return program
    lines = [line for manager, line in _INSTALLERS.items() if shutil.which(manager)]
    usual = _INSTALLERS["brew" if sys.platform == "darwin" else "apt-get"]
    message = (
        "Neither redis-server nor valkey-server is on PATH. Install one with\n\n"
        f"    {lines[0] if lines else usual}\n\n"
        "or with: conda install -c conda-forge redis-server"
    )
    raise SepsetError("redis_missing", message)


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
            "rdbcompression": "no",
            "appendonly": "yes",
            # Under `everysec`, Redis holds writes back while a sync is slow, and a kill then loses
            # what it has acknowledged. Under `no` it always writes first, and `sync` does the rest.
            "appendfsync": "no",
            "auto-aof-rewrite-min-size": "256mb",
        }
        arguments = [word for name, value in options.items() for word in (f"--{name}", str(value))]
        os.execv(self.program, [self.program, *arguments])

    def sync(self) -> None:
        """Put what Redis has written on the disk itself."""
        for path in self.directory.rglob("*.aof"):
            with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
                os.fsync(file.fileno())


@contextlib.contextmanager
def private_redis(program: str, directory: Path, most_bytes: int) -> Iterator[PrivateRedis]:
    socket = directory / "redis.sock"
    with contextlib.ExitStack() as stack:
        if len(bytes(socket)) > _LONGEST_SOCKET_PATH:
            elsewhere = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))
            socket = Path(elsewhere) / socket.name
        yield PrivateRedis(program, directory, socket, most_bytes)
