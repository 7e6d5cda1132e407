"""Revising a stored event."""

import itertools

import pytest

from dynamo_core.errors import DynamoError
from dynamo_core.event import parse_event
from dynamo_core.figures.setup.definition import event_changes
from dynamo_core.intake import Upload
from dynamo_core.service import revisions
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.ledger import StaleError
from dynamo_core.service.setup.files import draft_of
from dynamo_core.service.situation import Situation

EVENT = """# Simulated.
name = "Battery"
requirements = [{ name = "Life", at_least = 40, probability = 0.8 }]
[factors]
cell = { levels = ["old", "new", "spare", "planned"] }
[outcomes.life]
model = "normal"
prior = { mean = { intercept = 3.123456789012345 }, sd = { default = 4 }, sigma = 5, sigma_weight = 4 }
[decisions]
accept = { if_meets = 100, if_fails = -100 }
reject = { if_meets = 0, if_fails = 0 }
[plans]
baseline = { file = "plan.csv" }
"""
CELL = 'cell = { levels = ["old", "new", "spare", "planned"] }'
HEADER = "trial,day,cell,life,heat,load,crew,status,status_reason\n"
_numbers = itertools.count()


def upload(ledger, name, rows):
    import_uploads(ledger, name, [Upload("trials.csv", (HEADER + rows).encode())], {}, "analyst")


def stored(ledger):
    """With a no-test, and a withdrawn upload."""
    name, plan = f"battery-{next(_numbers)}", Upload("plan.csv", b"day,cell\n1,old\n4,planned\n")
    ledger.create(name, Upload("event.toml", EVENT.encode()), [plan], "director")
    upload(ledger, name, "a,1,old,50,20.5,1.250,x,,\nb,1,new,-1,21,2,,no-test,Logger fault\n")
    upload(ledger, name, "c,2,spare,45,19,3,y,,\n")
    ledger.withdraw(name, 2, "analyst")
    return ledger.snapshot(name)


@pytest.fixture(scope="module")
def now(ledger):
    return stored(ledger)


def changed(now, old, new):
    draft = draft_of(now)
    assert old in draft.toml
    draft.replace(draft.toml.replace(old, new))
    return draft


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"spare", ', "", "trial 'c' of withdrawn upload 2"),
        ('"new", ', "", "trial 'b' of upload 1"),
        ('"normal"', '"lognormal"', "cannot be -1"),
        ("outcomes.life", "outcomes.hours", "cannot be renamed"),
        (CELL, CELL + '\ncrew = { levels = ["x", "y"] }', "trial 'b' of upload 1 has none"),
        (CELL, CELL + "\nload = { range = [0, 5] }", "'1.250'.* not plainly a number"),
        (CELL, CELL + "\nHeat = { range = [0, 30] }", "have the column 'heat'"),
        (CELL, "", "past days were advised"),
    ],
)
def test_a_change_that_a_stored_trial_could_not_survive_is_refused(ledger, now, old, new, cause):
    with pytest.raises(DynamoError, match=cause):
        revisions.revise(ledger, now.id, changed(now, old, new), "director", "Why", now.revision)
    assert ledger.revision(now.id) == now.revision


def test_a_kept_column_becomes_a_factor_and_the_effect_shown_is_the_one_saved(ledger):
    now = stored(ledger)
    draft = changed(now, CELL, CELL + "\nheat = { range = [0, 30] }")
    proposal = revisions.propose(ledger, now.id, draft)
    with pytest.raises(DynamoError, match="needs a reason"):
        revisions.revise(ledger, now.id, draft, "director", " ", now.revision)
    revisions.revise(ledger, now.id, draft, "director", "Heat matters", now.revision)
    after = ledger.snapshot(now.id)
    assert Situation.of(after).fingerprint == proposal.situation.fingerprint
    assert after.trials["heat"].tolist() == [20.5]
    assert after.event.outcomes["life"].prior == now.event.outcomes["life"].prior
    assert revisions.versions(ledger, after)[1].changes[0] == "Factors: added “heat”: 0 to 30."
    ledger.restore(now.id, 2, "analyst")
    assert ledger.snapshot(now.id).trials["heat"].tolist() == [20.5, 19]


def test_new_trials_call_for_another_look_and_another_revision_makes_an_edit_stale(ledger):
    now = stored(ledger)
    mine, theirs = changed(now, "= 40", "= 42"), changed(now, "= -100", "= -300")
    upload(ledger, now.id, "d,3,old,47,18,3,y,,\n")
    with pytest.raises(StaleError, match="trials have changed"):
        revisions.revise(ledger, now.id, theirs, "director", "Price", now.revision)
    latest = revisions.revise(ledger, now.id, theirs, "director", "Price", now.revision + 1)
    with pytest.raises(revisions.StaleDefinitionError, match="Price"):
        revisions.revise(ledger, now.id, mine, "deputy", "Threshold", latest)
    assert ledger.snapshot(now.id).toml == theirs.toml


def test_no_change_of_meaning_goes_unsaid():
    def changes_to(toml):
        return event_changes(parse_event(EVENT), parse_event(toml))

    assert changes_to(EVENT.replace("# Simulated.", "")) == []
    assert changes_to(EVENT.replace("= -100", "= -300")) == [
        "Money, “accept”: −$100 if it is bad → −$300 if it is bad."
    ]
    assert "detail" in changes_to(EVENT.replace("sigma = 5", "sigma = 5.00001"))[0]
