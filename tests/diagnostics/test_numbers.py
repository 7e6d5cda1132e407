"""The page's numbers, against least squares and closed forms."""

import json

import numpy as np
import pytest
from scipy import stats

from dynamo_core.diagnostics import diagnose
from dynamo_core.diagnostics.prediction import predict
from dynamo_core.figures.chart import Theme
from dynamo_core.figures.model import record, residuals
from dynamo_core.figures.model.effects import effects_chart, learned_chart
from tests.diagnostics.simulated import event_of, simulated

FLAT = {"sd": {"default": 1e3}, "sigma": 1e-3, "sigma_weight": 1e-3}


def least_squares(trials, y, contrast, new_trial=False):
    """The t distribution of a contrast of (A, B, C, load, wind). A flat conjugate prior gives it n degrees."""
    x = np.column_stack([*(trials["mode"] == level for level in "ABC"), trials.load, trials.wind]).astype(float)
    fitted, (squares,), *_ = np.linalg.lstsq(x, y)
    variance = squares / len(y) * (new_trial + contrast @ np.linalg.solve(x.T @ x, contrast))
    return stats.t(len(y), fitted @ contrast, np.sqrt(variance))


def assert_matches(interval, distribution, scale=np.asarray):
    assert distribution.cdf(scale(interval)) == pytest.approx([0.025, 0.1, 0.5, 0.9, 0.975], abs=0.012)


@pytest.mark.parametrize(("model", "scale"), [("normal", np.asarray), ("lognormal", np.log)])
def test_effects_and_predictions_are_those_of_least_squares_under_a_flat_prior(model, scale):
    trials = simulated(model, 3, 12, 0)[1]
    found, y = diagnose(event_of({"model": model, "prior": FLAT}), trials)["y"], scale(trials.y)
    changes = {(effect.factor, effect.end): effect.change for effect in found.effects}
    assert_matches(changes["load", 50], least_squares(trials, y, np.array([0, 0, 0, 50, 0])), scale)
    assert_matches(changes["mode", "C"], least_squares(trials, y, np.array([-1, -1, 2, 0, 0]) / 3), scale)
    prediction = predict(found.fit, found.posterior, {"mode": "B", "load": 80.0, "wind": 3.0})
    assert_matches(prediction.interval, least_squares(trials, y, np.array([0, 1, 0, 80, 3]), True), scale)
    assert prediction.trials == (trials["mode"] == "B").sum()
    assert any("load was tested from" in gap for gap in prediction.gaps)


def test_a_chance_of_a_hit_follows_its_beta():
    event, trials = simulated("bernoulli", 2, 10, 0)
    found, after = diagnose(event, trials)["y"], stats.beta(6 + trials.y.sum(), 22 - trials.y.sum())
    assert_matches(found.learned[0].prior, stats.beta(6, 2))
    assert_matches(found.learned[0].posterior, after)
    assert predict(found.fit, found.posterior, {}).chance == pytest.approx(after.mean(), abs=0.005)


def test_a_time_to_failure_follows_its_gamma():
    event, trials = simulated("exponential", 2, 10, 0)
    found, shape, rate = diagnose(event, trials)["y"], 4 + (trials.y < 150).sum(), 400 + trials.y.sum()
    assert_matches(found.learned[0].posterior, stats.invgamma(shape, scale=rate))
    assert_matches(predict(found.fit, found.posterior, {}).interval, stats.lomax(shape, scale=rate))
    known, exact = stats.lomax(shape, scale=rate).cdf(found.fit.trials.y), found.fit.trials.y < 150
    assert found.fit.ranks[exact] == pytest.approx(known[exact], abs=0.01)
    assert (found.fit.ranks[~exact] > known[~exact] - 0.01).all()


def test_each_day_is_judged_by_the_days_before_it_alone():
    event, trials = simulated("rayleigh", 3, 40, 0)
    for day in diagnose(event, trials)["y"].forecasts:
        before, today = trials.y[trials.day < day.day] ** 2, trials.y[trials.day == day.day] ** 2
        ranks = stats.lomax(4 + len(before), scale=200 + before.sum()).cdf(today)
        assert (abs(ranks - 0.5) < 0.385).sum() <= day.count <= (abs(ranks - 0.5) < 0.415).sum()


@pytest.mark.parametrize("kind", ["lognormal", "censored", "logistic", "bernoulli", "exponential"])
@pytest.mark.parametrize("count", [1, 20])
def test_every_chart_can_be_drawn(kind, count):
    event, trials = simulated(kind, 2, 10, 0)
    found, theme = diagnose(event, trials.head(count))["y"], Theme()
    charts = [
        *([effects_chart(found, theme)] if found.effects else []),
        learned_chart(found, theme),
        record.foresight_chart(found, theme),
        residuals.predicted_against_observed(found.fit, theme),
        residuals.by_day(found.fit, theme),
        *(residuals.by_factor(found.fit, name, theme) for name in event.factors),
    ]
    for figure, table in charts:
        json.dumps(figure, allow_nan=False)
        assert {len(row) for row in table.rows} == {len(table.header)}
    assert not record.outliers_table(found).rows


def test_a_logistic_effect_is_in_points_of_hit_chance():
    event, trials = simulated("logistic", 1, 1500, 0)
    hits = np.random.default_rng(0).random(1500) < np.where(trials["mode"] == "C", 0.9, 0.6)
    shares = trials.assign(y=hits).groupby("mode").y.mean()
    changes = {effect.end: effect.change for effect in diagnose(event, trials.assign(y=1.0 * hits))["y"].effects}
    assert changes["C"].median == pytest.approx(shares["C"] - shares.mean(), abs=0.01)
