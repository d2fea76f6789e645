"""A private service that lasts as long as its client."""

import contextlib
import os
import re
import secrets
import select
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import weakref
from pathlib import Path
from typing import Any

from sepset._sync import Client
from sepset.errors import Unavailable

# The shell stops the service and removes its folder when its input gives a line or ends. The input
# also ends if Python is killed, as a notebook's kernel is when it restarts.
_KEEPER = """
folder=$1; shift
"$@" & service=$!
exec >&-
read -r _
kill $service; wait $service; rm -rf "$folder"
"""
_PATIENT_SECONDS = 15
# Settings of a shared service, which must not reach a private one.
_NOT_INHERITED = ("SEPSET_STORAGE_URL", "SEPSET_CORS_ORIGINS")


class LocalClient(Client):
    """A client that stops its service when it is closed. `url` and `key` let others in."""

    def __init__(self, command: str, **options: Any) -> None:
        self.key = secrets.token_hex(24)
        folder = Path(tempfile.mkdtemp(prefix="sepset-"))
        settings = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        serving = [command, "serve", "--port", "0", "--data-dir", str(folder / "data")]
        with (folder / "log").open("wb") as log:
            keeper = subprocess.Popen(
                ["/bin/sh", "-c", _KEEPER, "sepset.local", str(folder), *serving],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=settings | {"SEPSET_API_KEYS": self.key, "SEPSET_DRAIN_SECONDS": "0"},
                # Ctrl-C is for the job, not for the service.
                start_new_session=True,
            )
        self._stop = weakref.finalize(self, _stop, keeper, os.getpid())
        try:
            url = _address(keeper, folder / "log")
            super().__init__(url, key=self.key, **{"trust_env": False} | options)
        except BaseException:
            self._stop()
            raise

    def close(self) -> None:
        try:
            self._pictures.keep()
        finally:
            super().close()
            self._stop()


def _address(keeper: subprocess.Popen[bytes], log: Path) -> str:
    assert keeper.stdout
    if not select.select([keeper.stdout], [], [], _PATIENT_SECONDS)[0]:
        print("sepset is still starting.", file=sys.stderr)
    for line in keeper.stdout:
        if ready := re.search(rb"ready at (\S+)", line):
            return ready[1].decode()
    reason = log.read_text(errors="replace")[-2000:].strip()
    raise Unavailable("start_failed", f"The service did not start: {reason}")


def _stop(keeper: subprocess.Popen[bytes], owner: int) -> None:
    # A forked child inherits this duty, but the service is not its own.
    if os.getpid() == owner:
        with contextlib.suppress(BrokenPipeError):
            keeper.communicate(b"\n")


def local(command: str | os.PathLike[str] = "sepset", **options: Any) -> LocalClient:
    """Start a private service, with a key and a temporary folder of its own, and give its client.

    The command is looked for beside this Python and on PATH. Closing the client, or leaving Python,
    stops the service and removes what it stored. Options are those of `Client`.
    """
    folders = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    if not (found := shutil.which(os.fspath(command), path=folders)):
        message = (
            f"There is no command {os.fspath(command)!r}. Install the service, or give its path."
        )
        raise Unavailable("command_not_found", message)
    return LocalClient(found, **options)
