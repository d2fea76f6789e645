"""From a method as it was asked for to the test or score that runs, and its statistics."""

from dataclasses import replace
from typing import Any

from core.data.form import Form
from core.data.reading import Reading
from core.data.reshape import reshaped
from core.data.sample import Sample
from core.models.errors import InvalidInput, quoted
from core.models.methods import Method
from core.runtime.context import Context
from core.search.auto.choice import Choice, choose
from core.stats import registry


def resolve(sample: Sample, method: Method, context: Context) -> tuple[Sample, dict[str, Any]]:
    """The sample in the form that the method asks for or `auto` chooses, and the options for it."""
    try:
        return _resolve(sample, method, context)
    except InvalidInput as error:
        # A column and its logarithm differ in their values, but not in their ranks.
        if method.ranks is not None or error.code not in ("duplicate_columns", "collinear_columns"):
            raise
    return _resolve(sample, method.model_copy(update={"ranks": False}), context)


def _resolve(sample: Sample, method: Method, context: Context) -> tuple[Sample, dict[str, Any]]:
    options = dict(method)
    roles = [role for role in ("test", "score") if role in options]
    is_auto = all(options[role] == "auto" for role in roles)
    form = _asked(sample, method, is_auto)
    has_margin = options.get("penalty") == "auto"
    choice = choose(sample, form, method, has_margin, context) if is_auto else Choice(form)
    form = choice.form
    reading = "categories" if choice.is_tabled else _reading(sample.reading, form)
    implied = Form(ranks=sample.reading == "ranks", curves=sample.reading == "curves")
    if (reading, form) != (sample.reading, implied):
        sample = reshaped(sample, reading, form, context)
    if is_auto and sample.rows:
        summary = sample.summary.model_copy(update={"choice": _sentence(choice, sample)})
        sample = replace(sample, summary=summary)
    names = {"test": registry.AUTO_TESTS[reading], "score": registry.AUTO_SCORES[reading]}
    filled: dict[str, Any] = {role: names[role] for role in roles if options[role] == "auto"}
    filled |= {"ranks": form.ranks, "trends": list(form.trends)}
    return sample, filled | {"serial": form.serial, "inflation": form.inflation}


def _asked(sample: Sample, method: Method, is_auto: bool) -> Form:
    """The options, as far as they apply. A name outranks them: `fisher_z` never takes ranks."""
    rows, reading = sample.rows, sample.reading
    form = Form(
        ranks=reading == "ranks" or bool(method.ranks),
        curves=reading == "curves",
        trends=tuple(method.trends or ()),
        serial=bool(method.serial),
        inflation=method.inflation or 1.0,
    )
    if rows is None:
        return form
    coded = [rows.names[v] for v in rows.levels if rows.columns[v].kind == "number"]
    if reading in ("mixed", "curves") or is_auto:
        kinds = dict(zip(rows.names, rows.types, strict=True))
        if words := [x for x in form.trends if kinds[x] == "categorical" and x not in coded]:
            message = f"`trends` needs numbered levels, but these have no order: {quoted(words)}."
            raise InvalidInput("not_numeric", message, words)
    else:
        form, coded = replace(form, ranks=reading == "ranks"), []
    form = replace(form, trends=tuple(name for name in coded if name in form.trends))
    return Form(serial=form.serial) if _reading(reading, form) == "categories" else form


def _reading(reading: Reading, form: Form) -> Reading:
    if form.curves:
        return "curves"
    if form.trends:
        return "mixed"
    return "ranks" if form.ranks and reading == "continuous" else reading


def _sentence(choice: Choice, sample: Sample) -> str:
    form, parts = choice.form, []
    assert sample.rows
    if sample.reading == "categories":
        parts.append(
            "tables of counts, as all variables are categories with no trend that fits better"
        )
    elif "continuous" in sample.rows.types:
        shape = "curves where they pay" if form.curves else "straight lines"
        scale = "normal scores of the ranks" if form.ranks else "the values"
        parts.append(f"{shape} on {scale}, {choice.reason}")
    if form.trends:
        parts.append(f"trends for {quoted(form.trends)}, whose numbered levels act in their order")
    parts = parts or ["the declared types, with a trend for each ordinal"]
    if form.serial:
        what = (
            "stretches of rows as clusters"
            if sample.reading == "categories"
            else "only what is new in each row"
        )
        parts.append(f"{what}, as rows depend on those before them (`time` finds lagged effects)")
    if form.inflation > 1:
        parts.append(
            f"a sample size divided by {form.inflation:g}, as errors are coarse, uneven or linked"
        )
    return f"`auto` used {'; and '.join(parts)}."
