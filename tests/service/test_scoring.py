"""Scores and corrections, and how they meet uploads, withdrawals, plans and builds."""

import random

import pandas as pd
import pytest

from dynamo_core import assess, read_trials
from dynamo_core.errors import DynamoError
from dynamo_core.event import day_cost, remaining_plans
from dynamo_core.intake import IntakeError, Upload
from dynamo_core.service.chronicle import describe_entries, trial_history
from dynamo_core.service.imports import preview
from dynamo_core.service.ledger import StaleError
from dynamo_core.service.scoring import score_trials
from dynamo_core.service.situation import Situation
from dynamo_core.store import Assertion, File, Tally
from tests.service.scored import HITS, NORMAL, SHEET, Range


def test_a_no_test_teaches_nothing_and_is_paid_for(event):
    scored, never = event(), event()
    scored.put(SHEET)
    never.put("trial,day,mode,y | T1,1,A,41")
    scored.score("T2", "pending")
    assert scored.score("T3", "No Test", "drone lost").summary == "Scored T3 no-test."
    now = scored.now
    pd.testing.assert_frame_equal(now.trials, never.now.trials)
    assert Situation.of(now).fingerprint == Situation.of(never.now).fingerprint
    assert now.excluded[["trial", "status", "status_reason"]].values.tolist() == [
        ["T2", "pending", "why"],
        ["T3", "no-test", "drone lost"],
    ]
    assert now.spend == (2000 + 30 + 2, 1000 + 20 + 2)
    assert len(scored.ledger.snapshot(f"{now.id}@2").trials) == 3


def test_running_time_is_spent_on_censored_and_no_test_runs(event):
    timed = 'outcomes.y = { model = "exponential", prior = { mean = 250, weight = 4 } }'
    runs = event(outcomes=timed, case="at_least = 9", costs=", per_run_time = 2")
    runs.put("day,mode,y,status | 1,A,>400, | 1,A,30,NT | 1,A,,pending")
    assert runs.now.spend == (1000 + 30 + 860, 20 + 60)


def test_the_record_says_what_was_done(event):
    live = event()
    live.put(SHEET)
    live.correct("T1", y="14")
    live.correct("T1 T2", mode="a", y=">4,5")
    live.score("T1", "no-test", "drone lost")
    assert "leave with their 2 trials" in live.withdraw(1).summary
    assert list(describe_entries(live.ledger, live.id).values())[1:] == [
        "Uploaded sheet.csv (upload 1): 3 new",
        "Corrected T1: y 41 to 14",
        "Corrected T1 and T2: y to >4.5, mode to A",
        "Scored T1 no-test",
        "Withdrew upload 1 (sheet.csv)",
    ]
    assert [(deed.text, deed.reason) for deed in trial_history(live.ledger, live.id, 1)] == [
        ("Uploaded sheet.csv (upload 1): trial T1, day 1, mode A, y 41, valid", ""),
        ("Corrected: y 41 to 14", "typo"),
        ("Corrected: y 14 to >4.5", "typo"),
        ("Scored: valid to no-test", "drone lost"),
        ("Withdrew upload 1 (sheet.csv): taken out of the event", "wrong file"),
    ]


def test_a_wrong_amendment_changes_nothing(event):
    outcomes = HITS % ', stages = ["launch", "track"]' + "\n" + NORMAL % ', given = "hit"'
    cases = 'outcome = "y", at_most = 50 }, { name = "Hits", probability = 0.8, outcome = "hit"'
    live = event(outcomes=outcomes, case=cases, plan=[1])
    live.put("trial,day,mode,hit,y,stage,status | T1,1,A,hit,41,, | T2,1,A,miss,,track, | T3,1,A,,,,pending")
    refusals = {
        "not one of this factor's levels": {"mode": "C"},
        "'12 m' is not a number": {"y": "12 m"},
        "could be 1.234 or 1234|could be 1234 or 1.234": {"y": "1,234"},
        "but no hit in 'hit'": {"hit": "miss"},
        "but no miss in 'hit'": {"stage": "Launch"},
        "not one of the stages": {"stage": "boost"},
        "valid with no outcome": {"hit": "", "y": ""},
        "mix numbers": {"day": "2026-03-25"},
        "needs a day": {"day": ""},
        "would have the id 'T2'": {"trial": "T2"},
        "Did you mean 'mode'": {"mod": "A"},
        "not corrected but scored": {"status": "NT"},
        "already the stored values": {"y": "41.0"},
    }
    for message, cells in refusals.items():
        with pytest.raises(DynamoError, match=message):
            live.correct("T1", **cells)
    with pytest.raises(DynamoError, match="T3 would be valid with no outcome"):
        live.score("T3", "valid")
    with pytest.raises(DynamoError, match="Give a reason"):
        live.score("T1", "pending", " ")
    seen = live.now
    assert seen.revision == 2
    assert live.correct("T2", hit="yes").summary == "Corrected T2: hit miss to hit, stage track to blank."
    with pytest.raises(StaleError, match="T2 has changed"):
        score_trials(live.ledger, seen, [1, 2], "pending", "analyst", "why")
    assert score_trials(live.ledger, seen, [1], "pending", "analyst", "why").revision == 4


@pytest.mark.parametrize("ids", [True, False])
def test_an_old_sheet_undoes_nothing(event, ids):
    live, rows = event(), ["1,A,41,valid", "1,B,>22,valid", "1,A,14,valid", "2,B,33,valid", "2,A,35,valid"]

    def sheet(*more):
        lines = ["day,mode,y,status", *rows, *more]
        return " | ".join(f"{f'T{n}' if n else 'trial'},{line}" if ids else line for n, line in enumerate(lines))

    live.put(sheet())
    live.correct("no.1", y="14")
    live.correct("no.2", y="22", day="2")
    live.correct("no.3", y="15")
    live.score("no.4", "no-test")
    receipt = live.put(sheet("3,A,50,"))
    assert (receipt.new, receipt.changed, receipt.repeated) == (1, 0, 5)
    assert [note.fault for note in receipt.notes] == [
        "The file still has old values for 3 trials corrected by hand. The corrections stand.",
        "The file has another status for 1 trial scored by hand. Those scores stand.",
    ]
    live.withdraw(1)
    kept = live.now.trials[["day", "y", "y:censored"]].values.tolist()
    assert kept == [[1, 14, 0], [2, 22, 0], [1, 15, 0], [2, 35, 0], [3, 50, 0]]
    assert live.put(live.export()).batch is None


def test_twins_keep_their_own_scores_and_corrections(event):
    live, sheet = (
        event(outcomes=HITS % "", case=""),
        "day,mode,hit,status | 1,A,1, | 1,A,1,NT | 1,A,0, | 1,A,1, | 2,A,0,",
    )
    live.put(sheet)
    live.correct("no.1", hit="miss")
    live.score("no.4", "pending")
    before = live.export()
    for again in (sheet, before, sheet.replace(", |", ",valid |")):
        assert live.put(again).batch is None


def test_a_withdrawal_leaves_no_valid_trial_without_an_outcome(event):
    live = event()
    live.put("trial,day,mode,y,status | T1,1,A,,pending")
    live.put("trial,day,mode,y | T1,1,A,7")
    assert live.now.excluded.y.tolist() == [7]
    live.score("T1", "valid")
    with pytest.raises(DynamoError, match="T1 would be valid with no outcome"):
        live.withdraw(2)
    with pytest.raises(IntakeError, match="valid trial with no outcome"):
        live.put("trial,day,mode,y,status | T1,1,A,,pending", changed="correct")


@pytest.mark.parametrize("days", [(1, 2, 3), ("2026-03-02", "2026-03-05", "2026-03-09")])
def test_a_day_that_was_run_keeps_its_place_in_the_plan(event, days):
    live, (first, second, third) = event(plan=[1, 1, 2, 2, 3, 3, 3, 4]), days
    live.put(f"trial,day,mode,y,status | T1,{first},A,1, | T2,{second},A,2,NT | T3,{second},A,3,NT")
    assert live.days_left() == [(3, 3, False), (4, 1, False)]
    upload = Upload("third.csv", f"trial,day,mode,y,status\nT4,{third},A,4,\nT5,{third},A,5,pending".encode())
    promised = preview(live.ledger, live.id, upload, {}).situation(live.now)
    live.put(upload.content.decode())
    assert promised.fingerprint == Situation.of(live.now).fingerprint
    assert live.days_left() == [(3, 2, True), (4, 1, False)]
    live.put(f"trial,day,mode,y | T6,{third},A,6")
    assert live.days_left() == [(4, 1, False)]


def test_days_before_a_no_test_day_are_over(event):
    live = event(plan=[1, 1, 2, 3, 4])
    live.put("day,mode,y,status | 1,A,1, | 3,A,,NT")
    assert live.days_left() == [(4, 1, False)]


@pytest.mark.parametrize("days", [(1, 2), ("2026-03-02", "2026-03-05")])
def test_a_day_that_opens_with_a_pending_trial_is_still_to_run_and_is_paid_for(event, days, tmp_path):
    live = event(plan=[1, 1, 2, 2, 2, 3])
    live.put(f"trial,day,mode,y | T1,{days[0]},A,1")
    before = Situation.of(live.now).fingerprint
    live.put(f"trial,day,mode,y,status | T2,{days[1]},A,,pending")
    now = live.now
    (left,) = remaining_plans(now.event, now.trials, now.closed).values()
    assert [(day.day, day_cost(now.event, day, now.event.costs)) for day in left] == [(2, 31.5), (3, 1010.5)]
    assert Situation.of(now).fingerprint != before

    (file := tmp_path / "trials.csv").write_text(live.export())
    for table in (read_trials(now.event, file), now.all_trials):
        found = assess(now.event, table)
        assert (found.trials, found.plans["p"].days_left, found.plans["p"].next_day_cost) == (1, 2, 31.5)
    with pytest.raises(DynamoError, match="pending or no-test"):
        assess(now.event, pd.read_csv(file))


def test_a_new_builds_choice_leaves_with_its_upload_and_returns_with_it(event):
    live = event()
    live.put("trial,day,mode,y,build | T1,1,A,1,old")
    live.put("trial,day,mode,y,build | T2,2,A,2,new", earlier_builds="drop")
    chosen = live.now.event.builds
    assert "Went back to judging" in live.withdraw(2).summary
    assert live.now.event.builds is None
    live.ledger.restore(live.id, 2, "analyst")
    assert live.now.event.builds == chosen
    live.withdraw(1)
    live.ledger.restore(live.id, 1, "analyst")
    assert live.now.event.builds == chosen


def test_a_new_build_is_asked_about_when_it_first_counts(event):
    live = event()
    live.put("trial,day,mode,y,build,status | T1,1,A,1,old, | T2,2,A,2,new,pending")
    assert live.now.event.builds is None
    with pytest.raises(IntakeError, match="--earlier-builds"):
        live.score("T2", "valid")
    live.score("T2", "valid", answers={"earlier-builds": "drop"})
    assert (live.now.event.builds.current, len(live.now.trials)) == ("new", 2)


def test_an_export_reads_back_the_same_beside_a_status_of_the_users_own(event):
    live, copy = event(), event()
    live.put("trial,day,mode,y,Status | T1,1,A,1,done | T2,1,A,2,redo")
    assert "dynamo_status" not in live.export()
    live.score("T2", "no-test", "=1+1")
    assert live.export().splitlines()[::2] == [
        "trial,day,mode,y,Status,dynamo_status,dynamo_status_reason",
        "T2,1,A,2,redo,no-test,'=1+1",
    ]
    copy.put(live.export())
    pd.testing.assert_frame_equal(copy.now.all_trials, live.now.all_trials)


def test_a_status_that_the_first_release_stored_as_text_still_scores_nothing(event):
    live, copy = event(), event()
    with live.ledger.store.writing(live.id, "analyst") as book:
        cells = '{"day":1,"mode":"A","status":"NT","trial":"T1","y":1.0}'
        book.add_batch(File("old.csv", b""), [Assertion(1, cells, 2)], Tally(1))
    copy.put(live.export())
    assert len(live.now.trials) == len(copy.now.trials) == 1
    with pytest.raises(IntakeError, match="status was 'valid' and is now 'no-test'"):
        live.put("trial,day,mode,y,status | T1,1,A,1,NT")


class Model:
    """The rules, as a list of acts replayed from the start: no matching, no keys, no SQL."""

    def __init__(self):
        self.acts, self.withdrawn = [], set()

    def state(self):
        values, statuses = {}, {}
        for upload, said, scored in self.acts:
            if upload not in self.withdrawn:
                values |= {name: y for name, y in said.items() if upload or name in values}
                statuses |= scored
        return {name: (y, statuses.get(name, "valid")) for name, y in values.items()}


def test_random_acts_agree_with_a_simple_model(ledger):
    check_random_acts(ledger, seed=4, steps=30)


def check_random_acts(ledger, seed, steps, ids=True):
    """The team's sheet grows, and is never told of what was scored or corrected by hand."""
    rng, live, model, sheet, uploads = random.Random(seed), Range(ledger, f"r{seed}"), Model(), {}, 0
    for step in range(steps):
        state, act = model.state(), rng.choice(["upload", "score", "correct", "reverse"])
        name = rng.choice(sorted(state)) if state else None
        if act == "upload" or not state:
            sheet = {name: row for name, row in sheet.items() if name in state}
            added = {f"T{step}{n}": (step + 1, rng.random(), rng.choice(["", "", "no-test"])) for n in "ab"}
            sheet |= added
            rows = (f"{name if ids else ''},{day},A,{y!r},{status},{name}" for name, (day, y, status) in sheet.items())
            assert live.put(" | ".join(["trial,day,mode,y,status,name", *rows])).new == 2
            after, uploads = {name: (y, status) for name, (_, y, status) in added.items()} | state, uploads + 1
            stated = {name: status for name, (*_, status) in sheet.items() if status == after[name][1] != ""}
            model.acts.append((uploads, {name: after[name][0] for name in sheet}, stated))
        elif act == "reverse":
            number = rng.randint(1, uploads)
            try:
                (ledger.restore if number in model.withdrawn else ledger.withdraw)(live.id, number, "analyst")
                model.withdrawn ^= {number}
            except DynamoError as error:
                assert "counted twice" in str(error)  # noqa: PT017
        else:
            key = live.now.roll.keys[live.now.all_trials["name"].tolist().index(name)]
            if act == "score":
                live.score(f"no.{key}", status := rng.choice(["valid", "pending", "no-test"]), f"step {step}")
                model.acts.append((None, {}, {name: status}))
            else:
                live.correct(f"no.{key}", y=repr(y := rng.random()))
                model.acts.append((None, {name: y}, {}))
        now = live.now
        found = [(row.name, (row.y, "valid")) for row in now.trials.itertuples()]
        found += [(row.name, (row.y, row.status)) for row in now.excluded.itertuples()]
        assert sorted(found) == sorted(model.state().items()), (step, act)


def test_twins_that_were_scored_or_moved_past_each_other_are_told_apart(event):
    live = event(outcomes=HITS % "", case="")
    sheet = "day,mode,hit,status | 1,A,1,pending | 1,A,1,valid | 1,B,1, | 2,B,1,NT"
    live.put(sheet)
    live.score("no.1", "valid")
    live.score("no.2", "no-test")
    live.correct("no.3", day="2")
    live.correct("no.4", day="1")
    assert live.put(sheet).batch is None
