"""Decisions, history and past states, on an event that is quick to assess."""

import pytest

from dynamo_core.decision import Assessment
from dynamo_core.errors import DynamoError
from dynamo_core.intake import Upload
from dynamo_core.service import decisions, situation
from dynamo_core.service.builds import set_builds
from dynamo_core.service.history import changes_of
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.ledger import StaleError
from dynamo_core.service.report import reported
from dynamo_core.service.scoring import score_trials
from dynamo_core.service.workspace import Workspace

EVENT = b"""
name = "Shots"
outcomes.hit = { model = "bernoulli", prior = { a = 1, b = 1 } }
requirements = [{ name = "Hit", probability = 0.5 }]
utility = { shape = "linear" }
decisions = { accept = { if_meets = 1000, if_fails = -1000 }, reject = { if_meets = 0, if_fails = 0 } }
costs = { per_trial = 1 }
limits = { max_trials = 12 }
"""


def add(workspace, day, *results, status="", **answers):
    rows = "".join(f"{day}-{number},{day},{result},{status}\n" for number, result in enumerate(results))
    upload = Upload(f"{day}.csv", f"trial,day,hit,status\n{rows}".encode())
    import_uploads(workspace.ledger, "e", [upload], {"earlier-builds": "drop", **answers}, "analyst")
    return workspace.ledger.snapshot("e")


@pytest.fixture
def workspace(tmp_path):
    opened = Workspace(str(tmp_path / "test.sqlite"))
    opened.ledger.create("e", Upload("event.toml", EVENT), [], "director")
    yield opened
    opened.ledger.close()


def test_the_advised_decision_needs_no_reason_and_closes_the_event(workspace):
    now = add(workspace, 1, *[1] * 9)
    ruling = decisions.decide(workspace, now, "accept", "", "director")
    assert (ruling.choice, ruling.author, ruling.revision) == ("accept", "director", now.revision)
    assert ruling.assessment.decisions["accept"] == pytest.approx(1000 * (2 * 10 / 11 - 1))
    assert decisions.ruling_of(workspace.ledger.snapshot("e").decision) == ruling
    for change in (
        lambda: add(workspace, 2, 0),
        lambda: workspace.ledger.withdraw("e", 1, "analyst"),
        lambda: decisions.decide(workspace, now, "reject", "Second thoughts", "director"),
    ):
        with pytest.raises(DynamoError, match="is closed"):
            change()
    assert workspace.ledger.revision("e") == now.revision + 1


def test_another_decision_needs_a_reason(workspace):
    now = add(workspace, 1, 1, 0)
    with pytest.raises(DynamoError, match="favours going on, so accepting needs a reason"):
        decisions.decide(workspace, now, "accept", " ", "director")
    with pytest.raises(DynamoError, match="no decision 'continue'"):
        decisions.decide(workspace, now, "continue", "More", "director")
    assert decisions.decide(workspace, now, "accept", "The range closes", "director").reason == "The range closes"


def test_a_decision_on_numbers_that_have_moved_is_refused(workspace):
    seen = add(workspace, 1, *[1] * 9)
    add(workspace, 2, 0)
    with pytest.raises(StaleError):
        decisions.decide(workspace, seen, "accept", "", "director")
    assert workspace.ledger.snapshot("e").decision is None


def test_reopening_keeps_the_decision_in_the_history(workspace):
    with pytest.raises(DynamoError, match="open already"):
        decisions.reopen(workspace.ledger, "e", "Why not", "director")
    decisions.decide(workspace, add(workspace, 1, *[1] * 9), "accept", "", "director")
    with pytest.raises(DynamoError, match="needs a reason"):
        decisions.reopen(workspace.ledger, "e", "", "director")
    decisions.reopen(workspace.ledger, "e", "A late round", "director")
    assert add(workspace, 2, 0).decision is None
    assert workspace.ledger.snapshot("e@3").decision.choice == "accept"

    changes = changes_of(workspace.ledger, "e")
    assert [(c.revision, c.author, c.reason) for c in changes[:3]] == [
        (5, "analyst", ""),
        (4, "director", "A late round"),
        (3, "director", ""),
    ]
    assert "accept" in changes[2].text
    assert changes[3].outcome == "Accept; OE 90.9%, 9 trials"
    assert [c.revision for c in changes_of(workspace.ledger, "e@4", most=2)] == [4, 3]


def test_a_past_state_cannot_be_changed(workspace):
    add(workspace, 1, 1)
    with pytest.raises(DynamoError, match="past state"):
        workspace.ledger.withdraw("e@2", 1, "analyst")
    with pytest.raises(DynamoError, match="no revision 3"):
        workspace.ledger.snapshot("e@3")


def test_a_briefing_reproduces_after_a_withdrawal_and_an_upgrade(workspace, tmp_path, monkeypatch):
    add(workspace, 1, 1, 0)
    revision = add(workspace, 2, 1, 1).revision
    monday = workspace.briefing("e", 60)
    workspace.ledger.withdraw("e", 1, "analyst")
    workspace.ledger.restore("e", 1, "analyst")

    def upgraded(self, **values):
        original(self, **values | {"perfect_information": -1.0})

    original = Assessment.__init__
    monkeypatch.setattr(situation, "_engine", lambda: b"a later release")
    monkeypatch.setattr(Assessment, "__init__", upgraded)
    later = Workspace(str(tmp_path / "test.sqlite"))
    then, now = later.briefing(f"e@{revision}", 60), later.briefing("e", 60)
    later.ledger.close()
    assert len(then.evenings) == 3
    assert (then.assessment, then.evenings) == (monday.assessment, monday.evenings)
    assert now.assessment.perfect_information == -1


def test_an_entry_that_brought_a_choice_of_build_opens_with_that_choice(workspace):
    ledger = workspace.ledger
    add(workspace, 1, 0, 0, build="A")
    add(workspace, 2, 1, 1, build="B")
    pending = add(workspace, 3, 1, status="pending", build="C")
    score_trials(ledger, pending, pending.roll.keys[-1:], "valid", "analyst", "Seen", {"earlier-builds": "pool"})
    ledger.withdraw("e", 3, "analyst")
    ledger.restore("e", 3, "analyst")
    set_builds(ledger, add(workspace, 4, 0, build="C"), "C", "drop", None, "analyst", "The seeker changed")
    states = [ledger.snapshot(f"e@{change.revision}") for change in reversed(changes_of(ledger, "e"))]
    hits = [workspace.assessment(state).wait().outcomes["hit"]["a"] - 1 for state in states]
    assert [state.revision for state in states] == [1, 2, 4, 4, 5, 7, 7, 9, 9, 11, 11, 12, 13]
    assert hits == [0, 0, 2, 2, 2, 3, 3, 2, 2, 3, 3, 3, 1]
    assert "covers build B" in reported(workspace, states[2]).wait().html


def test_a_restoration_never_leaves_several_builds_and_no_choice(workspace):
    add(workspace, 1, 0, 0, build="A")
    workspace.ledger.withdraw("e", 1, "analyst")
    now = add(workspace, 2, 1, build="B")
    with pytest.raises(DynamoError, match=r"cannot be restored.*several builds \(A, B\)"):
        workspace.ledger.restore("e", 1, "analyst")
    set_builds(workspace.ledger, now, "B", "drop", None, "director", "The seeker changed")
    assert workspace.ledger.restore("e", 1, "analyst").added == 2


def test_earlier_evenings_keep_the_limits_that_they_had(workspace):
    add(workspace, 1, *[1, 0] * 3)
    now = add(workspace, 2, *[1, 0] * 3)
    shown = workspace.briefing("e", 60).evenings
    assert shown[-1].assessment.recommendation != "continue"
    workspace.ledger.revise_plans("e", now.toml.replace("= 12", "= 30"), {}, "director", "More rounds", now.revision)
    assert workspace.briefing("e", 60).evenings[:-1] == shown[:-1]
    add(workspace, 3, 1, 0)
    *earlier, raised, _ = workspace.briefing("e", 60).evenings
    assert tuple(earlier) == shown[:-1]
    assert raised.assessment.plans["trial by trial"].days_left == 18


def test_limits_that_could_not_be_priced_do_not_spoil_the_history(workspace):
    ledger, now = workspace.ledger, workspace.ledger.snapshot("e")
    ledger.revise_plans("e", now.toml.replace("= 12", "= 100_000_000"), {}, "director", "", now.revision)
    far = add(workspace, 1, 1, 0)
    assert "Lower 'max_trials'" in workspace.briefing("e", 60).error
    ledger.revise_plans("e", now.toml, {}, "director", "As advised", far.revision)
    briefing = workspace.briefing("e", 60)
    assert briefing.error is None
    assert [evening.assessment.plans["trial by trial"].days_left for evening in briefing.evenings] == [12, 10]


def test_a_revision_needs_a_reason_even_once_every_upload_is_withdrawn(workspace):
    add(workspace, 1, 0, 0, build="A")
    workspace.ledger.withdraw("e", 1, "analyst")
    with pytest.raises(DynamoError, match="needs a reason"):
        set_builds(workspace.ledger, workspace.ledger.snapshot("e"), "B", "drop", None, "analyst")
