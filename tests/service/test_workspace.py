from threading import Event

import pytest

from dynamo_core.decision import Simulation, assess
from dynamo_core.errors import DynamoError
from dynamo_core.event import days_of
from dynamo_core.intake import Upload, open_upload, read_trials
from dynamo_core.paths import EXAMPLES
from dynamo_core.service import plans
from dynamo_core.service.demo import Demo
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.revisions import propose_edit
from dynamo_core.service.situation import Situation
from dynamo_core.service.workspace import Workspace

RADAR = EXAMPLES / "radar"
LONG = 120
HEADER = "day,cell,temperature_c,load_kg,endurance_min\n"
PLAN = b"day,load_kg\n1,0\n1,10\n2,20\n2,30\n3,5\n3,15\n"


@pytest.fixture
def workspace(tmp_path):
    """It holds the battery event, `e`, with a plan of three days of two trials."""
    opened = Workspace(str(tmp_path / "test.sqlite"))
    event_file = open_upload(EXAMPLES / "battery" / "event.toml")
    opened.ledger.create("e", event_file, [Upload("plan.csv", PLAN)], "test")
    yield opened
    opened.ledger.close()


def add(workspace, day, *loads):
    rows = "".join(f"{day},new,-20,{load},{60 - load / 2}\n" for load in loads)
    import_uploads(workspace.ledger, "e", [Upload("day.csv", (HEADER + rows).encode())], {}, "test")
    return workspace.ledger.snapshot("e")


def planned(workspace, name="baseline"):
    return workspace.ledger.snapshot("e").event.plan_rows[name].groupby("day")["load_kg"].agg(list).to_dict()


def test_each_evening_is_as_it_was_known_then(workspace):
    first = add(workspace, 1, 0, 10)
    add(workspace, 2, 20, 30)
    briefing = workspace.briefing("e", LONG)
    assert [(day, known.trials) for day, known in briefing.evenings] == [(None, 0), (1, 2), (2, 4)]
    assert briefing.evenings[1].assessment == assess(first.event, first.trials)
    assert (briefing.step, briefing.error) == (None, None)

    workspace.ledger.withdraw("e", 2, "test")
    assert workspace.briefing("e", LONG).assessment == briefing.evenings[1].assessment


def test_old_numbers_are_never_shown_for_new_trials(workspace, monkeypatch):
    add(workspace, 1, 0, 10)
    before, go, run = workspace.briefing("e", LONG), Event(), Simulation.run
    monkeypatch.setattr(Simulation, "run", lambda *given, **named: go.wait(LONG) and run(*given, **named))
    add(workspace, 2, 20, 30)
    meanwhile = workspace.briefing("e")
    assert (len(meanwhile.snapshot.trials), meanwhile.assessment, meanwhile.status) == (4, None, None)
    assert meanwhile.step
    go.set()
    after = workspace.briefing("e", LONG)
    assert after.assessment.trials == 4
    assert len({before.token, meanwhile.token, after.token}) == 3


def test_a_restart_finds_the_stored_assessment(workspace, tmp_path, monkeypatch):
    now = add(workspace, 2, 20, 30)
    computed = workspace.assessment(now).wait()
    monkeypatch.setattr(Simulation, "run", None)
    restarted = Workspace(str(tmp_path / "test.sqlite"))
    assert restarted.assessment(now).wait() == computed
    restarted.ledger.close()


def test_a_fingerprint_follows_only_what_the_numbers_depend_on(workspace):
    now = add(workspace, 1, 0, 10)
    event, trials = now.event, now.trials
    relabelled = trials[::-1].assign(trial=["a", "b"], notes="windy")
    assert Situation(event, relabelled).fingerprint == Situation.of(now).fingerprint
    different = [
        Situation(event, trials),
        Situation(event, trials, frozenset({2})),
        Situation(event, trials.assign(day=2)),
        Situation(event, trials.assign(endurance_min=trials["endurance_min"] + 1e-9)),
        Situation(event.with_plan_rows({"baseline": event.plan_rows["baseline"][:-1]}), trials),
        Situation(event.model_copy(update={"costs": event.costs.model_copy(update={"per_day": 1})}), trials),
    ]
    assert len({situation.fingerprint for situation in different}) == len(different)


@pytest.mark.parametrize(
    ("extra_day", "expected"),
    [(False, {1: [10], 2: [20, 30], 3: [0, 5, 15]}), (True, {1: [10], 2: [20, 30], 3: [5, 15], 4: [0]})],
)
def test_a_missed_trial_is_carried_over(workspace, extra_day, expected):
    add(workspace, 1, 10)
    before = add(workspace, 2, 20, 30)
    plans.with_missed_carried(before, "baseline", extra_day=extra_day).save(workspace.ledger, "test")
    assert {day: sorted(loads) for day, loads in planned(workspace).items()} == expected
    assert workspace.ledger.snapshot("e", before.revision).event.plan_rows["baseline"]["day"].tolist()[:2] == [1, 1]


def test_missed_days_spill_over_days_of_the_usual_size(workspace):
    plans.with_missed_carried(add(workspace, 3, 5, 15), "baseline", extra_day=True).save(workspace.ledger, "test")
    assert planned(workspace) == {3: [5, 15], 4: [0, 10], 5: [20, 30]}


def test_a_revision_leaves_past_days_and_past_advice_as_they_were(workspace):
    add(workspace, 1, 0, 10)
    now = add(workspace, 2, 20, 30)
    before = workspace.briefing("e", LONG).evenings
    assert plans.name_for(now, "Plan.CSV") == "baseline"
    edit = plans.with_upload(now, "baseline", Upload("plan.csv", b"day,load_kg\n3,30\n4,30\n"), {})
    promised = propose_edit(workspace.ledger, edit, now.revision).situation
    with pytest.raises(DynamoError, match="needs a reason"):
        edit.save(workspace.ledger, "test")
    edit.save(workspace.ledger, "test", "Heavier loads")
    saved = workspace.ledger.snapshot("e")
    assert promised.fingerprint == Situation.of(saved).fingerprint
    with pytest.raises(DynamoError, match="has revised the definition"):
        propose_edit(workspace.ledger, plans.without_plan(saved, "baseline"), now.revision)
    assert planned(workspace) == {1: [0, 10], 2: [20, 30], 3: [30], 4: [30]}
    after = workspace.briefing("e", LONG).evenings
    assert after[:-1] == before[:-1]
    assert [evening.assessment.plans["baseline"].days_left for evening in after] == [3, 2, 2]


def test_plans_are_added_and_removed_and_the_event_files_comments_stay(workspace):
    ledger, rival = workspace.ledger, Upload("rival.csv", b"day,load_kg\n2,30\n")
    plans.with_upload(add(workspace, 1, 0, 10), " Heavy / only ", rival, {}).save(ledger, "test", "why")
    assert planned(workspace, "Heavy / only") == {2: [30]}
    result = workspace.assessment(ledger.snapshot("e")).wait()
    assert (result.plans["baseline"].next_day_cost, result.plans["Heavy / only"].next_day_cost) == (8000, 7000)

    for name in ("baseline", "Heavy / only"):
        plans.without_plan(ledger.snapshot("e"), name).save(ledger, "test", "why")
    assert not workspace.assessment(ledger.snapshot("e")).wait().continue_priced
    assert ledger.snapshot("e").toml.startswith("# One requirement")


def test_a_plan_that_is_over_or_made_from_an_old_view_is_refused(workspace):
    ledger, upload = workspace.ledger, Upload("late.csv", b"day,load_kg\n1,30\n")
    old, now = ledger.snapshot("e"), add(workspace, 2, 20, 30)
    with pytest.raises(DynamoError, match="leaves nothing to run"):
        plans.with_upload(now, "late", upload, {})
    with pytest.raises(DynamoError, match="has changed since you opened it"):
        plans.with_upload(old, "late", upload, {}).save(ledger, "test")
    assert ledger.revision("e") == now.revision


def test_the_demo_plays_every_later_day_once(workspace):
    demo, ledger = Demo.set_up(workspace), workspace.ledger
    assert (demo.next_day(ledger.snapshot("radar")), demo.next_day(ledger.snapshot("e"))) == (4, None)
    for _ in range(10):
        demo.play("radar")
    end = ledger.snapshot("radar")
    assert (days_of(end.trials), demo.next_day(end), len(ledger.batches("radar"))) == (list(range(1, 13)), None, 10)
    assert end.trials.equals(read_trials(end.event, RADAR / "trials.csv", RADAR / "later-trials.csv"))


def test_the_history_survives_a_removed_plan_and_a_trial_with_no_day(workspace):
    add(workspace, 1, 0, 10)
    plans.without_plan(add(workspace, 2, 20, 30), "baseline").save(workspace.ledger, "test", "why")
    add(workspace, "", 5)
    briefing = workspace.briefing("e", LONG)
    assert (briefing.error, len(briefing.evenings)) == (None, 3)
