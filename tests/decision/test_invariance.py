"""Ways of saying the same thing give the same numbers."""

import json
from functools import cache

import pytest

from tests.decision.checks import assessed, figures
from tests.events import Scenario, three_cases

SCENARIO = three_cases(costs={"per_day": 3_000, "per_level": {"mode": {"C": 400}}}).planned(3, 6)


@cache
def original():
    return assessed(SCENARIO)


def assert_unchanged(scenario):
    """To the rounding of single precision, in which futures are simulated."""
    ours, theirs = (a.model_dump(exclude={"outcomes"}) for a in (assessed(scenario), original()))
    assert ours["recommendation"] == theirs["recommendation"]
    for key in ("cases", "oe"):
        assert figures(ours[key]) == pytest.approx(figures(theirs[key]), abs=1e-5)
    assert figures(ours) == pytest.approx(figures(theirs), abs=1e-6 * SCENARIO.stake)


def test_mirroring_at_most_and_at_least():
    opposite = {"at_most": "at_least", "at_least": "at_most"}
    cases = [
        {opposite.get(key, key): -value if key in opposite else value for key, value in case.items()}
        for case in SCENARIO.tables["requirements"]
    ]
    trials = SCENARIO.trials.assign(y=-SCENARIO.trials["y"])
    assert_unchanged(SCENARIO.but(requirements=cases).with_prior(mean={"intercept": -10}).with_trials(trials))


def test_renaming_levels():
    names, text = {"A": "zulu", "B": "mike", "C": "alpha"}, json.dumps(SCENARIO.tables)
    for old, new in names.items():
        text = text.replace(f'"{old}"', f'"{new}"')
    trials, plan = (t.assign(mode=t["mode"].map(names)) for t in (SCENARIO.trials, SCENARIO.plans["baseline"]))
    assert_unchanged(Scenario(json.loads(text), trials, {"baseline": plan}))


def test_shuffling_rows():
    trials, plan = (table.sample(frac=1, random_state=1) for table in (SCENARIO.trials, SCENARIO.plans["baseline"]))
    assert assessed(SCENARIO.with_trials(trials).with_plans(baseline=plan)) == original()


def test_another_seed_gives_other_futures():
    assert assessed(SCENARIO, seed=1).plans != original().plans
