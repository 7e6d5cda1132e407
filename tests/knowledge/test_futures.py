"""Futures skip the trials. What they come to know must be distributed as if each trial had been run."""

import numpy as np
import pytest
from scipy import stats

from dynamo_core.knowledge import prior_knowledge
from tests.events import case, made_up
from tests.oracles import regression, utility

FACTORS = {"mode": {"levels": ["A", "B"], "profile": [4, 1]}, "load": {"range": [0, 50]}}
CASES = [case("A", where={"mode": "A", "load": 45}), case("B", where={"mode": "B", "load": 10}, at_least=9)]
START = made_up(FACTORS, CASES, trials=3, prior={"sd": {"default": 1}, "sigma_weight": 2}, utility={"roll_up": "all"})
PLANS = {
    "one trial a day": START.planned(3, 1),
    "a few": START.planned(2, 5),
    "many more than coefficients": START.planned(2, 30),
    "a level left open": START.planned(2, 4, ["mode"]),
    "everything left open, many trials": START.planned(2, 20, ["mode", "load"]),
}
COUNT, SHARING = 2**15, 64


def simulated(scenario, rng):
    futures = prior_knowledge(scenario.event).update(scenario.trials).futures(COUNT)
    for seed, rows in enumerate(scenario.days()):
        futures = futures.after(rows, rng.standard_normal((COUNT, futures.day_width(rows))), seed)
    return futures


def trial_by_trial(scenario, rng):
    known = regression.posterior(scenario.tables, scenario.trials)
    truth = regression.random_parameters(known, (COUNT,), rng)
    for rows in scenario.days():
        known = regression.run_day(scenario.tables, known, truth, rows, rng)
    return known


def assert_same_distribution(ours, theirs):
    """The share below each decile, within four standard errors. Neighbouring futures may share conditions."""
    deciles = np.quantile(theirs, np.arange(1, 10) / 10)
    shares = [(values[:, None] < deciles).reshape(-1, SHARING, 9).mean(axis=1) for values in (ours, theirs)]
    errors = np.hypot(*(stats.sem(share) for share in shares))
    assert np.abs((shares[0].mean(axis=0) - shares[1].mean(axis=0)) / errors).max() < 4


@pytest.mark.parametrize("scenario", PLANS.values(), ids=PLANS)
def test_futures_are_distributed_as_trial_by_trial(scenario):
    rng = np.random.default_rng(0)
    futures, known = simulated(scenario, rng), trial_by_trial(scenario, rng)
    assert set(futures.dof) == {known.alpha}
    assert_same_distribution(futures.scatter, known.beta)
    for direction in rng.standard_normal((3, 4)):
        assert_same_distribution(futures.mean @ direction, known.mean @ direction)
        assert_same_distribution(
            futures.mean @ direction / futures.scatter**0.5, known.mean @ direction / known.beta**0.5
        )

    # Two draws from one future differ by as much as that future is in doubt.
    ours = futures.draw_oe(rng.standard_normal((COUNT, 2, 5)))
    theirs = utility.Judge(scenario.tables).oe(*regression.random_parameters(known, (COUNT, 2), rng))
    for index in range(len(CASES)):
        assert_same_distribution(np.diff(ours[index])[:, 0], np.diff(theirs[index])[:, 0])


@pytest.mark.parametrize("scenario", PLANS.values(), ids=PLANS)
def test_belief_is_a_martingale(scenario):
    """Equation (14): a draw from a random future's posterior is a draw from today's."""
    rng = np.random.default_rng(1)
    later = simulated(scenario, rng).draw_oe(rng.standard_normal((COUNT, 1, 5)))[..., 0]
    today = utility.Today(scenario.tables, scenario.trials, draws=COUNT).oe
    assert_same_distribution(later[0], today[0])
    assert_same_distribution(later[0] * later[1], today[0] * today[1])
