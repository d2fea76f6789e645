"""The sentences of a methods paragraph. Each citation is a key in references.toml."""

import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sized
from importlib.resources import files
from typing import Any

from core.models.base import Model
from core.models.effects import Effect
from core.models.knowledge import Knowledge
from core.models.sample import SampleSummary
from core.models.stability import Stability
from core.search import registry
from core.search.pc.sparsest import is_revised
from service.wording import counted, listed

Options = Mapping[str, Any]
Sentences = Iterator[str]
# From a variable's name to its label.
Naming = Callable[[str], str]

TESTS = {
    "fisher_z": "Fisher's z test of partial correlation",
    "spearman": "a test of partial rank correlation",
    "spline": "a test on regression splines",
    "g2": "the G² test",
    "chi2": "Pearson's χ² test",
    "mixed": "a test for mixed numbers and categories",
}
SCORES = {
    "gaussian": "the BIC of a linear Gaussian model (Schwarz, 1978)",
    "spearman": "the BIC of a linear model on ranks (Schwarz, 1978)",
    "spline": "the BIC of an additive model of regression splines (Schwarz, 1978)",
    "discrete": "the BIC of a multinomial model (Schwarz, 1978)",
    "bdeu": "the BDeu score (Heckerman et al., 1995)",
    "mixed": "a BIC for mixed numbers and categories (Schwarz, 1978)",
}
_BOSS = (
    "the best order score search, BOSS (Andrews et al., 2023), with {restarts} restarts as in FLOP "
    "(Wienöbst et al., 2025)"
)
SEARCHES = {
    "pc": "the PC algorithm (Spirtes et al., 2000)",
    "ges": "greedy equivalence search, GES (Chickering, 2002)",
    "boss": _BOSS,
    "fci": "the FCI algorithm (Spirtes et al., 2000), with complete orientation (Zhang, 2008)",
    "rfci": "the RFCI algorithm (Colombo et al., 2012)",
    "boss_fci": f"{_BOSS}, whose result was then revised to allow for hidden causes (Richardson "
    "and Spirtes, 2002; Zhang, 2008)",
}
# For an option and its value.
_OPTIONS = {
    ("skeleton", "stable"): "Adjacencies were found in a way that does not depend on the columns' "
    "order (Colombo and Maathuis, 2014).",
    ("colliders", "max_p"): "The separating set with the largest p-value decided each collider "
    "(Ramsey, 2016).",
    ("colliders", "sepset"): "The first separating set found decided each collider.",
    ("colliders", "majority"): "A majority of the separating sets decided each collider (Colombo "
    "and Maathuis, 2014).",
    ("colliders", "conservative"): "A collider needed all separating sets to agree (Ramsey et al., "
    "2006).",
    ("ranks", True): "Measurements were replaced by their normal scores.",
    ("serial", True): "Each row's dependence on the rows before it was allowed for.",
    ("turning", True): "The search included a turning phase (Hauser and Bühlmann, 2012).",
    ("orient", "asymmetry"): "Edges were also directed by non-Gaussian noise (Shimizu et al., "
    "2006) or curvature (Hoyer et al., 2009).",
}
_LIMITS = {
    "max_depth": "Conditioning sets held at most {} variables.",
    "max_parents": "A variable could have at most {} parents.",
}
_MISSING = {
    "em_and_multiple_imputation": "handled by EM and multiple imputation (Rubin, 1987)",
    "test_wise_deletion_and_chained_imputation": "handled by test-wise deletion and imputation",
}
_DESIGN = {
    "weights": "the weights {}",
    "clusters": "the clusters {}",
    "strata": "the strata {}",
    "counts": "the frequencies in {}",
}
SCHEMES = {
    "rows": "resamples of the rows, drawn with replacement (Friedman et al., 1999)",
    "subsample": "random halves of the rows",
    "design": "resamples of clusters within strata",
    "parametric": "samples that were simulated from the data's own distribution (a parametric "
    "bootstrap)",
    "blocks": "resamples of blocks of consecutive rows (Künsch, 1989)",
}
ESTIMATORS = {
    "linear": "linear regression",
    "additive": "an additive regression on splines",
    "aipw": "augmented inverse probability weighting (Robins et al., 1994)",
}


def cited_in(text: str) -> list[str]:
    works = tomllib.loads((files(__package__) / "references.toml").read_text("utf-8"))
    return [work for short, work in works.items() if short in text]


def on_data(sample: SampleSummary, source: Options, name: Naming) -> Sentences:
    """`source` is the request's `input`, as far as it is known."""
    if sample.n is None and sample.n_eff is None:
        yield "The input was a set of independence statements or a known graph, and not data."
        return
    types = [f"{count:,} {kind}" for kind, count in Counter(sample.types.values()).items()]
    is_matrix = source.get("type") in ("correlation", "covariance")
    sentence = f"The data were a {source['type']} matrix of" if is_matrix else "The data were"
    sentence += f" {listed(types)} variables"
    n = None if source.get("n_eff") else sample.n
    if n is not None:
        sentence += f" on {n:,.0f} observations"
    if sample.n_eff is not None and sample.n_eff != n:
        sentence += f", with an effective sample size of {sample.n_eff:,.0f}"
    yield f"{sentence}."
    if sample.rows_dropped:
        yield f"Left out beforehand: {counted(sample.rows_dropped, 'row')}."
    if sample.missing_cells and sample.missing_method:
        how = _MISSING.get(sample.missing_method, sample.missing_method.replace("_", " "))
        yield f"Missing cells, {sample.missing_cells:,} in all, were {how}."
    design = [
        words.format(source[option]) for option, words in _DESIGN.items() if source.get(option)
    ]
    design += ["replicate weights"] * bool(source.get("replicate_weights"))
    if design:
        yield f"The analysis allowed for {listed(design)}."
    if source.get("plausible_values") or source.get("imputation"):
        yield "Plausible values or imputations were pooled by Rubin's rules (Rubin, 1987)."
    if context := source.get("context"):
        yield f"The levels of {context} were taken as contexts (Mooij et al., 2020)."
    for level, targets in (source.get("interventions") or {}).items():
        yield f"In {level}, an intervention set {listed(list(map(name, targets))) or 'nothing'}."


def on_search(
    method: Model, source: Options, has_data: bool = True, lags: int | None = None
) -> Sentences:
    options = dict(method)
    # In time, adjacencies are found in a way of their own.
    skeleton = options.pop("skeleton", None) if lags else None
    search = SEARCHES[options.get("variant") or options["name"]].format_map(options)
    yield f"A graph was learnt with {search}."
    if (test := TESTS.get(options.get("test", ""))) and has_data:
        level = f", at a level of {options['alpha']:.3g}" if "alpha" in options else ""
        yield f"Independence was judged by {test}{level}."
    if score := SCORES.get(options.get("score", "")):
        yield f"Graphs were scored by {score}, with a penalty factor of {options['penalty']:.3g}."
    if options.get("trends"):
        yield f"The numbered levels of {listed(options['trends'])} were read as ordered."
    if (options.get("inflation") or 1) > 1:
        yield (
            f"The sample size was divided by {options['inflation']:.3g}, for errors that are not "
            "independent and alike."
        )
    yield from (text for (option, value), text in _OPTIONS.items() if options.get(option) == value)
    for option, sentence in _LIMITS.items():
        if options.get(option) is not None:
            yield sentence.format(options[option])
    if lags:
        yield f"Rows were steps in time, and causes could lie up to {counted(lags, 'step')} back."
    if skeleton:
        yield (
            "In place of the usual search for adjacencies, each variable's neighbours were "
            "screened, and its past causes were then selected with the level shared among the "
            "candidates, in a procedure adapted from PCMCI+ (Runge, 2020)."
        )
    yield from _on_revisions(options, source, bool(lags))


def _on_revisions(options: Options, source: Options, has_lags: bool) -> Sentences:
    """What time and contexts add after the search that was named."""
    has_contexts = bool(source.get("context"))
    if registry.SEARCHES[options["name"]].allows_hidden:
        if has_lags:
            yield (
                "The search held the past fixed. Further tests then removed the lagged edges that "
                "this alone had made, and marked the earlier ends of the others where they could "
                "(Claassen and Heskes, 2011)."
            )
        if has_contexts:
            yield "Differences between the contexts then settled further marks where they could."
        return
    if is_revised(options) and (has_contexts or source.get("time") or has_lags):
        yield (
            "That graph was only a start. Each variable's parents were selected again, and arrows "
            "were reversed by tucks (Lam et al., 2022) while that gave a sparser or better fitting "
            "graph, as in the greedy sparsest permutation (Wang et al., 2017)."
        )
    if has_contexts:
        if not any((source.get("interventions") or {}).values()):
            yield "Edges were then tested again with slopes that could differ between contexts."
        yield "Differences between the contexts directed further edges where they could."


def on_choice(sample: SampleSummary) -> Sentences:
    if sample.choice:
        yield f"The same data chose the model: {sample.choice.replace('`auto`', 'the search')}"


def on_knowledge(knowledge: Knowledge | None, name: Naming) -> Sentences:
    if knowledge is None:
        return
    if knowledge.tiers:
        tiers = "; then ".join(listed(list(map(name, tier))) for tier in knowledge.tiers if tier)
        yield f"No arrow could point back in this order (Meek, 1995): {tiers}."
    rules: dict[str, Sized] = {
        "required arrow": knowledge.required,
        "forbidden arrow": knowledge.forbidden,
        "excluded pair": knowledge.nonadjacent,
        "edge-free tier": knowledge.forbid_within_tiers,
    }
    if given := [counted(len(items), noun) for noun, items in rules.items() if items]:
        yield f"The search was given {listed(given)}."


def on_resampling(result: Stability) -> Sentences:
    yield f"The search was repeated on {result.resamples:,} {SCHEMES[result.scheme]}."
    if result.failed_resamples:
        yield f"Of these, {result.failed_resamples:,} could not be analysed."
    yield f"The consensus holds pairs that were joined in at least {100 * result.threshold:g}%."


def on_effect(result: Effect, is_own_set: bool, is_pag: bool) -> Sentences:
    whom = "on the treated" if result.estimand == "att" else "in the population"
    yield f"The average total effect {whom} was estimated by {ESTIMATORS[result.estimator]}."
    if result.products:
        yield (
            f"The fit also held {counted(len(result.products), 'product')} of two covariates, "
            "chosen by double selection (Belloni et al., 2014)."
        )
    if is_own_set:
        yield "The adjustment set was given with the request."
    elif result.bounds is None:
        yield "The graph allows no adjustment (Perković et al., 2018), so no estimate is given."
        return
    elif not result.identifiable:
        yield "Each possible set of the treatment's parents gave an effect (Maathuis et al., 2009)."
    elif result.adjustment_set is not None:
        criterion = "(Perković et al., 2018)" if is_pag else "(Henckel et al., 2022)"
        yield f"The adjustment set was read from the graph {criterion}."
    if result.includes_search:
        yield "The interval allows for the search, which was repeated on resamples."
    else:
        yield "The interval takes the graph or the adjustment set as right."
    if sensitivity := result.sensitivity:
        e_value = " and the E-value (VanderWeele and Ding, 2017)" if sensitivity.e_value else ""
        yield (
            "Sensitivity to hidden confounding was measured by the robustness value (Cinelli and "
            f"Hazlett, 2020){e_value}."
        )


def on_assumptions(allows_hidden: bool) -> Sentences:
    hidden = "" if allows_hidden else "no hidden common causes, "
    yield (
        f"The analysis assumes {hidden}no feedback within one observation, no selection of rows on "
        "a common effect, and that connected variables are dependent (faithfulness)."
    )
    yield "Data cannot confirm this, so the result is a hypothesis."


def on_simulation(simulation: Options) -> Sentences:
    low, high = simulation["weight_range"]
    edges = (
        f"each pair joined with probability {simulation['edge_probability']:g}"
        if simulation["n_edges"] is None
        else counted(simulation["n_edges"], "edge")
    )
    noise = simulation["noise"].replace("_", "-").replace("gaussian", "Gaussian")
    yield (
        f"A data set of {simulation['n']:,} rows was drawn from a random DAG on "
        f"{simulation['n_variables']:,} variables, with {edges}, {simulation['shapes']} effects of "
        f"size {low:g} to {high:g}, and {noise} noise."
    )
    if lags := simulation["lags"]:
        yield f"Rows were steps in time, with lags of up to {lags}."
    if hidden := simulation.get("hidden"):
        yield f"There were also {counted(hidden, 'hidden variable')}."
    if (measurement := simulation["measurement"]) != "exact":
        yield f"The values were recorded with a distortion ({measurement.replace('_', '-')})."
