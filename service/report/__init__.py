"""A job's report: what was found, how, and the request that repeats it."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from core.io.export import ExportedFile, export_graph, figure_for
from core.models.base import Model, check_known
from core.models.figures import Figure
from core.models.graph import AnyGraph
from core.models.result import JobResult
from core.runtime.context import EarlierJob
from service.report.blocks import Block, Bullets, Code, Heading, Paragraph, Picture
from service.report.contents import Setting, contents_of
from service.report.formats import as_html, as_markdown
from service.report.methods import cited_in

ReportFormat = Literal["html", "md"]

_MOST_DRAWN_NODES, _MOST_DRAWN_EDGES = 300, 1000
_MOST_QUOTED_CHARACTERS = 200_000
# Of an indented list of numbers or short strings, which reads better on one line.
_INNERMOST_LIST = re.compile(r"\[\n(?: +(?:\"(?:\\.|[^\"\\\n])*\"|[\w.+-]+),?\n)+ *\]")


def report(
    kind: str,
    request: Mapping[str, Any] | None,
    result: Model,
    format: ReportFormat,
    figure: Figure,
    origin: str,
    earlier: EarlierJob | None = None,
) -> ExportedFile:
    """`request` is as it was sent, or None if it was not kept. `origin` says where the job ran."""
    assert isinstance(result, JobResult)
    setting = Setting(request or {}, figure.label_of, earlier)
    title, findings, sentences = contents_of(result, setting)
    if label := (request or {}).get("label"):
        title = f"{title}: {label}"
    seed = "" if result.seed is None else f", with the seed {result.seed}"
    methods = " ".join([*sentences, f"The software was sepset {result.version}{seed}."])
    blocks = [*findings, Heading("Methods"), Paragraph(methods)]
    if works := cited_in(methods):
        blocks += [Heading("References"), Bullets(works)]
    blocks += [Heading("To repeat it"), *_repetition(kind, request, origin, earlier)]
    if nodes := {node for each in blocks if isinstance(each, Picture) for node in each.graph.nodes}:
        check_known(figure.labels, nodes, "labels")
    if format == "md":
        text = as_markdown(title, blocks)
        return ExportedFile("text/markdown; charset=utf-8", ".md", text.encode())

    def draw(graph: AnyGraph) -> str | None:
        if len(graph.nodes) > _MOST_DRAWN_NODES or len(graph.edges) > _MOST_DRAWN_EDGES:
            return None
        svg = export_graph(graph, "svg", figure_for(result, graph, figure)).content.decode()
        return svg[svg.index("<svg") :]

    return ExportedFile("text/html; charset=utf-8", ".html", as_html(title, blocks, draw).encode())


def _repetition(
    kind: str, request: Mapping[str, Any] | None, origin: str, earlier: EarlierJob | None
) -> Iterator[Block]:
    if request is None:
        yield Paragraph(f"{origin} It ended under release 0.1.0, which kept no requests.")
        return
    yield from _quoted(f"{origin} Sending this request to POST /v1/{kind} repeats it.", request)
    if earlier:
        sent = earlier.request.model_dump(mode="json", exclude_unset=True)
        yield from _quoted(f"The job that it names came from POST /v1/{earlier.kind}.", sent)


def _quoted(introduction: str, request: Mapping[str, Any]) -> list[Block]:
    # A report is handed to others. It holds neither anyone's rows nor a webhook's secret address.
    shown = {name: value for name, value in request.items() if name != "webhook"}
    if "rows" in (source := shown.get("input") or {}):
        shown["input"] = source | {"rows": []}
        introduction += " The rows of data are left out here, and must be put back in."
    text = json.dumps(shown, indent=2, ensure_ascii=False)
    if len(text) > _MOST_QUOTED_CHARACTERS:
        return [Paragraph(f"{introduction} The request is too long to show here.")]
    return [Paragraph(introduction), Code(_INNERMOST_LIST.sub(_on_one_line, text))]


def _on_one_line(found: re.Match[str]) -> str:
    return json.dumps(json.loads(found[0]), ensure_ascii=False)
