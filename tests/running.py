"""Real sepset processes on loopback, for tests and benchmarks."""

import contextlib
import functools
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil

ROOT = Path(__file__).parents[1]
SEPSET = [sys.executable, "-m", "service"]
# Long enough for a first start, which compiles the kernels.
START_SECONDS = 600


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=30):
    """Poll until `condition` gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while True:
        with contextlib.suppress(httpx.TransportError):
            if outcome := condition():
                return outcome
        assert time.monotonic() < deadline, f"not true within {seconds} s"
        time.sleep(0.03)


def environment(**settings):
    """Ours, with the caller's own settings replaced: `api_keys="k"` is SEPSET_API_KEYS."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("SEPSET_") or name == "SEPSET_CACHE_DIR"
    }
    return kept | {f"SEPSET_{name.upper()}": str(value) for name, value in settings.items()}


def sepset(*arguments, **settings):
    """Run a command to its end."""
    return subprocess.run(
        [*SEPSET, *map(str, arguments)],
        cwd=ROOT,
        env=environment(**settings),
        capture_output=True,
        text=True,
        timeout=START_SECONDS,
    )


@functools.cache
def compile_kernels():
    """Or a service would compile them in the background, and upset every timing."""
    sepset("compile").check_returncode()


class Command:
    """A command that runs until the `with` block ends."""

    def __init__(self, log, arguments, **settings):
        if "cache_dir" not in settings:
            compile_kernels()
        self.log = log
        with log.open("ab") as output:
            self.process = psutil.Popen(
                [str(argument) for argument in arguments],
                cwd=ROOT,
                env=environment(**settings),
                stdout=output,
                stderr=output,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        if self.process.poll() is None:
            self.process.terminate()
            try:
                self.process.wait(30)
            except psutil.TimeoutExpired:
                self.process.kill()
                raise

    def parts(self, name):
        """Its live descendants of one kind: redis, api, forkserver, worker or pool."""
        mark = {
            "redis": "-server",
            "worker": "MainProcess",
            "pool": "PoolWorker",
        }.get(name, f"sepset: {name}")
        found = []
        for child in self.process.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if mark in " ".join(child.cmdline()[:2]):
                    found.append(child)
        return found


class Service(Command):
    """`sepset serve`, or `sepset api`, with an HTTP client that sends the first key."""

    def __init__(self, directory, *arguments, command="serve", port=None, **settings):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.data_dir = directory / "data"
        if command == "serve":
            arguments = ("--data-dir", self.data_dir, *arguments)
        arguments = [*SEPSET, command, "--port", self.port, *arguments]
        super().__init__(directory / f"{command}-{self.port}.log", arguments, **settings)
        key = settings.get("api_keys", "").partition(",")[0]
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self.client = httpx.Client(base_url=self.url, headers=headers, timeout=90, trust_env=False)

    def __enter__(self):
        try:
            self.wait_for("/readyz")
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self):
        self.client.close()
        super().stop()

    def wait_for(self, path):
        def answers():
            assert self.process.poll() is None, self.log.read_text()
            return self.client.get(path).is_success

        eventually(answers, START_SECONDS)

    def submit(self, kind, request):
        """The id of a new job."""
        response = self.client.post(f"/v1/{kind}", json=request)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def job(self, job_id, wait=0):
        response = self.client.get(f"/v1/jobs/{job_id}", headers={"Prefer": f"wait={wait}"})
        assert response.status_code == 200, response.text
        return response.json()

    def result(self, kind, request):
        """Run an analysis that should succeed."""
        response = self.client.post(f"/v1/{kind}", json=request, headers={"Prefer": "wait=60"})
        assert response.status_code == 200, response.text
        assert response.json()["status"] == "succeeded", response.text
        return response.json()["result"]

    def upload(self, content, **options):
        """The id of a new data set."""
        response = self.client.post("/v1/datasets", content=content, params=options)
        assert response.status_code == 201, response.text
        return response.json()["id"]
