import numpy as np
import pytest

from core.data.sample import resampler
from core.io.inputs import check_scheme
from core.models.inputs import MatrixInput
from core.runtime.context import Context
from tests.data.making import matrix_sample, normal_columns, refusal, sample_of, stored, z_of

N = 1000
COLUMNS = normal_columns("xyz", N)
SCHOOL = np.arange(N) // 10
WEIGHTS = np.random.default_rng(1).uniform(1, 9, N)
REPLICATES = {f"r{r}": 0.5 + (SCHOOL >> r) % 2 for r in range(6)}
FAY = {"replicate_weights": {"columns": list(REPLICATES), "method": "fay"}}


def draws(sample, scheme, count=400):
    source = resampler(sample, scheme)
    return [source.draw(np.random.default_rng(index)) for index in range(count)]


@pytest.mark.parametrize("reading", ["continuous", "categories"])
@pytest.mark.parametrize(
    ("options", "scheme"),
    [({}, "rows"), ({"clusters": "k"}, "design"), ({"strata": "k"}, "design"), (FAY, "parametric")],
)
def test_auto_follows_the_input(options, scheme, reading):
    columns = {name: values > 0 for name, values in COLUMNS.items()} | REPLICATES | {"k": SCHOOL}
    sample = sample_of(columns, reading, variables=list("xyz"), **options)
    assert resampler(sample, "auto").scheme == scheme
    assert draws(sample, "auto", 1)[0].n_eff == N


def test_a_scheme_that_cannot_apply_is_refused():
    matrix = MatrixInput(type="correlation", variables=["a"], matrix=[[1]], n=9)
    source, context = stored(COLUMNS)
    assert refusal(check_scheme, matrix, "rows", Context())[0] == "scheme_not_applicable"
    assert refusal(check_scheme, source, "design", context)[0] == "scheme_not_applicable"


def test_a_resample_of_rows_is_the_sample_of_the_rows_drawn():
    columns = COLUMNS | {"w": WEIGHTS}
    drawn = np.random.default_rng(0).integers(N, size=N)
    (found,) = draws(sample_of(columns, weights="w"), "rows", 1)
    copied = sample_of({name: v[drawn] for name, v in columns.items()}, weights="w").statistics
    assert found.correlation == pytest.approx(copied.correlation)
    assert found.n_eff == pytest.approx(copied.n_eff)


@pytest.mark.parametrize(("scheme", "size"), [("rows", N), ("subsample", N / 2), ("parametric", N)])
def test_resamples_vary_as_samples_do(scheme, size):
    found = draws(sample_of(COLUMNS), scheme)
    assert np.std([m.correlation[0, 1] for m in found]) == pytest.approx(N**-0.5, rel=0.15)
    assert {m.n_eff for m in found} == {size}


@pytest.mark.parametrize("scheme", ["design", "parametric"])
def test_resamples_of_a_design_vary_as_its_clusters_do(scheme):
    columns = {name: values[SCHOOL] for name, values in COLUMNS.items()}
    sample = sample_of(columns | {"k": SCHOOL, "area": SCHOOL // 2}, clusters="k", strata="area")
    found = draws(sample, scheme)
    assert np.std([m.correlation[0, 1] for m in found]) == pytest.approx(0.1, rel=0.25)
    assert np.mean([z_of(sample, "x", "y", ["z"], m) > 4 for m in found]) < 0.05


def test_resamples_vary_with_the_imputations():
    sample = sample_of(COLUMNS | {"x": np.where(np.arange(N) % 4, np.nan, COLUMNS["x"])})
    spread = np.std([m.correlation[0, 1] for m in draws(sample, "rows")])
    assert spread == pytest.approx((N / 4) ** -0.5, rel=0.3)


@pytest.mark.parametrize("n", [6, 500])
def test_wishart_draws_centre_on_the_matrix_even_if_it_is_singular(n):
    rows = np.random.default_rng(0).normal(size=(11, n))
    covariance = np.cov(rows[1:] + rows[0])
    found = draws(matrix_sample(covariance, n, "covariance"), "auto", 2000)
    mean = np.mean([m.correlation * np.outer(m.scale, m.scale) for m in found], axis=0)
    assert mean == pytest.approx(covariance, abs=0.06 * covariance.max())


def test_wishart_draws_do_not_depend_on_the_column_order():
    orders = (sample_of(COLUMNS, variables=list(names)) for names in ("xyz", "zyx"))
    first, second = (draws(sample, "parametric", 1)[0].correlation for sample in orders)
    assert first == pytest.approx(second[::-1, ::-1])


def test_a_column_left_constant_fails_a_resample_unless_it_is_a_category():
    columns = COLUMNS | {"once": np.arange(N) == 5}
    assert refusal(draws, sample_of(columns, "continuous"), "rows") == (
        "constant_columns",
        ["once"],
    )
    assert all(np.isfinite(m.correlation).all() for m in draws(sample_of(columns), "rows", 20))
