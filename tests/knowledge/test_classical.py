import math

import numpy as np
import pytest
from scipy import optimize, stats

from dynamo_core.errors import DynamoError
from dynamo_core.knowledge.classical import cep_interval, clopper_pearson, distance_ratio, mtbf_interval, wald, wilson


@pytest.mark.parametrize(("hits", "trials"), [(0, 20), (1, 29), (81, 263), (12, 12)])
@pytest.mark.parametrize(("interval", "method"), [(wilson, "wilson"), (clopper_pearson, "exact")])
def test_hit_intervals_match_scipy(interval, method, hits, trials):
    assert interval(hits, trials, 0.95) == pytest.approx(stats.binomtest(hits, trials).proportion_ci(0.95, method))


def test_wald_fails_at_the_edges():
    assert wald(81, 263, 0.95) == pytest.approx(stats.norm.interval(0.95, 81 / 263, (81 * 182 / 263**3) ** 0.5))
    assert wald(12, 12) == (1, 1)
    assert wald(1, 29, 0.95).low < 0


@pytest.mark.parametrize("interval", [wilson, clopper_pearson, wald])
def test_no_trials_say_nothing_and_impossible_counts_are_refused(interval):
    assert interval(0, 0) == (0, 1)
    for arguments in [(3, 2), (-1, 2), (1, 2, 95)]:
        with pytest.raises(DynamoError):
            interval(*arguments)


def test_mtbf_intervals_are_the_chi_square_ones():
    assert mtbf_interval(9, 3700, timed_out=False) == pytest.approx(7400 / stats.chi2.ppf([0.9, 0.1], 18))
    assert mtbf_interval(9, 3700, timed_out=True) == pytest.approx(7400 / stats.chi2.ppf([0.9, 0.1], [20, 18]))
    assert mtbf_interval(0, 1000, timed_out=True) == pytest.approx((1000 / math.log(10), math.inf))
    assert mtbf_interval(0, 0, timed_out=True) == (0, math.inf)


def test_the_cep_interval_is_the_chi_square_one():
    sigmas = np.sqrt(500 / stats.chi2.ppf([0.9, 0.1], 2 * 12))
    assert cep_interval(12, 500) == pytest.approx(stats.rayleigh.median(scale=sigmas))


def test_the_distance_ratio_has_the_papers_minimum():
    least = optimize.minimize_scalar(distance_ratio, bounds=(0.01, 0.99))
    assert (least.x, least.fun) == pytest.approx((0.797, 1.544), abs=5e-4)
    assert distance_ratio(0) == distance_ratio(1) == math.inf
