"""Rehearsals of events with one unknown, against tests played out one trial at a time."""

import numpy as np
import pytest
from scipy import stats

from dynamo_core.decision import Position, assess
from dynamo_core.decision.rehearsal import rehearse
from tests.decision.one_unknown import days, hit_miss, miss_distance, reliability

COUNT = 200_000


def assert_played(rule, good, accepted, spends, stops=None):
    """The stake is 2, and a wrong decision loses 1."""
    losses = spends + (good != accepted)
    assert rule.loss.value == pytest.approx(losses.mean(), abs=4 * np.hypot(stats.sem(losses), rule.loss.se))
    assert rule.accepts_bad == pytest.approx(accepted[~good].mean(), abs=0.01)
    assert rule.rejects_good == pytest.approx(1 - accepted[good].mean(), abs=0.01)
    if stops is not None:
        assert rule.days.mean == pytest.approx(stops.mean(), rel=0.01)


def wald(evidence):
    """The evening on which each test ends, and whether it passes."""
    ended = np.abs(evidence) >= np.log(4)
    ended[-1] = True
    return ended.argmax(axis=0), evidence[ended.argmax(axis=0), np.arange(COUNT)] > 0


def test_hit_miss_rules_by_the_days_of_a_plan():
    rng, sizes = np.random.default_rng(1), np.array([3, 1, 4, 6, 2, 5, 7])
    event, p, trials = hit_miss().with_plans(p=days(*sizes)).event, rng.beta(6, 4, COUNT), sizes.cumsum()
    hits = rng.binomial(sizes[:, None], p).cumsum(axis=0)
    rehearsal, misses, good = rehearse(Position.of(event)), trials[:, None] - hits, p >= 0.61
    rules = rehearsal.rules

    stops, passes = wald(hits * np.log(0.805 / 0.61) + misses * np.log(0.5))
    assert_played(rules["wald_sprt"], good, passes, 0.004 * trials[stops], stops + 1)
    curve = [share.mean() for share in np.array_split(passes[np.argsort(p)], 40)]
    assert rules["wald_sprt"].accept_curve == pytest.approx(curve, abs=0.03)

    held = (
        (n, c) for n in trials for c in range(n) if stats.binom.cdf(c, n, 0.39) <= 0.2 >= stats.binom.sf(c, n, 0.195)
    )
    n, c = next(held)
    assert rules["fixed_size"].label.startswith(f"Fixed size {n}, misses at most {c} (61% against 80.5%")
    assert_played(rules["fixed_size"], good, misses[trials == n][0] <= c, 0.004 * n)

    met = stats.beta.sf(0.61, 6 + np.arange(29)[:, None], 4 + np.arange(29))[hits, misses]
    stops = np.vstack([np.abs(met[:-1] - 0.5) >= 0.45, np.ones(COUNT)]).argmax(axis=0)
    assert_played(rules["sure_95"], good, met[stops, np.arange(COUNT)] > 0.5, 0.004 * trials[stops], stops + 1)

    plan = assess(event).plans["p"]
    for name in ("sequential", "whole_plan"):
        assert rehearsal.perfect_information - rules[name].loss.value == pytest.approx(getattr(plan, name).value)
    assert min(rules, key=lambda name: rules[name].loss.value) == "sequential"


def test_a_long_horizon_loses_what_the_chart_says_and_stays_short():
    event = hit_miss(limits={"max_trials": 1500}, costs={"per_trial": 1e-4}).event
    rehearsal, plan = rehearse(Position.of(event)), assess(event).plans["trial by trial"]
    own = rehearsal.rules["sequential"]
    assert rehearsal.perfect_information - own.loss.value == pytest.approx(plan.sequential.value, abs=1e-9)
    assert (own.days.mean, len(own.stops_after)) == (pytest.approx(plan.further_days.mean), 401)


def test_reliability_rules():
    rng = np.random.default_rng(2)
    rates = rng.gamma(4, size=COUNT) / 1000
    times = rng.exponential(1 / rates, (4, 6, COUNT)).clip(max=150)
    failures, hours = ((values).sum(axis=1).cumsum(axis=0) for values in (times < 150, times))
    spends, good = 0.012 * np.arange(1, 5)[:, None] + 2e-5 * hours, rates <= 1 / 260
    rules = rehearse(Position.of(reliability().with_plans(p=days(6, 6, 6, 6)).event)).rules

    stops, passes = wald(hours / 520 - failures * np.log(2))
    assert_played(rules["wald_sprt"], good, passes, spends[stops, np.arange(COUNT)], stops + 1)
    bad, better = -np.expm1(-150 / np.array([260, 520]))
    plans = [(n, stats.binom.ppf(0.2, n, bad) - 1) for n in (6, 12, 18, 24)]
    n, c = next(((n, c) for n, c in plans if stats.binom.sf(c, n, better) <= 0.2), plans[-1])
    assert_played(rules["fixed_size"], good, failures[n // 6 - 1] <= c, spends[n // 6 - 1])


def test_miss_distances_get_the_chi_square_test():
    rng, least = np.random.default_rng(3), np.log(5) / 100
    rates = rng.gamma(5, size=COUNT) / 302.5
    rule = rehearse(Position.of(miss_distance().with_plans(p=days(4, 4, 4)).event)).rules["fixed_size"]
    assert rule.days.most == 2
    assert_played(rule, rates >= least, 2 * least * rng.gamma(8, 1 / rates) <= stats.chi2.ppf(0.2, 16), 0.032)
