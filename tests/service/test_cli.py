import gzip
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from core.analysis.registry import ANALYSES
from core.models.errors import SepsetError
from service.cli import app
from service.cli.request import choose_analysis
from tests.running import ROOT, SEPSET, environment, sepset
from tests.service.support import undisturbed
from tests.service.workloads import ENDLESS, SMALL, answer, chain_csv

PISA = ROOT / "examples" / "pisa.json"


def run(*arguments):
    return CliRunner().invoke(app, ["run", *map(str, arguments)], catch_exceptions=False).stdout


def saved(directory, name, content):
    path = directory / name
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


@pytest.fixture
def csv(tmp_path):
    return saved(tmp_path, "chain.csv", chain_csv())


def test_help_loads_no_heavy_library():
    code = "import sys, service.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"numpy", "pydantic", "celery", "fastapi"} & set(loaded)


def test_a_request_gives_the_services_answer():
    assert answer(json.loads(run(PISA, "--format", "json"))) == undisturbed("discover", SMALL)


def test_the_table_has_a_line_for_each_edge_and_recommends_boss():
    text = run(PISA)
    assert sum(line.split()[1:2] in (["-->"], ["---"]) for line in text.splitlines()) == 9
    assert "--method boss" in text
    assert "--method boss" not in run(PISA, "--method", "boss")


def test_options_shape_the_request(csv, tmp_path):
    knowledge = saved(tmp_path, "knowledge.txt", b"/knowledge\naddtemporal\n1 X1\n2 X0 X2\n")
    options = "--variables X0,X1,X2 --bootstrap 20 --seed 3 --set method.colliders=majority"
    result = json.loads(run(csv, *options.split(), "--knowledge", knowledge, "--format", "json"))
    assert (result["resamples"], result["method"]["colliders"]) == (20, "majority")
    arrows = {(edge["source"], edge["target"]) for edge in result["graph"]["edges"]}
    assert arrows == {("X1", "X0"), ("X1", "X2")}


@pytest.mark.parametrize("kind", ANALYSES)
def test_each_analysis_is_told_from_its_fields_and_has_a_table(kind, tmp_path):
    request = ANALYSES[kind].request.model_json_schema()["examples"][0]
    assert choose_analysis(request, None).kind == kind
    assert run(saved(tmp_path, "request.json", request))[0] != "{"


def test_simulated_data_is_saved_and_read_by_a_request_beside_it(tmp_path):
    run(saved(tmp_path, "simulate.json", {"n": 50}), "--save-data", tmp_path / "data.csv")
    request = saved(tmp_path, "discover.json", {"input": {"type": "dataset", "id": "data.csv"}})
    assert json.loads(run(request, "--format", "json"))["sample"]["n"] == 50


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_request_is_read_however_it_was_saved(encoding, tmp_path):
    names = ["größe", *SMALL["input"]["variables"][1:]]
    text = json.dumps({"input": SMALL["input"] | {"variables": names}}, ensure_ascii=False)
    result = run(saved(tmp_path, "request.txt", text.encode(encoding)), "--format", "json")
    assert json.loads(result)["graph"]["nodes"] == names


def test_a_saved_result_gives_the_graph_for_an_effect(csv, tmp_path):
    knowledge = saved(tmp_path, "knowledge.json", {"tiers": [["X0"], ["X1"]]})
    search = "--method ges --penalty auto --format json"
    run(csv, *search.split(), "--knowledge", knowledge, "-o", tmp_path / "found.json")
    query = "--treatment X0 --outcome X1 --format json"
    effect = json.loads(run(csv, "--graph", tmp_path / "found.json", *query.split()))
    slope = np.polyfit(*np.loadtxt(csv, delimiter=",", skiprows=1, usecols=(0, 1)).T, 1)[0]
    assert effect["estimate"] == pytest.approx(slope)


def test_a_graph_is_exported_to_a_file(csv, tmp_path):
    run(csv, "--format", "png", "--output", tmp_path / "graph.png")
    assert (tmp_path / "graph.png").read_bytes().startswith(b"\x89PNG")


def test_a_name_cannot_drive_the_terminal(tmp_path):
    names = ["\x1b[2J", *SMALL["input"]["variables"][1:]]
    text = run(saved(tmp_path, "r.json", {"input": SMALL["input"] | {"variables": names}}))
    assert "\\x1b[2J" in text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--weights W", "'W'"),
        ("--method magic", "method"),
        ("--seed 1", "--seed does not apply to the method pc. It is for boss and boss_fci"),
        ("--method ges --alpha 0.1", "--alpha does not apply to the method ges. It is for pc and"),
        ("--method fci --orient asymmetry", "--orient does not apply to the method fci"),
        ("--treatment X0 --outcome X1 --variant rfci", "--variant .* method boss. It is for fci"),
        ("--set method.turning=false", "--set method.turning does not .* It is for ges"),
        ("--format bmp", "svg"),
        ("--set x", "="),
        ("--save-data data.csv", "for a simulation"),
        ("--output nowhere/graph.svg", "no folder nowhere"),
    ],
)
def test_a_bad_option_names_its_cause(csv, options, cause):
    with pytest.raises(SepsetError, match=cause):
        run(csv, *options.split())


def test_long_work_shows_progress_and_an_error_is_one_line(tmp_path):
    ended = sepset("run", saved(tmp_path, "r.json", ENDLESS | {"timeout_seconds": 1.3}))
    *_, progress, error = ended.stderr.splitlines()
    assert (ended.returncode, ended.stdout) == (1, "")
    assert progress.endswith("(1 s)")
    assert error == "sepset: The analysis ran past its timeout_seconds."


def test_without_redis_serve_says_how_to_install_it(tmp_path):
    command = [*SEPSET, "serve", "--port", "0", "--data-dir", tmp_path]
    bare = environment() | {"PATH": os.devnull}
    ended = subprocess.run(command, cwd=ROOT, env=bare, capture_output=True, text=True)
    assert ended.returncode == 1
    assert "install redis" in ended.stderr


def test_a_bad_setting_is_named(tmp_path):
    ended = sepset("serve", "--port", 0, "--data-dir", tmp_path, max_body_bytes="64MB")
    assert ended.stderr.startswith("sepset: SEPSET_MAX_BODY_BYTES: ")


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ("", "simulate"),
        ("methods", "monte-carlo"),
        ("input seed", "bootstrap"),
        ("input x", "discover"),
    ],
)
def test_the_analysis_is_the_first_that_takes_every_field(fields, kind):
    assert choose_analysis(dict.fromkeys(fields.split()), None).kind == kind


def test_fields_of_two_analyses_are_refused():
    with pytest.raises(SepsetError, match="--analysis"):
        choose_analysis(dict.fromkeys(["input", "resamples", "truth"]), None)


def test_an_effect_learns_its_graph_and_says_what_it_is(csv):
    query = ["--treatment", "X0", "--outcome", "X1", "--contrast", "-1,1", "--penalty", "2"]
    effect = json.loads(run(csv, *query, "--format", "json"))
    assert (effect["method"]["name"], effect["contrast"]) == ("boss", [-1, 1])
    text = run(csv, *query)
    assert "for a change of X0 from -1 to 1" in text
    assert "allows for the search" in text


def test_a_search_says_whether_its_graph_fits_and_any_graph_can_be_checked(csv, tmp_path):
    assert "The graph fits" in run(csv, "--orient", "asymmetry")
    empty = saved(tmp_path, "graph.json", {"nodes": ["X0", "X1"], "edges": []})
    assert "X0 and X1 are dependent" in run(csv, "--graph", empty)


def test_a_packed_file_is_data_whatever_its_time_stamp(csv, tmp_path):
    packed = saved(tmp_path, "chain.csv.gz", gzip.compress(csv.read_bytes(), mtime=ord("{")))
    assert run(packed) == run(csv)


def test_a_result_never_replaces_its_data(csv):
    with pytest.raises(SepsetError, match="replace an input"):
        run(csv, "--format", "csv", "--output", csv)
    assert csv.read_bytes() == chain_csv()


def test_a_repeated_option_adds_to_what_it_said_of_the_same_name(tmp_path):
    rows = [f"{at % 17},{at * at % 23}" for at in range(170)]
    data = saved(tmp_path, "data.csv", "\n".join(["A,B", *rows]).encode())
    options = ["--missing-values", "A=1", "--missing-values", "A=2", "--format", "json"]
    assert json.loads(run(data, *options))["sample"]["missing_cells"] == 20


@pytest.mark.parametrize(("option", "kept"), [("--exclude", "CD"), ("--variables", "ABE")])
def test_a_repeated_list_of_columns_is_one_list(tmp_path, option, kept):
    rows = [",".join(str(at**k % 101) for k in (2, 3, 4, 6, 7)) for at in range(90)]
    data = saved(tmp_path, "data.csv", "\n".join(["A,B,C,D,E", *rows]).encode())
    found = json.loads(run(data, option, "A,B", option, "E", "--format", "json"))
    assert found["graph"]["nodes"] == [*kept]


@pytest.mark.parametrize("old", ["first,second", "first\nsecond", "first as no/name"])
def test_a_key_is_not_rotated_into_one_that_owns_nothing(old):
    with pytest.raises(SepsetError, match=r"one entry|owner's name"):
        CliRunner().invoke(app, ["rotate-key"], input=old, catch_exceptions=False)
