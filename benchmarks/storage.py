"""What syncing each write costs a small job, and what many data sets cost Redis and a start.

Usage: python -m benchmarks.storage [GIGABYTES], by default 20, written to the temporary folder.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import redis

from benchmarks.service import MB, SMALL_JOB, call, processor_seconds, resident, timed
from core.data.table import MatrixFile
from tests.running import Service, sepset
from workers.keys import KEYLESS_OWNER
from workers.store import datasets


def cost_of_syncing(service):
    with (service.data_dir / "trial").open("wb", buffering=0) as file:
        one = np.median([timed(lambda: (file.write(b"x"), os.fdatasync(file))) for _ in range(200)])
    seconds, used = {"always": [], "no": []}, {"always": 0, "no": 0}
    # The upload waits for the fork server, which is still loading.
    service.upload(b"a,b\n1,2\n3,4\n")
    with redis.Redis(unix_socket_path=str(service.data_dir / "redis.sock")) as store:
        for mode in ["no", "always"] * 4:
            store.config_set("appendfsync", mode)
            before = processor_seconds(service)
            seconds[mode] += call(service.port, SMALL_JOB, 50)
            used[mode] += processor_seconds(service) - before
    synced, unsynced = (np.median(seconds[mode]) * 1000 for mode in ("always", "no"))
    print(f"| One sync of this disk | {one * 1000:.2f} ms |")
    print(f"| A small job, with and without syncing | {synced:.1f} ms and {unsynced:.1f} ms |")
    synced, unsynced = (used[mode] / len(seconds[mode]) * 1000 for mode in ("always", "no"))
    print(f"| Its processor time | {synced:.1f} ms and {unsynced:.1f} ms |")


def store_matrices(service, gigabytes):
    """Through the store's own code, as an upload ends: reading so many files would take long."""
    os.environ["SEPSET_REDIS_URL"] = f"unix://{service.data_dir}/redis.sock"
    os.environ["SEPSET_STORAGE_URL"] = (service.data_dir / "files").as_uri()
    matrix = MatrixFile([f"X{i}" for i in range(4096)], (np.eye(4096) + 1) / 2, 1000)
    for _ in range(count := gigabytes * 2**30 // matrix.matrix.nbytes):
        datasets.save(KEYLESS_OWNER, matrix, None)
    stored = sum(path.stat().st_size for path in service.data_dir.glob("files/*/*"))
    print(f"| {count} data sets | {stored / MB / 1024:.1f} GB on the disk |")
    print(f"| Memory of Redis then | {resident(service, 'redis'):.0f} MB |")


def time_to_start(directory):
    began = time.perf_counter()
    with Service(directory):
        return time.perf_counter() - began


def main(gigabytes=20):
    sepset("compile").check_returncode()
    print("| Measure | Result |\n|---|---|")
    with tempfile.TemporaryDirectory() as name:
        empty = time_to_start(Path(name))
        with Service(Path(name)) as service:
            store_matrices(service, gigabytes)
        full = time_to_start(Path(name))
        print(f"| `sepset serve` until ready, empty and then | {empty:.1f} s and {full:.1f} s |")
    with tempfile.TemporaryDirectory() as name, Service(Path(name)) as service:
        cost_of_syncing(service)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
