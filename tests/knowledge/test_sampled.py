"""Sampled posteriors against grids, quadrature and closed forms."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, log_expit, ndtr, ndtri, softmax, stdtr

from dynamo_core.errors import DynamoError
from dynamo_core.event.trials import WEIGHT
from dynamo_core.knowledge import prior_knowledge
from dynamo_core.knowledge.sampled import sampler, tempering
from dynamo_core.knowledge.sampled.cases import bounds_of, chance
from tests.events import case, made_up
from tests.oracles import regression
from tests.sampled_events import KINDS, LOAD, censored, logistic, small, with_outcome

DRAWS = 2**14
EVEN = ndtri((np.arange(8192) + 0.5) / 8192)


def known(scenario, draws=DRAWS):
    return replace(prior_knowledge(scenario.event).update(scenario.trials), draws=draws)


def agrees(knowledge, oe, log_density):
    """In the mean and the spread of OE, within four standard errors."""
    weights, drawn = softmax(log_density.ravel()), knowledge.futures(1).draw_oe(EVEN[None, :, None])
    mean = weights @ oe.ravel()
    sd = np.sqrt(weights @ np.square(oe.ravel() - mean))
    error = 4 * sd / np.sqrt(knowledge.effective_draws) + 2e-4
    assert (drawn.mean(), drawn.std()) == pytest.approx((mean, sd), abs=error)


def logistic_grid(scenario, sd):
    a, b = np.meshgrid(*[np.linspace(-5, 5, 301) * sd] * 2)
    x, signs = scenario.trials["load"].to_numpy() / 25 - 1, 2 * scenario.trials["y"].to_numpy() - 1
    logs = log_expit(signs * (a[..., None] + b[..., None] * x)).sum(axis=-1) - ((a - 1.5) ** 2 + b**2) / (2 * sd**2)
    return expit(a[..., None] + b[..., None] * np.linspace(-0.995, 0.995, 200)).mean(axis=-1), logs


def separated(sd):
    scenario = logistic(sd=sd, trials=14)
    return scenario.with_trials(scenario.trials.assign(y=1.0 * (scenario.trials["load"] > 15)))


@pytest.mark.parametrize(
    ("scenario", "sd"), [(logistic(trials=0), 1), (logistic(trials=3, sd=3), 3), (separated(20), 20)]
)
def test_logistic_with_few_trials_or_complete_separation(scenario, sd):
    agrees(known(scenario), *logistic_grid(scenario, sd))


def test_markov_chains_take_over_from_poor_weights(monkeypatch):
    monkeypatch.setattr(sampler, "POOR", 1.0)
    knowledge = known(separated(20))
    assert np.ptp(knowledge.cloud.weights) == 0
    agrees(knowledge, *logistic_grid(separated(20), 20))


def location_and_scale(sd):
    """A grid, and the log prior on it of `made_up` with no factors."""
    mean, sigma = np.meshgrid(np.linspace(-5, 25, 601), np.geomspace(0.1, 30, 120))
    return mean, sigma, stats.norm.logpdf(mean, 10, sd * sigma) - 6 * np.log(sigma) - 3 / sigma**2


@pytest.mark.parametrize("tails", [None, 3])
def test_values_censored_on_both_sides(tails):
    scenario = censored(with_outcome(made_up(trials=12), tails=tails), above=10.3, below=9.4)
    errors, (mean, sigma, logs) = stats.t(tails) if tails else stats.norm(), location_and_scale(0.4)
    for y, side in scenario.trials[["y", "y:censored"]].to_numpy():
        z = (y - mean) / sigma
        logs += errors.logsf(side * z) if side else errors.logpdf(z) - np.log(sigma)
    agrees(known(scenario), errors.cdf((10.85 - mean) / sigma), logs)


def test_heavy_tails_keep_both_peaks_when_either_trial_may_be_the_wild_one():
    scenario = with_outcome(made_up(trials=4, prior={"sd": {"default": 8}}), tails=2)
    scenario, (mean, sigma, logs) = (
        scenario.with_trials(scenario.trials.assign(y=[5, 5.2, 15, 15.3])),
        location_and_scale(8),
    )
    logs += sum(stats.t.logpdf(y, 2, mean, sigma) for y in scenario.trials["y"])
    agrees(known(scenario), stdtr(2, (10.85 - mean) / sigma), logs)


def test_day_shifts_against_the_marginal_likelihood():
    scenario = with_outcome(made_up(trials=12), day_shift=0.8)
    day = np.arange(12) // 4
    y = scenario.trials["y"].to_numpy() + np.array([1.2, -0.9, 0.4])[day]
    mean, sigma, tau = np.meshgrid(np.linspace(7, 13, 61), np.geomspace(0.3, 5, 50), np.arange(0.025, 4, 0.05))
    logs = stats.norm.logpdf(mean, 10, 0.4 * sigma) - 6 * np.log(sigma) - 3 / sigma**2 - (tau / 0.8) ** 2 / 2
    for values in y.reshape(3, 4):
        logs += stats.norm.logpdf(values.mean(), mean, np.hypot(tau, sigma / 2))
        logs -= 3 * np.log(sigma) + 2 * values.var() / sigma**2
    knowledge = known(scenario.with_trials(scenario.trials.assign(y=y, day=day)))
    agrees(knowledge, ndtr((10.85 - mean) / np.hypot(sigma, tau)), logs)
    expected = softmax(logs.ravel()) @ tau.ravel()
    assert knowledge.summary()["y"]["day_shift"]["mean"] == pytest.approx(expected, abs=0.015)


def true_oe(tables, coefficients, sigma, tau):
    (_, outcome), (nodes, weights) = regression.outcome(tables), np.polynomial.legendre.leggauss(24)
    shifts, shares = np.polynomial.hermite_e.hermegauss(24)
    location = (coefficients[0] + coefficients[1] * nodes)[:, None] + tau * shifts
    if outcome["model"] == "logistic":
        met = expit(location)
    else:
        z = (tables["requirements"][0]["at_most"] - location) / sigma
        met = stdtr(outcome["tails"], z) if "tails" in outcome else ndtr(z)
    return weights @ met @ shares / (2 * shares.sum())


@pytest.mark.parametrize("kind", KINDS)
def test_oe_is_the_chance_on_a_new_day_averaged_over_the_profile(kind):
    knowledge = known(small(kind), 512)
    draws, cases = knowledge.parameter_draws(8, np.random.default_rng(0)), knowledge.posterior.cases
    expected = [true_oe(small(kind).tables, draw[:2], *np.exp(draw[2:4])) for draw in draws.T]
    assert cases.oe(draws)[0] == pytest.approx(expected, abs=1e-4)
    x = knowledge.model.matrix(pd.DataFrame({"load": np.linspace(0.125, 49.875, 200)}))
    bounds = bounds_of(knowledge.model, small(kind).event.requirements[0])
    assert chance(cases.mixture, bounds, x, draws).mean(axis=0) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("kind", ["logistic", "all at once"])
def test_order_and_batches_do_not_matter(kind):
    scenario = small(kind)
    scenario = scenario.with_trials(scenario.trials.assign(day=np.arange(8) % 3))
    shuffled = scenario.trials.sample(frac=1, random_state=1)
    in_parts = known(scenario.with_trials(shuffled[:3]), 512).update(shuffled[3:])
    assert in_parts.summary() == known(scenario, 512).summary()


def test_a_weight_is_a_power_on_the_likelihood():
    scenario = with_outcome(small("censored"), tails=4)
    halves = pd.concat([scenario.trials] * 2).assign(**{WEIGHT: 0.5})
    assert known(scenario.with_trials(halves), 512).summary() == known(scenario, 512).summary()


def test_a_normal_outcome_is_conjugate_until_a_trial_is_censored():
    scenario = small("censored")
    exact = scenario.trials["y:censored"] == 0
    before = prior_knowledge(scenario.event).update(scenario.trials[exact])
    after = before.update(scenario.trials[~exact])
    assert (before.conjugate, after.conjugate) == (True, False)
    assert replace(after, draws=512).summary() == known(scenario, 512).summary()


def test_draws_for_the_model_page_are_in_real_units():
    scenario = with_outcome(made_up(LOAD, [case(at_most=5e4)], model="lognormal"), day_shift=0.5, tails=5)
    knowledge, rng = known(scenario), np.random.default_rng(0)
    outcomes = knowledge.outcome_draws("y", pd.DataFrame({"load": np.linspace(1, 49, 25)}), 8000, rng)
    oe = knowledge.futures(1).draw_oe(EVEN[None, :, None]).mean()
    assert outcomes.shape == (25, 8000)
    assert (outcomes <= 5e4).mean() == pytest.approx(oe, abs=0.01)
    assert (knowledge.predict(0, 20_000, rng) <= 5e4).mean() == pytest.approx(oe, abs=0.012)
    means = [entry["mean"] for entry in knowledge.summary()["y"]["coefficients"].values()]
    assert knowledge.coefficient_draws("y", 8000, rng).mean(axis=0) == pytest.approx(means, abs=0.02)


def test_a_sampler_that_has_not_converged_gives_no_numbers(monkeypatch):
    shapeless = with_outcome(made_up(trials=0, prior={"sigma_weight": 0.01}), tails=4)
    with pytest.raises(DynamoError, match="did not converge"):
        known(shapeless, 2048).summary()
    monkeypatch.setattr(tempering, "MOST_STAGES", 1)
    with pytest.raises(DynamoError, match="did not converge"):
        known(small("all at once")).summary()


def test_day_shifts_need_days():
    scenario = small("day shift")
    with pytest.raises(DynamoError, match="needs a day"):
        known(scenario.with_trials(scenario.trials.assign(day=None))).summary()
