"""Rehearsal, against published figures and a plain trial-by-trial simulation."""

import numpy as np
import pytest
from scipy import stats

from dynamo_core import DynamoError
from dynamo_core.decision import Position
from dynamo_core.decision.rehearsal import rehearse
from tests.events import example, made_up
from tests.oracles import regression

# The radar from its prior, by brute-force nested simulation, each good to $20k.
RADAR_LOSSES = {
    "whole_plan": 2.33e6,
    "best_fixed_length": 1.37e6,
    "sure_95": 1.08e6,
    "one_day_look_ahead": 1.00e6,
    "sequential": 0.93e6,
}


def test_the_radar_loses_what_brute_force_found():
    result = rehearse(Position.of(example("radar").event))
    for name, loss in RADAR_LOSSES.items():
        assert abs(result.rules[name].loss.value - loss) <= 20_000 + 2 * result.rules[name].loss.se, name
    own, whole = result.rules["sequential"], result.rules["whole_plan"]
    assert (whole.days.mean, whole.spend.most, own.days.most) == (12, 12 * 174_000, 12)
    assert np.dot(own.stops_after, own.spend_after) == pytest.approx(own.spend.mean)
    assert own.accept_curve[0] < 0.01 < 0.99 < own.accept_curve[-1]


def test_error_rates_match_running_the_whole_plan_trial_by_trial():
    scenario = made_up(utility={"shape": "step"}).planned(3, 4)
    known, rng, count = regression.posterior(scenario.tables, scenario.trials), np.random.default_rng(0), 400_000
    c, sigma = regression.random_parameters(known, (count,), rng)
    good = stats.norm.cdf((10.85 - c[:, 0]) / sigma) >= 0.8
    y = c + sigma[:, None] * rng.standard_normal((count, 12))

    v, mean = known.v[0, 0], known.mean[0]
    v_after = 1 / (1 / v + 12)
    beta = known.beta + 12 * y.var(axis=1) + (y.mean(axis=1) - mean) ** 2 / (v + 1 / 12)
    margin = (10.85 - v_after * (mean / v + y.sum(axis=1))) / np.sqrt(v_after * beta / (known.alpha + 12))
    accepted = margin > stats.nct.median(known.alpha + 12, stats.norm.ppf(0.8) / np.sqrt(v_after))

    result = rehearse(Position.of(scenario.event, scenario.trials))
    whole = result.rules["whole_plan"]
    for found, truth, among in (
        (result.chance_good, good.mean(), 1),
        (whole.accepts_bad, accepted[~good].mean(), 1 - good.mean()),
        (whole.rejects_good, 1 - accepted[good].mean(), good.mean()),
    ):
        assert found == pytest.approx(truth, abs=3 * np.sqrt(truth * (1 - truth) / (among * result.futures)))


def test_it_needs_a_plan_with_days_left():
    scenario = made_up()
    with pytest.raises(DynamoError, match="no planned day"):
        rehearse(Position.of(scenario.event, scenario.trials))
    with pytest.raises(DynamoError, match="Did you mean 'baseline'"):
        rehearse(Position.of(scenario.planned(2, 2).event, scenario.trials), "basline")
