"""The report's own mathematics, against published values and closed forms."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from dynamo_core.diagnostics.data_alone import OwnTrials, Unavailable, tolerance_factor
from dynamo_core.diagnostics.levels import Level, believed_levels
from dynamo_core.diagnostics.other_priors import sceptical, weak
from dynamo_core.event import checked_trials
from dynamo_core.event.toml import checked_event
from tests.events import ACCEPT_OR_REJECT

PRIOR = {"mean": {"intercept": 2}, "sd": {"default": 0.5}, "sigma": 0.5, "sigma_weight": 6}
NORMAL = {"model": "normal", "prior": PRIOR}
TIMED = {"model": "exponential", "prior": {"mean": 300, "weight": 4}}
DISTANCE = {"model": "rayleigh", "prior": {"sigma": 1, "sigma_weight": 4}}
HITS = {"model": "bernoulli", "prior": {"a": 9, "b": 1}}
LOGISTIC = {"model": "logistic", "prior": {"mean": {"intercept": 2}, "sd": {"default": 0.7}}}


def event_of(outcome, others=None, factors=None, **case):
    case = {"name": "Case", "outcome": "y"} | ({} if {"mtbf", "cep"} & set(case) else {"probability": 0.8}) | case
    tables = {"outcomes": {"y": outcome} | (others or {}), "requirements": [case], "factors": factors or {}}
    return checked_event({"name": "Made up", "decisions": ACCEPT_OR_REJECT} | tables, "event.toml")


def own(event, y, sides=None, **columns):
    table = pd.DataFrame({"y": y} | columns | ({"y:censored": sides} if sides else {}))
    return OwnTrials.of(event, 0, checked_trials(event, table))


def exact(hits, trials):
    return stats.binomtest(hits, trials).proportion_ci(0.8)


@pytest.mark.parametrize(("count", "share", "confidence", "k"), [(10, 0.9, 0.9, 2.066), (20, 0.95, 0.95, 2.396)])
def test_tolerance_factors_are_those_of_the_standard_tables(count, share, confidence, k):
    assert tolerance_factor(count, stats.norm.ppf(share), confidence) == pytest.approx(k, abs=6e-4)


@pytest.mark.parametrize(("side", "sign"), [("at_most", 1), ("at_least", -1)])
def test_tolerance_limits_miss_a_lognormal_quantile_one_time_in_ten_on_each_side(side, sign):
    event, rng = event_of(NORMAL | {"model": "lognormal"}, **{side: 3}), np.random.default_rng(1)
    truth, none = math.exp(sign * stats.norm.ppf(0.8)), np.zeros(5)
    samples = (OwnTrials(event, event.requirements[0], y, none, none > 0) for y in rng.lognormal(size=(2000, 5)))
    found = [sample.level(Level(0, side, 0.8)) for sample in samples]
    misses = np.mean([(truth < one.low, truth > one.high) for one in found], axis=0)
    assert misses == pytest.approx([0.1, 0.1], abs=0.02)


def test_a_logistic_case_counts_only_its_own_trials():
    factors = {"light": {"levels": ["day", "night"]}, "km": {"range": [0, 9]}}
    columns = {"light": ["night"] * 4 + ["day"], "km": [1, 2, 3, 4, 5]}
    found = own(event_of(LOGISTIC, None, factors, where={"light": "night"}), [1, 1, 0, 1, 0], **columns).oe()
    assert found[1:4] == pytest.approx((0.75, *exact(3, 4)))
    elsewhere = own(event_of(LOGISTIC, None, factors, where={"km": 8}), [1, 1, 0, 1, 0], **columns)
    assert elsewhere.oe() == Unavailable("no trial was run at exactly this km")


def test_a_censored_trial_counts_only_where_it_settles_a_band():
    # Met: 2 and 3. Failed: 0.5, >3 and <1. Either: >2 and <2.
    trials = own(event_of(NORMAL, at_least=1, at_most=3), [2, 3, 0.5, 3, 1, 2, 2], [0, 0, 0, 1, -1, 1, -1])
    found = trials.oe()
    assert (found.value, found.counts) == (None, "2 of 7, 2 undetermined")
    assert (found.low, found.high) == pytest.approx((exact(2, 7).low, exact(4, 7).high))
    assert trials.level(Level(0, "at_most", 0.9)) == Unavailable("some values are censored")


def test_a_non_detect_fails():
    event = event_of(NORMAL | {"given": "seen"}, {"seen": HITS}, at_most=3)
    assert own(event, [1, 2, 4, np.nan], seen=[1, 1, 1, 0]).oe()[1:4] == pytest.approx((0.5, *exact(2, 4)))


def test_rates_have_the_chi_square_interval_in_real_units_and_as_oe():
    # Tabled chi-square points: 13.362 (90%, 8 degrees), 2.204 (10%, 6) and 10.645 (90%, 6).
    runs = own(event_of(TIMED, mtbf=150), [100, 200, 300, 400], [0, 0, 0, 1])
    assert runs.reading()[1:4] == pytest.approx((1000 / 3, 2000 / 13.362, 2000 / 2.204), rel=1e-3)
    assert runs.oe()[2:4] == pytest.approx(np.exp(-150 * np.array([13.362, 2.204]) / 2000), rel=1e-3)
    unfailed = own(event_of(TIMED, mtbf=150), [500], [1])
    assert unfailed.reading()[1:4] == (None, pytest.approx(500 / math.log(10)), math.inf)
    assert unfailed.oe().high == 1
    shots = own(event_of(DISTANCE, at_most=2), [1, 2, 3])
    assert shots.oe()[2:4] == pytest.approx(-np.expm1(-4 * np.array([2.204, 10.645]) / 28), rel=1e-3)


@pytest.mark.parametrize("model", ["normal", "lognormal"])
def test_a_believed_level_is_the_noncentral_t_of_the_conjugate_posterior(model):
    y, real = np.array([1.2, 2.9, 2.2, 2.6, 1.9]), np.exp if model == "lognormal" else np.asarray
    weight = 1 + len(y)  # the prior's mean is worth one trial
    mean, dof = (2 + y.sum()) / weight, 6 + len(y)
    scale = math.sqrt((6 * 0.25 + (y**2).sum() + 4 - weight * mean**2) / dof)
    found = believed_levels(event_of(NORMAL | {"model": model}, at_least=1, at_most=9), pd.DataFrame({"y": real(y)}))
    for side, share in (("at_most", 0.9), ("at_least", 0.1)):
        t = stats.nct.ppf([0.5, 0.1, 0.9], dof, stats.norm.ppf(share) * math.sqrt(weight))
        assert found[Level(0, side, 0.9)] == pytest.approx(real(mean + t * scale / math.sqrt(weight)), rel=0.01)


def test_no_threshold_reaches_a_share_that_is_never_detected():
    blind = {"seen": HITS | {"prior": {"a": 50, "b": 50}}}
    event = event_of(NORMAL | {"given": "seen"}, blind, at_most=3)
    assert set(believed_levels(event, pd.DataFrame({"y": [2.0], "seen": [1]}))[Level(0, "at_most", 0.8)]) == {math.inf}


def normal_chance(prior):
    known = prior.sigma / 0.5
    margin = (3 - prior.mean["intercept"]) / prior.sigma
    return stats.nct.cdf(margin * known, prior.sigma_weight, stats.norm.ppf(0.8) * known)


@pytest.mark.parametrize(
    ("outcome", "case", "chance"),
    [
        (HITS, {}, lambda prior: stats.beta.sf(0.8, prior.a, prior.b)),
        (LOGISTIC, {}, lambda prior: stats.norm.sf(math.log(4), prior.mean["intercept"], 0.7)),
        (TIMED, {"mtbf": 150}, lambda prior: stats.gamma.cdf(prior.rate / 150, 4)),
        (DISTANCE, {"cep": 2}, lambda prior: stats.gamma.sf(prior.rate * math.log(2) / 4, 4)),
        (NORMAL, {"at_most": 3}, normal_chance),
    ],
)
def test_a_sceptic_gives_the_requirement_one_chance_in_ten(outcome, case, chance):
    event = event_of(outcome, **case)
    assert chance(event.outcomes["y"].prior) > 0.5
    assert chance(sceptical(event).outcomes["y"].prior) == pytest.approx(0.1, abs=0.012)


def test_a_sceptic_widens_a_band_and_keeps_a_prior_that_is_gloomy_already():
    assert sceptical(event_of(NORMAL, at_least=1, at_most=3)).outcomes["y"].prior.sigma > 0.8
    assert sceptical(gloomy := event_of(NORMAL, at_most=0)).outcomes == gloomy.outcomes


def test_the_weak_prior_is_worth_a_quarter_as_many_trials():
    prior = weak(event_of(NORMAL, at_most=3)).outcomes["y"].prior
    assert (prior.mean, prior.sd, prior.sigma_weight) == ({"intercept": 2}, {"default": 1}, 1.5)
