"""A method bound to an input and its knowledge: ready to search the sample, or a resample."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from core.data.prepare import Prepared, prepare
from core.data.reading import Reading
from core.data.sample import Sample, summarise
from core.data.statistics import Statistics
from core.graph.knowledge.constraints import add_required, check_knowledge
from core.graph.pag.graph import Pag
from core.graph.pdag.graph import Pdag
from core.io.inputs import at_depth, load
from core.models.base import check_known
from core.models.errors import InvalidInput, quoted
from core.models.inputs import DataInput, RowOptions
from core.models.knowledge import Knowledge
from core.models.methods import Method
from core.runtime.context import Context
from core.search.asymmetry import asymmetry_test, orient_by_asymmetry
from core.search.auto.resolve import resolve
from core.search.conflicts import against_knowledge
from core.search.contexts import Widen, search_in_contexts
from core.search.definition import Task, auto_alpha
from core.search.fci.givens import doubt_the_past, search_with_givens
from core.search.givens import space_of, still_required
from core.search.registry import SEARCHES
from core.search.space import Clashes, Found, SearchSpace
from core.search.twins import with_twins_gathered
from core.stats import registry
from core.stats.bound import IndependenceTest, LocalScore
from core.stats.fit import cost_of_class

# Each lag costs a row after every gap, which short series cannot afford.
_KEPT_BY_SPARE_LAG = 0.75


def reading_of(method: Method) -> Reading:
    search, options = SEARCHES[method.name], dict(method)
    if search.needs_score and options["score"] != "auto":
        return registry.SCORES[options["score"]].reading
    if search.needs_test and options.get("test", "auto") != "auto":
        return registry.TESTS[options["test"]].reading
    return "auto"


def has_spare_lag(source: DataInput, method: Method) -> bool:
    """Only a still earlier step can show that a lagged edge is a cause, if some may be hidden."""
    time = source.time if isinstance(source, RowOptions) else None
    return bool(time and time.lags == "auto" and SEARCHES[method.name].allows_hidden)


def sample_for(source: DataInput, method: Method, context: Context) -> Sample:
    """The input as the method reads it. It gets its spare lag if the rows and limits allow."""
    dataset, reading = load(source, context), reading_of(method)
    prepared = prepare(dataset, source, reading, context)
    if has_spare_lag(source, method):
        assert isinstance(prepared, Prepared)
        assert prepared.rows.givens
        with suppress(InvalidInput):
            deeper = at_depth(source, (prepared.rows.givens.lags or 0) + 1)
            sample = summarise(prepare(dataset, deeper, reading, context), context)
            if sample.rows and sample.rows.n >= _KEPT_BY_SPARE_LAG * prepared.rows.n:
                return sample
    return summarise(prepared, context)


def check_method(
    method: Method, knowledge: Knowledge | None, names: list[str], has_rows: bool
) -> None:
    """Raise each fault that shows without the data. Analyses call this before a job exists."""
    options = dict(method)
    asked = [name for name in ("orient", "ranks", "trends", "serial") if options.get(name)]
    asked += ["inflation"] * (method.inflation not in (None, 1))
    if asked and not has_rows:
        message = f"Rows of data are needed for {' and '.join(f'`{name}`' for name in asked)}."
        raise InvalidInput("needs_rows", message)
    check_known(method.trends or (), names, "`trends`")
    if knowledge is None:
        return
    check_knowledge(knowledge, names)
    if SEARCHES[method.name].needs_score and (most := options["max_parents"]) is not None:
        arrows = {(arrow.source, arrow.target) for arrow in knowledge.required}
        counts = Counter(target for _, target in arrows)
        if crowded := sorted(name for name, count in counts.items() if count > most):
            message = f"More than max_parents arrows are required into {quoted(crowded)}."
            raise InvalidInput("contradictory_knowledge", message, crowded)


@dataclass(frozen=True)
class Plan:
    # With every default filled in.
    method: Method
    space: SearchSpace
    # The space without the required arrows, if there are any.
    unforced: SearchSpace | None
    # None if an oracle answers the tests.
    sample: Sample | None
    knowledge: Knowledge | None

    def search(self, statistics: Statistics, context: Context, keep_sets: bool = False) -> Found:
        found = self._search(statistics, context, keep_sets)
        if isinstance(found.graph, Pag):
            doubt_the_past(found.graph, self.space)
        if not vars(self.method).get("orient"):
            return found
        assert self.sample
        test = asymmetry_test(self.sample, statistics, bool(self.method.serial))
        return orient_by_asymmetry(found, self.space, test, context) if test else found

    def _search(self, statistics: Statistics, context: Context, keep_sets: bool) -> Found:
        task = Task(self.space, self._test(statistics), self._score(statistics), keep_sets)
        if self.sample and self.space.contexts:
            run = partial(self._run_widened, context)
            return search_in_contexts(run, task, self.sample, statistics, self.method, context)
        found = self.run(task, context)
        if task.score and self.sample and self.sample.rows and not self.space.constraints.binding:
            return with_twins_gathered(found, self.sample.rows.twins)
        return found

    def _run_widened(self, context: Context, task: Task, widen: Widen) -> Found:
        plan = replace(self, unforced=self.unforced and widen(self.unforced))
        return plan.run(replace(task, space=widen(task.space)), context)

    def run(self, task: Task, context: Context) -> Found:
        """Requiring what a search finds anyway must not send it down another path."""
        search = SEARCHES[self.method.name].run
        if task.space.givens and SEARCHES[self.method.name].allows_hidden:
            search = partial(search_with_givens, search)
        if self.unforced is not None:
            found = search(replace(task, space=self.unforced), self.method, context)
            task = replace(task, space=still_required(task.space, found.graph))
            graph, required = found.graph, task.space.constraints.required
            if isinstance(graph, Pdag) and add_required(graph, required, found.is_class):
                return found
        return search(task, self.method, context)

    def disagreements(self, found: Found, context: Context) -> Clashes:
        """A score search never sees what knowledge rules out, so it searches once more without."""
        score = self.sample and self._score(self.sample.statistics)
        if not (self.sample and score and self.knowledge and self.space.constraints.binding):
            return {}
        free = _plan(self.space.names, self.method, None, self.sample).search(
            self.sample.statistics, context
        )
        clashes = against_knowledge(free.graph, still_required(self.space, free.graph))
        if not (isinstance(free.graph, Pdag) and isinstance(found.graph, Pdag)):
            return clashes
        # If knowledge only steered the search past a poor local optimum, the data do not disagree.
        built = score.build()
        is_better = cost_of_class(built, free.graph) < cost_of_class(built, found.graph)
        return clashes if is_better else {}

    def _test(self, statistics: Statistics) -> IndependenceTest | None:
        if not SEARCHES[self.method.name].needs_test:
            return None
        assert self.sample
        # A search that has no `test` to set takes the one that matches its score.
        name = vars(self.method).get("test", registry.AUTO_TESTS[self.sample.reading])
        return registry.bind_test(name, statistics)

    def _score(self, statistics: Statistics) -> LocalScore | None:
        if not SEARCHES[self.method.name].needs_score:
            return None
        options = vars(self.method)
        return registry.bind_score(options["score"], statistics, options["penalty"])


def make_plan(
    sample: Sample, method: Method, knowledge: Knowledge | None, context: Context | None = None
) -> Plan:
    """The plan's own sample may be in another form, and is the one to test and to resample."""
    rows = sample.rows
    check_method(method, knowledge, rows.variables if rows else sample.names, rows is not None)
    sample, filled = resolve(sample, method, context or Context())
    filled |= SEARCHES[method.name].defaults(method, sample)
    return _plan(sample.names, method.model_copy(update=filled), knowledge, sample)


def oracle_plan(names: list[str], method: Method, knowledge: Knowledge | None) -> Plan:
    check_method(method, knowledge, names, has_rows=False)
    return _plan(names, method, knowledge, None)


def _plan(
    names: list[str], method: Method, knowledge: Knowledge | None, sample: Sample | None
) -> Plan:
    allows_hidden = SEARCHES[method.name].allows_hidden
    space, unforced = space_of(names, knowledge, sample, allows_hidden), None
    # A search for hidden causes answers for required arrows itself, once their lags are known.
    if knowledge is not None and knowledge.required and (space.lags or not allows_hidden):
        rest = knowledge.model_copy(update={"required": []})
        unforced = space_of(names, rest, sample, allows_hidden)
    if dict(method).get("alpha") == "auto":
        method = method.model_copy(update={"alpha": auto_alpha(len(names))})
    return Plan(method, space, unforced, sample, knowledge)
