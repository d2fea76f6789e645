"""The cores and memory that this process may use, which in a container are not the host's."""

import contextlib
import math
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, core_quota()))


def usable_memory(root: Path = Path("/")) -> int:
    limits = [*_values(root, "", "memory.max"), *_values(root, "memory", "memory.limit_in_bytes")]
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([installed, *(int(limit) for limit in limits if limit.isdigit())])


@cache
def core_quota(root: Path = Path("/")) -> float:
    """What `docker run --cpus` or a Kubernetes limit allows."""
    quotas = [
        *map(str.split, _values(root, "", "cpu.max")),
        *zip(*(_values(root, "cpu", f"cpu.cfs_{n}_us") for n in ("quota", "period")), strict=True),
    ]
    return min((int(a) / int(b) for a, b in quotas if a.isdigit()), default=math.inf)


def _values(root: Path, controller: str, name: str) -> Iterator[str]:
    """A setting of our control group and of those above it. Version 2 names no controller."""
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                group = Path(path.lstrip("/"))
                for folder in (group, *group.parents):
                    with contextlib.suppress(OSError):
                        file = root / "sys/fs/cgroup" / controller / folder / name
                        yield file.read_text().strip()
