"""Requests of known cost."""

import io
import json

import numpy as np

from tests.running import ROOT

SMALL = json.loads((ROOT / "examples" / "pisa.json").read_text())


def _matrix(correlation, n):
    names = [f"X{i}" for i in range(len(correlation))]
    return {"type": "correlation", "variables": names, "matrix": correlation.tolist(), "n": n}


def hidden_factor(size):
    """No edge ever goes, so PC tries every subset: the time doubles with each variable."""
    return {
        "input": _matrix((np.eye(size) + 1) / 2, 10**9),
        "method": {"name": "pc", "exhaustive": True},
    }


ENDLESS = hidden_factor(60)


def chain_rows(rows, columns, seed=0):
    noise = np.random.default_rng(seed).standard_normal((rows, columns))
    for column in range(1, columns):
        noise[:, column] += 0.5 * noise[:, column - 1]
    return noise


def chain_csv(rows=300, columns=4):
    file = io.BytesIO()
    header = ",".join(f"X{i}" for i in range(columns))
    np.savetxt(file, chain_rows(rows, columns), "%.6f", ",", header=header, comments="")
    return file.getvalue()


def long_bootstrap(resamples, seed=0):
    """About a millisecond a resample."""
    correlation = np.corrcoef(chain_rows(200, 30).T)
    return {"input": _matrix(correlation, 200), "resamples": resamples, "seed": seed}


def on_dataset(dataset_id, **options):
    return {"input": {"type": "dataset", "id": dataset_id, **options}}


def answer(result):
    """A result without its timings."""
    if isinstance(result, dict):
        return {name: answer(value) for name, value in result.items() if name != "seconds"}
    return [answer(item) for item in result] if isinstance(result, list) else result


def large_result(variables):
    """Quick, and about 65 bytes for each pair of variables. The request is large too."""
    correlation = np.corrcoef(chain_rows(1000, variables).T).round(3)
    return {"input": _matrix(correlation, 1000), "include": ["separating_sets"]}
