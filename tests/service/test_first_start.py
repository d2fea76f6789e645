"""A service whose kernels are not all compiled. The test plays the process that compiles one."""

import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numba
import pytest
from filelock import FileLock

from core.analysis.graph_operations import GRAPH_OPERATIONS
from core.graph.pdag.separation import _list_separations
from core.runtime.context import Context
from core.runtime.kernel_cache import CACHE_DIRECTORY, COMPLETE
from core.stats.gaussian.strength import _strengths
from tests.running import ROOT, Service, compile_kernels, eventually
from tests.service.support import undisturbed
from tests.service.workloads import SMALL, answer

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")


def withhold(kernel, cache):
    """Remove a kernel from the cache, and hold its lock."""
    for file in cache.rglob(f"*.{kernel.__name__}-*"):
        file.unlink()
    (signature,) = kernel.signatures
    return FileLock(cache / kernel._cache.lock_name(signature))


def test_waiting_for_a_kernel_shows_as_a_stage_and_counts_against_no_limit(tmp_path):
    compile_kernels()
    expected = undisturbed("discover", SMALL)
    question, listing = {"graph": expected["graph"]}, GRAPH_OPERATIONS["independences"]
    listed = listing.run(listing.request.model_validate(question), Context())
    cache = tmp_path / "cache" / CACHE_DIRECTORY.name
    shutil.copytree(CACHE_DIRECTORY, cache, ignore=shutil.ignore_patterns(COMPLETE))
    locks = [withhold(kernel, cache).acquire().lock for kernel in (_strengths, _list_separations)]
    limits = {"cache_dir": cache.parent, "lease_seconds": 2, "max_graph_seconds": 2}
    with Service(tmp_path, "--workers", 1, **limits) as service, ThreadPoolExecutor() as threads:
        # One gets the slot, and the other runs in the express lane.
        ids = [service.submit("discover", SMALL | {"timeout_seconds": 2}) for _ in range(2)]
        call = threads.submit(service.client.post, "/v1/graphs/independences", json=question)
        try:
            eventually(lambda: all(service.job(i)["progress"]["stage"] == "compiling" for i in ids))
            time.sleep(3)
            assert not call.done()
        finally:
            for lock in locks:
                lock.release()
        for job_id in ids:
            assert answer(service.job(job_id, wait=60)["result"]) == expected
        assert call.result().json() == listed.model_dump(mode="json")
        assert "sepset_units_lost_total 0" in service.client.get("/metrics").text
        eventually((cache / COMPLETE).exists, 120)
    assert '"stopped"' not in service.log.read_text()


def test_no_request_needs_a_kernel_that_the_warm_up_leaves_out():
    command = [sys.executable, "-m", "tests.core.late_kernels"]
    assert subprocess.check_output(command, cwd=ROOT, text=True) == ""
