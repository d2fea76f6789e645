"""Where people run it: containers, proxies, and Redis servers of several kinds."""

import re
import subprocess
import sys

import httpx
import pytest
from redis import Redis as Client

from core.models.errors import SepsetError
from core.runtime.limits import Limits
from core.runtime.machine import core_quota, usable_memory
from service.serve.redis_program import find_redis
from service.settings import ServiceSettings
from tests.in_process import work
from tests.manual import blocks
from tests.running import ROOT, SEPSET, Command, Service, environment, eventually, free_port, sepset
from tests.service.hazards import Link, fail_over, program, small_disk
from tests.service.support import WAIT, Redis, problem
from tests.service.test_store import code_of, submit
from tests.service.workloads import SMALL, chain_csv, large_result
from workers.settings import StoreSettings
from workers.store import jobs, upkeep


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/pod/ours\n",
            "sys/fs/cgroup/pod/ours/cpu.max": "max 100000\n",
            "sys/fs/cgroup/pod/ours/memory.max": "max\n",
            "sys/fs/cgroup/pod/cpu.max": "150000 100000\n",
            "sys/fs/cgroup/pod/memory.max": "4096\n",
        },
        {
            "proc/self/cgroup": "4:memory:/docker/1\n2:cpu,cpuacct:/docker/1\n",
            "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "150000\n",
            "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
            "sys/fs/cgroup/memory/memory.limit_in_bytes": "4096\n",
        },
    ],
)
def test_a_containers_quotas_count(tmp_path, files):
    write(tmp_path, files)
    assert (core_quota(tmp_path), usable_memory(tmp_path)) == (1.5, 4096)


def test_compose_passes_every_setting_on():
    names = {*Limits.model_fields, *StoreSettings.model_fields, *ServiceSettings.model_fields}
    passed = re.findall(r"^ +SEPSET_(\w+):", (ROOT / "docker-compose.yml").read_text(), re.M)
    # Those two name folders of the host.
    assert {name.lower() for name in passed} == names - {"data_dir", "redis_dir"}


@pytest.mark.parametrize("is_complete", [True, False])
def test_kernels_run_with_a_read_only_cache(tmp_path, is_complete):
    (tmp_path / "one.py").write_text(
        "from core.runtime.jit import kernel\n"
        "from core.runtime.kernel_cache import CACHE_DIRECTORY, COMPLETE\n"
        "one = kernel(lambda: 1)\n"
        "print(one(), len(one.stats.cache_hits))\n"
        f"if {is_complete} and not one.stats.cache_hits: (CACHE_DIRECTORY / COMPLETE).touch()"
    )
    with small_disk(tmp_path / "cache", 8) as cache:
        variables = environment(cache_dir=cache) | {"PYTHONPATH": str(ROOT)}
        variables.pop("NUMBA_DISABLE_JIT", None)
        command = [sys.executable, tmp_path / "one.py"]
        subprocess.run(command, env=variables, check=True)
        subprocess.run(["mount", "-o", "remount,ro", cache], check=True)
        said = subprocess.check_output(command, env=variables, text=True)
    assert said.split() == ["1", str(int(is_complete))]


def test_a_missing_library_is_named(tmp_path, monkeypatch):
    write(tmp_path, {"pygraphviz.py": "raise ImportError('libXrender.so.1: cannot open')"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    refused = sepset("serve", "--port", 0, "--data-dir", tmp_path / "data")
    assert refused.returncode == 1
    assert "libXrender.so.1" in refused.stderr
    assert "Traceback" not in refused.stderr


def test_serve_takes_a_recent_server_of_the_kind_that_wrote_its_files(tmp_path, monkeypatch):
    def install(name, version):
        write(tmp_path, {name: f"#!/bin/sh\necho server v={version} bits=64"})
        (tmp_path / name).chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path))
    install("redis-server", "5.0.14")
    with pytest.raises(SepsetError, match=r"6\.0 or later"):
        find_redis(tmp_path)
    install("redis-server", "8.2.0")
    install("valkey-server", "9.1.0")
    for kind, magic in (("redis", "REDIS0012"), ("valkey", "VALKEY080")):
        write(tmp_path, {"appendonlydir/appendonly.aof.1.base.rdb": f"{magic}..{kind}-ver"})
        assert find_redis(tmp_path).endswith(f"{kind}-server")


def test_a_power_cut_and_anothers_celery_settings_do_serve_no_harm(tmp_path, monkeypatch):
    with Redis(tmp_path / "other") as other:
        for name in ("BROKER_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"):
            monkeypatch.setenv(f"CELERY_{name}", other.url)
        with Service(tmp_path, "--workers", 1) as first:
            job = first.job(first.submit("discover", SMALL), wait=60)
        assert other.client.info()["total_connections_received"] == 1
    (log,) = first.data_dir.glob("appendonlydir/*.incr.aof")
    log.write_bytes(log.read_bytes() + b"*3\r\n$3\r\nSE" + bytes(4096))
    with Service(tmp_path, "--workers", 1) as second:
        assert second.job(job["id"]) == job
        with Client(unix_socket_path=str(second.data_dir / "redis.sock")) as private:
            assert private.config_get("appendfsync") == {"appendfsync": "always"}


def test_the_store_works_on_redis_6(tmp_path, configure):
    with Redis(tmp_path, program=program("redis-server", "redis-6")) as redis:
        configure(redis_url=redis.url)
        assert code_of(jobs.get, "owner", "abc") == "job_not_found"
        job_id = submit(large_result(120))
        redis.client.config_set("maxmemory", 1)
        assert code_of(submit) == "store_full"
        work()
        assert jobs.get("owner", job_id).opened().separating_sets


def test_a_redis_user_without_info_is_told_so_and_the_advice_is_enough(tmp_path, configure):
    address = f"unix://{tmp_path}/r.sock"
    with Redis(tmp_path, "--unixsocket", tmp_path / "r.sock", url=address) as redis:
        rules = "on >se/cret ~sepset:* &sepset:* +@all -@dangerous"
        redis.client.execute_command("ACL", "SETUSER", "ours", *rules.split())
        redis.client.execute_command("ACL", "SETUSER", "default", "off")
        url = f"{address}?username=ours&password=se%2Fcret&db=3"
        configure(redis_url=url)
        assert code_of(upkeep.inspect_store) == code_of(submit) == "store_forbidden"
        redis.client.execute_command("ACL", "SETUSER", "ours", "+info")
        with Command(tmp_path / "w.log", [*SEPSET, "worker", "--concurrency", 1], redis_url=url):
            job_id = submit()
            eventually(lambda: jobs.get("owner", job_id).result, 90)


@pytest.mark.parametrize("old_primary", ["demoted", "frozen"])
def test_an_api_and_a_worker_follow_a_failover(tmp_path, old_primary):
    with (
        Redis(tmp_path / "old", "--repl-diskless-sync-delay", 0) as old,
        Redis(tmp_path / "new", "--replicaof", "127.0.0.1", old.port) as new,
        Link(old.port) as link,
    ):
        settings = {"redis_url": f"redis://127.0.0.1:{link.port}", "redis_timeout_seconds": 1}
        command = [*SEPSET, "worker", "--concurrency", 1]
        with (
            Command(tmp_path / "worker.log", command, **settings) as worker,
            Service(tmp_path, command="api", **settings) as api,
        ):
            before = api.job(api.submit("discover", SMALL), wait=60)
            fail_over(link, old, new)
            if old_primary == "frozen":
                old.process.suspend()
            try:
                job_id = eventually(
                    lambda: api.client.post("/v1/discover", json=SMALL).json().get("id")
                )
                eventually(lambda: api.client.get(f"/v1/jobs/{job_id}").json().get("result"), 60)
                eventually(lambda: new.client.pubsub_numsub("sepset:changes")[0][1])
            finally:
                old.process.resume()
            assert api.job(before["id"]) == before
            assert worker.process.poll() is None


def test_a_worker_that_fails_exits_with_an_error(tmp_path, monkeypatch):
    fault = "import workers.store.upkeep as u; u.sweep = None; import service.cli as c; c.main()"
    with Redis(tmp_path) as redis:
        command = [sys.executable, "-c", fault, "worker", "--concurrency", 1]
        with Command(tmp_path / "worker.log", command, redis_url=redis.url) as worker:
            assert worker.process.wait(120) == 1


def test_the_manuals_nginx_example_serves_it_under_a_prefix(service, tmp_path):
    port, (location,) = free_port(), blocks("operations.md", "nginx")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ access_log off;"
        + "".join(f"{kind}_temp_path {tmp_path}/{kind};" for kind in kinds)
        + f"server {{ listen 127.0.0.1:{port}; {location.replace('8000', str(service.port))} }} }}"
    )
    origin = f"http://127.0.0.1:{port}"
    with (
        Command(
            tmp_path / "log", [program("nginx"), "-e", "stderr", "-c", tmp_path / "nginx.conf"]
        ),
        httpx.Client(base_url=origin, headers={"Origin": origin}, trust_env=False) as client,
    ):
        client.timeout = 90
        page = eventually(lambda: client.get("/sepset/docs"))
        for address in re.findall(r"(?:src=|href=|url: )[\"']([^\"']+)", page.text):
            assert client.get(page.url.join(address)).is_success, address
        assert client.get("/sepset/openapi.json").json()["servers"] == [{"url": "/sepset"}]
        for made in (
            client.post("/sepset/v1/discover", json=SMALL),
            client.post("/sepset/v1/datasets", content=chain_csv(rows=40_000)),
        ):
            assert client.get(made.headers["location"], headers=WAIT).json()["id"]
        other_port = {"Origin": "http://127.0.0.1:1", "Sec-Fetch-Site": "same-site"}
        problem(client.get("/sepset/v1/jobs", headers=other_port), 403, "origin_not_allowed")


def test_the_fork_server_imports_nothing_from_the_working_folder(service):
    (server,) = service.parts("forkserver")
    assert server.environ()["PYTHONSAFEPATH"] == "1"
