"""Labels, and filtered lists of jobs."""

from itertools import product
from urllib.parse import quote

import pytest

from tests.in_process import api_client, work
from tests.service.support import Redis, problem
from tests.service.workloads import SMALL
from workers.store import jobs

LABEL = "Umsätze: daily? #1"
PATH = f"/v1/labels/{quote(LABEL)}"


@pytest.fixture
def client(tmp_path, configure):
    with Redis(tmp_path) as redis:
        configure(redis_url=redis.url, api_keys="ours,theirs")
        with api_client(headers={"Authorization": "Bearer ours"}) as opened:
            yield opened


def submit(client, label, kind="discover", request=SMALL):
    return client.post(f"/v1/{kind}", json=request | {"label": label}).json()["id"]


def test_a_label_names_its_newest_success(client):
    older, newer = submit(client, LABEL), submit(client, LABEL)
    problem(client.get(PATH), 404, "label_not_found")
    work()
    client.post(f"/v1/jobs/{submit(client, LABEL)}/cancel")
    submit(client, LABEL)
    job = client.get(PATH).json()
    assert (job["id"], job["label"]) == (newer, LABEL)
    query = {"format": "tetrad"}
    graph = client.get(f"{PATH}/graph", params=query).text
    assert "Graph Edges" in graph
    assert graph == client.get(f"/v1/jobs/{newer}/graph", params=query).text
    problem(client.get(PATH, headers={"Authorization": "Bearer theirs"}), 404, "label_not_found")
    client.delete(f"/v1/jobs/{newer}")
    assert client.get(PATH).json()["id"] == older


def test_every_filter_gives_full_pages_of_just_its_jobs(client, monkeypatch):
    monkeypatch.setattr(jobs, "_MOST_SCANNED", 2)
    for index in range(12):
        kind = "bootstrap" if index % 3 else "discover"
        job_id = submit(client, [None, "a"][index % 2], kind)
        if index % 5 < 2:
            client.post(f"/v1/jobs/{job_id}/cancel")
    everything = client.get("/v1/jobs").json()["items"]
    assert len(everything) == 12
    for values in product([None, "cancelled", "failed"], [None, "bootstrap"], [None, "a", "b"]):
        wanted = {k: v for k, v in zip(("status", "kind", "label"), values, strict=True) if v}
        query = wanted | {"limit": 2}
        page = client.get("/v1/jobs", params=query).json()
        found = page["items"]
        while cursor := page["next_cursor"]:
            assert len(page["items"]) == 2
            page = client.get("/v1/jobs", params=query | {"cursor": cursor}).json()
            found += page["items"]
        assert found == [job for job in everything if wanted.items() <= job.items()]


def test_slips_are_refused(client):
    for query in ("lable=a", "status=done", "kind=pc", "label="):
        problem(client.get(f"/v1/jobs?{query}"), 422, "invalid_request")
    for label in ("", "a/b", "..", "two\nlines"):
        refused = client.post("/v1/discover", json=SMALL | {"label": label})
        assert problem(refused, 422, "invalid_request")["errors"][0]["field"] == "label"
