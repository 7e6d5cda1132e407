import pytest

from tests.oracles.calibration import MODELS, p_values, ranks


@pytest.mark.parametrize("kind", MODELS)
def test_truths_from_the_prior_rank_uniformly_in_the_posterior(kind):
    assert min(p_values(ranks(kind, events=30, draws=512))) > 1e-3
