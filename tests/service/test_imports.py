from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from dynamo_core.intake import IntakeError, Upload, open_definition, open_upload, read_trials, trials_csv
from dynamo_core.paths import EXAMPLES
from dynamo_core.service.imports import import_uploads, preview
from dynamo_core.service.ledger import StaleError
from dynamo_core.store import BookWriter

RADAR = EXAMPLES / "radar"


@pytest.fixture
def battery(ledger):
    ledger.create("e", *open_definition(EXAMPLES / "battery" / "event.toml"), "ann")
    return ledger


def sheet(name, day, *values):
    rows = "".join(f"{day},new,0,10,{value}\n" for value in values)
    return Upload(name, f"day,cell,temperature_c,load_kg,endurance_min\n{rows}".encode())


def put(ledger, *uploads, at=None, **answers):
    answers = {kind.replace("_", "-"): choice for kind, choice in answers.items()}
    return import_uploads(ledger, "e", uploads, answers, "bob", at)


def stored(ledger):
    return ledger.snapshot("e").trials.endurance_min.tolist()


MORNING, AFTERNOON = sheet("am.csv", 1, 51, 52), sheet("pm.csv", 1, 53, 54)


def test_the_store_gives_back_what_the_files_hold_and_nothing_twice(ledger):
    event = ledger.create("e", *open_definition(RADAR / "event.toml"), "ann").event
    paths = [RADAR / "trials.csv", RADAR / "later-trials.csv"]
    first, again, _ = put(ledger, *map(open_upload, [paths[0], *paths]))
    assert first.summary == "Imported trials.csv as upload 1: 54 new trials."
    assert again.summary == "Nothing was imported from trials.csv: the event already has its 54 trials."
    trials = ledger.snapshot("e").trials
    pd.testing.assert_frame_equal(trials, read_trials(event, *paths), check_exact=True)
    for export in (trials, trials[::-1].drop(columns="trial")):
        (receipt,) = put(ledger, Upload("export.csv", trials_csv(event, export).encode()))
        assert (receipt.batch, receipt.repeated, receipt.revision) == (None, len(trials), 3)


def test_a_preview_asks_and_stores_nothing(battery):
    put(battery, MORNING)
    shown = preview(battery, "e", AFTERNOON, {})
    assert (shown.revision, shown.ready, [question.key for question in shown.questions]) == (2, False, ["same-day:1"])
    assert preview(battery, "e", AFTERNOON, {"same-day:1": "replace"}).reconciliation.merged.endurance_min.sum() == 107
    unreadable = preview(battery, "e", sheet("bad.csv", 2, "oops"), {})
    assert (unreadable.reconciliation, unreadable.problems[0].row) == (None, 2)
    with pytest.raises(IntakeError, match="--same-day replace"):
        put(battery, AFTERNOON)
    assert battery.revision("e") == 2

    put(battery, AFTERNOON, same_day="add")
    assert [receipt.batch for receipt in put(battery, MORNING, AFTERNOON)] == [None, None]
    assert stored(battery) == [51, 52, 53, 54]


def test_all_files_land_or_none(battery, monkeypatch):
    with pytest.raises(IntakeError, match=r"bad\.csv, row 2"):
        put(battery, MORNING, sheet("bad.csv", 2, "oops"))
    with pytest.raises(IntakeError, match=r"replace trials that am\.csv brings"):
        put(battery, MORNING, AFTERNOON, same_day="replace")
    add_batch = BookWriter.add_batch

    def fail_on_second(*arguments, **options):
        if (number := add_batch(*arguments, **options)) == 2:
            raise OSError("power cut")
        return number

    monkeypatch.setattr(BookWriter, "add_batch", fail_on_second)
    with pytest.raises(OSError, match="power cut"):
        put(battery, MORNING, sheet("two.csv", 2, 60))
    assert (battery.revision("e"), stored(battery), battery.batches("e")) == (1, [], [])


def test_a_confirmed_preview_holds_only_while_it_would_do_the_same(battery):
    put(battery, MORNING)
    put(battery, AFTERNOON, same_day="add")
    with pytest.raises(StaleError, match="changed since the preview"):
        put(battery, sheet("mended.csv", 1, 51, 59), at=2, same_day="replace")
    with pytest.raises(StaleError):
        put(battery, sheet("unasked.csv", 1, 70), at=1, same_day="add")
    assert put(battery, AFTERNOON, at=2, same_day="add")[0].batch is None
    assert put(battery, sheet("two.csv", 2, 60), at=1)[0].batch == 3
    assert stored(battery) == [51, 52, 53, 54, 60]


def test_threads_uploading_at_once_store_each_file_once(battery):
    uploads = [sheet(f"{day}.csv", day, 50 + day, 60 + day) for day in (1, 1, 2, 2, 3, 3)]
    with ThreadPoolExecutor(6) as pool:
        receipts = list(pool.map(lambda upload: put(battery, upload)[0], uploads))
    assert sorted(receipt.batch or 0 for receipt in receipts) == [0, 0, 0, 1, 2, 3]
    assert sorted(stored(battery)) == [51, 52, 53, 61, 62, 63]


def test_closed_days_are_pointed_out_and_cannot_mix_with_dates(battery):
    battery.close_day("e", 1, "ann")
    with pytest.raises(IntakeError, match="mix numbers"):
        put(battery, sheet("dated.csv", "2026-03-04", 51))
    assert [note.fault for note in put(battery, MORNING)[0].notes] == [
        "The file adds trials to day 1, which is closed."
    ]
