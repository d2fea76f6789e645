"""Latency, throughput, fairness and memory of `sepset serve` with default settings.

Usage: python -m benchmarks.service [JOBS]. JOBS, 50,000 by default, is the length of the long run.
The load comes from this process, on the same machine, over loopback.
"""

import http.client
import io
import json
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import redis

from benchmarks.memory import descendants_megabytes
from tests.running import ROOT, Service, eventually, sepset
from tests.service.workloads import ENDLESS, SMALL, chain_csv, on_dataset

MB = 2**20
CLIENTS = 8
SMALL_JOB = ("POST", "/v1/discover", json.dumps(SMALL).encode(), {"Prefer": "wait=60"})


def timed(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def call(port, request, times):
    """Seconds for each of `times` calls. http.client takes less from the service than httpx."""
    connection = http.client.HTTPConnection("127.0.0.1", port)

    def once():
        connection.request(*request)
        response = connection.getresponse()
        assert response.status == 200, response.read()
        assert b'"error":null' in response.read()

    try:
        return [timed(once) for _ in range(times)]
    finally:
        connection.close()


def rate(port, request, count):
    with ThreadPoolExecutor(CLIENTS) as pool:
        each = [count // CLIENTS] * CLIENTS
        return sum(each) / timed(lambda: list(pool.map(lambda n: call(port, request, n), each)))


def resident(service, *parts):
    return sum(p.memory_info().rss for part in parts for p in service.parts(part)) / MB


def processor_seconds(service):
    """What its processes have used so far. Other load changes this far less than the clock."""
    processes = [service.process, *service.process.children(recursive=True)]
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def commands():
    for label, arguments in [
        ("`sepset --help`", ["--help"]),
        ("`sepset run examples/pisa.json`", ["run", ROOT / "examples" / "pisa.json"]),
    ]:
        seconds = [timed(lambda a=arguments: sepset(*a).check_returncode()) for _ in range(5)]
        yield label, f"{np.median(seconds):.2f} s"


def latency(service):
    median, slowest = np.percentile(call(service.port, SMALL_JOB, 500), [50, 99]) * 1000
    yield "A small job, POST to result", f"median {median:.1f} ms, 99th percentile {slowest:.1f} ms"
    poll = ("GET", f"/v1/jobs/{service.submit('discover', SMALL)}")
    yield f"Polls, from {CLIENTS} clients", f"{rate(service.port, poll, 8000):,.0f} a second"


def long_run(service, jobs):
    rate(service.port, SMALL_JOB, 1000)
    before = resident(service, "api"), resident(service, "worker", "pool")
    yield (
        f"Small jobs, from {CLIENTS} clients",
        f"{rate(service.port, SMALL_JOB, jobs):.0f} a second",
    )
    after = resident(service, "api"), resident(service, "worker", "pool")
    for part, first, last in zip(("API", "worker's processes"), before, after, strict=True):
        yield f"Memory of the {part} over {jobs:,} jobs", f"{first:.0f} MB, then {last:.0f} MB"


def fairness(service):
    for label, kind, request, count in [
        ("20 endless jobs", "discover", ENDLESS, 20),
        ("a 10,000-resample bootstrap", "bootstrap", ENDLESS | {"resamples": 10_000}, 1),
    ]:
        hogs = [service.submit(kind, request) for _ in range(count)]
        slowest = max(call(service.port, SMALL_JOB, 50))
        for job_id in hogs:
            service.client.delete(f"/v1/jobs/{job_id}")
        yield f"The slowest of 50 small jobs behind {label}", f"{slowest:.2f} s"
        time.sleep(1)


def waiting(service):
    """250 long polls and 250 event streams on one endless job, which is then cancelled."""
    job_id = service.submit("discover", ENDLESS)
    waiters = [http.client.HTTPConnection("127.0.0.1", service.port) for _ in range(500)]
    for index, waiter in enumerate(waiters):
        path = f"/v1/jobs/{job_id}{'/events' if index % 2 else ''}"
        waiter.request("GET", path, headers={"Prefer": "wait=60"})
    time.sleep(2)
    with redis.Redis(unix_socket_path=str(service.data_dir / "redis.sock")) as store:
        connections = store.info("clients")["connected_clients"]
    median = np.median(call(service.port, SMALL_JOB, 50)) * 1000
    yield (
        "With 500 long polls and event streams open",
        f"{connections} Redis connections; a small job takes {median:.0f} ms",
    )
    began = time.perf_counter()
    service.client.post(f"/v1/jobs/{job_id}/cancel")
    stopped = f'"job_id": "{job_id}", "part": "whole", "outcome": "stopped"'
    eventually(lambda: stopped in service.log.read_text())
    yield "From cancel until the kernel has stopped", f"{time.perf_counter() - began:.2f} s"
    for waiter in waiters:
        assert b'"status":"cancelled"' in waiter.getresponse().read()
        waiter.close()


def categories_csv(labels, columns=50, size=100 * MB):
    """Each column copies the one before it in half of the rows."""
    rng, rows = (
        np.random.default_rng(0),
        size // columns // (round(np.mean([*map(len, labels)])) + 1),
    )
    codes = rng.integers(len(labels), size=(columns, rows), dtype=np.uint8)
    for j in range(1, columns):
        np.copyto(codes[j], codes[j - 1], where=rng.random(rows) < 0.5)
    texts = pl.Series(labels)
    pl.DataFrame({f"X{j}": texts.gather(own) for j, own in enumerate(codes)}).write_csv(
        file := io.BytesIO()
    )
    return file.getvalue()


def large_uploads(service):
    yield from large_upload(service, "decimal numbers", chain_csv(rows=220_000, columns=50))
    yield from large_upload(service, "one-digit categories", categories_csv([*"123"]))
    yield from large_upload(service, "words", categories_csv(["yes", "no", "maybe"]))


def large_upload(service, content, csv):
    def to_graph():
        service.result("discover", on_dataset(service.upload(csv)))

    idle = peak = descendants_megabytes()
    label = f"{len(csv) / MB:.0f} MB of CSV in {content}, from upload to graph"
    yield label, f"{timed(to_graph):.1f} s"
    slowest = 0
    with ThreadPoolExecutor(1) as pool:
        upload = pool.submit(to_graph)
        while not upload.done():
            peak, slowest = (
                max(peak, descendants_megabytes()),
                max(slowest, *call(service.port, SMALL_JOB, 1)),
            )
        upload.result()
    yield "Its extra memory, Redis included", f"{peak - idle:.0f} MB"
    yield "The slowest small job meanwhile", f"{slowest:.2f} s"


def main(jobs=50_000):
    def show(rows):
        for label, figure in rows:
            print(f"| {label} | {figure} |", flush=True)

    sepset("compile").check_returncode()
    print("| Measure | Result |\n|---|---|")
    show(commands())
    with tempfile.TemporaryDirectory() as directory:
        began = time.perf_counter()
        with Service(Path(directory)) as service:
            show([("`sepset serve` until ready", f"{time.perf_counter() - began:.1f} s")])
            for measure in (latency, fairness, waiting, large_uploads):
                show(measure(service))
            show(long_run(service, jobs))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
