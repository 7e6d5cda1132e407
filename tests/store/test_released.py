"""What earlier releases stored opens today, and means the same."""

import re
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from dynamo_core.decision import Simulation, assess
from dynamo_core.intake import Upload, trials_csv
from dynamo_core.roles import Person, Role
from dynamo_core.service.accounts import Accounts
from dynamo_core.service.archive import unarchive
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.posting import post_trials
from dynamo_core.service.situation import Situation
from dynamo_core.service.workspace import Workspace
from dynamo_core.store import schema, tables
from tests.store import releases

ENDED_ON = {"0.1.0": "0001"}
"""Each release's last migration. The newest release needs no line while its last is still the current one."""
UNNOTED = {("0001", "sensor", 5)}
"""0.1.0 did not note which assessment a revision showed, so one that reused an earlier one is assessed afresh."""
LONG = 120
ASSESSED = {}


def test_every_release_has_a_fixture():
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text(encoding="utf-8")
    newest, *older = re.findall(r"^## \[?(\d+\.\d+\.\d+)", changelog, re.MULTILINE)
    needed = {ENDED_ON.get(newest, schema.CURRENT), *(ENDED_ON[release] for release in older)}
    assert needed <= set(releases.SCHEMAS), "Run tests/store/released/make.py with the release's code."


@pytest.mark.parametrize("version", releases.SCHEMAS)
def test_a_released_database_upgrades_to_the_same_trials_and_verdicts(version, db, monkeypatch):
    releases.load(version, db)
    before, said = releases.rows_of(db), releases.said(version)
    assert before.pop(schema.VERSION_TABLE) == {(version,): 1}
    with closing((workspace := Workspace(db)).ledger) as ledger:
        after = releases.rows_of(db)
        assert {table: after[table] for table in before} == before
        with ledger.store.database.reading() as connection:
            context = MigrationContext.configure(connection, opts={"version_table": schema.VERSION_TABLE})
            assert compare_metadata(context, tables.metadata) == []
        assert ledger.events() == sorted((name, max(map(int, states))) for name, states in said["events"].items())
        check_present(ledger, said)
        check_past(workspace, version, said, monkeypatch)
        check_access(ledger, said["access"])
        check_work_goes_on(ledger)


@pytest.mark.parametrize("version", sorted({path.parent.name for path in releases.FOLDER.glob("*/*.zip")}))
def test_a_released_archive_restores_the_same_trials_and_verdicts(version, tmp_path, monkeypatch):
    said = releases.said(version)
    with closing((workspace := Workspace(str(tmp_path / "new.sqlite"))).ledger) as ledger:
        for name in said["events"]:
            with (releases.FOLDER / version / f"{name}.zip").open("rb") as source:
                unarchive(ledger, name, source)
        check_present(ledger, said)
        check_past(workspace, version, said, monkeypatch)
        check_retry(ledger, said["access"])
        check_work_goes_on(ledger)


def check_present(ledger, said):
    """Today's mathematics, on the stored trials, agrees within the simulations' errors."""
    for name, states in said["events"].items():
        now = Situation.of(snapshot := ledger.snapshot(name))
        if now.fingerprint not in ASSESSED:
            ASSESSED[now.fingerprint] = assess(now.event, now.trials, closed=now.closed)
        new, old = ASSESSED[now.fingerprint], states[str(snapshot.revision)]["assessment"]
        assert (new.trials, new.recommendation) == (old["trials"], old["recommendation"])
        assert new.oe.mean == pytest.approx(old["oe"]["mean"], abs=1e-3)
        assert new.decisions == pytest.approx(old["decisions"], abs=2500)  # a thousandth of the stake
        for plan, result in old["plans"].items():
            ours, theirs = new.plans[plan].sequential, result["sequential"]
            assert ours.value == pytest.approx(theirs["value"], abs=1 + 4 * (ours.se + theirs["se"]))


def check_past(workspace, version, said, monkeypatch):
    monkeypatch.setattr(Simulation, "run", None)  # what was shown is read, and not computed
    for name, states in said["events"].items():
        for revision, old in states.items():
            then = workspace.ledger.snapshot(f"{name}@{revision}")
            assert trials_csv(then.event, then.trials) == old["trials"]
            assert sorted(map(str, then.closed)) == old["closed"]
            if (version, name, then.revision) not in UNNOTED:
                shown = workspace.assessment(then).wait()
                assert shown.model_dump(mode="json", exclude_unset=True) == old["assessment"]
            if version != "0001":
                evenings = workspace.briefing(then.address, LONG).evenings
                assert [[str(day), known.oe.mean] for day, known in evenings] == old["evenings"]


def check_access(ledger, access):
    if access:
        accounts = Accounts(ledger)
        assert accounts.of_session(accounts.sign_in("admin", access["password"])) == Person("admin", Role.ADMIN)
        assert accounts.of_token(access["token"]) == Person("range", Role.ANALYST)
        check_retry(ledger, access)


def check_retry(ledger, access):
    posted = Upload("post.csv", access["posted"].encode())
    receipt, replayed = post_trials(ledger, "flights", posted, {"repeats": "add"}, "range", "key")
    assert (receipt.new, replayed) == (1, True)


def check_work_goes_on(ledger):
    before, sent = ledger.snapshot("sensor").trials, ledger.batch_file("sensor", 2)
    more = Upload("more.csv", sent.content + b"S-5,3,B,40,11.4,green,\n")
    (receipt,) = import_uploads(ledger, "sensor", [more], {"changed": "keep"}, "analyst")
    assert (receipt.batch, receipt.new, receipt.changed, receipt.repeated) == (5, 1, 0, 1)
    assert ledger.snapshot("sensor").trials["status"].tolist() == [*before["status"], "green"]
    ledger.withdraw("sensor", 5, "analyst")
    assert ledger.snapshot("sensor").trials.equals(before)
