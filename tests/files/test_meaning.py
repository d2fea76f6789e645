"""Awkward files through `sepset run`: each gives its author's graph, or advice that works."""

import json
import re

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from core.models.errors import InvalidInput
from service.cli import app
from tests.files.saving import case, read
from tests.in_process import api_client, work
from tests.service.support import Redis


def run(file, *options):
    arguments = ["run", str(file), *options, "--format", "json"]
    return json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)


def refusal(file, *options):
    with pytest.raises(InvalidInput) as caught:
        run(file, *options)
    return caught.value


def pairs(result):
    return {frozenset((edge["source"], edge["target"])) for edge in result["graph"]["edges"]}


def warned(result):
    return {warning["code"]: warning for warning in result["warnings"]}


@pytest.mark.parametrize(
    ("name", "nodes", "n"),
    [
        ("header-then-gaps.csv", "smokes,drinks,income", 122),
        ("lagged-first-rows.csv", "level_2_before,flow_2_before", 120),
        ("summer-last-row.csv", "season,rain,flood", 40),
        ("epoch-timestamp.csv", "cpu,queue,delay", 300),
        ("response-subheader.csv", "Do you cycle?,Do you walk?,Do you swim?", 150),
        ("qualtrics-three-headers.csv", "Progress,Q1,Q2,Q3", 150),
        ("odd-label-unused-column.csv", "parent,child", 60),
        ("one-hot.csv", "usage,bill,plan", 1000),
        ("untested-edges.csv", "yield,rain,slope", 8),
        ("weka.arff", "soil,water,light,height", 80),
    ],
)
def test_the_variables_and_the_cases(name, nodes, n):
    result = run(case(name))
    assert (result["graph"]["nodes"], result["sample"]["n"]) == (nodes.split(","), n)


def test_header_rows_are_joined_only_where_names_repeat():
    table, parsed = read(case("three-level-header.csv").read_bytes())
    assert (table.names[1:3], len(parsed.notes)) == (["web latency mean", "web requests sum"], 2)
    same_questions = case("qualtrics-three-headers.csv").read_text().replace("calm", "rested")
    assert read(same_questions)[0].names[3:] == ["Q1", "Q2", "Q3"]
    for saved in (same_questions.replace("\n", "\n\n"), same_questions.replace("\n", ",x\n")):
        assert read(saved)[0].values.shape[1] == 150
        assert read(saved)[0].names[3] == "Q1"


def test_the_command_says_how_it_read_the_file():
    outcome = CliRunner().invoke(app, ["run", str(case("response-subheader.csv"))])
    assert "Line 2, with 'Response', was read as part of the header." in outcome.stderr


def test_codes_are_missing_unless_kept():
    file = case("missing-code-999.csv")
    result = run(file)
    assert (pairs(result), "-999" in warned(result)["missing_codes"]["message"]) == (set(), True)
    kept = [f"--missing-values={name}=" for name in warned(result)["missing_codes"]["variables"]]
    assert run(file, *kept)["sample"]["missing_cells"] == 0


def test_a_stray_word_stops_only_a_run_that_asks_for_its_column():
    file, asked = case("odd-label-unused-column.csv"), "--variables=household,parent,child"
    assert "'20b', first in line 42" in warned(run(file))["columns_left_out"]["message"]
    assert refusal(file, asked).code == "not_a_number"
    assert len(run(file, asked, "--exclude=household")["graph"]["nodes"]) == 2
    for codes in ("household=20b", "20b"):
        assert len(run(file, asked, f"--missing-values={codes}")["graph"]["nodes"]) == 3
    assert run(file, "--clusters=household")["sample"]["n"] == 60


def test_spss_labels_and_levels_are_honoured():
    pytest.importorskip("pyreadstat")
    assert pairs(run(case("nominal-codes.sav"))) == {
        frozenset(("region", name)) for name in ("rent", "wage")
    }
    effect = case("nominal-codes.sav"), "--treatment=region", "--outcome=rent"
    assert refusal(*effect).code == "no_linear_effect"
    region = read(case("nominal-codes.sav").read_bytes())[0].columns[0]
    assert (len(region.labels), region.label(region.codes[1])) == (8, region.labels[1])


def test_stata_codes_with_labels_are_levels_or_missing(tmp_path):
    pyreadstat = pytest.importorskip("pyreadstat")
    frame = pl.DataFrame({"job": np.arange(80) % 8, "age": [*range(20, 96, 2)] * 2 + [98] * 4})
    labels = {"job": dict(enumerate("abcdefgh")), "age": {98: "Refused"}}
    pyreadstat.write_dta(frame, tmp_path / "data", variable_value_labels=labels)
    sample = run(tmp_path / "data")["sample"]
    assert (sample["types"]["job"], sample["missing_cells"]) == ("categorical", 4)


@pytest.mark.parametrize("options", [[], ["--method=boss"], ["--bootstrap=5"]])
def test_counts_give_exactly_the_result_of_their_rows(options, tmp_path):
    file = case("frequency-table.csv")
    frame = pl.read_csv(file)
    frame.drop("Freq")[np.repeat(np.arange(8), frame["Freq"])].write_csv(tmp_path / "rows.csv")
    results = run(file, "--counts=Freq", *options), run(tmp_path / "rows.csv", *options)
    counted, expanded = (re.sub(r'"seconds": [^,}]*', "", json.dumps(found)) for found in results)
    assert (counted, len(pairs(results[0]))) == (expanded, 2)


@pytest.mark.parametrize("options", [[], ["--weights=Freq"], ["--variables=rain,wet"]])
def test_a_frequency_table_needs_counts(options):
    error = refusal(case("frequency-table.csv"), *options)
    assert (error.code, "`counts` to 'Freq'" in error.message) == ("frequency_table", True)


def test_a_count_may_be_declared_a_measurement():
    found = run(case("frequency-table.csv"), "--set=input.types.Freq=continuous")
    assert found["sample"]["n"] == 8


def test_stacked_imputations_are_pooled():
    file = case("stacked-imputations.csv")
    error = refusal(file)
    assert (error.code, "`imputation` to '.imp'" in error.message) == ("stacked_imputations", True)
    result = run(file, "--imputation=.imp")
    cases = pl.read_csv(file)[".id"].n_unique()
    assert (result["graph"]["nodes"], result["sample"]["n"]) == (list("ABC"), cases)


def test_indicators_can_be_kept_or_named_by_their_category():
    file = case("one-hot.csv")
    assert "plan_a" in warned(run(file))["indicators_merged"]["variables"]
    for names in (["plan", "bill"], ["plan_a", "plan_b", "plan_c"]):
        assert run(file, "--variables", ",".join(names))["graph"]["nodes"] == names
    assert run(file, "--test=fisher_z")["graph"]["nodes"] == ["plan_b", "plan_c", "usage", "bill"]


def test_the_readers_options():
    assert run(case("weka.arff"), "--columns=water,light")["graph"]["nodes"] == ["water", "light"]
    assert refusal(case("summer-last-row.csv"), "--read-as=matrix").code == "incomplete_matrix"
    assert len(run(case("matrix-stars.csv"), "--n=400", "--exclude=pay")["graph"]["nodes"]) == 7


def test_the_options_over_http(tmp_path, configure):
    def result(client, name, query, **options):
        upload = client.post("/v1/datasets", params=query, content=case(name).read_bytes()).json()
        source = {"type": "dataset", "id": upload["id"], **options}
        job = client.post("/v1/discover", json={"input": source})
        work()
        return upload, client.get(job.headers["location"]).json()["result"]

    with Redis(tmp_path) as redis:
        configure(redis_url=redis.url)
        with api_client() as client:
            query = {"read_as": "rows", "columns": ["household", "child"]}
            codes = {"household": ["20b", 1]}
            upload, found = result(
                client, "odd-label-unused-column.csv", query, missing_values=codes
            )
            _, counted = result(client, "frequency-table.csv", {}, counts="Freq", exclude=["slip"])
    assert "'20b'" in upload["columns"][0]["problem"]
    assert (found["graph"]["nodes"], found["sample"]["missing_cells"]) == (query["columns"], 4)
    assert (counted["graph"]["nodes"], counted["sample"]["n"]) == (["rain", "wet"], 2028)


@pytest.mark.parametrize("rule", ["max_p", "majority", "conservative", "sepset"])
def test_untested_edges_are_flagged_and_make_no_collider(rule):
    options = "--variables=site,yield,rain,slope", f"--set=method.colliders={rule}"
    result = run(case("untested-edges.csv"), *options, "--set=input.types.site=categorical")
    untested = [edge for edge in result["graph"]["edges"] if edge["p_value"] is None]
    assert "site" in warned(result)["untested_edges"]["variables"]
    assert untested
    assert "collider" not in {edge["reason"] for edge in untested}


def test_a_cycle_is_a_conflict():
    result = run(case("cyclic-majority.csv"), "--alpha=0.05", "--set=method.colliders=majority")
    arrows = {
        (e["source"], e["target"]) for e in result["graph"]["edges"] if e["type"] == "directed"
    }
    cycle = next(found["variables"] for found in result["conflicts"] if found["code"] == "cycle")
    assert set(zip(cycle, cycle[1:] + cycle[:1], strict=True)) <= arrows


@pytest.mark.parametrize("method", ["boss", "ges"])
def test_a_copied_category_takes_no_edge_from_its_twin(method, tmp_path):
    random = np.random.default_rng(0)
    hub = random.integers(3, size=2000)
    children = {
        f"y{i}": np.where(random.random(2000) < 0.5, hub, random.integers(3, size=2000))
        for i in range(6)
    }
    columns = {"copy": (hub + 1) % 3, "another": (hub + 2) % 3} | children
    pl.DataFrame({name: np.array(list("pqr"))[v] for name, v in columns.items()}).write_csv(
        tmp_path / "x"
    )
    result = run(tmp_path / "x", f"--method={method}")
    assert pairs(result) == {frozenset(("another", name)) for name in ["copy", *children]}
    assert warned(result)["identical_categories"]["variables"] == ["another", "copy"]
