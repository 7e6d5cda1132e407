"""The stage of a miss, from a file through the store and back."""

from contextlib import closing

import pytest

from dynamo_core.decision import assess
from dynamo_core.errors import DynamoError
from dynamo_core.intake import IntakeError, Upload, load_event, read_upload, template_csv, trials_csv
from dynamo_core.service import plans
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.situation import Situation
from dynamo_core.service.workspace import Workspace
from tests.staged_events import BERNOULLI, CASE, staged, staged_toml

FILE = "trial,day,result,Stage\n1,1,hit,\n2,1,miss,GUIDANCE\n3,1,miss,\n"
TWO = {
    "cases": f'{CASE}, {{ name = "Starts", probability = 0.5, outcome = "start" }}',
    "more": f'[outcomes.start]\n{BERNOULLI}\nstages = ["power", "boot"]',
}


def create(ledger, **parts):
    ledger.create("e", Upload("event.toml", staged_toml(**parts).encode()), [], "me")


def send(ledger, text, **answers):
    return import_uploads(ledger, "e", [Upload("t.csv", text.encode())], answers, "me")[0]


def held(ledger, column="stage"):
    return ledger.snapshot("e").trials[column].fillna("").tolist()


@pytest.mark.parametrize(
    ("row", "fault"),
    [("hit,fuze", "is a hit"), ("miss,fuse", "not one of the stages"), (",fuze", "has no 'result'")],
)
def test_a_stage_that_cannot_be_right_is_a_problem(row, fault):
    (problem,) = read_upload(staged(), Upload("t.csv", f"result,stage\nhit,\n{row}\nhit,\n".encode())).problems
    assert (fault in problem.fault, problem.row, problem.column) == (True, 3, "stage")


def test_a_stage_is_stored_corrected_fingerprinted_and_exported(ledger):
    create(ledger)
    assert "miss with no 'stage' in row 4" in send(ledger, FILE).notes[0].fault
    assert held(ledger) == ["", "guidance", ""]
    before = Situation.of(now := ledger.snapshot("e")).fingerprint
    assert send(ledger, trials_csv(now.event, now.trials)).batch is None
    assert send(ledger, "trial,day,result\n2,1,miss\n").batch is None
    assert send(ledger, "trial,day,result,stage\n3,1,miss,fuze\n", changed="correct").changed == 1
    assert held(ledger) == ["", "guidance", "fuze"]
    assert Situation.of(ledger.snapshot("e")).fingerprint != before
    assert send(ledger, "trial,day,result\n2,1,hit\n", changed="correct").changed == 1
    assert held(ledger) == ["", "", "fuze"]


def test_without_ids_a_stage_filled_in_is_not_a_second_miss(ledger):
    create(ledger)
    send(ledger, "day,result,stage\n1,hit,\n1,miss,\n")
    with pytest.raises(IntakeError):
        send(ledger, "day,result,stage\n1,hit,\n1,miss,fuze\n")


def test_several_outcomes_have_a_column_each_which_goes_with_its_outcome(ledger):
    assert template_csv(staged()) == "trial,day,result,stage\n"
    assert template_csv(staged(**TWO)) == "trial,day,result,start,result stage,start stage\n"
    create(ledger, **TWO)
    send(ledger, "trial,day,result,result_stage\n1,1,miss,fuze\n")
    send(ledger, "trial,day,start,start stage\n1,1,miss,boot\n")
    assert held(ledger, "result stage") + held(ledger, "start stage") == ["fuze", "boot"]
    ledger.withdraw("e", 1, "me")
    now = ledger.snapshot("e")
    misses = assess(now.event, now.trials).misses
    assert (misses["result"].stages["fuze"].misses, misses["start"].stages["boot"].misses) == (0, 1)


def test_an_earlier_test_teaches_the_shares(tmp_path):
    (tmp_path / "old.csv").write_text(FILE)
    (tmp_path / "e.toml").write_text(staged_toml(more='[earlier_tests]\nold = { file = "old.csv", weight = 0.5 }'))
    stage = assess(load_event(tmp_path / "e.toml")).misses["result"].stages["guidance"]
    assert (stage.misses, stage.share.mean) == (0, pytest.approx(1.5 / 3.5))


def test_a_revision_cannot_rename_a_stage_that_a_trial_names(ledger):
    create(ledger)
    send(ledger, "result,stage\nmiss,fuze\n")
    with pytest.raises(DynamoError, match="fuze"):
        ledger.revise_plans(
            "e", staged_toml().replace("fuze", "fuse"), {}, "me", "Spelling", ledger.snapshot("e").revision
        )


def test_a_plan_that_could_not_be_priced_does_not_spoil_the_history(tmp_path):
    def plan(days):
        return Upload("p.csv", "\n".join(["day", *map(str, range(1, days + 1))]).encode())

    workspace, toml = Workspace(str(tmp_path / "test.sqlite")), staged_toml(more='[plans.p]\nfile = "p.csv"')
    with closing(workspace.ledger) as ledger:
        ledger.create("e", Upload("event.toml", toml.encode()), [plan(120)], "me")
        send(ledger, FILE)
        assert "up to 100 days" in workspace.briefing("e", 60).error
        plans.with_upload(ledger.snapshot("e"), "p", plan(2), {}).save(ledger, "me", "As advised")
        briefing = workspace.briefing("e", 60)
    assert briefing.error is None
    assert [evening.assessment.plans["p"].days_left for evening in briefing.evenings] == [2, 1]
