"""Accuracy, hits and reliability in one event: the joint posterior, and files that give only some outcomes."""

import tomllib

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from dynamo_core import DynamoError, assess
from dynamo_core.decision import Position
from dynamo_core.decision.charts.events import has_chart
from dynamo_core.decision.planning import design
from dynamo_core.decision.rehearsal import rehearse
from dynamo_core.event import parse_event
from dynamo_core.figures.hinton import grid_of
from dynamo_core.intake import IntakeError, Upload
from dynamo_core.knowledge import prior_knowledge
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.ledger import Ledger
from tests.events import ACCEPT_OR_REJECT, Scenario

EVENT = """
name = "Three outcomes"
factors.mode.levels = ["A", "B"]
utility = { shape = "step", roll_up = "all" }
decisions.accept = { if_meets = 1e6, if_fails = -1e6 }
decisions.reject = { if_meets = 0, if_fails = 0 }
requirements = [
  { name = "A", outcome = "error", at_most = 11.5, probability = 0.8, where = { mode = "A" } },
  { name = "Hits", outcome = "hit", probability = 0.6 },
  { name = "Life", outcome = "hours", mtbf = 200 },
  { name = "B", outcome = "error", at_most = 12, probability = 0.8, where = { mode = "B" } },
]
[outcomes]
hit = { model = "bernoulli", prior = { a = 2, b = 1 } }
error = { model = "normal", prior = { mean = { intercept = 10 }, sd = { default = 0.5 }, sigma = 1, sigma_weight = 6 } }
hours = { model = "exponential", prior = { mean = 300, weight = 3 } }
"""
TRIALS = pd.DataFrame(
    {"day": 1, "mode": list("AAB"), "error": [10.2, 9.1, None], "hit": [1, None, 0], "hours": [None, None, 420]}
)


def planned():
    tables = tomllib.loads(EVENT) | {"costs": {"per_day": 50_000}, "utility": {"roll_up": "mean", "shape": "linear"}}
    return Scenario(tables, TRIALS, {"baseline": pd.DataFrame({"day": [2, 2, 3, 3], "mode": list("ABAB")})})


def test_each_case_is_as_in_an_event_of_its_own_and_merit_is_their_product():
    event = parse_event(EVENT)
    joint, merit = assess(event, TRIALS), 1.0
    for name in event.outcomes:
        alone = assess(event.only([name]), TRIALS.dropna(subset=name))
        merit *= (alone.decisions["accept"] + 1e6) / 2e6
        assert joint.outcomes[name] == alone.outcomes[name]
        for case, result in alone.cases.items():
            assert joint.cases[case].oe.mean == pytest.approx(result.oe.mean, abs=0.002)
    assert joint.decisions["accept"] == pytest.approx(2e6 * merit - 1e6, abs=3000)
    assert [case.trials for case in joint.cases.values()] == [2, 2, 1, 0]
    assert not has_chart(event)


def test_looking_ahead_agrees_with_enumerating_two_hit_miss_outcomes():
    priors, days, size, cost = {"seen": (6, 2), "hit": (5, 2)}, 3, 4, 20_000
    tables = {
        "name": "Two chances",
        "outcomes": {name: {"model": "bernoulli", "prior": {"a": a, "b": b}} for name, (a, b) in priors.items()},
        "requirements": [{"name": name, "outcome": name, "probability": 0.65} for name in priors],
        "utility": {"shape": "step", "roll_up": "all"},
        "decisions": ACCEPT_OR_REJECT,
        "costs": {"per_day": cost},
    }

    def stop(day):
        hits = np.arange(day * size + 1)
        return np.maximum(
            2e6 * np.outer(*(stats.beta.sf(0.65, a + hits, b + day * size - hits) for a, b in priors.values())) - 1e6, 0
        )

    def moves(day, a, b):
        hits = np.arange(day * size + 1)[:, None]
        return stats.betabinom.pmf(np.arange((day + 1) * size + 1) - hits, size, a + hits, b + day * size - hits)

    value = stop(days)
    for day in reversed(range(days)):
        going = moves(day, *priors["seen"]) @ value @ moves(day, *priors["hit"]).T - cost
        value = np.maximum(going, stop(day))
    event = Scenario(tables, None, {"baseline": pd.DataFrame({"day": np.repeat([1, 2, 3], size)})}).event
    assert assess(event).plans["baseline"].sequential.value == pytest.approx(going.item(), abs=2000)


def test_information_is_each_parts_own_on_the_diagonal():
    settings = pd.DataFrame(index=range(3))
    futures = prior_knowledge(parse_event(EVENT)).futures(20)
    futures = futures.after(settings, np.random.default_rng(0).normal(size=(20, futures.day_width(settings))), 1)
    matrices, groups = futures.information(settings)
    own, own_groups = futures.parts[1].information(settings)
    assert np.array_equal(groups.spread(matrices[:, 1:5, 1:5].T), own_groups.spread(own.T))
    assert not matrices[:, 0, 1:].any()


def test_a_plan_can_be_designed_and_rehearsed():
    position = Position.of(planned().event, TRIALS)
    assert len(design(position, 1, 2).plan)
    assert rehearse(position).rules["sequential"].loss.value > 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('outcome = "hit", ', "", r"requirements\[2\].outcome: Missing"),
        ('{ name = "Hits", outcome = "hit", probability = 0.6 },', "", "outcomes.hit: No requirement"),
    ],
)
def test_cases_and_outcomes_must_name_each_other(old, new, message):
    with pytest.raises(DynamoError, match=message):
        parse_event(EVENT.replace(old, new))


@pytest.fixture
def ledger(tmp_path):
    ledger = Ledger(str(tmp_path / "ledger.sqlite"))
    ledger.create("e", Upload("event.toml", EVENT.encode()), [], "me")
    yield ledger
    ledger.close()


def send(ledger, text, **answers):
    answers = {key.replace("_", "-"): answer for key, answer in answers.items()}
    return import_uploads(ledger, "e", [Upload("t.csv", text.encode())], answers, "me")[0]


def held(ledger):
    return ledger.snapshot("e").trials[["error", "hit", "hours", "hours:censored"]].fillna(-1).to_numpy().tolist()


def test_a_later_file_fills_in_an_outcome_and_each_can_be_withdrawn_alone(ledger):
    first = "trial,day,mode,error,hit\n1,1,A,9.5,hit\n2,1,B,,miss\n"
    assert "no column 'hours'" in send(ledger, first).notes[0].fault
    assert send(ledger, "trial,day,mode,error,hours\n1,1,A,,>400\n2,1,B,,35\n").changed == 2
    assert held(ledger) == [[9.5, 1, 400, 1], [-1, 0, 35, 0]]
    assert send(ledger, first).batch is None
    ledger.withdraw("e", 1, "me")
    assert held(ledger) == [[-1, -1, 400, 1], [-1, -1, 35, 0]]
    ledger.restore("e", 1, "me")
    ledger.withdraw("e", 2, "me")
    assert held(ledger) == [[9.5, 1, -1, 0], [-1, 0, -1, 0]]


def test_without_ids_a_sheet_with_more_filled_in_is_not_counted_twice(ledger):
    send(ledger, "day,mode,error,hours\n1,A,9.5,\n1,B,10.5,80\n")
    assert send(ledger, "day,mode,error,hours\n1,A,9.5,300\n1,B,10.5,80\n").new == 0
    assert held(ledger) == [[9.5, -1, 300, 0], [10.5, -1, 80, 0]]
    with pytest.raises(IntakeError, match="would erase 'error'"):
        send(ledger, "day,mode,hours\n1,A,7\n", same_day="replace")
    with pytest.raises(IntakeError, match="hours was 300 and is now blank"):
        send(ledger, "day,mode,error,hours\n1,A,9.5,\n1,B,10.5,80\n")


def test_a_row_with_no_outcome_is_asked_about(ledger):
    with pytest.raises(IntakeError, match="Every outcome is blank in row 3"):
        send(ledger, "day,mode,error,hit\n1,A,9.5,\n1,B,,\n")
    with pytest.raises(IntakeError, match="no column named"):
        send(ledger, "day,mode\n1,A\n")


def test_the_hinton_diagram_tells_apart_cases_that_differ_only_in_outcome():
    cases = [
        {"name": f"{name} {mode}", "outcome": name, "at_most": 12, "probability": 0.8, "where": {"mode": mode}}
        for name in ("x", "y")
        for mode in "AB"
    ]
    outcomes = dict.fromkeys("xy", planned().tables["outcomes"]["error"])
    grid = grid_of(planned().but(outcomes=outcomes, requirements=cases).event)
    assert (grid.rows, grid.columns) == (["x", "y"], ["A", "B"])
