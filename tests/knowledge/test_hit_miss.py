from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import ndtr

from dynamo_core.decision import assess
from dynamo_core.knowledge import prior_knowledge
from tests.simple_events import HIT_MISS, day_of, planned, simple_event

PRIOR = prior_knowledge(simple_event(HIT_MISS, "probability = 0.5"))


def test_one_batch_and_many_give_the_same_counts():
    trials = pd.DataFrame({"result": [1.0, 0, 1, 1, 1]})
    knowledge = PRIOR.update(trials)
    assert knowledge == PRIOR.update(trials[3:]).update(trials[:3])
    assert knowledge.summary() == {"result": {"a": 10, "b": 5, "mean": 10 / 15, "hits": 4, "misses": 1}}
    assert knowledge.predict(0, 300, np.random.default_rng(0)).sum() == 200


@pytest.mark.parametrize("trials", [1, 7, 300])
def test_a_day_gives_each_future_its_beta_binomial_quantile(trials):
    first, second = np.random.default_rng(2).standard_normal((2, 300, 1))
    before = PRIOR.futures(300).after(day_of(5), first, 0)
    after = before.after(day_of(trials), second, 0)
    below = stats.betabinom.pmf(np.arange(trials + 1)[:, None], trials, before.a, before.b).cumsum(axis=0)
    assert (after.hits - before.hits == (below < ndtr(second[:, 0])).sum(axis=0)).all()
    assert (after.hits + after.misses == 5 + trials).all()


def test_margins_follow_the_posterior():
    futures = PRIOR.futures(20).after(day_of(30), np.linspace(-3, 3, 20)[:, None], 0)
    (mean,), (sd,) = futures.margins()
    assert ndtr(mean / np.hypot(1, sd)) == pytest.approx(futures.a / (futures.a + futures.b), abs=1e-3)
    assert ndtr(mean / sd) == pytest.approx(stats.beta.sf(0.5, futures.a, futures.b), abs=5e-3)
    assert futures.take(np.array([1])).joined([futures.take(np.array([9]))]).hits.tolist() == [*futures.hits[[1, 9]]]


def test_each_case_has_its_own_chance_of_being_met():
    event = simple_event(HIT_MISS, "probability = 0.5", "probability = 0.7", more='[utility]\nroll_up = "all"')
    met = [case.probability_met for case in assess(event).cases.values()]
    assert met == pytest.approx(stats.beta.sf([0.5, 0.7], 6, 4), abs=4e-3)


def test_a_plan_is_priced_as_by_exact_recursion():
    sizes, cost = [3, 8, 1, 12], 0.002

    @cache
    def going_on(day, a, b):
        hits = np.arange(sizes[day] + 1)
        values = [value(day + 1, a + count, b + sizes[day] - count) for count in hits]
        return stats.betabinom.pmf(hits, sizes[day], a, b) @ values - cost * sizes[day]

    def value(day, a, b):
        return max(0, 2 * stats.beta.sf(0.6, a, b) - 1, going_on(day, a, b) if day < len(sizes) else 0)

    event = planned(HIT_MISS, "probability = 0.6", sizes, f'[utility]\nshape = "step"\n[costs]\nper_trial = {cost}')
    sequential = assess(event).plans["p"].sequential
    assert sequential.value == pytest.approx(going_on(0, 6, 4), abs=1e-12)
    assert sequential.se <= 3e-4 * event.stake
