"""The hit/miss solver against the plain sweep, brute force and its own rule."""

from itertools import product, repeat

import numpy as np
import pytest
from scipy import stats

from dynamo_core.decision.charts import Run, Steps, solve, terminal_belief
from dynamo_core.decision.today.payoffs import Payoffs
from dynamo_core.errors import DynamoError
from tests.charts.problems import event_of, plain_sweep, random_problem

HALF = [{"probability": 0.5}]


def assert_agrees_with_the_plain_sweep(event, a, b, steps, depth):
    chart, rows = solve(event, a, b, steps, depth), plain_sweep(event, a, b, steps)
    terminal, going = (np.concatenate(part, axis=-1) for part in zip(*rows, strict=True))
    gain, kept = going - terminal.max(axis=0), len(chart.hits)
    np.testing.assert_allclose(chart.terminal, terminal[:, :kept], rtol=0, atol=1e-10)
    np.testing.assert_allclose(chart.utility, np.maximum(going, terminal.max(axis=0))[:kept], rtol=0, atol=1e-10)
    np.testing.assert_allclose(np.nan_to_num(chart.gain, nan=-np.inf), gain[:kept], rtol=0, atol=1e-10)

    step = np.repeat(np.arange(len(rows)), steps.counts + 1)
    continues = chart.rule.continues(step, np.concatenate([np.arange(count + 1) for count in steps.counts]))
    assert continues[gain > 1e-10].all()
    assert not continues[gain < 1e-13].any()
    assert np.array_equal(continues[:kept], chart.decision == len(chart.names) - 1)


@pytest.mark.parametrize("seed", range(60))
def test_the_shortcuts_change_nothing(seed):
    assert_agrees_with_the_plain_sweep(*random_problem(seed, horizon=450), depth=seed % 3 * 70)


@pytest.mark.parametrize(("shape", "required", "cost"), [("step", 0.5, 1e-5), ("soft", 0.995, 0), ("cubic", 0.5, 0)])
def test_nor_at_a_long_horizon(shape, required, cost):
    decisions = {
        "accept": {"if_meets": 1, "if_fails": -1, "imprecision": 0.1 if shape == "cubic" else 0},
        "reject": {"if_meets": 0, "if_fails": 0},
    }
    event = event_of([{"probability": required}], shape, decisions=decisions)
    assert_agrees_with_the_plain_sweep(event, 6, 4, Steps.trial_by_trial(2500, cost), depth=10)


@pytest.mark.parametrize("seed", range(20))
def test_brute_force_over_every_rule(seed):
    """Two steps, of 2 trials and then 3: try each set of states in which to take the second."""
    event, a, b, _ = random_problem(seed, horizon=5)

    def stop(hits, trials):
        return Payoffs.of(event).utilities(terminal_belief(event, a + hits, b + trials - hits)).max(axis=0)

    hits = np.arange(3)
    chances = stats.betabinom.pmf(hits, 2, a, b)
    on = [stats.betabinom.pmf(np.arange(4), 3, a + h, b + 2 - h) @ stop(h + np.arange(4), 5) - 0.002 for h in hits]
    values = [chances @ np.where(rule, on, stop(hits, 2)) - 0.001 for rule in product([False, True], repeat=3)]
    worth = solve(event, a, b, [(2, 0.001), (3, 0.002)]).worth
    assert (worth.one_day, worth.whole_plan) == pytest.approx((values[0], values[-1]), abs=1e-10)
    assert worth.sequential == pytest.approx(max(values), abs=1e-10)


@pytest.mark.parametrize("seed", [0, 3, 4, 21, 22, 24])
def test_the_end_of_the_test_matches_a_simulation_of_the_rule(seed):
    event, _, _, steps = random_problem(seed, horizon=150)
    chart, rng, count = solve(event, 3, 2, steps), np.random.default_rng(seed), 20_000
    p, hits, ended = rng.beta(3, 2, count), np.zeros(count, dtype=int), np.zeros(count, dtype=int)
    for step, trials in enumerate(steps.trials):
        going = (ended == step) & chart.rule.continues(step, hits)
        hits[going] += rng.binomial(trials, p[going])
        ended += going
    stopping, decisions = chart.rule.stopping, chart.rule.decide(ended, hits)
    assert stopping.chances.sum() == pytest.approx(1, abs=1e-12)
    for simulated, exact in [
        (steps.counts[ended], stopping.by_step @ steps.counts),
        (decisions == 0, stopping.chances[:, 0].sum()),
    ]:
        assert abs(simulated.mean() - exact) <= 4 * simulated.std() / np.sqrt(count) + 1e-4
    assert stopping.quantile(0.5) == pytest.approx(np.median(ended), abs=2)
    assert chart.worth.sequential <= chart.perfect_information + 1e-12


def test_runs_follow_the_chart():
    chart = solve(event_of(HALF, "step"), 2, 2, Steps.trial_by_trial(60, 1e-3), depth=60)
    picture = chart.grid(chart.decision)
    assert chart.rule.runs(3, 2) == (
        Run(int((picture[2:, 1] != 2).argmax()), "accept"),
        Run(int((picture[2, 1:] != 2).argmax()), "reject"),
    )
    assert chart.rule.runs(60, 60) == (Run(0, "accept"), Run(0, "accept"))


def test_a_tie_goes_to_the_safest_decision_and_never_to_continuing():
    chart = solve(event_of(HALF, "cubic"), 0.1, 0.1, Steps.trial_by_trial(6, 0), depth=6)
    picture = chart.grid(chart.decision)
    assert chart.names[int(picture[3, 3])] == "reject"
    assert chart.names[int(picture[3, 2])] == "accept"  # a miss would only make a tie


def test_money_may_be_large_and_offset():
    big = {"accept": {"if_meets": 1e12 + 1e6, "if_fails": 1e12 - 1e6}, "reject": {"if_meets": 1e12, "if_fails": 1e12}}
    charts = [
        solve(event_of(HALF, "step", **changes), 1, 1, Steps.trial_by_trial(300, 0), depth=100)
        for changes in ({}, {"decisions": big})
    ]
    assert np.array_equal(charts[0].decision, charts[1].decision)


def test_with_no_step_left_there_is_only_the_decision():
    chart = solve(event_of(HALF, "linear"), 3, 1, [], depth=10)
    assert list(chart.rows()) == [(0, 0, "accept", pytest.approx(0.5))]
    assert chart.worth is None
    stopping = chart.rule.stopping
    assert dict(zip(stopping.names, stopping.chances.sum(axis=0), strict=True)) == {"reject": 0, "accept": 1}


def test_the_impossible_is_refused_with_the_limit():
    event = event_of(HALF, "linear")
    with pytest.raises(DynamoError, match="100,000 trials"):
        Steps.trial_by_trial(10**9, 1e-5)
    with pytest.raises(DynamoError, match="100,000 trials"):
        solve(event, 1, 1, repeat((1, 1e-5), 10**9))
    with pytest.raises(DynamoError, match="1,000 trials"):
        solve(event, 1, 1, [(1, 0)], depth=1001)
    with pytest.raises(DynamoError, match="whole number"):
        solve(event, 1, 1, [(0, 0)])
    with pytest.raises(DynamoError, match="add up to at most"):
        solve(event, 1e20, 1, [(1, 0)])
    with pytest.raises(DynamoError, match="'max_trials' or 'uses'"):
        solve(event_of(HALF, "soft", "mid-term", utility={"uses": 5000}), 1, 1, Steps.trial_by_trial(20_000, 1e-5))
