"""Clients that stall, hang up or never read cost the API nothing that lasts."""

import contextlib
import json
import resource
import time
from pathlib import Path

import pytest

from tests.running import Service, eventually
from tests.service.hazards import MB, begin, half_sent
from tests.service.support import problem
from tests.service.workloads import ENDLESS, SMALL, large_result


@pytest.fixture(scope="module")
def brisk(tmp_path_factory):
    settings = {"client_timeout_seconds": 2, "max_graph_seconds": 600}
    with Service(tmp_path_factory.mktemp("brisk"), "--workers", 1, **settings) as running:
        yield running


def api_of(service):
    (api,) = service.parts("api")
    return api


def descriptors(service):
    """Those of files without a name."""
    links = (path.readlink() for path in Path(f"/proc/{api_of(service).pid}/fd").iterdir())
    with contextlib.suppress(OSError):
        return sum("sepset-scratch" in str(link) for link in links)


def is_closed(connection):
    with connection, contextlib.suppress(ConnectionResetError):
        while connection.recv(MB):
            pass
    return True


@pytest.mark.parametrize("path", ["/v1/discover", "/v1/datasets"])
def test_abandoned_bodies_leave_no_memory_and_no_file(brisk, path):
    before = api_of(brisk).memory_info().rss
    for _ in range(6):
        half_sent(brisk.port, path, 40).close()
    eventually(lambda: descriptors(brisk) == 0)
    assert api_of(brisk).memory_info().rss - before < 30 * MB


def test_bodies_past_the_limit_leave_no_memory(brisk):
    before = api_of(brisk).memory_info().rss
    for _ in range(3):
        refused = brisk.client.post("/v1/discover", content=(bytes(MB) for _ in range(65)))
        problem(refused, 413, "body_too_large")
    assert api_of(brisk).memory_info().rss - before < 30 * MB


def test_stalled_requests_are_dropped_and_a_long_poll_is_not(brisk):
    job_id = brisk.submit("discover", ENDLESS)
    stalled = [begin(brisk.port, text) for text in ("", "GET / HTTP/1.1\nHo")]
    stalled.append(half_sent(brisk.port, "/v1/datasets", 3))
    eventually(lambda: descriptors(brisk) == 1)
    # No crash could leave it behind.
    assert not list((brisk.data_dir / "sepset-scratch").iterdir())
    assert brisk.job(job_id, wait=4)["status"] == "running"
    brisk.client.delete(f"/v1/jobs/{job_id}")
    assert all(map(is_closed, stalled))
    eventually(lambda: descriptors(brisk) == 0)


def test_endless_headers_are_cut_off(brisk):
    with begin(brisk.port, "GET / HTTP/1.1\nX: ") as connection, pytest.raises(ConnectionError):
        connection.sendall(b"x" * 32 * MB)


def test_stalled_connections_give_way_when_files_run_short(tmp_path, monkeypatch):
    limit = f"import resource; resource.setrlimit({resource.RLIMIT_NOFILE}, (256, 256))"
    (tmp_path / "sitecustomize.py").write_text(limit)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Service(tmp_path, "--workers", 1, client_timeout_seconds=600) as service:
        stalled = [begin(service.port, "GET / HTTP/1.1\nHo") for _ in range(400)]
        assert service.result("discover", SMALL)
        assert is_closed(stalled[0])
        for connection in stalled:
            connection.close()


@pytest.mark.parametrize("tail", ["", "/events"])
def test_a_result_streams_and_a_client_that_never_reads_it_is_dropped(brisk, tail):
    job = brisk.job(brisk.submit("discover", large_result(400)), wait=60)
    size, api = len(json.dumps(job)), api_of(brisk)
    before = api.memory_info().rss
    head = f"GET /v1/jobs/{job['id']}{tail} HTTP/1.1\nHost: localhost\n\n"
    readers = [begin(brisk.port, head) for _ in range(20)]
    assert all(reader.recv(12) == b"HTTP/1.1 200" for reader in readers)
    assert api.memory_info().rss - before < 20 * size / 3
    ports = {reader.getsockname()[1] for reader in readers}
    eventually(lambda: not any(c.raddr and c.raddr[1] in ports for c in api.net_connections("tcp")))
    for reader in readers:
        reader.close()


def test_a_slow_reader_gets_the_whole_result(brisk):
    job = brisk.job(brisk.submit("discover", large_result(250)), wait=60)
    head = f"GET /v1/jobs/{job['id']} HTTP/1.1\nHost: localhost\nConnection: close\n\n"
    received = b""
    with begin(brisk.port, head) as reader:
        while piece := reader.recv(2**14):
            received += piece
            time.sleep(len(piece) / (MB / 2))
    assert json.loads(received.partition(b"\r\n\r\n")[2]) == job


def test_the_calls_of_a_client_that_hung_up_are_dropped(brisk):
    nodes = [f"X{i}" for i in range(4000)]
    edges = [{"source": nodes[i // 2], "target": nodes[i]} for i in range(1, 4000)]
    body = json.dumps({"graph": {"nodes": nodes, "edges": edges}, "format": "png"}).encode()
    head = f"POST /v1/graphs/export HTTP/1.1\nHost: localhost\nContent-Length: {len(body)}\n\n"
    callers = [begin(brisk.port, head, body) for _ in range(20)]
    eventually(lambda: brisk.parts("call"))
    for caller in callers:
        caller.close()
    hung_up = 'sepset_http_requests_total{route="/v1/graphs/export",status="499"}'
    eventually(lambda: f"{hung_up} 20" in brisk.client.get("/metrics").text)
    eventually(lambda: not brisk.parts("call"), 3)


def test_a_second_prefer_header_counts(brisk):
    headers = [("Prefer", "respond-async"), ("Prefer", "wait=60")]
    assert brisk.client.post("/v1/discover", json=SMALL, headers=headers).status_code == 200
