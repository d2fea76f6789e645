"""What syncing each write costs a small job, and what many data sets cost Redis and a start.

Usage: python -m benchmarks.storage [GIGABYTES], by default 20, written to the temporary folder.
"""

import io
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
import redis

from benchmarks.service import MB, SMALL_JOB, call, resident, timed
from tests.running import Service, sepset
from tests.service.workloads import chain_rows, on_dataset


def cost_of_syncing(service):
    with (service.data_dir / "trial").open("wb", buffering=0) as file:
        one = np.median([timed(lambda: (file.write(b"x"), os.fdatasync(file))) for _ in range(200)])
    seconds = {"always": [], "no": []}
    with redis.Redis(unix_socket_path=str(service.data_dir / "redis.sock")) as store:
        for mode in ["no", "always"] * 10:
            store.config_set("appendfsync", mode)
            seconds[mode] += call(service.port, SMALL_JOB, 50)
    synced, unsynced = (np.median(seconds[mode]) * 1000 for mode in ("always", "no"))
    print(f"| One sync of this disk | {one * 1000:.2f} ms |")
    print(f"| A small job, with and without syncing | {synced:.1f} ms and {unsynced:.1f} ms |")


def main(gigabytes=20):
    sepset("compile").check_returncode()
    cells, file = chain_rows(2**20, 16), io.BytesIO()
    pl.from_numpy(cells).write_ipc(file)
    print("| Measure | Result |\n|---|---|")
    with tempfile.TemporaryDirectory() as name:
        with Service(Path(name)) as service:
            cost_of_syncing(service)
            ids = [
                service.upload(file.getvalue()) for _ in range(gigabytes * 2**30 // cells.nbytes)
            ]
            stored = sum(path.stat().st_size for path in service.data_dir.glob("files/*/*"))
            print(f"| {len(ids)} data sets | {stored / MB / 1024:.1f} GB on the disk |")
            print(f"| Memory of Redis then | {resident(service, 'redis'):.0f} MB |")
        began = time.perf_counter()
        with Service(Path(name)) as service:
            print(f"| `sepset serve` until ready then | {time.perf_counter() - began:.1f} s |")
            assert service.result("discover", on_dataset(ids[0]))["sample"]["n"] == len(cells)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
