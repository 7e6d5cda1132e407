import pytest

from tests.model_events import BELOW, BERNOULLI, GIVEN, LOGISTIC, MODELS, NORMAL, model
from tests.oracles.calibration import p_values, ranks

LEAST = 1e-3
BENCHMARK_ONLY = ("two-sided, day shift", "detect by one chance, then measure", "stage repair, logistic")
QUICK = [name for name in MODELS if name not in BENCHMARK_ONLY]


@pytest.mark.parametrize("name", QUICK)
def test_truths_from_the_prior_rank_uniformly_in_the_posterior(name):
    assert p_values(*ranks(MODELS[name], events=20, draws=512, seed=1 + QUICK.index(name))).min() > LEAST


WRONG = {
    "day shifts ignored": (model(y=(NORMAL | {"day_shift": 2}, BELOW)), MODELS["normal"]),
    "non-detects ignored": (
        model(seen=(LOGISTIC, {}), y=(NORMAL | GIVEN, BELOW)),
        model(seen=(BERNOULLI, {}), y=(NORMAL, BELOW)),
    ),
    "one side ignored": (MODELS["two-sided"], model(y=(NORMAL, {"at_most": 11.2}))),
}


@pytest.mark.parametrize(("true", "believed"), WRONG.values(), ids=WRONG)
def test_a_wrong_model_is_caught(true, believed):
    assert p_values(*ranks(true, events=24, draws=512, believed=believed)).min() < LEAST


def test_a_posterior_that_ignores_the_trials_has_uniform_ranks_and_is_caught_all_the_same(monkeypatch):
    monkeypatch.setattr("dynamo_core.knowledge.hit_miss.HitMissKnowledge.update", lambda prior, _: prior)
    uniform, spread, independent = p_values(*ranks(MODELS["bernoulli"], events=24, draws=512))
    assert independent < LEAST < min(uniform, spread)
