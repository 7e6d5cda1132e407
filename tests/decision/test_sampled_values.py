"""The look-ahead of sampled models, against the conjugate engine and against exact posteriors on a grid."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtr, softmax
from scipy.stats import binom

from dynamo_core import assess
from dynamo_core.decision.planning.search import design
from dynamo_core.decision.position import Position
from dynamo_core.decision.rehearsal import rehearse
from dynamo_core.decision.simulation import Simulation
from dynamo_core.service.levers import with_levers
from tests.events import WITH_IMPRECISION, case, made_up, plan, three_cases
from tests.sampled_events import logistic, small, with_outcome

COURSES = ("one_day", "whole_plan", "sequential")
RULE_LOSS = 1e-3  # of the stake: what acting on an approximate belief may cost


def agree(result, expected, stake):
    for name, value in zip(COURSES, expected, strict=True):
        found = getattr(result, name)
        assert 0 < found.se <= 2e-3 * stake
        assert -3 * found.se - RULE_LOSS * stake <= found.value - value <= 3 * found.se, name


def test_a_vanishing_day_shift_gives_the_conjugate_values():
    scenario = three_cases(decisions=WITH_IMPRECISION).planned(3, 8, leave_open=["load"])
    sampled = with_outcome(scenario, day_shift=1e-4)
    exact, found = (assess(one.event, one.trials) for one in (scenario, sampled))
    assert found.decisions == pytest.approx(exact.decisions, abs=2e-3 * scenario.stake)
    agree(found.plans["baseline"], [getattr(exact.plans["baseline"], name).value for name in COURSES], scenario.stake)


def test_the_cloud_s_noise_does_not_make_a_plain_verdict_a_close_call():
    """It blurs what accepting is worth by far more than a day costs, but stopping and going on share that blur."""
    scenario = made_up(utility={"shape": "linear"}, trials=20, costs={"per_day": 300}).planned(1, 2)
    sampled = with_outcome(scenario, tails=4)
    found = assess(sampled.event, sampled.trials)
    assert 3 * found.plans["baseline"].sequential.se > 300
    assert (found.recommendation, found.close_call) == ("accept", False)
    assert found.margin.value == pytest.approx(300, abs=30)


def exact_logistic_values(scenario, sd, loads, repeats):
    """By the Bellman recursion over every count of hits, where each of two days runs the same trials."""
    a, b = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-5, 5, 121) * sd] * 2))

    def chances(load):
        return expit(a + b * (np.asarray(load)[:, None] / 25 - 1))

    seen, hit = chances(scenario.trials["load"]), scenario.trials["y"].to_numpy()[:, None]
    today = softmax(-((a - 1.5) ** 2 + b**2) / (2 * sd**2)) * np.where(hit, seen, 1 - seen).prod(axis=0)
    accept = 1e6 * (2 * ndtr((chances(np.linspace(0.25, 49.75, 100)).mean(axis=0) - 0.8) / 0.05) - 1)
    counts = np.array(list(product(range(repeats + 1), repeat=len(loads))))
    day = binom.pmf(counts[..., None], repeats, chances(loads)).prod(axis=1)
    today, cost = today / today.sum(), 4000 + 500 * repeats * len(loads)
    stop, go = np.maximum(day @ (today * accept), 0), np.maximum((day * today * accept) @ day.T, 0).sum(axis=1)
    go -= cost * day @ today
    return stop.sum() - cost, go.sum() - cost, np.maximum(stop, go).sum() - cost


def two_like_days(scenario, loads, repeats):
    rows = pd.DataFrame({"load": np.tile(loads, 2 * repeats), "day": np.repeat([2, 3], repeats * len(loads))})
    return scenario.with_plans(baseline=rows)


@pytest.mark.parametrize("sd", [1, 4])
def test_logistic_values_against_the_bellman_recursion(sd):
    scenario = two_like_days(logistic(sd=sd, trials=6), [5.0, 45.0], 5)
    expected = exact_logistic_values(scenario, sd, [5.0, 45.0], 5)
    agree(assess(scenario.event, scenario.trials).plans["baseline"], expected, scenario.stake)


def test_a_begun_day_keeps_its_shift():
    """With σ known and little else, more trials today say nothing new, and as many tomorrow do."""
    prior = {"sigma": 0.05, "sigma_weight": 1000, "sd": {"default": 1}}
    base = with_outcome(made_up(cases=[case(at_most=10.6)], prior=prior, costs={"per_trial": 2000}), day_shift=1)
    today, tomorrow = (base.with_plans(baseline=pd.DataFrame({"day": days})) for days in ([1] * 12, [1] * 6 + [2] * 6))
    gains = []
    for result in (assess(one.event, one.trials) for one in (today, tomorrow)):
        gains.append((result.plans["baseline"].one_day.value + 12_000 - max(result.decisions.values())) / base.stake)
    assert gains[0] < 0.004
    assert gains[1] > 0.04


def test_one_wild_round_cannot_flip_a_verdict():
    clean = made_up(cases=[case(at_most=11.4)], trials=40)
    verdicts = {}
    for tails, wild in product([None, 4], [10.0, 60.0, 1e9]):
        trials = clean.trials.assign(y=[wild, *clean.trials["y"][1:]])
        verdicts[tails, wild] = assess(with_outcome(clean, tails=tails).event, trials).recommendation
    assert list(verdicts.values()) == ["accept", "reject", "reject", "accept", "accept", "accept"]


def test_choosing_what_if_design_and_rehearsal():
    base = small("all at once")
    scenario = base.with_plans(baseline=plan(base.tables, 2, 4), other=plan(base.tables, 2, 6, ["load"]))
    simulation = Simulation.run(scenario.event, scenario.trials)
    stated, position = simulation.assessment.plans["baseline"].sequential, simulation.position
    dearer = simulation.repriced(with_levers(scenario.event, {("costs", "per_day"): 50_000}))
    assert dearer.plans["baseline"].sequential.value < stated.value - 40_000
    firmer = Position.of(with_levers(scenario.event, {("outcomes", "y", "prior", "strength"): 9}), scenario.trials)
    assert firmer.status.oe.sd < position.status.oe.sd

    rehearsal = rehearse(position, "baseline")
    loss = rehearsal.rules["sequential"].loss
    assert rehearsal.perfect_information - loss.value == pytest.approx(
        stated.value, abs=4 * np.hypot(loss.se, stated.se)
    )
    assert len(design(Position.of(base.event, base.trials), 1, 4).plan) > 0
