"""The constructions on sampled models, against the conjugate recursion and against exact posteriors on a grid."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtr, softmax
from scipy.stats import binom

from dynamo_core import DynamoError, assess
from dynamo_core.decision.lookahead import labelled
from tests.decision.test_constructions import UTILITIES
from tests.events import made_up
from tests.oracles import constructions
from tests.sampled_events import censored, logistic, with_outcome


@pytest.fixture(autouse=True)
def _fewer_futures(monkeypatch):
    monkeypatch.setattr(labelled, "MOST", 2**16)


def agree(result, expected, stake):
    for name, value in expected.items():
        found = getattr(result, name)
        assert 0 < found.se < 0.012 * stake
        assert found.value == pytest.approx(value, abs=3 * found.se), name


def test_compliance_with_a_vanishing_day_shift_has_the_conjugate_values():
    scenario = made_up(utility=UTILITIES["compliance"], costs={"per_day": 30_000}).planned(2, 3)
    merit, values = constructions.values(scenario.tables, scenario.trials, scenario.days(), nodes=61)
    found = assess(with_outcome(scenario, day_shift=1e-4).event, scenario.trials)
    assert found.decisions["accept"] == pytest.approx(2e6 * merit - 1e6)
    agree(found.plans["baseline"], values, scenario.stake)


@pytest.mark.parametrize("uses", [0, 3], ids=["instantaneous", "mid-term"])
def test_logistic_against_every_count_of_hits(uses):
    """The prior is vague, so that the normal belief is poor until it is calibrated."""
    stated = {"construction": "mid-term", "uses": uses} if uses else UTILITIES["instantaneous"]
    scenario = logistic({}, trials=0, sd=3).but(utility=stated, costs={"per_day": 30_000})
    odds = np.linspace(-20, 23, 2001)
    prior, chance = softmax(-np.square(odds - 1.5) / 18), expit(odds)

    def counts(trials):
        return binom.pmf(np.arange(trials + 1)[:, None], trials, chance)

    def accepting(trials):
        """For each count of hits: the utility, times the chance of that count."""
        joint = (counts(trials) * prior)[:, None] * counts(uses)
        return (joint.sum(axis=-1) * (2e6 * ndtr((joint @ chance / joint.sum(axis=-1) - 0.8) / 0.05) - 1e6)).sum(axis=1)

    found = assess(scenario.with_plans(baseline=pd.DataFrame({"day": [1] * 4 + [2] * 4})).event)
    values = [np.maximum(accepting(4 * days), 0).sum() - 30_000 * days for days in (1, 2)]
    assert found.decisions["accept"] == pytest.approx(accepting(0)[0], abs=(0.008 if uses else 0.001) * scenario.stake)
    agree(found.plans["baseline"], dict(zip(("one_day", "whole_plan"), values, strict=True)), scenario.stake)


def test_the_error_covers_an_outcome_that_only_just_complies_or_fails_to(monkeypatch):
    monkeypatch.setattr(labelled, "MOST", 2**19)  # so many that their own noise does not reach the edge
    scenario = logistic({}, trials=0, sd=1).but(costs={"per_day": 0})
    odds = np.linspace(-5, 8, 20001)
    joint = binom.pmf(np.arange(5)[:, None], 4, expit(odds)) * softmax(-np.square(odds - 1.5) / 2)
    chances, met = joint.sum(axis=1), joint[:, expit(odds) >= 0.8].sum(axis=1) / joint.sum(axis=1)
    for confidence in met[3] + np.array([-0.007, 0.007]):
        stated = scenario.but(utility={"construction": "compliance", "confidence": confidence})
        found = assess(stated.with_plans(baseline=pd.DataFrame({"day": [1] * 4})).event).plans["baseline"].one_day
        assert found.value == pytest.approx(1e6 * chances[met >= confidence].sum(), abs=3 * found.se)
        assert found.se >= 1e6 * chances[3] / 3


def test_compliance_within_the_samples_error_of_its_confidence_is_a_close_call():
    scenario = censored(made_up(), above=10.2)
    met = assess(scenario.event, scenario.trials).cases["Case"].probability_met
    near, clear = (
        assess(scenario.but(utility={"construction": "compliance", "confidence": met - gap}).event, scenario.trials)
        for gap in (0.001, 0.02)
    )
    assert (near.close_call, clear.close_call, clear.decisions["accept"]) == (True, False, 1e6)


def test_too_many_uses_are_refused():
    with pytest.raises(DynamoError, match="'uses' can be at most 240"):
        assess(logistic().but(utility={"construction": "mid-term", "uses": 241}).event)
