"""Designed plans, judged by the exact recursion or by what is known of the optimum."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest

from dynamo_core import DynamoError
from dynamo_core.decision import Position
from dynamo_core.decision.planning import design
from dynamo_core.decision.planning.candidates import Candidates
from dynamo_core.decision.planning.exchange import Exchange
from tests.decision.checks import assert_worth
from tests.events import case, made_up
from tests.oracles import bellman

FACTORS = {"mode": {"levels": ["A", "B"]}, "load": {"range": [0, 50]}}


def designed(scenario, days, trials_per_day):
    return design(Position.of(scenario.event, scenario.trials), days, trials_per_day)


def exact(scenario, plan):
    days = [rows.drop(columns="day") for _, rows in plan.groupby("day")]
    return bellman.plan_values(scenario.tables, scenario.trials, days)["sequential"]


@pytest.fixture(scope="module")
def one_point():
    return made_up(FACTORS, [case(where={"mode": "B", "load": 50})], trials=3).planned(3, 6)


@pytest.fixture(scope="module")
def found(one_point):
    return designed(one_point, 3, 6)


def test_it_keeps_within_its_limits_and_follows_the_last_day(found):
    sizes = found.plan.groupby("day").size()
    assert list(sizes.index) == [2, 3, 4]
    assert sizes.between(1, 6).all()
    assert list(found.plan) == ["day", "mode", "load"]
    assert found.next_day.equals(found.plan[found.plan["day"] == 2])


def test_its_stated_worth_is_exact_and_beats_the_standing_plan(one_point, found):
    worth = exact(one_point, found.plan)
    assert_worth(found.assessment.plans[found.name].sequential, worth, one_point.stake)
    assert worth > exact(one_point, one_point.plans["baseline"]) + 0.01 * one_point.stake


def test_it_is_nearly_as_good_as_testing_only_at_the_case(one_point, found):
    """With equal costs and one point that matters, trials at that point are the best there are."""
    sizes = [pd.DataFrame({"day": np.repeat([2, 3, 4], size), "mode": "B", "load": 50.0}) for size in (4, 5, 6)]
    assert exact(one_point, found.plan) >= max(exact(one_point, plan) for plan in sizes) - 1e-3 * one_point.stake


def test_it_avoids_a_dear_level_that_teaches_nothing_more():
    costs = {"per_day": 4_000, "per_trial": 500, "per_level": {"mode": {"A": 3_000}}}
    factors = FACTORS | {"wind": {"range": [0, 9], "controllable": False}}
    plan = designed(made_up(factors, terms=["load", "wind"], costs=costs, limits={"max_trials": 15}), 3, 8).plan
    assert set(plan["mode"]) == {"B"}
    assert "wind" not in plan
    assert len(plan) <= 15 - 6


def test_exchange_finds_the_best_day_of_a_small_problem():
    rng = np.random.default_rng(3)
    rows, slopes = rng.standard_normal((7, 3)), rng.standard_normal((5, 3))
    candidates = Candidates(pd.DataFrame(), rng.uniform(1, 6, 7), rows[:, :, None] * rows[:, None])
    importance = slopes.T @ slopes

    def rate(day):
        left = np.trace(importance @ np.linalg.inv(np.eye(3) + rows[day].T @ rows[day]))
        return (np.trace(importance) - left) / (20 + candidates.costs[day].sum())

    best = max(rate(list(day)) for size in range(1, 6) for day in combinations_with_replacement(range(7), size))
    assert rate(Exchange(candidates, importance).day(np.zeros((3, 3)), 5, 20)) >= 0.97 * best


@pytest.mark.parametrize(
    ("limits", "days", "trials", "message"),
    [({}, 0, 5, "1 to 100 days"), ({"trials_per_day": 4}, 2, 5, "allows 4"), ({"max_trials": 6}, 2, 5, "is reached")],
)
def test_impossible_limits_are_refused(limits, days, trials, message):
    with pytest.raises(DynamoError, match=message):
        designed(made_up(limits=limits), days, trials)
