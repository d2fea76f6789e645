"""Every case through the generated Python client, which leaves a dict wherever it cannot parse."""

import json
import sys
from importlib import import_module
from pathlib import Path
from typing import get_args, get_type_hints

import attrs
from sepset_client import Client
from sepset_client.api.jobs import get_job


def untyped(value, path):
    if isinstance(value, dict):
        yield path
    elif isinstance(value, list):
        for item in value:
            yield from untyped(item, f"{path}[]")
    elif attrs.has(type(value)):
        for name, part in attrs.asdict(value, recurse=False).items():
            # A mapping, such as that of `types`, keeps its items here.
            parts = part.values() if name == "additional_properties" else [part]
            for each in parts:
                yield from untyped(each, f"{path}.{name}")


client = Client(sys.argv[1], raise_on_unexpected_status=True, timeout=90)
cases = json.loads(Path("cases.json").read_bytes())
for kind, request in cases:
    route = import_module(f"sepset_client.api.analyses.{kind.replace('-', '_')}")
    body = get_type_hints(route.sync)["body"]
    model = (get_args(body) or [body])[0]
    job = route.sync(client=client, body=model.from_dict(request), prefer="wait=60")
    assert job.status == "succeeded", job
    again = get_job.sync(job.id, client=client)
    assert type(again) is type(job), (kind, type(again))
    assert not (paths := {*untyped(job, kind), *untyped(again, kind)}), paths
    if isinstance(method := request.get("method"), dict):
        assert job.result.method.name == method["name"], job.result.method
print(f"Python client: {len(cases)} jobs, all typed")
