"""Time, contexts and the difference of graphs, through the API."""

import numpy as np

from tests.hidden.test_givens import SERIES
from tests.in_process import api_client, work
from tests.service.support import Redis


def test_a_lagged_pag_serves_later_jobs_and_a_report(tmp_path, configure):
    with Redis(tmp_path) as redis:
        configure(redis_url=redis.url)
        with api_client() as client:

            def finished(kind, **request):
                job = client.post(f"/v1/{kind}", json=request).headers["location"]
                work()
                return client.get(job).json()

            found = finished("discover", input=SERIES, method="boss_fci")
            effect = finished("effects", job=found["id"], treatment="x", outcome="w", lag=1)
            check = finished("check", job=found["id"])
            report = client.get(f"/v1/jobs/{found['id']}/report", params={"format": "md"}).text
            matrix = {
                "type": "correlation",
                "variables": [*"AB"],
                "matrix": [[1, 0], [0, 1]],
                "n": 9,
            }
            method = {"name": "pc", "orient": "asymmetry"}
            refusal = client.post("/v1/discover", json={"input": matrix, "method": method})
    assert effect["result"]["interval"][0] < 0.8 < effect["result"]["interval"][1]
    assert check["result"]["fits"]
    assert "| x | ↔ | y | 1 |" in " ".join(report.split())
    assert (refusal.status_code, refusal.json()["code"]) == (422, "needs_rows")


def test_a_lagged_result_is_stored_exported_and_compared(tmp_path, configure):
    values = np.random.default_rng(0).standard_normal((600, 2))
    values[1:, 1] += 0.8 * values[:-1, 0] + 2 * (np.arange(1, 600) >= 500)
    rows = [[*row, "incident" if t >= 500 else "normal"] for t, row in enumerate(values.tolist())]
    source = {"type": "table", "columns": ["load", "delay", "period"], "rows": rows}
    with Redis(tmp_path) as redis:
        configure(redis_url=redis.url)
        with api_client() as client:
            request = {"input": source | {"time": {}, "context": "period"}}
            job = client.post("/v1/discover", json=request).headers["location"]
            work()
            result = client.get(job).json()["result"]
            drawing = client.get(f"{job}/graph", params={"format": "svg"}).text
            graphs = {"before": {"nodes": ["load"], "edges": []}, "after": result["graph"]}
            changes = client.post("/v1/graphs/diff", json=graphs).json()
    assert [(s["variable"], s["contexts"]) for s in result["shifts"]] == [("delay", ["incident"])]
    assert [(e["source"], e["target"], e["lag"]) for e in changes["added"]] == [
        ("load", "delay", 1)
    ]
    assert changes["nodes_added"] == ["delay"]
    assert "lag 1" in drawing
