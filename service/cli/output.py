"""Writing a result in the format asked for."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast, get_args

import numpy as np

from core.data.table import Dataset, Table
from core.models.base import Model
from core.models.errors import InvalidInput
from core.models.figures import Figure
from core.models.graph_operations import ExportFormat
from core.runtime.definition import Analysis
from service.cli.tables import as_text

REPORT_FORMATS = ("html", "md")
_FORMATS = ("table", "json", *REPORT_FORMATS, *get_args(ExportFormat))


def check_format(format_name: str) -> None:
    if format_name not in _FORMATS:
        raise InvalidInput("invalid_option", f"--format is one of {', '.join(_FORMATS)}.")


def check_targets(*targets: Path | None, inputs: Iterable[Path | None]) -> None:
    """Before the work, whose result would otherwise be lost, or would replace what it came from."""
    read = [path for path in inputs if path and path.is_file()]
    for target in filter(None, targets):
        if not target.parent.is_dir():
            raise InvalidInput("invalid_option", f"There is no folder {target.parent} to write in.")
        if target.exists() and any(map(target.samefile, read)):
            raise InvalidInput("invalid_option", f"Writing to {target} would replace an input.")


def write_result(
    analysis: Analysis[Any, Any],
    result: Model,
    format_name: str,
    which: str | None,
    figure: Figure,
    path: Path | None,
) -> None:
    if format_name == "table":
        content = f"{as_text(result)}\n".encode()
    elif format_name == "json":
        content = f"{result.model_dump_json(indent=2)}\n".encode()
    else:
        from core.io.export import export_graph, figure_for

        graph = analysis.graph_in(result, which)
        figure = figure_for(result, graph, figure)
        content = export_graph(graph, cast(ExportFormat, format_name), figure).content
        for warning in getattr(result, "warnings", ()):
            print(f"Warning: {warning.message}", file=sys.stderr)
    _write(content, path)


def write_report(
    kind: str,
    request: dict[str, Any],
    result: Model,
    format_name: str,
    figure: Figure,
    origin: str,
    path: Path | None,
) -> None:
    from service.report import ReportFormat, report

    _write(
        report(kind, request, result, cast(ReportFormat, format_name), figure, origin).content, path
    )


def _write(content: bytes, path: Path | None) -> None:
    if path:
        path.write_bytes(content)
    else:
        sys.stdout.buffer.write(content)


def write_simulated(dataset: Dataset, path: Path) -> None:
    assert isinstance(dataset, Table)
    np.savetxt(path, dataset.values.T, "%.17g", ",", header=",".join(dataset.names), comments="")
