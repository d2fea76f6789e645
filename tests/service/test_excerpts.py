"""Previews, the rows behind a pair, knowledge files, and the evidence that the dashboard shows."""

import numpy as np
import pytest

from tests.service.workloads import SMALL


def table(names, *columns, **options):
    rows = np.column_stack(columns).tolist()
    return {"type": "table", "columns": list(names), "rows": rows, **options}


def pair(service, source, **query):
    job = service.submit("discover", {"input": source})
    return service.client.get(f"/v1/jobs/{job}/pair", params=query)


def test_a_preview_has_the_cells_as_they_were_read(service):
    text = "day;dose;arm\n" + "".join(f"2024-01-0{i};{i},5;{'ab'[i % 2]}\n" for i in range(1, 9))
    upload = service.client.post("/v1/datasets?name=trial.csv", content=text.replace("2,5", "NA"))
    path = f"/v1/datasets/{upload.json()['id']}"
    assert service.client.get(path).json()["name"] == "trial.csv"
    assert service.client.get(f"{path}/preview?rows=2").json() == {
        "columns": ["day", "dose", "arm"],
        "rows": [["2024-01-01", 1.5, "b"], ["2024-01-02", None, "a"]],
    }
    assert service.client.get(f"{path}/preview?rows=1&first_column=2").json()["rows"] == [["b"]]


def test_a_pair_honours_codes_levels_conditions_and_lags(service):
    z, x, y = np.random.default_rng(0).standard_normal((3, 400))
    x, y = x + 2 * z, y + 2 * z
    x[:5] = -7
    source = table("zxyg", z, x, y, 3 + (z > 0), missing_values={"x": [-7]})
    plain = pair(service, source, x="x", y="y").json()
    assert (plain["n"], plain["x"]["values"]) == (395, x[5:].tolist())
    held = pair(service, source, x="x", y="y", given=["z", "g"], limit=300).json()
    assert (held["given"], len(held["y"]["values"])) == (["z", "g"], 300)
    assert abs(np.corrcoef(held["x"]["values"], held["y"]["values"])[0, 1]) < 0.15
    levels = pair(service, source, x="g", y="y", given="z").json()
    assert (levels["x"]["levels"], levels["given"]) == (["3", "4"], [])

    lagged = pair(service, table("zy", z, y, time={}), x="z", y="z", lag=2).json()
    assert lagged["x"]["name"] == "z[t-2]"
    assert lagged["x"]["values"][2:] == pytest.approx(lagged["y"]["values"][:-2])
    assert pair(service, table("zy", z, y, time={}), x="z", y="y").json()["n"] == 400
    assert pair(service, source, x="x", y="w").json()["code"] == "unknown_variables"
    assert pair(service, SMALL["input"], x="A", y="B").json()["code"] == "no_rows"


def test_a_knowledge_file_is_read_or_its_fault_is_placed(service):
    read = service.client.post("/v1/knowledge", content="addtemporal\n1* a b\n2 c\n").json()
    assert (read["tiers"], read["forbid_within_tiers"]) == ([["a", "b"], ["c"]], [0])
    refused = service.client.post("/v1/knowledge", content="requiredirect\na\n")
    assert refused.status_code == 422
    assert "Line 2" in refused.json()["detail"]


@pytest.mark.parametrize(
    ("rule", "counts"), [("max_p", [2, 0]), ("majority", [2, 0]), ("sepset", [None, None])]
)
def test_a_collider_carries_the_tests_that_showed_it(service, rule, counts):
    matrix = [[1, 0, 0.5], [0, 1, 0.5], [0.5, 0.5, 1]]
    source = {"type": "correlation", "variables": list("ABC"), "matrix": matrix, "n": 100}
    method = {"name": "pc", "colliders": rule}
    found = service.result(
        "discover", {"input": source, "method": method, "include": ["colliders"]}
    )
    (collider,) = found["colliders"]
    assert [collider[key] for key in ("x", "middle", "y")] == ["A", "C", "B"]
    assert [collider["sets_without"], collider["sets_with"]] == counts
    # Given C the correlation is -1/3, and Fisher's z is atanh(1/3) sqrt(96).
    p_values = [None, None] if rule == "sepset" else pytest.approx([1, 6.845e-4], rel=1e-3)
    assert [collider["p_without"], collider["p_with"]] == p_values


def test_equal_graphs_have_equal_bics_whatever_test_found_them(service):
    a, b, c = np.random.default_rng(0).standard_normal((3, 500))
    methods = [{"name": "pc", "test": "spearman"}, {"name": "ges", "score": "gaussian"}]
    request = {"input": table("abc", a, b, a + b + c), "methods": methods}
    compared = service.result("compare", request)
    assert compared["agreement"]["disagreements"] == []
    first, second = (result["stats"]["bic"] for result in compared["results"])
    assert first == pytest.approx(second)


def test_a_study_that_is_too_dense_says_what_to_lower(service):
    request = {"simulation": {"n_variables": 100, "n": 200}, "replications": 1}
    job = service.job(service.submit("monte-carlo", request), wait=60)
    assert "Lower the edge probability" in job["error"]["detail"]


def test_a_picture_marks_the_variables_of_an_effect(service):
    graph = {"nodes": list("xyz"), "edges": [{"source": "x", "target": "y"}]}
    roles = {"x": "treatment", "y": "outcome", "z": "adjusted"}
    request = {"graph": graph, "format": "svg", "roles": roles}
    picture = service.client.post("/v1/graphs/export", json=request).text
    assert picture.count("#ffdf70") == 1
    assert "Treatment: x" in picture
