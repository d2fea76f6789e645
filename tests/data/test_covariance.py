"""The covariance kernel against numpy, across the edges of its blocks, panels and runs of rows."""

import numpy as np
import pytest

from core.data.moments.covariance import covariance
from core.data.moments.lookup import LookedUp, Lookup
from core.runtime.context import Context


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("n", [4, 511, 513, 1100])
@pytest.mark.parametrize("q", [1, 2, 3, 4, 5, 7, 13, 120, 121, 245])
def test_it_equals_numpys_and_is_symmetric_on_any_number_of_cores(q, n, is_weighted):
    random = np.random.default_rng([q, n])
    values = random.standard_normal((q, n)) + random.normal(0, 3, (q, 1))
    weights = random.exponential(size=n) * (np.arange(n) != 2) if is_weighted else None
    found = covariance(values, weights)
    assert np.allclose(found, np.cov(values, aweights=weights, bias=True), rtol=0, atol=1e-12)
    assert np.array_equal(found, found.T)
    assert np.array_equal(found, covariance(values, weights, Context(cores=lambda: 3)))


def test_a_column_that_varies_only_in_rows_without_weight_is_constant():
    values, weights = np.random.default_rng(0).standard_normal((3, 700)), np.full(700, 0.3)
    values[1, 10:], weights[:10] = 0.7, 0
    found = covariance(values, weights)
    assert not found[1].any()
    assert not found[:, 1].any()
    assert found[0, 0] > 0.5


def test_looked_up_columns_may_have_a_long_run_of_rows_without_weight():
    random, n = np.random.default_rng(0), 9000
    codes = random.integers(5, size=(1024, n), dtype=np.uint8)
    values = LookedUp([Lookup(random.standard_normal(5), row) for row in codes], n)
    weights = 1.0 * (np.arange(n) > 5000)
    assert np.allclose(covariance(values, weights), np.cov(values[:, 5001:], bias=True))
