"""Every route, input, test, score, export and command, at a usual size and at ten times that.

Usage: python -m benchmarks.features [WORD ...] [--seed N]. With words, only the rows that hold one.
A cell is the median milliseconds, then the MB by which the memory of all our processes grew at
its peak.
"""

import argparse
import io
import json
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np
import polars as pl

import sepset
from benchmarks.memory import descendants_megabytes
from benchmarks.timing import median_seconds, names_for
from benchmarks.workloads import Shape, draw
from core.models.graph_operations import ExportFormat
from core.runtime.kernel_cache import CACHE_DIRECTORY
from tests.running import ROOT, SEPSET, Service

Json = dict[str, Any]
Call = Callable[[], object]
SEARCHES = ("pc", "ges", "boss")


class Size(NamedTuple):
    rows: int = 2000
    variables: int = 30
    resamples: int = 100


SIZES = {
    "Usual": Size(),
    "10 x rows": Size(rows=20_000),
    "10 x variables": Size(variables=300),
    "10 x resamples": Size(resamples=1000),
}


class Bench:
    """The data of one size, and calls on it."""

    def __init__(self, service: Service, size: Size, seed: int, folder: Path) -> None:
        self.service, self.size, self.folder = service, size, folder
        self.rng = np.random.default_rng(seed)
        self.rows, self.dag = draw(Shape(size.variables, 3, size.rows), seed)
        self.names = names_for(self.rows)
        self.categories = draw(Shape(size.variables, 3, size.rows, levels=3), seed)[0]

    def frame(self, rows: Any = None, **columns: Any) -> pl.DataFrame:
        frame = pl.DataFrame(self.rows if rows is None else rows, self.names, orient="row")
        return frame.with_columns(pl.Series(k, v) for k, v in columns.items()).fill_nan(None)

    def dataset(self, frame: pl.DataFrame, **options: Any) -> Json:
        frame.write_parquet(file := io.BytesIO())
        return {"type": "dataset", "id": self.service.upload(file.getvalue()), **options}

    @cached_property
    def plain(self) -> Json:
        return self.dataset(self.frame())

    @cached_property
    def truth(self) -> Json:
        arrows = np.array(self.names)[np.argwhere(self.dag)].tolist()
        return {"nodes": self.names, "edges": [{"source": a, "target": b} for a, b in arrows]}

    @cached_property
    def graph(self) -> Json:
        body = {"input": self.plain, "method": {"name": "boss"}}
        graph: Json = self.service.result("discover", body)["graph"]
        return graph

    @cached_property
    def knowledge(self) -> Json:
        """Three true tiers, and two true arrows."""
        ancestors = np.linalg.matrix_power(self.dag | np.eye(len(self.dag), dtype=bool), 64).sum(0)
        tiers = np.array_split(np.array(self.names)[ancestors.argsort(kind="stable")], 3)
        return {"tiers": [tier.tolist() for tier in tiers], "required": self.truth["edges"][:2]}

    def source(self, kind: str) -> Json:
        n, p = self.rows.shape
        rng, rows = self.rng, self.rows.copy()
        weights = rng.uniform(0.5, 2, n)
        match kind:
            case "correlation":
                matrix = np.corrcoef(rows.T).tolist()
                return {"type": kind, "variables": self.names, "matrix": matrix, "n": n}
            case "table":
                return {"type": kind, "columns": self.names, "rows": rows.round(4).tolist()}
            case "dag":
                return {"type": kind, "graph": self.truth}
            case "independences":
                body = {"graph": self.truth, "max_given": 0}
                return {"type": kind, **self.post("graphs/independences", body)().json()}
            case "categories":
                return self.dataset(self.frame(self.categories))
            case "mixed" | "ordinal":
                rows[:, : p // 3] = np.digitize(rows[:, : p // 3], [-0.7, 0.7])
                types = dict.fromkeys(self.names[: p // 3], kind) if kind == "ordinal" else {}
                return self.dataset(self.frame(rows), types=types)
            case "missing cells":
                rows[rng.random(rows.shape) < 0.05] = np.nan
                return self.dataset(self.frame(rows))
            case "curves":
                rows[:, 1::3] += rows[:, ::3][:, : len(rows.T[1::3])] ** 2
                return self.dataset(self.frame(rows))
            case "skewed":
                return self.dataset(self.frame(np.exp(rows / rows.std(axis=0))))
            case "time":
                rows[1:] += rows[:-1] / 2
                return self.dataset(self.frame(rows), time={"lags": 1})
            case "context":
                site = rng.integers(3, size=n)
                rows[:, 0] += site
                return self.dataset(self.frame(rows, Site=site), context="Site")
            case "counts":
                return self.dataset(self.frame(N=rng.integers(1, 5, n)), counts="N")
            case "weights":
                return self.dataset(self.frame(W=weights), weights="W")
            case "clusters":
                cluster = rng.integers(150, size=n)
                frame = self.frame(W=weights, C=cluster, S=cluster % 10)
                return self.dataset(frame, weights="W", clusters="C", strata="S")
            case "replicate weights":
                columns = {f"R{r}": weights * rng.choice([0.5, 1.5], n) for r in range(80)}
                option = {"columns": list(columns), "method": "fay", "fay_factor": 0.5}
                frame = self.frame(W=weights, **columns)
                return self.dataset(frame, weights="W", replicate_weights=option)
            case "plausible values":
                columns = {f"PV{k}": rows[:, 0] + rng.standard_normal(n) / 2 for k in range(10)}
                frame = self.frame(**columns).drop(self.names[0])
                return self.dataset(frame, plausible_values={self.names[0]: list(columns)})
        return self.plain

    def post(self, route: str, body: Json | bytes) -> Callable[[], Any]:
        is_json = isinstance(body, dict)
        content = json.dumps(body).encode() if is_json else body
        headers = {"Prefer": "wait=60", **({"Content-Type": "application/json"} if is_json else {})}

        def call() -> Any:
            response = self.service.client.post(f"/v1/{route}", content=content, headers=headers)
            assert response.status_code in (200, 201), response.text[:500]
            assert b'"status":"failed"' not in response.content[:500], response.text
            return response

        return call

    @cached_property
    def job_id(self) -> str:
        return str(self.post("discover", {"input": self.plain})().json()["id"])

    def get(self, path: str) -> Call:
        return lambda: self.service.client.get(f"/v1/{path}").raise_for_status()

    @cached_property
    def api(self) -> sepset.Client:
        return sepset.Client(self.service.url, progress=False, trust_env=False)

    def search(self, kind: str, name: str, route: str = "discover", **options: Any) -> Call:
        fields = {
            key: options.pop(key) for key in ("knowledge", "include", "scheme") if key in options
        }
        if route == "bootstrap":
            fields["resamples"] = self.size.resamples
        body = {"input": self.source(kind), "method": {"name": name, **options}, **fields}
        return self.post(route, body)

    def file(self, form: str) -> bytes:
        frame, file = self.frame(self.rows.round(4)), io.BytesIO()
        writers: dict[str, Callable[[Any], object]] = {
            "csv": frame.write_csv,
            "csv with decimal commas": lambda f: frame.write_csv(
                f, separator=";", decimal_comma=True
            ),
            "gzip": lambda f: frame.write_csv(f, compression="gzip"),
            "aligned text": lambda f: np.savetxt(f, self.rows, "%10.4f"),
            "parquet": frame.write_parquet,
            "arrow": frame.write_ipc,
            "xlsx": frame.write_excel,
        }
        writers[form](file)
        return file.getvalue()

    def command(self, *options: str) -> Call:
        (path := self.folder / "data.csv").write_bytes(self.file("csv"))
        command = [*SEPSET, "run", str(path), *options]
        return lambda: subprocess.run(command, cwd=ROOT, check=True, capture_output=True)


def features() -> Iterator[tuple[str, Callable[[Bench], Call]]]:
    """Each row's label, and what prepares its call."""

    def search(kind: str, name: str, route: str = "discover", **options: Any) -> Any:
        label = ", ".join([route, name, kind, *map(str, options.values())])
        return label, lambda bench: bench.search(kind, name, route, **options)

    def post(route: str, body: Callable[[Bench], Json | bytes], detail: str = "") -> Any:
        return f"{route} {detail}".strip(), lambda bench: bench.post(route, body(bench))

    surveys = ("weights", "clusters", "replicate weights", "plausible values")
    for name in SEARCHES:
        for kind in ("numbers", "categories", "mixed", "ordinal", "missing cells", *surveys):
            yield search(kind, name)
        yield (
            f"discover, {name}, knowledge",
            lambda b, name=name: b.search("numbers", name, knowledge=b.knowledge),
        )
        yield from (
            search(kind, name) for kind in ("curves", "skewed", "time", "context", "counts")
        )
    for name in ("fci", "boss_fci"):
        yield from (search(kind, name) for kind in ("numbers", "categories"))
    yield search("numbers", "fci", variant="rfci")
    yield search("skewed", "pc", orient="asymmetry")
    yield "discover, pc, numbers, with `fit`", search("numbers", "pc", include=["fit"])[1]
    yield from (search(kind, "pc") for kind in ("correlation", "table", "dag", "independences"))
    yield from (
        search("numbers", "pc", colliders=c) for c in ("sepset", "majority", "conservative")
    )
    yield search("numbers", "pc", skeleton="original")
    yield search("numbers", "pc", test="spearman")
    _, with_extras = search("numbers", "pc", include=["separating_sets", "correlation"])
    yield "discover, pc, numbers, with `include`", with_extras
    yield search("categories", "pc", test="chi2")
    yield search("categories", "ges", score="bdeu")
    yield from (search("numbers", name, "bootstrap") for name in SEARCHES)
    yield from (search("numbers", "pc", "bootstrap", scheme=s) for s in ("subsample", "parametric"))
    yield from (search(kind, "pc", "bootstrap") for kind in ("categories", "clusters"))

    def simulation(bench: Bench) -> Json:
        rows, p, _ = bench.size
        return {"n_variables": p, "n": rows, "edge_probability": 3 / p}

    def pair(bench: Bench) -> Json:
        arrow = bench.truth["edges"][0]
        return {"graph": bench.graph, "treatment": arrow["source"], "outcome": arrow["target"]}

    yield post("compare", lambda b: {"input": b.plain, "truth": b.truth})
    yield post("effects", lambda b: {"input": b.plain, **pair(b)})
    yield post("effects", lambda b: {"input": b.source("clusters"), **pair(b)}, "with clusters")
    for name in ("additive", "linear"):
        yield post("effects", lambda b, e=name: {"input": b.plain, **pair(b), "estimator": e}, name)
    yield post("effects", lambda b: {**pair(b), "graph": None, "job": b.job_id}, "of a job")
    yield post("check", lambda b: {"input": b.plain, "graph": b.truth})
    yield post("check", lambda b: {"job": b.job_id}, "of a job")
    yield post("graphs/diff", lambda b: {"before": b.truth, "after": b.graph})
    for path in ("report", "report?format=md", "graph", "request", "pair?x={0}&y={1}"):
        yield (
            f"jobs/ID/{path.format('A', 'B')}",
            lambda b, path=path: b.get(f"jobs/{b.job_id}/{path.format(*b.names)}"),
        )
    yield "datasets/ID/preview", lambda b: b.get(f"datasets/{b.plain['id']}/preview")
    yield "client, discover on a frame", lambda b: partial(b.api.discover, b.frame())
    yield "client, discover on an array", lambda b: partial(b.api.discover, b.rows)
    yield "client, bootstrap", lambda b: partial(b.api.bootstrap, b.frame(), resamples=100)
    yield post("simulate", simulation)
    yield post(
        "monte-carlo", lambda b: {"simulation": simulation(b), "replications": b.size.resamples}
    )
    override = {"on_conflict": "override"}
    yield post("graphs/orient", lambda b: {"graph": b.graph, "knowledge": b.knowledge, **override})
    yield post("graphs/score", lambda b: {"graph": b.graph, "truth": b.truth})
    yield post("graphs/members", lambda b: {"graph": b.graph})
    yield post("graphs/independences", lambda b: {"graph": b.graph, "max_given": 0})
    yield post("graphs/adjustment", pair)
    yield post("graphs/layout", lambda b: {"graphs": [b.graph, b.truth]})
    for form in get_args(ExportFormat):
        yield post("graphs/export", lambda b, form=form: {"graph": b.graph, "format": form}, form)
    forms = ("csv", "csv with decimal commas", "gzip", "aligned text", "parquet", "arrow", "xlsx")
    yield from (post("datasets", lambda b, form=form: b.file(form), form) for form in forms)
    for options in (
        "",
        "--method boss",
        "--method fci",
        "--lags 1",
        "--format svg",
        "--format html",
    ):
        yield (
            f"sepset run {options}".strip(),
            lambda b, options=options: b.command(*options.split()),
        )
    yield "sepset run --bootstrap", lambda b: b.command("--bootstrap", str(b.size.resamples))


def measure(call: Call) -> str:
    """Memory is sampled in a call of its own, so that sampling slows no timed call."""
    samples, caller = [descendants_megabytes()], threading.Thread(target=call)
    caller.start()
    while caller.is_alive():
        samples.append(descendants_megabytes())
        time.sleep(0.02)
    return f"{median_seconds(call, 0.4)[0] * 1e3:,.0f} / {max(samples) - samples[0]:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    print("| Feature | " + " | ".join(SIZES) + " |\n" + "|---" * (len(SIZES) + 1) + "|")
    with tempfile.TemporaryDirectory() as name, Service(folder := Path(name)) as service:
        benches = [Bench(service, size, options.seed, folder) for size in SIZES.values()]
        compiled = set(CACHE_DIRECTORY.rglob("*.nbc"))
        for label, prepare in features():
            if not options.words or any(word in label for word in options.words):
                used = benches if "bootstrap" in label or "monte" in label else benches[:-1]
                cells = [measure(prepare(bench)) for bench in used]
                cells += [""] * (len(benches) - len(used))
                print(f"| {label} | " + " | ".join(cells) + " |", flush=True)
    late = sorted(file.name for file in set(CACHE_DIRECTORY.rglob("*.nbc")) - compiled)
    print(f"\nKernels that `sepset compile` left out: {', '.join(late) or 'none'}")


if __name__ == "__main__":
    main()
