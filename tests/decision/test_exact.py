"""Assessments of events with one unknown, against plain recursion and against the simulation."""

from functools import cache

import numpy as np
import pytest
from scipy import stats

from dynamo_core.decision import Position, Simulation, assess
from dynamo_core.decision.charts import chart_for, has_chart, steps_of
from dynamo_core.decision.charts.rule import Rule
from dynamo_core.decision.lookahead import exact
from dynamo_core.decision.lookahead.outlook import Outlook
from dynamo_core.decision.planning import design
from dynamo_core.decision.prospect import Prospect
from dynamo_core.decision.scoring_loss import scoring_loss
from dynamo_core.decision.simulation import precise_terminal
from dynamo_core.errors import DynamoError
from dynamo_core.event import CHOOSING, day_cost
from tests.decision.checks import COURSES, MONEY, assert_worth
from tests.decision.one_unknown import CONSTRUCTIONS, days, hit_miss, miss_distance, reliability
from tests.events import made_up

LONG = {"limits": {"max_trials": 2000}, "costs": {"per_trial": 1e-4}}


def recursion(cost, horizon):
    """From Beta(6, 4), having run one trial: the utility, and the mean number of trials."""

    @cache
    def going_on(a, b):
        return (a * best(a + 1, b) + b * best(a, b + 1)) / (a + b) + [-cost, 1]

    @cache
    def best(a, b):
        stop = np.array([max(2 * stats.beta.sf(0.61, a, b) - 1, 0), 0])
        return going_on(a, b) if a + b < 10 + horizon and going_on(a, b)[0] > stop[0] else stop

    return going_on(6, 4)


@pytest.mark.parametrize("cost", [0.004, 0.2])
def test_hit_miss_is_exact_and_so_is_repricing(cost):
    simulation = Simulation.run(hit_miss(limits={"max_trials": 20}).event)
    assessment = simulation.repriced(hit_miss(limits={"max_trials": 20}, costs={"per_trial": cost}).event)
    plan, (value, trials), met = assessment.plans["trial by trial"], recursion(cost, 20), stats.beta.sf(0.61, 6, 4)
    assert (plan.sequential.value, plan.sequential.se) == (pytest.approx(value, abs=1e-12), 0)
    assert (plan.further_days.mean, plan.further_spend.mean) == pytest.approx((trials, cost * trials))
    assert assessment.decisions["accept"] == pytest.approx(2 * met - 1, abs=1e-12)
    assert (assessment.perfect_information, assessment.chance_wrong) == pytest.approx((met, met), abs=1e-9)
    assert (assessment.recommendation, assessment.close_call) == ("continue" if cost < 0.1 else "reject", False)


def test_a_rates_hindsight_is_exact():
    assessment, met = assess(reliability().event), stats.gamma.cdf(1000 / 260, 4)
    assert assessment.cases["Case"].probability_met == pytest.approx(met, abs=1e-12)
    assert (assessment.perfect_information, assessment.chance_wrong) == pytest.approx((met, 1 - met), abs=1e-8)


def test_a_tie_goes_to_the_safer_decision():
    outcomes = {"y": {"model": "bernoulli", "prior": {"a": 7.3, "b": 7.3}}}
    assert assess(hit_miss(outcomes=outcomes, utility={"shape": "cubic"}).event).recommendation == "reject"


def test_the_cost_of_imprecision_is_negative_where_learning_is_punished():
    assessment = assess(hit_miss(utility={"shape": "cubic", "construction": "instantaneous"}).event)
    intrinsic = 2 * stats.beta(6, 4).expect(lambda p: 3 * p**2 - 2 * p**3) - 1
    assert assessment.intrinsic == pytest.approx({"accept": intrinsic, "reject": 0})
    assert assessment.cost_of_imprecision == pytest.approx({"accept": intrinsic - 0.296, "reject": 0})
    assert assessment.cost_of_imprecision["accept"] < 0


@pytest.mark.parametrize(
    ("model", "construction"),
    [*((hit_miss, name) for name in CONSTRUCTIONS), (reliability, "compliance"), (miss_distance, "instantaneous")],
)
def test_the_simulation_agrees_with_the_chart(model, construction):
    event = model(utility=CONSTRUCTIONS[construction]).with_plans(p=days(4, 3, 5)).event
    position = Position.of(event)
    outlook = Outlook.begun(position.simulator(position.plans["p"]))
    for _ in range(4):
        outlook = outlook.doubled(outlook.rule(event))
    simulated = outlook.priced(event, precise_terminal(event, position.present))
    solved = Simulation.run(event).verdict.plans["p"]
    for ours, theirs in zip(simulated.courses, solved.courses, strict=True):
        assert ours.gain == pytest.approx(theirs.gain, abs=2 * MONEY + 3 * ours.error())
        assert ours.spends.mean() == pytest.approx(theirs.spends.mean(), rel=0.03)


def test_choosing_is_simulated_beside_exact_plans():
    plans = assess(hit_miss().with_plans(small=days(2, 2, 2), large=days(6, 6)).event).plans
    assert (plans["small"].sequential.se, plans["large"].sequential.se) == (0, 0)
    assert plans[CHOOSING].sequential.value >= max(plans["small"].sequential.value, plans["large"].sequential.value)


def test_past_a_solvers_limit_a_short_plan_is_simulated():
    scenario = miss_distance(costs={}).with_plans(p=days(1200))
    spreads = stats.beta.ppf((np.arange(20_000) + 0.5) / 20_000, 5, 1200)
    met = stats.gamma.sf(np.log(5) / 100 * 302.5 / spreads, 1205)
    for name in COURSES:
        assert_worth(getattr(assess(scenario.event).plans["p"], name), np.maximum(2 * met - 1, 0).mean(), 2)


@pytest.mark.parametrize("model", [hit_miss, miss_distance])
def test_an_impossible_horizon_is_refused(model):
    with pytest.raises(DynamoError, match="max_trials"):
        assess(model(limits={"max_trials": 10**9}).event)


def test_weighing_does_not_find_where_the_test_ends(monkeypatch):
    monkeypatch.delattr(Rule, "stopping")
    simulation = Simulation.run(hit_miss(**LONG).event)
    assert simulation.weighed(hit_miss(**LONG | {"costs": {"per_trial": 0.5}}).event).contest[0] == "reject"


def test_a_slow_chart_is_repriced_on_simulated_futures(monkeypatch):
    scenario = miss_distance().with_plans(p=days(15, 15, 15))
    simulation = Simulation.run(scenario.event).nimble(lambda step: None)
    dearer = scenario.but(costs={"per_trial": 0.006}).event
    worth = chart_for(dearer).worth
    monkeypatch.delattr(exact, "chart_from")
    for name in COURSES:
        assert_worth(getattr(simulation.repriced(dearer).plans["p"], name), getattr(worth, name), 2)


def test_the_prospect_of_a_long_horizon_is_short_and_follows_the_chart():
    event = hit_miss(**LONG).event
    prospect = Prospect.of(event, Simulation.run(event).outlooks["trial by trial"])
    ended = chart_for(event).rule.stopping.by_step.cumsum()[1:]
    assert len(prospect.days) == exact.MOST_EVENINGS
    assert prospect.ended == pytest.approx(ended[: exact.MOST_EVENINGS], abs=0.04)
    assert [band.choice for band in prospect.bands[-1]] == ["reject", "continue", "accept"]


def test_single_trials_pay_for_each_day_they_open():
    event = hit_miss(limits={"max_trials": 8, "trials_per_day": 3}, costs={"per_day": 10, "per_trial": 1}).event
    left = Position.of(event).plans["trial by trial"][1:]
    assert steps_of(event, left).costs.tolist() == [day_cost(event, day, event.costs) for day in left]
    assert has_chart(event)
    assert not has_chart(made_up().event)


@pytest.mark.parametrize(("model", "construction"), [(hit_miss, "compliance"), (reliability, "instantaneous")])
def test_a_design_is_judged_by_its_chart(model, construction):
    scenario = model(utility=CONSTRUCTIONS[construction])
    designed = design(Position.of(scenario.event), 2, 4)
    worth = chart_for(scenario.with_plans(p=designed.plan).event).worth
    assert designed.assessment.plans[designed.name].sequential.value == pytest.approx(worth.sequential)


def test_scoring_distances_as_hits_loses_about_what_the_true_prior_would():
    """The oracle keeps the Gamma prior, which hits and misses do not update in closed form."""
    event = miss_distance(limits={"max_trials": 20}).event
    p = -np.expm1(-100 / 302.5 * stats.gamma.ppf((np.arange(4000) + 0.5) / 4000, 5))

    @cache
    def value(hits, misses):
        weights = p**hits * (1 - p) ** misses
        stop = max(weights @ np.where(p >= 0.8, 1, -1), 0)
        if hits + misses == 20:
            return stop
        return max(stop, value(hits + 1, misses) + value(hits, misses + 1) - 0.004 * weights.sum())

    loss, plan = scoring_loss(Position.of(event)), assess(event).plans["trial by trial"]
    assert loss.ratio == pytest.approx(p.mean() / (1 - p.mean()) / np.log(1 - p.mean()) ** 2, rel=1e-3)
    assert loss.value_lost == pytest.approx(plan.sequential.value - value(0, 0) / len(p), rel=0.1)
    assert loss.extra_cost == pytest.approx((loss.ratio - 1) * plan.further_spend.mean)
    assert scoring_loss(Position.of(hit_miss().event)) is None
