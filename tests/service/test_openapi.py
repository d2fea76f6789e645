import json
import subprocess
import sys
from pathlib import Path

from tests.running import ROOT, Service

COMMITTED = ROOT / "openapi" / "openapi.json"


def test_the_committed_document_is_current(service):
    served = service.client.get("/openapi.json").json()
    assert json.loads(COMMITTED.read_text()) == served, "run: sepset openapi > openapi/openapi.json"


def test_every_field_is_described():
    schemas = json.loads(COMMITTED.read_text())["components"]["schemas"]
    undescribed = [
        f"{name}.{field}"
        for name, schema in schemas.items()
        for field, declared in schema.get("properties", {}).items()
        if "description" not in declared and "$ref" not in declared
    ]
    assert undescribed == []


def test_schemathesis_finds_no_500_and_no_undeclared_response(tmp_path):
    checks = (
        "not_a_server_error,status_code_conformance,content_type_conformance,"
        "response_headers_conformance,response_schema_conformance"
    )
    # Small limits, so that no generated job is long.
    with Service(tmp_path, max_resamples=200, max_variables=30, drain_seconds=0) as service:
        arguments = f"--url {service.url} --checks {checks} --phases examples,fuzzing --seed 1"
        program = Path(sys.executable).parent / "schemathesis"
        command = [program, "run", COMMITTED, *arguments.split(), "--max-examples", "8"]
        found = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert found.returncode == 0, found.stdout
    assert '"level": "error"' not in service.log.read_text()
