import gzip

import pytest

from tests.cases import shared_file
from tests.running import eventually
from tests.service.support import problem
from tests.service.workloads import answer, chain_csv, on_dataset


def test_an_upload_is_described_listed_and_deleted(service):
    response = service.client.post("/v1/datasets", content=b"A;B\n1,5;x\n2,5;y\n;x\n")
    stored, address = response.json(), response.headers["location"]
    assert (response.status_code, stored["n_rows"]) == (201, 3)
    assert stored["columns"][0] == {
        "name": "A",
        "type": "continuous",
        "missing": 1,
        "labels": [],
        "problem": "There are under 4 values in 'A'.",
    }
    assert stored["parsed_as"]["decimal"] == ","
    assert service.client.get(address).json() == stored
    assert service.client.get("/v1/datasets").json()["items"][0] == stored
    assert service.client.delete(address).status_code == 204
    problem(service.client.get(address), 404, "dataset_not_found")
    problem(
        service.client.post("/v1/discover", json=on_dataset(stored["id"])), 404, "dataset_not_found"
    )


def test_raw_streamed_packed_and_form_uploads_agree(service):
    csv = chain_csv(rows=40_000)
    form = service.client.post("/v1/datasets", files={"file": ("data.csv", csv)})
    pieces = (csv[start : start + 70_000] for start in range(0, len(csv), 70_000))
    ids = [form.json()["id"], *map(service.upload, (csv, pieces, gzip.compress(csv, 1)))]
    first, *others = (answer(service.result("discover", on_dataset(id_))) for id_ in ids)
    assert first["sample"]["n"] == 40_000
    assert others == [first] * 3


def test_options_in_the_query_reach_the_reader(service):
    options = {"header": False, "missing_values": ["-9"]}
    stored = service.client.post("/v1/datasets", content=b"1,2\n3,-9\n", params=options).json()
    assert [column["missing"] for column in stored["columns"]] == [0, 1]
    refused = service.client.post("/v1/datasets", content=b"1,2\n", params={"delimeter": ";"})
    assert problem(refused, 422, "invalid_request")["errors"][0]["field"] == "delimeter"


@pytest.mark.parametrize("content", [b"", b"PAR1 cut short PAR1", b"\x1f\x8b\x08 not gzip"])
def test_an_unreadable_file_is_a_422(service, content):
    assert service.client.post("/v1/datasets", content=content).status_code == 422


def test_an_option_inside_a_form_is_refused_not_ignored(service):
    response = service.client.post("/v1/datasets", files={"f": chain_csv()}, data={"header": "0"})
    problem(response, 422, "invalid_form")


def test_using_a_data_set_puts_off_its_expiry(service):
    dataset_id = service.upload(chain_csv())
    before = service.client.get(f"/v1/datasets/{dataset_id}").json()["expires_at"]
    service.result("discover", on_dataset(dataset_id))
    assert service.client.get(f"/v1/datasets/{dataset_id}").json()["expires_at"] > before


def test_a_deleted_data_set_stays_for_the_job_that_needs_it(service, endless):
    first, _ = endless(), endless()
    dataset_id = service.upload(chain_csv())
    job_id = endless(**on_dataset(dataset_id), method={"name": "boss", "restarts": 1_000_000})
    stopped = f'"job_id": "{job_id}", "part": "whole", "outcome": "stopped"'
    eventually(lambda: stopped in service.log.read_text())
    assert service.client.delete(f"/v1/datasets/{dataset_id}").status_code == 204
    assert service.job(job_id)["status"] == "queued"
    service.client.delete(f"/v1/jobs/{first}")
    eventually(lambda: service.job(job_id)["progress"]["stage"] == "restarts")


def test_simulated_data_can_be_analysed(service):
    simulated = service.result("simulate", {"n_variables": 5, "n": 100})
    found = service.result("discover", on_dataset(simulated["dataset_id"]))
    assert found["graph"]["nodes"] == simulated["truth"]["nodes"]


def test_weighted_pisa_from_upload_to_graph(service):
    dataset_id = service.upload(shared_file("data/pisa_usa2022.csv").read_bytes())
    request = on_dataset(dataset_id, weights="W") | {"method": {"name": "pc", "test": "fisher_z"}}
    result = service.result("discover", request)
    assert (round(result["sample"]["n_eff"], 1), len(result["graph"]["edges"])) == (3480.7, 9)
