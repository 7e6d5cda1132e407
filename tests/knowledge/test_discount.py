"""Discounted days that have shifts of their own: those of earlier tests, and of earlier builds."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from dynamo_core import assess, load_event, read_trials
from dynamo_core.event import checked_trials
from dynamo_core.knowledge import prior_knowledge
from tests.model_events import BELOW, BUILDS, EARLIER, LIMITS, LOGISTIC, NORMAL, SHIFT, TAILS, model
from tests.oracles.systems import Systems


def known(scenario, draws=2**13):
    event = scenario.event
    return replace(prior_knowledge(event).update(checked_trials(event, scenario.trials)), draws=draws)


@pytest.mark.parametrize(
    ("limits", "outcome"),
    [(None, (NORMAL | SHIFT, BELOW)), (None, (LOGISTIC | {"day_shift": 1}, {})), (LIMITS, (NORMAL | SHIFT, BELOW))],
    ids=["normal", "logistic", "censored"],
)
def test_each_days_likelihood_is_raised_to_its_power(limits, outcome):
    scenario = model(limits, EARLIER | BUILDS, y=outcome).begun(per_day=6, seed=2)
    systems = Systems.from_prior(scenario.tables, 2**13, np.random.default_rng(0))
    weights, knowledge = systems.posterior(scenario.past, nodes=15), known(scenario)
    oe = knowledge.posterior.cases.oe(knowledge.cloud.parameters)[0]
    for ours, theirs in ((oe, systems.oe()[0]), (np.exp(knowledge.cloud.parameters[-2]), systems.parts["y"].tau)):
        sd = np.cov(theirs, aweights=weights) ** 0.5
        assert knowledge.cloud.weights @ ours == pytest.approx(weights @ theirs, abs=0.02 * sd)
        assert np.cov(ours, aweights=knowledge.cloud.weights) ** 0.5 == pytest.approx(sd, rel=0.02)


def test_two_copies_of_a_day_at_half_weight_are_that_day():
    plain = model(y=(NORMAL | SHIFT | TAILS, BELOW)).begun(per_day=12)
    halves = plain.but(earlier_tests={"before": {"file": "before.csv", "weight": 0.5}})
    halves = replace(halves, earlier=pd.concat([plain.trials, plain.trials.assign(day=2)]), trials=plain.trials[:0])
    ours, theirs = (pd.json_normalize(known(one).summary()).filter(regex="mean|sd") for one in (halves, plain))
    assert ours.to_numpy() == pytest.approx(theirs.to_numpy(), abs=0.008)


def test_an_earlier_tests_days_are_not_this_events_and_without_days_it_is_one_day():
    scenario = model(tables=EARLIER, y=(NORMAL | SHIFT, BELOW)).begun()

    def summary(days):
        return known(replace(scenario, earlier=scenario.earlier.assign(day=days)), 512).summary()

    assert summary(1) == summary(7) == summary(date(2020, 1, 1)) == summary(None) != summary(scenario.earlier["day"])


def test_from_the_event_file(tmp_path):
    (tmp_path / "event.toml").write_text("""
        name = "Hits"
        outcomes.hit = { model = "logistic", day_shift = 0.5, prior = { sd = { default = 2 } } }
        requirements = [{ name = "Hits", probability = 0.6 }]
        decisions = { accept = { if_meets = 1, if_fails = -1 }, reject = { if_meets = 0, if_fails = 0 } }
        earlier_tests.bench = { file = "bench.csv", weight = 0.5 }
    """)
    (tmp_path / "bench.csv").write_text("day,hit\n" + "2020-01-01,hit\n2020-01-02,hit\n" * 5)
    (tmp_path / "trials.csv").write_text("day,hit\n1,hit\n1,miss\n")
    event = load_event(tmp_path / "event.toml")
    found = assess(event, read_trials(event, tmp_path / "trials.csv"))
    assert (found.trials, found.recommendation) == (2, "accept")
