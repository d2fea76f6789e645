import numpy as np
import pytest
from scipy import special

from core.runtime.jit import kernel
from core.stats.tails import f_z


@kernel
def _convert(statistics, numerator, denominator, out):
    for i in range(len(out)):
        out[i] = f_z(statistics[i], numerator, denominator)


def deviates(statistics, numerator, denominator):
    out = np.empty_like(statistics)
    _convert(statistics, float(numerator), float(denominator), out)
    return out


@pytest.mark.parametrize("numerator", [0.1, 1, 2, 7.5, 400])
@pytest.mark.parametrize("denominator", [3, 20, 79, 5000.5, np.inf])
def test_deviates_have_the_tail_of_the_statistic(numerator, denominator):
    statistics = np.geomspace(0.01, 30, 60)
    if denominator == np.inf:
        tails = special.chdtrc(numerator, statistics * numerator)
    else:
        tails = special.fdtrc(numerator, denominator, statistics)
    shown = tails > 1e-305
    found = deviates(statistics, numerator, denominator)[shown]
    assert found == pytest.approx(-special.ndtri(tails[shown] / 2), rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("numerator", [0.1, 1, 4, 400])
@pytest.mark.parametrize("denominator", [19, 300, 1e6, np.inf])
def test_deviates_keep_rising_where_p_values_underflow(numerator, denominator):
    found = deviates(np.geomspace(1, 1e12, 5000), numerator, denominator)
    assert np.isfinite(found).all()
    assert (np.diff(found) > 0).all()


def test_the_ends_of_the_range():
    assert deviates(np.array([0, -1e-12, np.inf]), 3, 50).tolist() == [0, 0, np.inf]
