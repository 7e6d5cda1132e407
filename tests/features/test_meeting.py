"""Where two features meet."""

import pandas as pd
import pytest

from dynamo_core import assess
from dynamo_core.figures.words import advice
from tests.events import made_up


def test_a_censored_trial_of_a_dropped_build_changes_nothing():
    scenario = made_up(builds={"current": "new", "earlier": "drop"})
    kept = scenario.trials.assign(build="new", **{"y:censored": 0.0})
    dropped = kept.iloc[:1].assign(build="old", **{"y:censored": 1.0})
    with_it, without = (assess(scenario.event, trials) for trials in (pd.concat([dropped, kept]), kept))
    assert with_it.decisions == pytest.approx(without.decisions, abs=1)


def test_a_utility_that_fears_the_truth_is_not_said_to_gain_a_negative_sum():
    scenario = made_up(
        trials=0, prior={"mean": {"intercept": 9.7}}, utility={"shape": "step", "construction": "instantaneous"}
    )
    assert "Perfect information would take off $" in advice(scenario.event, assess(scenario.event)).reason
