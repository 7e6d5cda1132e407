import random
from collections import Counter
from contextlib import closing
from datetime import date

import pytest

from dynamo_core.errors import DynamoError
from dynamo_core.intake import Upload, open_definition
from dynamo_core.paths import EXAMPLES
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.ledger import Ledger, StaleError, UnknownEventError

DEFINITION = open_definition(EXAMPLES / "battery" / "event.toml")


@pytest.fixture
def battery(ledger):
    ledger.create("e", *DEFINITION, "ann")
    return ledger


@pytest.fixture
def local(tmp_path):
    """For rules that do not depend on the database."""
    with closing(Ledger(str(tmp_path / "dynamo.sqlite"))) as ledger:
        ledger.create("e", *DEFINITION, "ann")
        yield ledger


def sheet(values, ids=None):
    """The value 203.1 is day 2's trial 3, mended once. Ids are `unique`, start again `daily`, or are absent."""
    lines = ["trial,day,cell,temperature_c,load_kg,endurance_min"]
    for value in values:
        name = {"unique": int(value), "daily": int(value) % 100, None: ""}[ids]
        lines.append(f"{name},{int(value) // 100},new,0,10,{value}")
    return Upload("trials.csv", "\n".join(lines).encode())


def put(ledger, values, ids=None, **answers):
    answers = {"changed": "correct", "same-day": "replace"} | answers
    return import_uploads(ledger, "e", [sheet(values, ids)], answers, "bob")[0].batch


def stored(ledger, revision=None):
    return sorted(ledger.snapshot("e", revision).trials.endurance_min)


def test_event_ids(battery):
    with pytest.raises(DynamoError, match="already an event 'e'"):
        battery.create("e", *DEFINITION, "ann")
    for bad in ("", "a/b", "é", "e\n", "x" * 65):
        with pytest.raises(DynamoError, match="1 to 64 letters"):
            battery.create(bad, *DEFINITION, "ann")
    battery.create("B-2_x", *DEFINITION, "ann")
    put(battery, [101])
    assert (battery.events(), len(battery.snapshot("B-2_x").trials)) == ([("B-2_x", 1), ("e", 2)], 0)
    with pytest.raises(UnknownEventError, match=r"no event 'f'\. The events are: B-2_x, e\."):
        battery.snapshot("f")


def test_a_snapshot_follows_other_processes_and_cannot_be_spoiled(battery, db):
    assert stored(battery) == []
    with closing(Ledger(db)) as other:
        put(other, [101, 102])
        token = other.stage(sheet([201]))
    borrowed = battery.snapshot("e").trials
    borrowed.loc[0, "endurance_min"] = 0
    assert (stored(battery), stored(battery, 1), battery.staged(token)) == ([101, 102], [], sheet([201]))
    with pytest.raises(DynamoError, match="Choose the file again"):
        battery.staged("unknown")


def test_withdrawing_and_restoring(battery):
    put(battery, [101, 102], "unique")
    put(battery, [101, 102.1, 201], "unique")
    assert battery.snapshot("e").batch_numbers == (1, 2, 2)
    undone = battery.withdraw("e", 2, "cy", "wrong file")
    assert undone.summary.startswith("Upload 2 (trials.csv) is withdrawn: 1 trial taken out, 1 trial changed")
    assert (stored(battery), stored(battery, 3)) == ([101, 102], [101, 102.1, 201])
    second = battery.batches("e")[1]
    assert (second.author, second.days, second.withdrawn) == ("bob", (1, 2), True)
    assert (second.new, second.changed, second.repeated, second.removed) == (1, 1, 1, 0)
    assert battery.batch_file("e", 2) == sheet([101, 102.1, 201], "unique")

    battery.restore("e", 2, "cy")
    assert battery.withdraw("e", 1, "cy").summary.endswith("withdrawn: 2 trials left in place by another upload.")
    assert stored(battery) == [101, 102.1, 201]
    for act, number, message in [("withdraw", 1, "already"), ("restore", 2, "not withdrawn"), ("restore", 0, "no up")]:
        with pytest.raises(DynamoError, match=message):
            getattr(battery, act)("e", number, "cy")


@pytest.mark.parametrize("ids", [None, "unique"])
@pytest.mark.parametrize("again", [[101, 102], [101, 102.1], [101.1, 102.1]])
def test_restoring_beside_a_second_copy_is_refused(local, ids, again):
    put(local, [101, 102], ids)
    local.withdraw("e", 1, "cy")
    put(local, again, ids)
    put(local, [201], ids)
    with pytest.raises(DynamoError, match=r"counted twice.*Withdraw upload 2 first"):
        local.restore("e", 1, "cy")
    local.withdraw("e", 2, "cy")
    local.restore("e", 1, "cy")
    assert stored(local) == [101, 102, 201]


def test_restoring_beside_later_days_with_restarting_ids(local):
    for values in ([101, 102], [201, 202]):
        put(local, values, "daily", changed="add")
    local.withdraw("e", 2, "cy")
    put(local, [301, 302], "daily", changed="add")
    assert local.restore("e", 2, "cy").added == 2


def test_withdrawing_a_replace(local):
    put(local, [101, 102])
    put(local, [101, 102.1])
    put(local, [101, 102.1, 201])
    with pytest.raises(DynamoError, match="Withdraw upload 3 first"):
        local.withdraw("e", 2, "cy")
    local.withdraw("e", 3, "cy")
    local.withdraw("e", 2, "cy")
    assert stored(local) == [101, 102]


def test_withdrawing_a_removal_after_the_trial_came_again_is_refused(local):
    for values in ([101, 102], [101], [101, 102]):
        put(local, values)
    with pytest.raises(DynamoError, match="Withdraw upload 3 first"):
        local.withdraw("e", 2, "cy")


@pytest.mark.parametrize("styles", [[None], ["unique"], ["daily"], [None, "unique"]])
@pytest.mark.parametrize("seed", range(2))
def test_any_sequence_of_changes_agrees_with_a_simple_model(local, styles, seed):
    """The model knows which real trial each row is: it has its value from the latest upload not withdrawn."""
    rng = random.Random(seed)
    truth = {day * 100 + number: 0 for day in (1, 2, 3) for number in (1, 2, 3)}
    uploads, withdrawn, past, done = {}, set(), {}, Counter()
    restarting = {f"changed:{day}/ids": "add" for day in (1, 2, 3)}
    for _ in range(30):
        if not uploads or rng.random() < 0.4:
            truth[rng.choice(list(truth))] += 1
            days = rng.sample([1, 2, 3], rng.choice([1, 1, 2, 3]))
            values = {trial: trial + mends / 100 for trial, mends in truth.items() if trial // 100 in days}
            if number := put(local, rng.sample(list(values.values()), len(values)), rng.choice(styles), **restarting):
                uploads[number] = values
        else:
            number = rng.choice(list(uploads))
            done[reverse(local, number, withdrawn)] += 1
        model = {}
        for number in sorted(uploads.keys() - withdrawn):
            model |= uploads[number]
        assert stored(local) == sorted(model.values())
        past[local.revision("e")] = sorted(model.values())
    assert {revision: stored(local, revision) for revision in past} == past
    assert done["done"] > done["refused"]


def reverse(ledger, number, withdrawn):
    try:
        (ledger.restore if number in withdrawn else ledger.withdraw)("e", number, "cy")
    except DynamoError as error:
        if "counted twice" not in str(error):
            raise
        return "refused"
    withdrawn ^= {number}
    return "done"


def test_closing_and_reopening_days(local):
    assert [local.close_day("e", 1, "ann"), local.close_day("e", 1, "ann")] == [2, 2]
    with pytest.raises(DynamoError, match="mix numbers"):
        local.close_day("e", date(2026, 3, 4), "ann")
    assert [local.reopen_day("e", 1, "ann"), local.reopen_day("e", 1, "ann")] == [3, 3]
    assert (local.snapshot("e", 2).closed, local.snapshot("e").closed) == ({1}, set())


def test_revising_plans_makes_a_version(battery):
    first = battery.snapshot("e")
    short = {"baseline": first.event.plan_rows["baseline"].head(2)}
    assert battery.revise_plans("e", first.toml, short, "ann", "range closed", 1) == 2
    plans = [battery.snapshot("e", revision).event.plan_rows["baseline"] for revision in (1, 2)]
    assert plans[0].equals(first.event.plan_rows["baseline"])
    assert plans[1].equals(short["baseline"])
    assert battery.entries("e")[-1].reason == "range closed"
    with pytest.raises(StaleError):
        battery.revise_plans("e", first.toml, short, "bob", "stale", 1)
    with pytest.raises(DynamoError, match="'baseline' has no table"):
        battery.revise_plans("e", first.toml, {}, "bob", "none", 2)
    import_uploads(
        battery, "e", [Upload("a.csv", b"day,cell,temperature_c,load_kg,endurance_min\n1,old,0,5,60\n")], {}, "ann"
    )
    with pytest.raises(DynamoError, match="old"):
        battery.revise_plans("e", first.toml.replace('"old"', '"worn"'), short, "bob", "levels", 3)
