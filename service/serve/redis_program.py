"""Which of the Redis servers on PATH `sepset serve` runs."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from core.models.errors import SepsetError
from workers.versions import LEAST_REDIS, is_recent

_INSTALLERS = {
    "apt-get": "sudo apt-get install redis-server",
    "brew": "brew install redis",
    "dnf": "sudo dnf install valkey",
}


def find_redis(directory: Path | None = None) -> str:
    """One that is recent enough, and if possible of the kind that wrote in `directory`."""
    names = ["redis-server", "valkey-server"]
    if directory and _is_valkeys(directory):
        names.reverse()
    for name in names:
        for folder in os.get_exec_path():
            if (program := shutil.which(name, path=folder)) and is_recent(_version_of(program)):
                return program
    lines = [line for manager, line in _INSTALLERS.items() if shutil.which(manager)]
    message = (
        f"Neither redis-server ({LEAST_REDIS} or later) nor valkey-server is on PATH. "
        f"Install one with\n\n    {lines[0] if lines else _INSTALLERS['apt-get']}\n\n"
        "or with: conda install -c conda-forge redis-server"
    )
    raise SepsetError("redis_missing", message)


def _version_of(program: str) -> str:
    said = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    found = re.search(r"v=([\d.]+)", said)
    return found[1] if found else "0"


def _is_valkeys(directory: Path) -> bool:
    """Redis 8 and Valkey 9 cannot read each other's snapshots, which name their writer."""
    for snapshot in directory.glob("appendonlydir/*.rdb"):
        with snapshot.open("rb") as file:
            return b"valkey-ver" in file.read(64)
    return False
