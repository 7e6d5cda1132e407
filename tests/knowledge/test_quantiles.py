import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, ndtr

from dynamo_core.knowledge.quantiles import log_gamma, logit_beta


def test_gamma_quantiles_match_scipy():
    shapes, normals = np.array([0.05, 0.2, 0.5, 1, 3.5, 41, 2e4]), np.linspace(-5.5, 5.5, 1777)
    logs = log_gamma(shapes, np.tile(normals, (len(shapes), 1)))
    assert logs == pytest.approx(np.log(stats.gamma.ppf(ndtr(normals), shapes[:, None])), abs=1e-5)


def test_extreme_shapes_and_normals_stay_finite():
    assert np.isfinite(log_gamma(np.array([1e-30, 0.2, 1e30]), np.tile([-np.inf, -8, 0, 8, 40], (3, 1)))).all()


@pytest.mark.parametrize(("a", "b"), [(0.1, 0.5), (0.5, 0.5), (10, 2.5), (9000, 3)])
def test_beta_draws_have_the_beta_distribution(a, b):
    normals = np.random.default_rng(1).standard_normal((1, 100_000, 2))
    draws = expit(logit_beta(np.array([a]), np.array([b]), normals))[0]
    assert stats.kstest(draws, stats.beta(a, b).cdf).pvalue > 1e-3
