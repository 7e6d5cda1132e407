"""Scores and corrections come back when withdrawn trials are uploaded again."""

import pytest

from dynamo_core.errors import DynamoError
from dynamo_core.intake import IntakeError
from dynamo_core.service.chronicle import trial_history
from tests.service.scored import HITS, NORMAL, SHEET


def test_handwork_comes_back_with_a_withdrawn_file_that_is_uploaded_again(event):
    live, sheet = event(), f"{SHEET} | T4,2,A,>9"
    live.put(sheet)
    live.correct("T1", y=">14", trial="T9")
    live.correct("T4", y="9", day="1")
    live.score("T2", "no-test", "drone lost")
    before = sorted(live.export().splitlines())
    for number in (1, 2):
        live.withdraw(number)
        (note,) = live.put(sheet).notes
        assert note.fault == f"Scores and corrections made by hand stand for 3 trials from withdrawn upload {number}."
        assert sorted(live.export().splitlines()) == before
        assert live.put(sheet).batch is None
    assert trial_history(live.ledger, live.id, 2)[1].reason == "drone lost"
    with pytest.raises(DynamoError, match="counted twice"):
        live.ledger.restore(live.id, 1, "analyst")


@pytest.mark.parametrize(
    ("first", "again"),
    [
        ("trial,day,mode,hit | T1,1,A,1 | T2,1,A,0", "trial,day,mode,hit | T1,1,A,1 | T2,1,B,0"),
        ("trial,day,mode,hit | T1,1,A,1 | T2,1,A,0", "trial,day,mode,hit | T1,2,A,1 | T2,2,A,0"),
        ("day,mode,hit | 1,A,0 | 1,A,0", "day,mode,hit | 1,A,0 | 1,A,0"),
        ("day,mode,hit | 1,A,1 | 1,A,0", "day,mode,hit | 2,A,1 | 2,A,0"),
    ],
)
def test_rows_that_may_be_withdrawn_trials_with_handwork_are_asked_about(event, first, again):
    live = event(outcomes=HITS % "", case="")
    live.put(first)
    live.score("no.2", "no-test")
    live.withdraw(1)
    with pytest.raises(IntakeError, match="withdrawn upload 1"):
        live.put(again)
    assert "do not inherit" in live.put(again, changed="add").notes[0].fault
    assert live.now.excluded.empty
    live.withdraw(2)
    live.put(again, changed="correct")
    assert (live.now.excluded.hit.tolist(), len(live.now.trials)) == ([0], 1)


def test_withdrawn_handwork_does_not_reach_later_days_whose_ids_start_again(event):
    live = event(outcomes=HITS % "", case="")
    live.put("trial,day,mode,hit | 1,1,A,1 | 2,1,A,0")
    live.score("2", "no-test")
    live.withdraw(1)
    live.put("trial,day,mode,hit | 1,2,A,1 | 2,2,A,0", changed="add")
    assert not live.put("trial,day,mode,hit | 1,3,B,1 | 2,3,A,0", changed="add").notes
    assert not live.put("trial,day,mode,hit | 1,4,A,0 | 2,4,A,0").notes
    assert live.now.excluded.empty


def test_an_outcome_given_by_hand_returns_to_a_sheet_that_has_none(event):
    cases = 'outcome = "y", at_most = 50 }, { name = "Hits", probability = 0.8, outcome = "hit"'
    live = event(outcomes=f"{HITS % ''}\n{NORMAL % ''}", case=cases)
    live.put(sheet := "trial,day,mode,hit,y,status | T1,1,A,1,,pending")
    live.correct("T1", y="7")
    live.score("T1", "valid")
    live.withdraw(1)
    live.put(sheet)
    assert live.now.trials.y.tolist() == [7]


def test_a_correction_returns_although_a_withdrawn_sheet_had_overruled_it(event):
    live = event()
    live.put(SHEET)
    live.correct("T1", y="14")
    live.put("trial,day,mode,y | T1,1,A,99", changed="correct")
    live.withdraw(2)
    live.withdraw(1)
    live.put(SHEET)
    assert live.now.trials.set_index("trial").y["T1"] == 14


def test_a_new_status_for_a_withdrawn_trial_that_was_scored_is_asked_about(event):
    live = event()
    live.put(SHEET)
    live.score("T2", "no-test")
    live.withdraw(1)
    with pytest.raises(IntakeError, match="withdrawn upload 1"):
        live.put(sheet := "trial,day,mode,y,status | T2,1,B,22,pending")
    live.put(sheet, changed="correct")
    assert live.now.excluded.status.tolist() == ["pending"]


def test_a_correction_returns_with_sheets_that_each_give_one_outcome(event):
    cases = 'outcome = "y", at_most = 50 }, { name = "Hits", probability = 0.8, outcome = "hit"'
    live = event(outcomes=f"{HITS % ''}\n{NORMAL % ''}", case=cases)
    sheets = "trial,day,mode,hit,y | T1,1,A,1,", "trial,day,mode,hit,y | T1,1,A,,41"
    for sheet in sheets:
        live.put(sheet)
    live.correct("T1", y="14")
    live.withdraw(2)
    live.withdraw(1)
    for sheet in sheets:
        live.put(sheet, changed="correct")
    assert live.now.trials[["hit", "y"]].values.tolist() == [[1, 14]]
