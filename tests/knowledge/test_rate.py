import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import ndtr

from dynamo_core.decision import assess
from dynamo_core.knowledge import prior_knowledge
from tests.simple_events import DISTANCE, RELIABILITY, day_of, planned, simple_event

COUNT = 40_000


def runs(length=None, outcome=RELIABILITY):
    return prior_knowledge(
        simple_event(outcome, "mtbf = 200", more=f"[limits]\nrun_length = {length}" if length else "")
    )


def after(futures, trials, rng):
    normals = rng.standard_normal((len(futures), futures.day_width(day_of(trials))))
    return futures.after(day_of(trials), normals, int(rng.integers(2**32)))


def test_a_censored_run_adds_time_and_no_failure():
    trials = pd.DataFrame({"result": [400, 130.5, 20], "result:censored": [1, 0, 0]})
    summary = runs().update(trials).summary()["result"]
    assert summary == runs().update(trials[1:][["result"]]).update(trials[:1]).summary()["result"]
    assert (summary["shape"], summary["rate"]) == (6, 1550.5)
    assert list(summary["mtbf"].values()) == pytest.approx(stats.invgamma.ppf([0.5, 0.1, 0.9], 6, scale=1550.5))


def test_distances_teach_the_cep():
    knowledge = prior_knowledge(simple_event(DISTANCE, "cep = 5")).update(pd.DataFrame({"result": [0.0, 3, 4]}))
    assert (knowledge.shape, knowledge.rate) == (6, 241)
    sigmas = np.sqrt(stats.invgamma.ppf([0.5, 0.1, 0.9], 6, scale=241) / 2)
    assert list(knowledge.summary()["result"]["cep"].values()) == pytest.approx(stats.rayleigh.median(scale=sigmas))
    squares = knowledge.predict(0, 5, np.random.default_rng(0)) ** 2
    assert squares == pytest.approx(stats.lomax.ppf([0.1, 0.3, 0.5, 0.7, 0.9], 6, scale=241))
    assert not after(knowledge.futures(3), 2, np.random.default_rng(0)).run_time.any()


@pytest.mark.parametrize("outcome", [DISTANCE, RELIABILITY])
def test_drawn_oe_and_margins_in_both_directions(outcome):
    cases = "probability = 0.5, at_most = 10", "probability = 0.5, at_least = 7"
    knowledge = prior_knowledge(simple_event(outcome, *cases, more='[utility]\nroll_up = "all"'))
    normals = stats.norm.ppf((np.arange(2000) + 0.5) / 2000)
    rates = stats.gamma.ppf(ndtr(normals), knowledge.shape) / knowledge.rate
    trial = stats.rayleigh(scale=(2 * rates) ** -0.5) if outcome == DISTANCE else stats.expon(scale=1 / rates)
    oe = np.array([trial.cdf(10), trial.sf(7)])
    assert knowledge.futures(1).draw_oe(normals[None, :, None])[:, 0] == pytest.approx(oe, abs=1e-6)
    mean, sd = knowledge.futures(1).margins()
    assert ndtr(mean / np.hypot(1, sd))[:, 0] == pytest.approx(oe.mean(axis=1), abs=2e-3)


@pytest.mark.parametrize("length", [None, 30, 400])
@pytest.mark.parametrize("trials", [1, 2, 9])
def test_a_day_is_distributed_as_trials_simulated_one_by_one(length, trials):
    rng, knowledge = np.random.default_rng(5), runs(length)
    futures = after(knowledge.futures(COUNT), trials, rng)
    times = rng.exponential(1000 / rng.gamma(4, size=COUNT), (trials, COUNT)).clip(max=length)
    shape, total = 4 + (times < (length or np.inf)).sum(axis=0), times.sum(axis=0)
    for ours, theirs in [
        (futures.shape, shape),
        (futures.run_time, total),
        (futures.rate / futures.shape, (1000 + total) / shape),
    ]:
        assert stats.ks_2samp(ours, theirs, method="asymp").pvalue > 1e-3
    assert trials * knowledge.expected_run_time == pytest.approx(total.mean(), abs=4 * stats.sem(total))


@pytest.mark.parametrize(("length", "trials"), [(None, 1), (None, 5), (100, 1), (100, 5)])
def test_a_larger_first_normal_means_longer_runs(length, trials):
    futures = runs(length).futures(50)
    normals = np.zeros((50, futures.day_width(day_of(trials))))
    normals[:, 0] = np.linspace(-4, 4, 50)
    times = futures.after(day_of(trials), normals, 0).run_time
    assert stats.spearmanr(times, normals[:, 0]).statistic > 0.7


@pytest.mark.parametrize("length", [None, 100])
@pytest.mark.parametrize("weight", ["1e-30", "0.001", "1e30"])
def test_extreme_priors_stay_finite(length, weight):
    rng, futures = np.random.default_rng(1), runs(length, RELIABILITY.replace("= 4", f"= {weight}")).futures(200)
    for trials in (3, 1, 3):
        futures = after(futures, trials, rng)
        assert np.isfinite([*futures.margins(), futures.draw_oe(rng.standard_normal((200, 1, 1)))[..., 0]]).all()


def test_a_plan_of_censored_runs_is_priced_as_by_brute_force():
    rng = np.random.default_rng(8)
    event = planned(RELIABILITY, "mtbf = 260", [4, 1, 5], '[utility]\nshape = "step"\n[limits]\nrun_length = 150')
    plan = assess(event).plans["p"]
    times = rng.exponential(1000 / rng.gamma(4, size=400_000), (10, 400_000)).clip(max=150)
    for estimate, run in [(plan.one_day, times[:4]), (plan.whole_plan, times)]:
        met = stats.gamma.cdf((1000 + run.sum(axis=0)) / 260, 4 + (run < 150).sum(axis=0))
        values = np.maximum(2 * met - 1, 0)
        assert estimate.value == pytest.approx(values.mean(), abs=4 * np.hypot(estimate.se, stats.sem(values)))
