"""Real things to go wrong with: a small disk, a slow or moving link, an S3 server, bad clients."""

import contextlib
import errno
import os
import shutil
import socket
import subprocess
import threading
import time

import httpx
import pytest

from tests.running import ROOT, Command, eventually, free_port

MB = 2**20


def program(name, tools=""):
    """From PATH, or from the folder of `tools` in which .ci/run installs it."""
    folders = [str(ROOT / ".tools" / tools / "bin")] if tools else os.get_exec_path()
    return shutil.which(name, path=os.pathsep.join(folders)) or pytest.skip(f"needs {name}")


@contextlib.contextmanager
def small_disk(folder, megabytes):
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "small", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    """Take every free byte of a `small_disk`. Answers the file that holds them."""
    assert disk.is_mount()
    with (disk / "filler").open("ab", buffering=0) as file:
        try:
            while True:
                file.write(bytes(MB))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
    return disk / "filler"


class Link:
    """A port on loopback that leads to another. A new `target` applies to new connections."""

    def __init__(self, target, bytes_a_second=None):
        self.target, self._rate = target, bytes_a_second
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                threading.Thread(target=self._join, args=(near,), daemon=True).start()

    def _join(self, near):
        address = ("127.0.0.1", self.target)
        with near, contextlib.suppress(OSError), socket.create_connection(address) as far:
            threading.Thread(target=self._carry, args=(far, near), daemon=True).start()
            self._carry(near, far)

    def _carry(self, source, sink):
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while piece := source.recv(2**16):
                time.sleep(len(piece) / self._rate if self._rate else 0)
                sink.sendall(piece)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


def fail_over(link, old, new):
    """Promote the replica, and demote the primary, which keeps its connections."""
    assert old.client.execute_command("WAIT", 1, 20_000) == 1
    old.client.execute_command("REPLICAOF", "127.0.0.1", new.port)
    new.client.execute_command("REPLICAOF", "NO", "ONE")
    link.target = new.port


class S3(Command):
    """MinIO on loopback, with one bucket. `variables` are what a client needs to reach it."""

    def __init__(self, directory):
        self.bucket, port = directory / "s3" / "bucket", free_port()
        self.bucket.mkdir(parents=True)
        user, password, endpoint = "test-user", "test-password", f"http://127.0.0.1:{port}"
        self.variables = {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ALLOW_HTTP": "true",
            "AWS_ACCESS_KEY_ID": user,
            "AWS_SECRET_ACCESS_KEY": password,
            "AWS_REGION": "us-east-1",
        }
        quiet = ["MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off"]
        login = [f"MINIO_ROOT_USER={user}", f"MINIO_ROOT_PASSWORD={password}", f"HOME={directory}"]
        server = [program("minio", "s3"), "server", "--quiet", "--address", f"127.0.0.1:{port}"]
        super().__init__(directory / "s3.log", ["env", *quiet, *login, *server, self.bucket.parent])
        try:
            ready = f"{endpoint}/minio/health/cluster"
            eventually(lambda: httpx.get(ready, trust_env=False).is_success, 60)
        except BaseException:
            self.stop()
            raise


def begin(port, text, body=b""):
    """A connection on which this much has been sent, and which reads little at a time."""
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**14)
    connection.settimeout(30)
    connection.connect(("127.0.0.1", port))
    connection.sendall(text.replace("\n", "\r\n").encode())
    connection.sendall(body)
    return connection


def half_sent(port, path, megabytes):
    """A POST that lacks the last megabyte of its body."""
    head = f"POST {path} HTTP/1.1\nHost: localhost\nContent-Length: {megabytes * MB}\n\n"
    return begin(port, head, b" " * ((megabytes - 1) * MB))
