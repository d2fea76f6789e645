"""Both clients reach every route, with models that match the OpenAPI document."""

import asyncio
import inspect
import json
import re
import runpy

import pytest

import sepset
from sepset import models
from tests.running import ROOT

DOCUMENT = json.loads((ROOT / "openapi/openapi.json").read_text())
FILE = ROOT / "examples/simulated.csv"
KNOWLEDGE = ROOT / "tests/python_client/knowledge.txt"


def test_the_models_are_current():
    script = runpy.run_path(ROOT / "client/generate.py")
    is_current = script["generate"]() == script["MODELS"].read_text(encoding="utf-8")
    assert is_current, "run: .venv/bin/python client/generate.py"


async def tour(api, label):
    async def do(outcome):
        if inspect.isasyncgen(outcome):
            return [item async for item in outcome]
        if inspect.isgenerator(outcome):
            return list(outcome)
        return await outcome if inspect.isawaitable(outcome) else outcome

    assert (await do(api.health())).status == (await do(api.ready())).status == "ok"
    assert "sepset_workers" in await do(api.metrics())
    assert (await do(api.webhook_secret())).startswith("whsec_")

    stored = await do(api.upload(FILE))
    assert (await do(api.dataset(stored))).n_rows == 300
    assert stored.id in [each.id for each in await do(api.datasets())]
    assert len((await do(api.preview(stored, rows=3))).rows) == 3
    assert (await do(api.read_knowledge(KNOWLEDGE))).tiers
    await do(api.delete_dataset(stored))

    world = await do(api.simulate(n_variables=4, n_edges=3, weight_range=(0.5, 0.6), seed=1))
    cause, effect = world.truth.edges[0].source, world.truth.edges[0].target
    found = await do(api.discover(world, "boss", label=label))
    assert isinstance(found.method, models.BOSSUsed)
    assert (await do(api.bootstrap(world, "pc", resamples=5))).resamples == 5
    assert len((await do(api.compare(world, ["pc", "ges"]))).results) == 2
    assert (await do(api.effect(world, cause, effect, graph=world.truth))).estimate > 0
    assert (await do(api.effect(found, cause, effect))).includes_search
    assert (await do(api.check(found))).tests == (await do(api.check(world, found))).tests > 0
    assert len((await do(api.monte_carlo(["pc"], replications=2, n_variables=3))).runs) == 2

    assert [job.id for job in await do(api.jobs(label=label))] == [found.job_id]
    assert (await do(api.latest(label))).result == found
    assert b"<svg" in await do(api.latest_graph(label))
    assert (await do(api.pair(found, cause, effect))).n == 2000
    assert b"Graph Edges" in await do(api.job_graph(found, "tetrad"))
    assert "Dose" in await do(api.report(found, labels={cause: "Dose"}))
    again = await do(api.submit("discover", **await do(api.request(found))))
    assert (await do(api.events(again)))[-1].result.graph == found.graph
    assert (await do(api.cancel(again))).status == "succeeded"
    await do(api.delete_job(again))

    assert (await do(api.score(found, world.truth))).skeleton_f1 == 1
    required = [{"source": cause, "target": effect}]
    assert len((await do(api.orient(found, required=required))).graph.edges) == 3
    assert (await do(api.members(world.truth))).count == 1
    assert (await do(api.independences(found))).statements
    assert (await do(api.adjustment(world.truth, cause, effect))).identifiable
    emptied = {"nodes": world.truth.nodes, "edges": []}
    assert len((await do(api.diff(found, emptied))).removed) == 3
    positions = (await do(api.layout([found, world.truth]))).positions
    assert b"pos=" in await do(api.export(found, "dot", positions=positions))


def not_called(calls):
    return [
        (method, path)
        for path, operations in DOCUMENT["paths"].items()
        for method in map(str.upper, operations)
        if not any(
            sent == method and re.fullmatch(re.sub(r"{\w+}", "[^/]+", path), to)
            for sent, to in calls
        )
    ]


def test_the_blocking_client_covers_every_route_even_inside_an_event_loop(api, calls):
    asyncio.run(tour(api, "blocking tour?"))
    assert not_called(calls) == []


def test_the_async_client_covers_every_route(service, calls):
    async def record(request):
        calls.append((request.method, request.url.path))

    async def run():
        options = {"event_hooks": {"request": [record]}, "trust_env": False}
        async with sepset.AsyncClient(service.url, **options) as api:
            await tour(api, "async tour")

    asyncio.run(run())
    assert not_called(calls) == []


def test_both_clients_have_the_same_calls():
    blocking, awaited = (
        {name for name in dir(kind) if not name.startswith("_")}
        for kind in (sepset.Client, sepset.AsyncClient)
    )
    assert blocking == awaited


def test_an_option_finds_its_place_and_a_slip_is_named(api):
    names = [column.name for column in api.upload(FILE).columns]
    tiers = [names[:1], names[1:3]]
    found = api.discover(FILE, "pc", alpha=0.2, tiers=tiers, variables=names[:3])
    assert (found.method.alpha, found.knowledge.tiers) == (0.2, tiers)
    assert found.graph.nodes == names[:3]
    assert api.discover(FILE, models.BOSS(name="boss", restarts=1), seed=4).method.seed == 4
    with pytest.raises(sepset.InvalidInput) as raised:
        api.discover(FILE, teirs=tiers)
    assert raised.value.fields == {"teirs": "Unknown field"}
