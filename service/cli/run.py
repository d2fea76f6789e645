"""The options of `sepset run`."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, echo

from core.models.errors import InvalidInput
from core.runtime.process import loading


def _names(given: list[str] | None) -> list[str] | None:
    """A repeated option adds to its list."""
    return [name.strip() for text in given if text for name in text.split(",")] if given else None


def _lists_by_name(given: list[str] | None) -> dict[str, list[str]]:
    """A repeated option NAME=A,B. What is given without a name stands under the empty one."""
    lists: dict[str, list[str]] = {}
    for text in given or ():
        name, _, listed = text.rpartition("=")
        lists.setdefault(name, []).extend(filter(None, _names([listed]) or ()))
    return lists


def run(
    file: Annotated[
        Path, Argument(exists=True, dir_okay=False, help="A data file, or a JSON request.")
    ],
    method: Annotated[
        str | None,
        Option(help="pc (the default), ges or boss; with hidden causes, fci or boss_fci."),
    ] = None,
    variant: Annotated[str | None, Option(help="For fci: fci, or the quicker rfci.")] = None,
    alpha: Annotated[str | None, Option(help="For pc and fci: the tests' level, or auto.")] = None,
    test: Annotated[
        str | None, Option(help="For pc and fci: fisher_z, spearman, g2, chi2, mixed or spline.")
    ] = None,
    score: Annotated[
        str | None,
        Option(
            help="For ges, boss and boss_fci: gaussian, spearman, discrete, bdeu, mixed or spline."
        ),
    ] = None,
    penalty: Annotated[
        str | None, Option(help="For ges, boss and boss_fci: a number, where 1 is BIC, or auto.")
    ] = None,
    orient: Annotated[
        str | None, Option(help="asymmetry: also direct edges by non-Gaussian noise or curves.")
    ] = None,
    variables: Annotated[list[str] | None, Option(help="The columns to analyse, as A,B,C.")] = None,
    exclude: Annotated[list[str] | None, Option(help="Columns to leave out, as A,B.")] = None,
    counts: Annotated[str | None, Option(help="A column of frequencies.")] = None,
    imputation: Annotated[
        str | None, Option(help="A column that numbers stacked imputations.")
    ] = None,
    weights: Annotated[str | None, Option(help="A column of survey weights.")] = None,
    clusters: Annotated[str | None, Option(help="A column of sampling units.")] = None,
    strata: Annotated[str | None, Option(help="A column of strata.")] = None,
    time: Annotated[str | None, Option(help="A column of times: search for lagged causes.")] = None,
    lags: Annotated[
        str | None, Option(help="The deepest lag, or auto. Without --time, rows are in order.")
    ] = None,
    series: Annotated[str | None, Option(help="A column that tells time series apart.")] = None,
    context: Annotated[str | None, Option(help="A column of groups, sites or periods.")] = None,
    interventions: Annotated[
        list[str] | None,
        Option(metavar="LEVEL=A,B", help="The variables that were set in a level of --context."),
    ] = None,
    n: Annotated[float | None, Option(help="The sample size behind a matrix file.")] = None,
    knowledge: Annotated[
        Path | None,
        Option(exists=True, dir_okay=False, help="A knowledge file: JSON, or Tetrad's format."),
    ] = None,
    bootstrap: Annotated[int | None, Option(help="Repeat on this many resamples.")] = None,
    graph: Annotated[
        Path | None,
        Option(
            exists=True,
            dir_okay=False,
            help="A graph or a result, as JSON: to check, or for an effect.",
        ),
    ] = None,
    treatment: Annotated[str | None, Option(help="For an effect: the cause.")] = None,
    outcome: Annotated[str | None, Option(help="For an effect: what it changes.")] = None,
    adjust: Annotated[list[str] | None, Option(help="For an effect: your own set, as A,B.")] = None,
    estimator: Annotated[
        str | None, Option(help="For an effect: linear, additive or aipw.")
    ] = None,
    estimand: Annotated[str | None, Option(help="For an effect: ate or att.")] = None,
    contrast: Annotated[
        list[str] | None, Option(help="For an effect: the treatment's values, as FROM,TO.")
    ] = None,
    lag: Annotated[int | None, Option(help="For an effect in time: the steps it takes.")] = None,
    seed: Annotated[
        int | None, Option(help="For resamples, simulations, boss or boss_fci.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="PATH=VALUE", help="Any other field, as method.colliders=sepset."),
    ] = None,
    kind: Annotated[
        str | None, Option("--analysis", help="A route's name; by default told from the fields.")
    ] = None,
    delimiter: Annotated[str | None, Option(help="The data file's delimiter.")] = None,
    decimal: Annotated[str | None, Option(help="The data file's decimal mark.")] = None,
    header: Annotated[bool | None, Option(help="Whether a row names the columns.")] = None,
    skip_rows: Annotated[int | None, Option(help="The lines above the table.")] = None,
    missing_values: Annotated[
        list[str] | None,
        Option(help="Codes for a missing cell: -99,refused in all columns, or age=0,99 in one."),
    ] = None,
    sheet: Annotated[str | None, Option(help="A workbook's sheet.")] = None,
    read_as: Annotated[
        str | None, Option(help="rows or matrix, if the file could be either.")
    ] = None,
    columns: Annotated[str | None, Option(help="The only columns to read, as A,B,C.")] = None,
    format_name: Annotated[
        str, Option("--format", help="table, json, a report (html, md), or an export such as svg.")
    ] = "table",
    which: Annotated[str | None, Option(help="The graph to export, such as consensus.")] = None,
    figure: Annotated[
        str, Option(help="An export's labels, tiers, numbers and legend: JSON, or a file of it.")
    ] = "{}",
    output: Annotated[
        Path | None, Option("--output", "-o", dir_okay=False, help="Write to this file.")
    ] = None,
    save_data: Annotated[
        Path | None, Option(dir_okay=False, help="Write a simulation's data to this CSV file.")
    ] = None,
) -> None:
    """Run one analysis here, with no server."""
    codes_by_column = _lists_by_name(missing_values)
    reading = {
        "delimiter": delimiter,
        "decimal": decimal,
        "header": header,
        "skip_rows": skip_rows,
        "missing_values": codes_by_column.pop("", []),
        "sheet": sheet,
        "read_as": read_as,
        "columns": columns and [columns],
    }
    with loading():
        from core.models.datasets import ReadOptions
        from service.cli.reading import FileDatasets
        from service.validation import parse_request

        options = parse_request(ReadOptions, json.dumps(_given(reading)).encode())
        datasets = FileDatasets(file, options)
        datasets.read_ahead()

        from core.io.knowledge_file import read_knowledge
        from service.cli import output as writing
        from service.cli import request as building
        from service.cli.progress import run_with_progress

    writing.check_format(format_name)
    writing.check_targets(output, save_data, inputs=(file, knowledge))
    drawn = building.read_figure(figure)
    known = knowledge and read_knowledge(knowledge.read_bytes())
    fields = {
        "method.name": method,
        "method.alpha": alpha and building.value_of(alpha),
        "method.variant": variant,
        "method.test": test,
        "method.score": score,
        "method.penalty": penalty and building.value_of(penalty),
        "method.orient": orient,
        "input.variables": _names(variables),
        "input.exclude": _names(exclude),
        "input.counts": counts,
        "input.imputation": imputation,
        "input.missing_values": codes_by_column or None,
        "input.weights": weights,
        "input.clusters": clusters,
        "input.strata": strata,
        "input.time.column": time,
        "input.time.lags": lags and building.value_of(lags),
        "input.time.series": series,
        "input.context": context,
        "input.interventions": _lists_by_name(interventions) or None,
        "input.n": n,
        "knowledge": known and known.model_dump(mode="json"),
        "resamples": bootstrap,
        "graph": graph and building.read_graph(graph),
        "treatment": treatment,
        "outcome": outcome,
        "lag": lag,
        "adjust": _names(adjust),
        "estimator": estimator,
        "estimand": estimand,
        "contrast": _names(contrast),
    }
    document = building.read_document(file)
    assigned = dict(map(building.assignment, assignments or ()))
    building.change(document, _given(fields) | assigned)
    analysis = building.choose_analysis(document, kind)
    seeded = _given({"seed" if "seed" in analysis.request.model_fields else "method.seed": seed})
    building.change(document, seeded)
    # A method's options go by the names of their fields.
    typed = {path: f"--{path.removeprefix('method.')}" for path in _given(fields) | seeded}
    building.check_method_options(document, typed | {path: f"--set {path}" for path in assigned})
    request = building.build_request(analysis, document)
    if save_data and analysis.kind != "simulate":
        raise InvalidInput("invalid_option", "--save-data is for a simulation.")
    if format_name in ("table", *writing.REPORT_FORMATS):
        building.ask_for_fit(request)

    result = run_with_progress(analysis, request, datasets)
    for note in datasets.notes:
        echo(note, err=True)
    if format_name in writing.REPORT_FORMATS:
        sent, origin = building.as_repeatable(request, file), building.origin_of(options)
        writing.write_report(analysis.kind, sent, result, format_name, drawn, origin, output)
    else:
        writing.write_result(analysis, result, format_name, which, drawn, output)
    if save_data:
        writing.write_simulated(datasets.held["simulated"], save_data)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
