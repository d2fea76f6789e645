"""The blocking client: the same routes, on a wire that never suspends."""

from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, cast

from sepset._async import DEFAULT_URL, RETRIES, http_options
from sepset._pictures import Pictures
from sepset._routes import Routes
from sepset._stored import Progress
from sepset._wire import BlockingWire

P = ParamSpec("P")
T = TypeVar("T")


def _finish(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as ended:
        return cast(T, ended.value)
    raise RuntimeError("A call on the blocking wire was suspended.")


def _blocking(
    route: Callable[Concatenate[Routes, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Client", P], T]:
    @wraps(route)
    def call(self: "Client", /, *arguments: P.args, **options: P.kwargs) -> T:
        return _finish(route(self._routes, *arguments, **options))

    return call


def _iterating(
    route: Callable[Concatenate[Routes, P], AsyncGenerator[T, None]],
) -> Callable[Concatenate["Client", P], Iterator[T]]:
    @wraps(route)
    def call(self: "Client", /, *arguments: P.args, **options: P.kwargs) -> Iterator[T]:
        items = route(self._routes, *arguments, **options)
        try:
            while True:
                yield _finish(anext(items))
        except StopAsyncIteration:
            return
        finally:
            _finish(items.aclose())

    return call


class Client:
    """A client of the service at `url`.

    `retries` is how often a call is repeated while the service is away. `progress` is whether long
    jobs show a line on standard error, or a function that is given the job about once a second.
    Other options, such as `verify` and `timeout`, go to httpx.
    """

    def __init__(
        self,
        url: str = DEFAULT_URL,
        *,
        key: str | None = None,
        retries: int = RETRIES,
        progress: Progress = True,
        **httpx_options: Any,
    ) -> None:
        options = http_options(url, key, httpx_options)
        wire = BlockingWire(retries, **options)
        self.url, self._http, self._pictures = url, wire.http, Pictures(options)
        self._routes = Routes(wire, self._pictures, progress)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    discover = _blocking(Routes.discover)
    bootstrap = _blocking(Routes.bootstrap)
    compare = _blocking(Routes.compare)
    effect = _blocking(Routes.effect)
    check = _blocking(Routes.check)
    simulate = _blocking(Routes.simulate)
    monte_carlo = _blocking(Routes.monte_carlo)

    submit = _blocking(Routes.submit)
    wait = _blocking(Routes.wait)
    job = _blocking(Routes.job)
    jobs = _iterating(Routes.jobs)
    events = _iterating(Routes.events)
    cancel = _blocking(Routes.cancel)
    delete_job = _blocking(Routes.delete_job)
    request = _blocking(Routes.request)
    report = _blocking(Routes.report)
    pair = _blocking(Routes.pair)
    job_graph = _blocking(Routes.job_graph)
    latest = _blocking(Routes.latest)
    latest_graph = _blocking(Routes.latest_graph)
    webhook_secret = _blocking(Routes.webhook_secret)

    upload = _blocking(Routes.upload)
    dataset = _blocking(Routes.dataset)
    datasets = _iterating(Routes.datasets)
    preview = _blocking(Routes.preview)
    read_knowledge = _blocking(Routes.read_knowledge)
    delete_dataset = _blocking(Routes.delete_dataset)

    orient = _blocking(Routes.orient)
    score = _blocking(Routes.score)
    members = _blocking(Routes.members)
    independences = _blocking(Routes.independences)
    adjustment = _blocking(Routes.adjustment)
    diff = _blocking(Routes.diff)
    layout = _blocking(Routes.layout)
    export = _blocking(Routes.export)

    health = _blocking(Routes.health)
    ready = _blocking(Routes.ready)
    metrics = _blocking(Routes.metrics)
