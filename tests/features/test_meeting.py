"""Where two features meet."""

import pandas as pd
import pytest

from dynamo_core import DynamoError, assess
from dynamo_core.event.toml import checked_event
from dynamo_core.figures.words import advice
from tests.events import made_up


def test_a_censored_trial_of_a_dropped_build_changes_nothing():
    scenario = made_up(builds={"current": "new", "earlier": "drop"})
    kept = scenario.trials.assign(build="new", **{"y:censored": 0.0})
    dropped = kept.iloc[:1].assign(build="old", **{"y:censored": 1.0})
    with_it, without = (assess(scenario.event, trials) for trials in (pd.concat([dropped, kept]), kept))
    assert with_it.decisions == pytest.approx(without.decisions, abs=1)


def test_an_earlier_test_with_day_shifts_is_refused_in_the_event_file():
    tables = made_up().tables
    shifting = {"y": tables["outcomes"]["y"] | {"day_shift": 0.3}}
    with pytest.raises(DynamoError, match="earlier_tests: These cannot be used with the 'day_shift' of 'y'"):
        checked_event(tables | {"outcomes": shifting, "earlier_tests": {"old": {"file": "a.csv", "weight": 0.5}}}, "e")


def test_a_utility_that_fears_the_truth_is_not_said_to_gain_a_negative_sum():
    scenario = made_up(
        trials=0, prior={"mean": {"intercept": 9.7}}, utility={"shape": "step", "construction": "instantaneous"}
    )
    assert "Perfect information would take off $" in advice(scenario.event, assess(scenario.event)).reason
