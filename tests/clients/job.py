"""One job through the generated Python client."""

import sys

from sepset_client import Client
from sepset_client.api.analyses import discover
from sepset_client.models import PC, DiscoverRequest, MatrixInput, MatrixInputType

matrix = MatrixInput(
    type_=MatrixInputType.CORRELATION,
    variables=["A", "B", "C"],
    matrix=[[1, 0, 0.5], [0, 1, 0.5], [0.5, 0.5, 1]],
    n=500,
)
request = DiscoverRequest(input_=matrix, method=PC(name="pc", alpha=0.01))
job = discover.sync(client=Client(sys.argv[1]), body=request, prefer="wait=30")
arrows = sorted(f"{edge.source} -> {edge.target}" for edge in job.result.graph.edges)
assert arrows == ["A -> C", "B -> C"], arrows
print("Python client:", arrows)
