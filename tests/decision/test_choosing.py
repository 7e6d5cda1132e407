"""Choosing afresh among the plans each evening: the paper's equation (21)."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from dynamo_core.decision import Position
from dynamo_core.event import CHOOSING
from tests.decision.checks import assessed, raw_courses, simulated
from tests.decision.one_unknown import days, reliability
from tests.events import ACCEPT_OR_REJECT, Scenario, case, example, made_up


def days_of(trials_a_day, days, first=2, **settings):
    return pd.DataFrame({"day": np.repeat(np.arange(first, first + days), trials_a_day), **settings})


def two_subsystems(**tables):
    """Both must pass, and each plan tests only one of them."""
    cases = [case(name, where={"part": name}, at_most=11.3) for name in "AB"]
    prior = {"sd": {"intercept": 0.01, "part": 0.6}, "sigma_weight": 50}
    scenario = made_up(
        {"part": {"levels": ["A", "B"]}}, cases, trials=2, prior=prior, utility={"roll_up": "all"}, **tables
    )
    return scenario.with_plans(**{f"only {name}": days_of(8, 4, part=name) for name in "AB"})


def test_it_beats_plans_that_each_settle_only_half_the_question():
    scenario = two_subsystems()
    result = assessed(scenario)
    choosing, singles = result.plans[CHOOSING], [result.plans[f"only {name}"].sequential for name in "AB"]
    assert choosing.sequential.value > max(plan.value for plan in singles) + 0.02 * scenario.stake
    assert choosing.sequential.value < result.perfect_information - choosing.next_day_cost
    assert (result.best_plan, choosing.next_day_plan in scenario.plans) == (CHOOSING, True)


def test_it_keeps_within_the_limit_on_trials():
    scenario = two_subsystems(limits={"max_trials": 22})
    scenario = scenario.with_plans(small=days_of(3, 7, part="A"), large=days_of(12, 2, part="B"))
    position = Position.of(scenario.event, scenario.trials)
    *_, last = position.simulator(*position.plans.values()).run(0, 0, 16)
    assert 12 < last.trials.max() <= 20


@pytest.mark.parametrize(("per_run_time", "chosen"), [(0, "long"), (1e-4, "short")])
def test_running_time_counts_in_the_choice(per_run_time, chosen):
    costs = {"per_day": 0.005, "per_run_time": per_run_time}
    position = Position.of(reliability(costs=costs).with_plans(short=days(2, 2, 2), long=days(40, 40, 40)).event)
    first = next(position.simulator(*position.plans.values()).run(0, 0, 1))
    assert list(position.plans)[first.choices[0]] == chosen


def test_it_comes_near_the_exact_recursion_over_plans():
    sizes, days, per_day, per_trial = (2, 10), 5, 3_000, 1_200
    tables = {
        "name": "Two day lengths",
        "outcomes": {"hit": {"model": "bernoulli", "prior": {"a": 3, "b": 3}}},
        "requirements": [{"name": "Hit", "probability": 0.5}],
        "utility": {"shape": "linear"},
        "decisions": ACCEPT_OR_REJECT,
        "costs": {"per_day": per_day, "per_trial": per_trial},
    }

    @cache
    def going_on(a, b, left):
        def worth(n):
            hits = np.arange(n + 1)
            after = [
                max(0, 1e6 * (a + h - b - n + h) / (a + b + n), going_on(a + h, b + n - h, left - 1)) for h in hits
            ]
            return stats.betabinom.pmf(hits, n, a, b) @ after - per_day - n * per_trial

        return max(map(worth, sizes)) if left else -np.inf

    plans = {str(size): days_of(size, days, first=1) for size in sizes}
    scenario = Scenario(tables, pd.DataFrame({"day": [], "hit": []}), plans)
    result, exact = assessed(scenario), going_on(3, 3, days)
    found = result.plans[CHOOSING].sequential
    assert found.value >= max(result.plans[name].sequential.value for name in plans)
    assert exact - 0.002 * scenario.stake <= found.value <= exact + 3 * found.se + 1e-6


def test_a_choice_of_equal_plans_is_worth_one_of_them():
    scenario = made_up().planned(4, 5)
    scenario = scenario.with_plans(baseline=scenario.plans["baseline"], twin=scenario.plans["baseline"])
    simulation = simulated(scenario)
    one, either = (raw_courses(simulation, scenario.event, name)["sequential"] for name in ("baseline", CHOOSING))
    assert either.gain == pytest.approx(one.gain, abs=3 * np.hypot(one.error(), either.error()) + 2e-4 * scenario.stake)


def test_information_foretells_how_far_a_day_moves_a_case():
    scenario = example("radar")
    position, sway = Position.of(scenario.event, scenario.trials), np.ones((9, 1))
    day, today = position.plans["baseline"][0].settings, position.knowledge.futures(1)
    slopes, (matrix,) = today.gradient(sway)[0], today.information(day).matrices
    foretold = slopes @ (np.eye(len(matrix)) - np.linalg.inv(np.eye(len(matrix)) + matrix)) @ slopes

    futures = position.knowledge.futures(8192)
    normals = np.random.default_rng(0).standard_normal((8192, futures.day_width(day)))
    assert futures.after(day, normals, 0).margins().mean.sum(axis=0).var() == pytest.approx(foretold, rel=0.12)
