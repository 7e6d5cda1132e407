"""Two-sided requirements, against plain draws from the posterior and against the Bellman recursion."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr, ndtri

from dynamo_core import DynamoError, assess
from dynamo_core.decision import Position
from dynamo_core.service.levers import adjusted, levers_of
from tests.events import case, made_up


def band(low, high, **keys):
    return made_up(cases=[case(at_least=low, at_most=high)], utility={"shape": "step"}, **keys)


@pytest.mark.parametrize(
    ("low", "high", "model"), [(8.7, 11.3, "normal"), (9.2, 13, "normal"), (6e3, 9e4, "lognormal")]
)
def test_oe_is_the_chance_of_falling_between_the_bounds(low, high, model):
    scenario, rng = band(low, high, model=model), np.random.default_rng(0)
    found, scale = assess(scenario.event, scenario.trials), np.log if model == "lognormal" else np.asarray
    y, strength = scale(scenario.trials["y"]), 1 / 0.4**2
    scatter = 6 + np.square(y - y.mean()).sum() + 6 * strength / (6 + strength) * (y.mean() - 10) ** 2
    sigma = np.sqrt(scatter / rng.chisquare(12, 10**6))
    mean = rng.normal((10 * strength + y.sum()) / (strength + 6), sigma / np.sqrt(strength + 6))
    oe = ndtr((scale(high) - mean) / sigma) - ndtr((scale(low) - mean) / sigma)
    assert found.oe.mean == pytest.approx(oe.mean(), abs=0.001)
    assert found.cases["Case"].probability_met == pytest.approx((oe >= 0.8).mean(), abs=0.004)


@pytest.mark.parametrize(("low", "high"), [(8.7, 11.4), (9.2, 13)])
def test_margins_forecast_the_draws_in_mid_band_and_near_an_edge(low, high):
    scenario = band(low, high, trials=30)
    futures = Position.of(scenario.event, scenario.trials).knowledge.futures(1)
    probits = ndtri(futures.draw_oe(np.random.default_rng(0).standard_normal((1, 10**5, 2))).astype(float))
    mean, sd = futures.margins()
    assert mean.item() == pytest.approx(probits.mean(), abs=0.1 * probits.std())
    assert sd.item() == pytest.approx(probits.std(), rel=0.1)


def test_with_the_mean_known_to_be_mid_band_going_on_is_worth_what_sigma_alone_gives():
    """Two trials then add an exponential variable to the scatter, so the exact chart of miss distances applies."""
    scenario = band(8.7, 11.3, trials=0, prior={"sd": {"default": 1e-6}}).planned(2, 2)
    probability = -np.expm1(-0.5 * ndtri(0.9) ** 2)
    twin = scenario.but(
        outcomes={"y": {"model": "rayleigh", "prior": {"sigma": 1, "sigma_weight": 3}}},
        requirements=[case(at_most=1.3, probability=probability)],
        costs={"per_day": 5000},
    ).planned(2, 1)
    ours, exact = (assess(s.event).plans["baseline"].sequential for s in (scenario, twin))
    assert ours.value == pytest.approx(exact.value, abs=3 * ours.se + 3e-4 * scenario.stake)


def test_a_rate_model_takes_two_bounds():
    outcomes = {"y": {"model": "exponential", "prior": {"mean": 10, "weight": 4}}}
    found = assess(band(1, 30, trials=0).but(outcomes=outcomes, limits={"max_trials": 2}, costs={}).event)
    assert found.oe.mean == pytest.approx(np.ptp(stats.lomax.cdf([1, 30], 4, scale=40)), abs=0.001)
    assert found.continue_priced


def test_each_bound_has_a_lever_and_they_cannot_cross():
    event = band(-0.1, 0.3).event
    low, high = (lever for lever in levers_of(event) if lever.group == "Thresholds")
    assert adjusted(event, {low.key: low.stops[-1], high.key: high.stops[0]}).requirements[0].two_sided
    with pytest.raises(DynamoError, match="must be below"):
        assess(band(2, 1).event)
