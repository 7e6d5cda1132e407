"""The rate solver against simulation of its own rule, and against direct integration of one step."""

import numpy as np
import pytest
from scipy import stats

from dynamo_core.decision.charts import Steps, rate_belief, solve_rate
from dynamo_core.decision.today.payoffs import Payoffs
from dynamo_core.errors import DynamoError
from tests.charts.problems import CONSTRUCTIONS, event_of, random_decisions

SHAPE, RATE = 2.5, 700.0
MISSION = [{"at_least": 72, "probability": 0.8}]
MODELS = {
    "distance": {"model": "rayleigh"},
    "to failure": {"model": "exponential", "costs": {"per_run_time": 5e-6}},
    "cut off": {"model": "exponential", "costs": {"per_run_time": 5e-6}, "limits": {"run_length": 300}},
}


def rate_event(model, shape, construction="intrinsic", **changes):
    cases = [{"at_most": 21, "probability": 0.8}] if model == "distance" else MISSION
    return event_of(cases, shape, construction, **MODELS[model] | changes)


def stop_utility(event, failures, exposure):
    """Interpolated between so many exact values that the error is far below the simulation's."""
    utility = np.zeros(len(failures))
    for count in np.unique(failures):
        logs = np.log(RATE + exposure[failures == count])
        smooth = event.utility.construction in ("intrinsic", "mid-term")
        knots = np.linspace(logs.min(), logs.max() + 1e-9, 500) if smooth else np.unique(logs)
        exact = Payoffs.of(event).utilities(rate_belief(event, SHAPE + count, np.exp(knots)))
        utility[failures == count] = np.max([np.interp(logs, knots, row) for row in exact], axis=0)
    return utility


def simulate(event, steps, boundary, count, rng):
    """The net utility of each future: after one step, after all, and under the rule."""
    rate, length = rng.gamma(SHAPE, 1 / RATE, count), event.limits.run_length or np.inf
    failures, exposure, going = np.zeros(count, dtype=int), np.zeros(count), np.ones(count, dtype=bool)
    ends = [np.zeros_like(failures), np.zeros(count), np.zeros(count)]

    def net(failures, exposure, spend):
        return stop_utility(event, failures, exposure) - spend - event.costs.per_run_time * exposure

    for step, trials in enumerate(steps.trials, start=1):
        lives = rng.exponential(size=(trials, count)) / rate
        failures, exposure = failures + (lives < length).sum(axis=0), exposure + np.minimum(lives, length).sum(axis=0)
        state = (failures, exposure, steps.spends[step])
        ends = [np.where(going, now, end) for now, end in zip(state, ends, strict=True)]
        going[going] = boundary.decide(step, failures[going], exposure[going]) == len(boundary.names) - 1
        if step == 1:
            one_day = net(*state)
    assert not going.any()
    return one_day, net(*state), net(*ends)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("construction", CONSTRUCTIONS)
def test_the_values_are_those_of_following_the_rule(model, construction):
    rng = np.random.default_rng([len(model), len(construction)])
    event = rate_event(model, str(rng.choice(["step", "soft"])), construction, decisions=random_decisions(rng))
    steps = Steps.of([(2, 0.004), *[(1, 0.002)] * 6, (4, 0.003)])
    chart = solve_rate(event, SHAPE, RATE, steps)
    values = (chart.worth.one_day, chart.worth.whole_plan, chart.worth.sequential)
    for futures, value in zip(simulate(event, steps, chart.boundary, 100_000, rng), values, strict=True):
        assert abs(futures.mean() - value) <= 4 * stats.sem(futures) + chart.error
    assert chart.error <= 1e-4 * event.stake


@pytest.mark.parametrize("construction", CONSTRUCTIONS)
def test_many_runs_to_failure_are_one_integral(construction):
    event = rate_event("distance", "step", construction)
    shares = stats.beta.ppf((np.arange(20_000) + 0.5) / 20_000, SHAPE, 20)
    exact = stop_utility(event, np.full(len(shares), 20), RATE / shares - RATE).mean()
    assert solve_rate(event, SHAPE, RATE, [(20, 0)]).worth.whole_plan == pytest.approx(exact, abs=3e-5 * event.stake)


def test_a_run_length_that_is_never_reached_changes_nothing():
    steps = Steps.trial_by_trial(15, 1e-3)
    events = [rate_event("to failure", "soft", limits=limits) for limits in ({}, {"run_length": 1e9})]
    free, cut = (solve_rate(event, SHAPE, RATE, steps) for event in events)
    assert cut.worth.sequential == pytest.approx(free.worth.sequential, abs=1e-5)
    assert free.next_day_cost == pytest.approx(1e-3 + 5e-6 * RATE / (SHAPE - 1))


def test_a_foregone_conclusion_makes_a_free_trial_worth_exactly_nothing():
    event = rate_event("distance", "soft")
    chart = solve_rate(event, 400, 400 * 50, Steps.trial_by_trial(10, 0))
    assert chart.worth.sequential == Payoffs.of(event).utilities(rate_belief(event, 400, 400 * 50)).max()
    assert chart.boundary.names[chart.boundary.decide(0, 0, 0)] == "accept"


def test_the_boundary_of_a_miss_distance_closes_on_the_required_cep():
    event = event_of([{"cep": 10}], "step", model="rayleigh")
    boundary = solve_rate(event, 2, 290, Steps.trial_by_trial(30, 1e-3)).boundary
    regions = boundary.regions
    assert [boundary.names[index] for index in regions.decision[regions.trials == 10]] == [
        "accept",
        "continue",
        "reject",
    ]
    squares = 290 + regions.high[regions.trials == 30][0]
    assert np.sqrt(np.log(2) * squares / (2 + 30)) == pytest.approx(10, rel=0.01)


def test_the_regions_are_the_rule_and_can_be_reached():
    boundary = solve_rate(rate_event("cut off", "step"), SHAPE, RATE, Steps.trial_by_trial(12, 1e-3)).boundary
    regions = boundary.regions
    middles = (regions.low + regions.high) / 2
    assert np.array_equal(boundary.decide(regions.step, regions.failures, middles), regions.decision)
    assert (regions.high <= 300 * regions.trials).all()


def test_the_impossible_is_refused_with_the_limit():
    with pytest.raises(DynamoError, match="1,000 trials"):
        solve_rate(rate_event("distance", "soft"), SHAPE, RATE, [(1001, 0)])
    with pytest.raises(DynamoError, match="300 trials"):
        solve_rate(rate_event("cut off", "soft"), SHAPE, RATE, [(301, 0)])
    with pytest.raises(DynamoError, match="run_length"):
        solve_rate(rate_event("to failure", "soft"), 0.5, RATE, [(1, 0)])
