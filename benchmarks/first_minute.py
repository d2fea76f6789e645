"""How long a newcomer waits: the README's example on an empty kernel cache, and then on a full one.

Usage: python -m benchmarks.first_minute [serve] [run] [compile] [warm]. By default, all four.
Processor seconds are those of all our processes.
"""

import contextlib
import json
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

from tests.running import ROOT, Service, compile_kernels, sepset

EXAMPLE = ROOT / "examples" / "pisa.json"
TABLE = ROOT / "examples" / "simulated.csv"


def _command(*arguments: object, **settings: object) -> tuple[float, float]:
    """Wall and processor seconds."""

    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began, before = time.perf_counter(), used()
    sepset(*arguments, **settings).check_returncode()
    return time.perf_counter() - began, used() - before


def _processor_seconds(service: Service) -> float:
    total = 0.0
    for process in (service.process, *service.process.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def _say(label: str, wall: float, processor: float) -> None:
    print(f"{label}: {wall:.2f} s ({processor:.2f} s of processor)", flush=True)


def serve(folder: Path) -> None:
    began = time.perf_counter()
    with Service(folder, cache_dir=folder / "cache") as service:
        _say("First serve, until ready", time.perf_counter() - began, _processor_seconds(service))
        job_id, stages = service.submit("discover", json.loads(EXAMPLE.read_text())), set()
        while not (job := service.job(job_id, wait=1))["finished_at"]:
            stages.add(job["progress"]["stage"])
        assert job["status"] == "succeeded", job
        _say("until the answer", time.perf_counter() - began, _processor_seconds(service))
        print(f"stages seen: {', '.join(sorted(stages))}")


def run(folder: Path) -> None:
    _say("First sepset run", *_command("run", EXAMPLE, cache_dir=folder))


def compile_(folder: Path) -> None:
    _say("sepset compile", *_command("compile", cache_dir=folder))


def _milliseconds(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return (time.perf_counter() - began) * 1e3


def warm(folder: Path) -> None:
    compile_kernels()
    for file in (EXAMPLE, TABLE):
        runs = [_command("run", file) for _ in range(7)]
        _say(f"sepset run {file.name}", *map(statistics.median, zip(*runs, strict=True)))
    began, request = time.perf_counter(), json.loads(EXAMPLE.read_text())
    with Service(folder) as service:
        _say("serve, until ready", time.perf_counter() - began, _processor_seconds(service))
        print(f"First upload: {_milliseconds(partial(service.upload, TABLE.read_bytes())):.0f} ms")
        body = {"graph": service.result("discover", request)["graph"]}
        calls = {
            "Small job": partial(service.result, "discover", request),
            "Graph call": lambda: service.client.post(
                "/v1/graphs/independences", json=body
            ).raise_for_status(),
        }
        for label, call in calls.items():
            times = [_milliseconds(call) for _ in range(200)]
            print(f"{label}: median {statistics.median(times):.1f} ms, least {min(times):.1f}")


if __name__ == "__main__":
    parts = {"serve": serve, "run": run, "compile": compile_, "warm": warm}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as name:
            parts[part](Path(name))
