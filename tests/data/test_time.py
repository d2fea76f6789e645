"""Rows as steps in time."""

import numpy as np
import pytest

from benchmarks.autoregressions import autoregression, link_errors
from benchmarks.structured import links_of, search, stored
from core.analysis.discover import discover
from core.io.dates import microseconds_of
from core.models.discovery import DiscoverRequest
from core.models.errors import InvalidInput
from core.runtime.context import Context

N = 1500
STEP = np.arange(N)[:, None]


def unrelated(n=N, memory=0.5, p=5, seed=0):
    values = np.random.default_rng(seed).standard_normal((n + 30, p))
    for t in range(1, len(values)):
        values[t] += memory * values[t - 1]
    return values[30:]


def between(result):
    return {(a, b, lag) for a, b, lag in links_of(result.graph) if a != b}


def with_times(times, rows, **time):
    names = [f"x{v}" for v in range(rows.shape[1])]
    cells = [[when, *row] for when, row in zip(times, rows.tolist(), strict=True)]
    source = {"type": "table", "columns": ["when", *names], "rows": cells}
    request = {"input": source | {"time": {"column": "when", **time}}, "method": "boss"}
    return discover(DiscoverRequest.model_validate(request), Context())


@pytest.mark.parametrize("method", ["pc", "ges", "boss"])
@pytest.mark.parametrize("lags", [1, 4])
def test_the_links_and_the_depth_are_found(method, lags):
    rows, truth = autoregression(8, 2000, seed=1, lags=lags)
    result = search(rows, method, time={})
    assert result.graph.lags == lags
    assert result.graph.nodes == list(result.sample.types) == [f"x{v}" for v in range(8)]
    assert link_errors(links_of(result.graph), truth) <= {"boss": 0, "pc": 1, "ges": 3}[method]
    assert all((edge.reason == "time") == (edge.lag > 0) for edge in result.graph.edges)


@pytest.mark.parametrize(
    "pattern",
    [
        STEP * 0.01,
        np.exp(STEP / 400),
        5 * np.sin(2 * np.pi * STEP / 24 + np.arange(5)),
        5 * np.sin(2 * np.pi * STEP / 37.3),
        4.0 * (STEP % 144 < 53),
        (2 + STEP / 200) * np.sin(2 * np.pi * STEP / 24),
    ],
    ids=["line", "growth", "day", "odd period", "office hours", "growing cycle"],
)
def test_a_shared_pattern_invents_no_edge(pattern):
    result = search(unrelated() + pattern * np.linspace(1, 2, 5), "boss", time={})
    assert between(result) == set()
    assert [warning.code for warning in result.warnings] == ["baselines_removed"]


def test_random_walks_are_unrelated():
    walks = (unrelated(500, memory=1, p=8, seed=seed) for seed in range(12))
    assert sum(len(between(search(rows, "pc", time={}))) for rows in walks) <= 4


def test_a_trend_is_fitted_to_each_lag_of_series_that_wander():
    rows = unrelated(memory=0.99, p=4)
    for t in range(1, N):
        rows[t, 2:] = 0.98 * rows[t - 1, 2:] + 0.5 * rows[t - 1, :2]
    rows += unrelated(memory=0.98, p=4, seed=1) * [0, 0, 1, 1] + STEP**2 / 500
    assert between(search(rows, "boss", time={"lags": 1})) == {(0, 2, 1), (1, 3, 1)}


def test_the_depth_of_a_persistent_cause_is_found():
    rows = unrelated(memory=0.98, p=2)
    rows[:, 1] = unrelated(memory=0, p=1, seed=1)[:, 0] + 0.5 * np.roll(rows[:, 0], 2)
    assert between(search(rows[2:], "pc", time={})) == {(0, 1, 2)}


def test_waves_of_a_panel_that_share_a_trend_invent_no_edge():
    person, wave = np.divmod(np.arange(2000), 10)
    rows = unrelated(2000) + (2 * unrelated(200, 0, 1, seed=1)[person, 0] + wave)[:, None]
    assert between(search(rows, "boss", {"person": person}, time={"series": "person"})) == set()


def test_categories_that_share_a_cycle_are_unrelated():
    rows = unrelated(memory=0) + 1.5 * np.sin(2 * np.pi * STEP / 24) > 0
    assert between(search(rows, "boss", time={})) == set()


@pytest.mark.parametrize(("people", "steps"), [(4, 300), (30, 50), (400, 6)])
def test_levels_of_people_invent_no_edge_and_no_loop(people, steps):
    levels = 2 * np.random.default_rng(1).standard_normal((people, 1))
    rows = unrelated(people * steps, memory=0) + np.repeat(levels, steps, axis=0)
    rows[:, 1] += 0.8 * rows[:, 0]
    columns = {"person": np.repeat(np.arange(people), steps), "sex": np.repeat(levels > 0, steps)}
    result = search(rows, "boss", columns, time={"series": "person"})
    assert links_of(result.graph) == {(0, 1, 0), (1, 0, 0)}
    assert result.warnings[0].variables == ["sex"]


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%Y%m%d"])
def test_shuffled_dates_with_gaps_give_the_same_graph(spelling):
    rows, truth = autoregression(4, N, seed=2)
    random = np.random.default_rng(0)
    kept = random.permutation(np.flatnonzero(random.random(N) < 0.9))
    days = (np.datetime64("2020-01-01") + kept).tolist()
    result = with_times([day.strftime(spelling) for day in days], rows[kept])
    assert link_errors(links_of(result.graph), truth) == 0
    assert result.sample.n == len(set(kept) & set(kept + 1) & set(kept + 2))
    assert [warning.code for warning in result.warnings] == ["gaps_in_time"]


def test_months_are_even_steps():
    ends = (np.datetime64("1990-02") + np.arange(200)).astype("datetime64[D]") - 1
    assert with_times(ends.astype(str).tolist(), unrelated(200), lags=1).sample.n == 199


def test_zones_and_the_order_of_day_and_month_are_read():
    assert np.ptp(microseconds_of(["2024-01-01T12:00+02:00", "2024-01-01T10:00Z"])) == 0
    for days in (["01/02/2024", "02/02/2024"], ["02/01/2024", "02/02/2024"]):
        assert np.ptp(microseconds_of(days)) == 86_400e6


@pytest.mark.parametrize(
    ("times", "time", "code"),
    [
        (np.arange(60) // 2, {}, "repeated_times"),
        (np.random.default_rng(0).random(60), {}, "irregular_times"),
        (np.array([f"week {k}" for k in range(60)]), {}, "unreadable_times"),
        (np.arange(60), {"lags": 58}, "too_few_rows"),
        (np.arange(60), {"series": "host"}, "unknown_variables"),
    ],
)
def test_bad_times_are_refused(times, time, code):
    with pytest.raises(InvalidInput) as error:
        with_times(times.tolist(), unrelated(60), **time)
    assert error.value.code == code


@pytest.mark.parametrize("method", ["pc", "boss"])
def test_knowledge_holds_at_every_lag(method):
    rows = unrelated(p=4)
    rows[1:, 1] += 0.5 * rows[:-1, 0]
    rows[1:, 3] += 0.5 * rows[:-1, 2]

    def found(**knowledge):
        return links_of(search(rows, method, knowledge=knowledge, time={"lags": 1}).graph)

    def arrow(a, b):
        return [{"source": f"x{a}", "target": f"x{b}"}]

    free = found()
    assert {(0, 1, 1), (2, 3, 1), (0, 0, 1)} <= free
    assert found(required=arrow(0, 1)) == free
    assert found(required=arrow(0, 2)) == free | {(0, 2, 0)}
    assert found(forbidden=arrow(0, 0)) >= {(2, 2, 1)}
    assert (0, 0, 1) not in found(forbidden=arrow(0, 0))
    for knowledge in ({"forbidden": arrow(0, 1)}, {"tiers": [["x1"], ["x0"]]}):
        assert not [link for link in found(**knowledge) if link[:2] == (0, 1)]


def test_pc_gives_a_set_for_each_missing_edge():
    rows, truth = autoregression(5, 2000, seed=3)
    source, context = stored(rows)
    request = {
        "input": source | {"time": {"lags": 2}},
        "method": {"name": "pc", "colliders": "sepset"},
        "include": ["separating_sets"],
    }
    result = discover(DiscoverRequest.model_validate(request), context)
    assert link_errors(links_of(result.graph), truth) == 0
    assert len(result.separating_sets) == 10 + 2 * 25 - len(result.graph.edges)
    assert min(each.p_value for each in result.separating_sets) > 1e-4
