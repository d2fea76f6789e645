"""The routes that work on a finished graph, which complete the set."""

from collections.abc import Mapping, Sequence
from typing import Any

import httpx
from pydantic import BaseModel

from sepset import models
from sepset._analyses import AnalysisRoutes
from sepset._bases import BaseGraph, GraphResult, tiers_of
from sepset._requests import arrange, encode
from sepset._stored import Answer, Saving, saved

# A graph, a result that has one, or a graph as the API spells it.
GraphLike = BaseGraph | GraphResult | Mapping[str, Any]


class Routes(AnalysisRoutes):
    async def _operate(self, name: str, model: type[BaseModel], **options: Any) -> httpx.Response:
        body, headers = encode(arrange(model, options)), {"Content-Type": "application/json"}
        return await self._wire.call("POST", f"/v1/graphs/{name}", content=body, headers=headers)

    def _answer(self, model: type[Answer], response: httpx.Response) -> Answer:
        answer = model.model_validate_json(response.content)
        self._pictures.offer_to(answer)
        return answer

    async def orient(self, /, graph: GraphLike, **options: Any) -> models.Orientation:
        """Apply knowledge, such as `tiers` or `required`, to a graph."""
        response = await self._operate("orient", models.OrientRequest, graph=graph, **options)
        return self._answer(models.Orientation, response)

    async def score(self, /, graph: GraphLike, truth: GraphLike, **options: Any) -> models.Metrics:
        """How close a graph is to the truth."""
        options |= {"graph": graph, "truth": truth}
        response = await self._operate("score", models.ScoreRequest, **options)
        return self._answer(models.Metrics, response)

    async def members(self, /, graph: GraphLike, **options: Any) -> models.Members:
        """Count the DAGs of a class, and list up to `limit` of them."""
        response = await self._operate("members", models.MembersRequest, graph=graph, **options)
        return self._answer(models.Members, response)

    async def independences(self, /, graph: GraphLike, **options: Any) -> models.Independences:
        """The independences that a graph implies."""
        options["graph"] = graph
        response = await self._operate("independences", models.IndependencesRequest, **options)
        return self._answer(models.Independences, response)

    async def adjustment(
        self, /, graph: GraphLike, treatment: str, outcome: str, **options: Any
    ) -> models.Adjustment:
        """What to adjust for, to get a total effect."""
        options |= {"graph": graph, "treatment": treatment, "outcome": outcome}
        response = await self._operate("adjustment", models.AdjustmentRequest, **options)
        return self._answer(models.Adjustment, response)

    async def diff(self, before: GraphLike, after: GraphLike) -> models.Difference:
        """The edges and nodes that were added, removed or changed."""
        response = await self._operate("diff", models.DiffRequest, before=before, after=after)
        return self._answer(models.Difference, response)

    async def layout(self, /, graphs: Sequence[GraphLike], **options: Any) -> models.Layout:
        """One place for each variable, the same in every graph."""
        response = await self._operate("layout", models.LayoutRequest, graphs=graphs, **options)
        return self._answer(models.Layout, response)

    async def export(
        self, /, graph: GraphLike, format: str = "svg", *, path: Saving = None, **options: Any
    ) -> bytes:
        """A graph as a file, with options such as `labels` and `tiers`. `path` also saves it."""
        options = {"graph": graph, "format": format, "tiers": tiers_of(graph)} | options
        return saved(await self._operate("export", models.ExportRequest, **options), path)
