from typing import get_args

import pytest

from core.analysis.graph_operations import GRAPH_OPERATIONS
from core.models.graph_operations import ExportFormat
from core.runtime.context import Context
from tests.service.support import problem
from tests.service.workloads import ENDLESS, SMALL


@pytest.mark.parametrize("name", [name for name in GRAPH_OPERATIONS if name != "export"])
def test_each_operation_answers_its_example_as_it_does_in_process(service, name):
    operation = GRAPH_OPERATIONS[name]
    request = operation.request.model_json_schema()["examples"][0]
    expected = operation.run(operation.request.model_validate(request), Context())
    response = service.client.post(f"/v1/graphs/{name}", json=request)
    assert response.json() == expected.model_dump(mode="json")


@pytest.mark.parametrize("format_name", get_args(ExportFormat))
def test_a_jobs_graph_is_the_export_of_its_graph(service, format_name):
    job = service.job(service.submit("discover", SMALL), wait=60)
    from_job = service.client.get(f"/v1/jobs/{job['id']}/graph", params={"format": format_name})
    request = {"graph": job["result"]["graph"], "format": format_name}
    exported = service.client.post("/v1/graphs/export", json=request)
    assert (from_job.status_code, from_job.content) == (200, exported.content)
    assert "sandbox" in from_job.headers["content-security-policy"]


def test_which_chooses_among_a_results_graphs(service):
    job = service.job(service.submit("bootstrap", SMALL | {"threshold": 1}), wait=60)
    address = f"/v1/jobs/{job['id']}/graph"
    full, consensus, unknown = (
        service.client.get(address, params={"format": "node_link", "which": which})
        for which in ("graph", "consensus", "best")
    )
    assert len(consensus.json()["edges"]) < len(full.json()["edges"])
    assert unknown.status_code == 422


def test_a_job_without_a_result_has_no_graph(service):
    job_id = service.submit("discover", ENDLESS)
    service.client.post(f"/v1/jobs/{job_id}/cancel")
    problem(service.client.get(f"/v1/jobs/{job_id}/graph"), 409, "no_result")
