"""Print a request for every kind of job and every method in an OpenAPI document."""

import json
import math
import sys
from pathlib import Path

document = json.loads(Path(sys.argv[1]).read_bytes())
schemas = document["components"]["schemas"]


def example_of(operation):
    reference = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"]
    return schemas[reference.rpartition("/")[2]]["examples"][0]


examples = {
    path.removeprefix("/v1/"): example_of(operations["post"])
    for path, operations in document["paths"].items()
    if "analyses" in operations.get("post", {}).get("tags", ())
}
methods = list(schemas["Discovery"]["properties"]["method"]["discriminator"]["mapping"])
source = examples["discover"]["input"]
noise = [[math.sin(step**2 * rate) for rate in (1.1, 2.3)] for step in range(201)]
rows = [[noise[step][0], noise[step][1] + noise[step - 1][0]] for step in range(1, 201)]
series = {"type": "table", "columns": ["A", "B"], "rows": rows, "time": {"lags": 1}}

cases = list(examples.items())
for method in methods:
    search = {"input": source, "method": {"name": method}, "include": ["fit", "correlation"]}
    cases += [("discover", search), ("bootstrap", search | {"resamples": 3})]
cases += [
    ("discover", {"input": series, "method": "boss"}),
    ("compare", {"input": source, "methods": methods}),
    ("monte-carlo", {"methods": methods, "replications": 2}),
]
json.dump(cases, sys.stdout)
