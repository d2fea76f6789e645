"""Columns held in bytes behave as the floats that they stand for."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from core.analysis.discover import discover
from core.data.moments import covariance, encoding, lookup
from core.data.narrow import Narrow, columns_of, gaps_in, narrowed, rows_of
from core.data.prepare import selection
from core.data.table import Column, Table, distinct_in
from core.io import storage
from core.io.files import read_file, records
from core.models.datasets import ReadOptions
from core.models.discovery import DiscoverRequest
from core.runtime.context import Context
from tests.service.workloads import answer, on_dataset

NAMES = [*"ABCDEFGH"]


def cells(n=400):
    """A chain of categories with gaps, in which two columns stop fitting a byte near the end."""
    random = np.random.default_rng(0)
    values = random.integers(1, 4, (len(NAMES), n)).astype(float)
    for j in range(1, len(NAMES)):
        values[j] = np.where(random.random(n) < 0.5, values[j - 1], values[j])
    values[1, ::17] = values[2, 5] = np.nan
    values[2, -9:], values[7, -3] = -9, 2.5
    return values


@pytest.mark.parametrize(
    "key",
    [
        1,
        2,
        -1,
        (2, -1),
        (slice(None), -1),
        slice(2, 3),
        [7, 0, 2],
        ([7, 1], slice(None, None, 3)),
        (2, np.arange(400) % 2 == 1),
        (slice(None), [399, 0]),
        np.ix_([2, 1, 7], [397, 5, 0]),
    ],
)
def test_indexing_gives_the_floats(key):
    narrow = narrowed(cells())
    assert sorted(narrow.wide) == [2, 7]
    assert_array_equal(narrow[key], cells()[key], strict=True)


def test_parts_stay_narrow_and_changes_stay_in_a_copy():
    narrow, rows = narrowed(cells()), np.array([399, 5, 5])
    part = rows_of(columns_of(narrow, [7, 1, 2]), rows)
    assert isinstance(part, Narrow)
    assert_array_equal(part, cells()[np.ix_([7, 1, 2], rows)])
    assert_array_equal(gaps_in(narrow), np.isnan(cells()))
    changed = narrow.copy()
    assert distinct_in(changed, 0).tolist() == [1, 2, 3]
    changed[0], changed[1], changed[2] = narrow[0] + 1, narrow[1] + 252, narrow[0]
    assert sorted(changed.wide) == [1, 7]
    assert distinct_in(changed, 0).tolist() == [2, 3, 4]
    assert distinct_in(changed, 1).tolist() == [253, 254, 255]
    assert_array_equal(narrow, cells())


def test_a_file_stays_narrow_through_storage(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "_BLOCK_BYTES", 500)
    monkeypatch.setattr(storage, "CHUNK_BYTES", 999)
    lines = [[f"{x:g}".replace("nan", "") for x in row] for row in cells().T]
    for line in lines:
        line[0] = ["maybe", "no", "yes"][int(line[0]) - 1]
    (path := tmp_path / "data.csv").write_text("\n".join(map(",".join, [NAMES, *lines])))
    header, *chunks = storage.to_chunks(read_file(path, ReadOptions())[0])
    assert len(b"".join(chunks)) == 400 * (8 + 2 * 8)
    table, expected = storage.from_chunks([header, *chunks]), cells()
    expected[0] -= 1
    assert isinstance(table.values, Narrow)
    assert_array_equal(table.values, expected)


@pytest.mark.parametrize(
    "options",
    [{}, {"weights": "H"}, {"missing": "complete_cases"}, {"context": "A"}, {"time": {"lags": 1}}],
)
def test_the_form_changes_no_answer(options):
    def result(values):
        context = Context()
        saved = context.datasets.save(Table(tuple(map(Column, NAMES)), values))
        request = on_dataset(saved, **options) | {"include": ["fit"]}
        return answer(discover(DiscoverRequest.model_validate(request), context).model_dump())

    assert result(narrowed(cells())) == result(cells())


@pytest.mark.parametrize("options", [{}, {"weights": "H"}, {"clusters": "G"}])
@pytest.mark.parametrize("levels", [[4] * 6, [9] * 6, [4, 4, 9, 9, 2, 4]])
@pytest.mark.parametrize("method", [{}, {"ranks": True}, {"test": "spline"}])
def test_looked_up_columns_change_no_answer(monkeypatch, levels, method, options):
    random = np.random.default_rng(1)
    latent = random.standard_normal((6, 600)).cumsum(axis=0)
    values = np.floor(latent.argsort().argsort() * np.array(levels)[:, None] / 600) + 1
    values = np.vstack([values, np.arange(600) // 10, random.uniform(1, 2, 600)])

    def result():
        context = Context()
        saved = context.datasets.save(Table.from_numbers(NAMES, values.T))
        request = on_dataset(saved, variables=NAMES[:6], **options)
        request |= {"method": {"name": "pc", **method}, "include": ["fit"]}
        return discover(DiscoverRequest.model_validate(request), context)

    kept = result()
    for module in (selection, encoding, lookup):
        monkeypatch.setattr(module, "MOST_KEPT_CELLS", 0)
    monkeypatch.setattr(covariance, "_STRETCH_CELLS", 0)
    monkeypatch.setattr(covariance, "_FEWEST_ROWS", 250)
    looked_up = result()
    assert looked_up.method == kept.method
    assert looked_up.stats.bic == pytest.approx(kept.stats.bic)
    for ours, theirs in zip(looked_up.graph.edges, kept.graph.edges, strict=True):
        assert (ours.source, ours.target, ours.type) == (theirs.source, theirs.target, theirs.type)
        assert ours.p_value == pytest.approx(theirs.p_value, rel=1e-6, abs=0)
